"""Marks the work on a task: after each key, and when it is handed in."""

from dataclasses import dataclass

from rag_agent.episode.endings import Ending, Verdict
from rag_agent.observation.view import Observation
from rag_agent.scenarios.referee import Deed


@dataclass(frozen=True, slots=True)
class Scheme:
    """Passed at the last of the `steps`. With none, by handing in with no blunder."""

    steps: tuple[Deed, ...]
    blunders: tuple[Deed, ...] = ()
    ordered: bool = True

    def __call__(self) -> "Marker":
        return Marker(self)


class Marker:
    def __init__(self, scheme: Scheme) -> None:
        self._scheme, self._left = scheme, list(scheme.steps)

    def watch(self, before: Observation, key: str, now: Observation) -> Verdict | None:
        for blunder in self._scheme.blunders:
            if blunder.done(before, key, now):
                return Verdict(Ending.QUIT, blunder.words)
        for step in [it for it in self._left if it.done(before, key, now)]:
            if self._scheme.ordered and step is not self._left[0]:
                return Verdict(Ending.QUIT, f"{step.words} before it {self._left[0].words}")
            self._left.remove(step)
            if not self._left:
                return Verdict(Ending.SOLVED, step.words)
        if now.hero.place != before.hero.place:
            return self.mark("left the level")
        return None

    def mark(self, reason: str) -> Verdict:
        if self._left:
            return Verdict(Ending.STEP_LIMIT, f"{reason}, and never {self._left[0].words}")
        return Verdict(Ending.SOLVED, f"{reason}, and never {self._scheme.blunders[0].words}")
