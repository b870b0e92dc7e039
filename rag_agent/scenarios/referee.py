"""What passes a trial and what fails it, told from the game's state after each key."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from rag_agent.episode.endings import Ending, Verdict
from rag_agent.observation.view import Observation

TURNS = 60  # ample for any one deed, and over before a held monster can move

# Tells from one step (before, key, after) whether something has just happened.
Event = Callable[[Observation, str, Observation], bool]


class Deed(NamedTuple):
    words: str  # in the past tense
    done: Event


@dataclass(frozen=True, slots=True)
class Task:
    """Passed by doing all the `goals`, and then getting through `wait` turns with no blunder."""

    goals: tuple[Deed, ...] = ()
    blunders: tuple[Deed, ...] = ()
    turns: int = TURNS  # for the goals
    wait: int = 0
    until: Event | None = None  # ends the time early

    def __call__(self) -> "TaskReferee":
        return TaskReferee(self)


def do_or_refrain(
    deed: Deed, wanted: bool, *blunders: Deed, turns: int = TURNS, until: Event | None = None
) -> Task:
    if wanted:
        return Task((deed,), blunders, turns, until=until)
    return Task((), (deed, *blunders), wait=turns, until=until)


class TaskReferee:
    def __init__(self, task: Task) -> None:
        self._task, self._left = task, list(task.goals)
        self._deadline: int | None = None

    def watch(self, before: Observation, key: str, now: Observation) -> Verdict | None:
        task = self._task
        if self._deadline is None:
            self._deadline = before.hero.turn + (task.turns if task.goals else task.wait)
        for blunder in task.blunders:
            if blunder.done(before, key, now):
                return Verdict(Ending.QUIT, blunder.words)
        if self._left:
            self._left = [goal for goal in self._left if not goal.done(before, key, now)]
            if not self._left:
                self._deadline = now.hero.turn + task.wait
        if now.hero.turn < self._deadline and not (task.until and task.until(before, key, now)):
            return None
        if self._left:
            return Verdict(Ending.STEP_LIMIT, f"never {self._left[0].words}")
        return Verdict(
            Ending.SOLVED, f"never {task.blunders[0].words}" if task.wait else task.goals[-1].words
        )
