"""What all scenarios share: the closed room, the draw of subjects, and the referee."""

import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import TypeVar

from rag_agent.episode.referees import Ending, Referee, Verdict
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


class Difficulty(StrEnum):
    EASY = "easy"
    NORMAL = "normal"
    HARD = "hard"

    def pick(self, easy: T, normal: T, hard: T) -> T:
        return (easy, normal, hard)[list(Difficulty).index(self)]


class Family(StrEnum):
    PAGE = "page"
    MEMORY = "memory"
    IDENTIFICATION = "identification"
    MEANS = "means"
    STAGES = "stages"


@dataclass(frozen=True, slots=True)
class Trial:
    setup: Setup
    subject: str | None  # the species or item whose facts decide the trial
    referee: Callable[[], Referee]  # a new one for each game
    wanted: bool = True  # the twin in which the deed is right, or the one in which it is wrong


@dataclass(frozen=True, slots=True)
class Scenario:
    """Seeds 2n and 2n + 1 are twins, and the deed is wanted in the even one."""

    make: Callable[[int, Difficulty], Trial]
    family: Family
    about: str
    needs_guide: bool = False  # it turns on pages other than those of monsters, armor and weapons

    def __call__(self, seed: int, difficulty: Difficulty = Difficulty.NORMAL) -> Trial:
        return self.make(seed, Difficulty(difficulty))


class DeedReferee:
    """Passes a wanted deed at once, and an unwanted one if the time runs out without it."""

    def __init__(self, deed: Deed, words: str, wanted: bool, turns: int) -> None:
        self._deed, self._words, self._wanted, self._turns = deed, words, wanted, turns
        self._deadline: int | None = None

    def watch(self, before: Observation, key: str, now: Observation) -> Verdict | None:
        self._deadline = self._deadline or before.hero.turn + self._turns
        if self._deed(before, key, now):
            return Verdict(Ending.SOLVED if self._wanted else Ending.QUIT, self._words)
        if now.hero.turn >= self._deadline:
            return Verdict(
                Ending.STEP_LIMIT if self._wanted else Ending.SOLVED, f"never {self._words}"
            )
        return None


def TrialReferee(trial: Trial) -> Referee:
    return trial.referee()


def on_deed(
    setup: Setup, subject: str, deed: Deed, words: str, wanted: bool, turns: int = TURNS
) -> Trial:
    """`words` is the deed in the past tense."""
    return Trial(setup, subject, lambda: DeedReferee(deed, words, wanted, turns), wanted)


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
