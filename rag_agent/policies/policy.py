"""What every policy is given, and what it gives back."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Protocol

from rag_agent.facts.facts import Evidence
from rag_agent.memory.situation import Situation
from rag_agent.policies.goals import Goal
from rag_agent.skills.option import Option
from wiki_index.lines import Line

NEVER = -1.0  # the score of an option that is ruled out


@dataclass(frozen=True, slots=True)
class Exchange:
    """A question to a language model, and its answer."""

    kind: str  # the name of its prompt file
    prompt: str
    answer: str
    valid: bool


class NoAnswer(Exception):
    """A model gave the policy nothing to act on. The game ends, and the message is its cause."""

    fault: str

    def __init__(self, cause: str, exchanges: Sequence[Exchange] = ()) -> None:
        super().__init__(cause)
        self.exchanges = tuple(exchanges)


class InvalidAnswer(NoAnswer):
    fault = "invalid_answer"


class ServerDown(NoAnswer):
    fault = "server_down"


class PromptTooLong(NoAnswer):
    fault = "prompt_too_long"


@dataclass(frozen=True, slots=True)
class Conclusion:
    """An answer that a choice turned on."""

    name: str  # of the monster or item
    fact: str
    question: str
    answer: str  # in words
    stated: bool  # by a passage. Otherwise it was assumed, as none of those read says


@dataclass(frozen=True, slots=True)
class Explanation:
    """Why reading changed a choice. Options are in words that tell each from every other."""

    did: str
    unread: str  # the choice with nothing to read
    without: str = ""  # the choice without `passages`
    concluded: tuple[Conclusion, ...] = ()
    # The ids of the fewest that must be taken away, the source of the first conclusion first.
    # There are none if only what was read at earlier decisions made the difference.
    passages: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Choice:
    """A policy's answer: the index of an option, and the reasons that go into the record."""

    index: int
    scores: tuple[float, ...]  # one for each option; higher is better
    passages: tuple[Line, ...] = ()  # the lines behind the choice
    instead_of: int | None = None  # what would have been chosen without the passages, if it differs
    goal: Goal | None = None
    thought: str = ""
    exchanges: tuple[Exchange, ...] = ()
    # Gives the words of a wish, should the option lead to one. With none, the game picks an item.
    wish: Callable[[], str] | None = field(default=None, compare=False)
    # Says whether to eat the species whose meat an opened tin holds. With none, it is eaten.
    eats: Callable[[str], bool] | None = field(default=None, compare=False)
    explanation: Explanation | None = None

    @property
    def pages(self) -> list[str]:
        """The titles to credit: of the deciding passage if it was found, or else of all cited."""
        credited = self.passages[:1] if self.explanation else self.passages
        return list(dict.fromkeys(line.title for line in credited))


class Policy(Protocol):
    """Chooses among the options. An instance plays one game, and sees its decisions in order.

    A decision replay asks a `copy.copy` of it again, which must leave the original as it was.
    """

    def choose(
        self, situation: Situation, options: Sequence[Option], evidence: Evidence
    ) -> Choice: ...


def tell_taken(policy: Policy, option: Option, situation: Situation) -> None:
    """Tell a policy that remembers its actions what was played, whatever it has just chosen."""
    if hasattr(policy, "taken"):
        policy.taken(option, situation)
