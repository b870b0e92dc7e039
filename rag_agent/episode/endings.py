"""The ways in which a game ends, and the checks that end one that NetHack would let go on."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Protocol, runtime_checkable

from rag_agent.observation.geometry import Position
from rag_agent.observation.hero import Place
from rag_agent.observation.view import Observation

STALL_STEPS = 150  # without the clock moving
STALL_TURNS = 5000  # without a new square, kill or level


class Ending(StrEnum):
    DIED = "died"
    ASCENDED = "ascended"
    ESCAPED = "escaped"
    QUIT = "quit"
    SOLVED = "solved"
    STEP_LIMIT = "step_limit"
    STALLED = "stalled"
    CRASHED = "crashed"

    @property
    def passes(self) -> bool:
        """Whether a trial that ends so is passed."""
        return self in (Ending.SOLVED, Ending.ASCENDED)


@dataclass(frozen=True, slots=True)
class Verdict:
    ending: Ending
    cause: str


class Referee(Protocol):
    """A condition that ends a game: a limit, or a scenario's success or failure."""

    def watch(self, before: Observation, key: str, now: Observation) -> Verdict | None:
        """Give a verdict to end the game. It is called after every step."""


@runtime_checkable
class Examiner(Protocol):
    """A referee that can also judge a task which the agent stops working on."""

    def mark(self, reason: str) -> Verdict:
        """Judge the task as it stands. `reason` is such as "declared the task done"."""


class StepLimit:
    def __init__(self, steps: int) -> None:
        self._limit, self._steps = steps, 0

    def watch(self, before: Observation, key: str, now: Observation) -> Verdict | None:
        self._steps += 1
        if self._steps < self._limit:
            return None
        return Verdict(Ending.STEP_LIMIT, f"reached the limit of {self._limit} steps")


class StallWatch:
    """Ends a game whose clock has stopped, or that has made no progress in so many turns."""

    def __init__(self, turns: float = STALL_TURNS) -> None:
        self._turns = turns
        self._squares: set[tuple[Place, Position]] = set()
        self._idle_steps = 0
        self._last_progress = 0

    def watch(self, before: Observation, key: str, now: Observation) -> Verdict | None:
        hero = now.hero
        self._idle_steps = self._idle_steps + 1 if hero.turn == before.hero.turn else 0
        square = hero.place, hero.position
        if square not in self._squares or hero.experience > before.hero.experience:
            self._squares.add(square)
            self._last_progress = hero.turn
        if self._idle_steps >= STALL_STEPS:
            return Verdict(Ending.STALLED, f"{STALL_STEPS} steps without the clock moving")
        if hero.turn - self._last_progress >= self._turns:
            return Verdict(
                Ending.STALLED, f"{self._turns} turns without a new square, kill or level"
            )
        return None
