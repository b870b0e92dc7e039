"""The referees of the built-in scenarios, who check the game's state after each key."""

from collections.abc import Sequence
from dataclasses import dataclass

from rag_agent.episode.endings import Ending, Verdict
from rag_agent.game.milestones import Milestone
from rag_agent.game.session import Game
from rag_agent.observation.view import Observation
from rag_agent.scenarios.events import Event, Test

TURNS = 60  # ample for any one act, and over before a paralysed monster can move


@dataclass
class TimedReferee:
    """Passes a hero who reaches all `goals` in time, and then makes no mistake for `wait` turns."""

    goals: Sequence[Event] = ()
    mistakes: Sequence[Event] = ()
    turns: int = TURNS  # for the goals
    wait: int = 0
    until: Test | None = None  # ends the time early

    def __post_init__(self) -> None:
        self._left = list(self.goals)
        self._deadline: int | None = None

    def watch(self, before: Observation, key: str, now: Observation) -> Verdict | None:
        if self._deadline is None:
            self._deadline = before.hero.turn + (self.turns if self.goals else self.wait)
        for mistake in self.mistakes:
            if mistake.happened(before, key, now):
                return Verdict(Ending.QUIT, mistake.words)
        if self._left:
            self._left = [goal for goal in self._left if not goal.happened(before, key, now)]
            if not self._left:
                self._deadline = now.hero.turn + self.wait
        if now.hero.turn < self._deadline and not (self.until and self.until(before, key, now)):
            return None
        if self._left:
            return Verdict(Ending.STEP_LIMIT, f"never {self._left[0].words}")
        cause = f"never {self.mistakes[0].words}" if self.wait else self.goals[-1].words
        return Verdict(Ending.SOLVED, cause)


@dataclass
class MilestoneReferee:
    """Passes a hero who reaches a milestone in time. It must be shown the game before play."""

    milestone: Milestone
    turns: int
    game: Game | None = None

    def watch(self, before: Observation, key: str, now: Observation) -> Verdict | None:
        assert self.game
        if Milestone.ASCENDED in self.game.milestones:
            return None  # the game ends by itself, and only then writes its log
        if self.milestone in self.game.milestones:
            return Verdict(Ending.SOLVED, f"reached {self.milestone}")
        late = now.hero.turn > self.turns
        return Verdict(Ending.STEP_LIMIT, f"never reached {self.milestone}") if late else None


@dataclass
class TaskReferee:
    """Passes a task when all `steps` are done or, if it has none, when it ends with no mistake."""

    steps: list[Event]  # those not yet done
    mistakes: Sequence[Event] = ()
    ordered: bool = True

    def watch(self, before: Observation, key: str, now: Observation) -> Verdict | None:
        for mistake in self.mistakes:
            if mistake.happened(before, key, now):
                return Verdict(Ending.QUIT, mistake.words)
        for step in [it for it in self.steps if it.happened(before, key, now)]:
            if self.ordered and step is not self.steps[0]:
                return Verdict(Ending.QUIT, f"{step.words} before it {self.steps[0].words}")
            self.steps.remove(step)
            if not self.steps:
                return Verdict(Ending.SOLVED, step.words)
        return self.mark("left the level") if now.hero.place != before.hero.place else None

    def mark(self, reason: str) -> Verdict:
        if self.steps:
            return Verdict(Ending.STEP_LIMIT, f"{reason}, and never {self.steps[0].words}")
        return Verdict(Ending.SOLVED, f"{reason}, and never {self.mistakes[0].words}")
