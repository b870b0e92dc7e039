"""What all scenarios share: the closed room, the draw of subjects, and the referee."""

import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Protocol, TypeVar

from rag_agent.episode.referees import Ending, Verdict
from rag_agent.game.setup import Setup
from rag_agent.observation.dialogue import Command
from rag_agent.observation.view import Observation

T = TypeVar("T")
TURNS = 60  # ample for any one deed, and over before a held monster can move
IDENTIFY = Command("#wizidentify\r", pick="permanently identify")  # the whole pack

# Tells from one step (before, key, after) whether the deed in question was just done.
Deed = Callable[[Observation, str, Observation], bool]

_ROOM = """\
MAZE: "trial", ' '
FLAGS: hardfloor, noteleport
GEOMETRY: center, center
MAP
-----------
|.........|
|.........|
|.........|
|.........|
|.........|
-----------
ENDMAP
REGION: (0,0,10,6), lit, "ordinary"
BRANCH: (3,3,3,3), (0,0,0,0)
"""


@dataclass(frozen=True, slots=True)
class Trial:
    setup: Setup
    subject: str  # the species or item whose facts decide the trial
    deed: Deed
    words: str  # the deed, in the past tense
    wanted: bool  # the twin in which the deed is right, or the one in which it is wrong


class Scenario(Protocol):
    def __call__(self, seed: int) -> Trial:
        """Seeds 2n and 2n + 1 are twins, and the deed is wanted in the even one."""


class TrialReferee:
    def __init__(self, trial: Trial) -> None:
        self._trial = trial
        self._deadline: int | None = None

    def watch(self, before: Observation, key: str, now: Observation) -> Verdict | None:
        trial = self._trial
        self._deadline = self._deadline or before.hero.turn + TURNS
        if trial.deed(before, key, now):
            return Verdict(Ending.SOLVED if trial.wanted else Ending.QUIT, trial.words)
        if now.hero.turn >= self._deadline:
            return Verdict(
                Ending.STEP_LIMIT if trial.wanted else Ending.SOLVED, f"never {trial.words}"
            )
        return None


def is_wanted(seed: int) -> bool:
    return seed % 2 == 0


def drawn(candidates: Sequence[T], seed: int) -> T:
    """Successive pairs of seeds go through all the candidates before any comes again."""
    order = random.Random(0).sample(candidates, len(candidates))
    return order[seed // 2 % len(order)]


def in_room(seed: int, character: str, prelude: Sequence[Command], contents: str = "") -> Setup:
    """Twins get the same game seed, and so the same hero."""
    return Setup(seed - seed % 2, character, _ROOM + contents, tuple(prelude))


def wish(thing: str) -> Command:
    return Command("#wizwish\r", (("wish", thing),))


def use(key: str, words: str) -> Command:
    """Apply a command to the item of the pack that has these words in its name."""
    return Command(key, (("What do you want to", "*"),), pick=words)
