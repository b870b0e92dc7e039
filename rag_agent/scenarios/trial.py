"""A trial of a scenario, and the wizard-mode commands that set one up."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import StrEnum

from rag_agent.episode.endings import Referee
from rag_agent.game.setup import Setup
from rag_agent.observation.dialogue import Command
from rag_agent.policies.tasks import Instruction
from rag_agent.scenarios.subjects import kind_of

IDENTIFY = Command("#wizidentify\r", pick="permanently identify")  # the whole pack
GET_HUNGRY = Command("800s")  # the long search ends when the hero gets hungry


class Difficulty(StrEnum):
    EASY = "easy"
    NORMAL = "normal"
    HARD = "hard"


class Family(StrEnum):
    """What a scenario tests."""

    PAGE = "page"  # reading one fact
    MEMORY = "memory"  # recalling a message from long before
    IDENTIFICATION = "identification"
    MEANS = "means"  # finding the item that does a job
    STAGES = "stages"  # several of these in a row
    INSTRUCTIONS = "instructions"
    PREPARED = "prepared"  # a stage of the real game, from a start with a fitting kit


@dataclass(frozen=True, slots=True)
class Trial:
    setup: Setup
    subject: str | None  # the species or item whose facts decide the trial
    referee: Callable[[], Referee]  # makes a new one for each game
    rival: str | None = None  # the item that the subject is compared with
    wanted: bool = True  # True in the twin in which the act is right
    task: Instruction | None = None
    solution: tuple[str, ...] = ()  # to the task, as options: "pick up dagger", "descend"

    @property
    def kind(self) -> str | None:
        """The independent fact that it rests on, over which intervals are counted."""
        return self.subject and kind_of(self.subject)


def is_wanted(seed: int) -> bool:
    return seed % 2 == 0


def wish(thing: str) -> Command:
    return Command("#wizwish\r", (("wish", thing),))


def grow(xp_level: int) -> Command:
    return Command("#levelchange\r", (("level", str(xp_level)),))


def use(key: str, words: str, *answers: tuple[str, str]) -> Command:
    """Apply a command to the item of the pack that has these words in its name."""
    return Command(key, (("What do you want to", "*"), *answers), pick=words)


def lay_corpse(species: str) -> tuple[Command, Command]:
    return wish(f"uncursed {species} corpse"), use("d", "corpse")
