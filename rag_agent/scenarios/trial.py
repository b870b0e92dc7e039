"""What all scenarios share: the trial, its difficulty, and the means of setting one up."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from itertools import count
from typing import TypeVar

from rag_agent.episode.endings import Referee
from rag_agent.game.levels import map_frame
from rag_agent.game.setup import Setup
from rag_agent.observation.dialogue import Command
from rag_agent.observation.geometry import Position
from rag_agent.policies.tasks import Instruction
from rag_agent.spoilers.splits import FIRST_VALIDATION_SEED

T = TypeVar("T")
IDENTIFY = Command("#wizidentify\r", pick="permanently identify")  # the whole pack
GET_HUNGRY = Command("800s")  # the long search ends when the hero gets hungry

_ROOM = """\
-----------
|.........|
|.........|
|.........|
|.........|
|.........|
-----------"""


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
    INSTRUCTIONS = "instructions"


@dataclass(frozen=True, slots=True)
class Trial:
    setup: Setup
    subject: str | None  # the species or item whose facts decide the trial
    referee: Callable[[], Referee]  # a new one for each game
    rival: str | None = None  # the item that the subject is compared with
    wanted: bool = True  # the twin in which the deed is right, or the one in which it is wrong
    task: Instruction | None = None
    solution: tuple[str, ...] = ()  # to the task, as options: "pick up dagger", "descend"


@dataclass(frozen=True, slots=True)
class Scenario:
    """Seeds 2n and 2n + 1 are twins, and what is right in one is wrong in the other."""

    make: Callable[[int, Difficulty], Trial]
    family: Family
    about: str
    needs_guide: bool = False  # it turns on pages other than those of monsters, armor and weapons

    def __call__(self, seed: int, difficulty: Difficulty = Difficulty.NORMAL) -> Trial:
        return replace(self.make(seed, Difficulty(difficulty)), wanted=is_wanted(seed))

    def subjects(self, seed: int, difficulty: Difficulty) -> set[str]:
        """All that the seed's split has. Pairs of seeds go through them before any comes again."""
        found: set[str] = set()
        first = seed - seed % FIRST_VALIDATION_SEED
        for twin in (first, first + 1):
            drawn: set[str] = set()
            for number in count(twin, 2):
                if (name := self(number, difficulty).subject or "") in drawn:
                    break
                drawn.add(name)
            found |= drawn
        return found


def is_wanted(seed: int) -> bool:
    return seed % 2 == 0


def in_room(
    seed: int,
    character: str,
    prelude: Sequence[Command],
    contents: str = "",
    layout: str = _ROOM,
    start: tuple[int, int] = (3, 3),
) -> Setup:
    """A lit level. Twins get the same game seed, and so the same hero."""
    rows = layout.split("\n")
    width, (x, y) = max(map(len, rows)), start
    des = (
        "MAZE: \"trial\", ' '\nFLAGS: hardfloor, noteleport\nGEOMETRY: center, center\nMAP\n"
        + "".join(f"{row.ljust(width)}\n" for row in rows)
        + f'ENDMAP\nREGION: (0,0,{width - 1},{len(rows) - 1}), lit, "ordinary"\n'
        + f"BRANCH: ({x},{y},{x},{y}), (0,0,0,0)\n"
    )
    return Setup(seed - seed % 2, character, des + contents, tuple(prelude))


def square(setup: Setup, x: int, y: int) -> Position:
    """Where the game shows this square of the level's map."""
    frame = map_frame(setup.des)
    assert frame
    return frame.origin[0] + y, frame.origin[1] + x


def monster(name: str, x: int, y: int, state: str = "paralyzed: 127") -> str:
    return f'MONSTER: "{name}", ({x},{y}), hostile, {state}\n'


def wish(thing: str) -> Command:
    return Command("#wizwish\r", (("wish", thing),))


def grow(xp_level: int) -> Command:
    return Command("#levelchange\r", (("level", str(xp_level)),))


def use(key: str, words: str) -> Command:
    """Apply a command to the item of the pack that has these words in its name."""
    return Command(key, (("What do you want to", "*"),), pick=words)


def lay_corpse(species: str) -> tuple[Command, Command]:
    return wish(f"uncursed {species} corpse"), use("d", "corpse")
