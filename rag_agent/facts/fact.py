"""Declare a fact about monsters or items, and hold a question about it and the answer."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from enum import StrEnum
from typing import Any, NamedTuple

from rag_agent.facts import figures
from rag_agent.observation.glyphs import Category
from rag_base.errors import UserError
from wiki_index.lines import Line

Lines = tuple[Line, ...]
Value = float | tuple[str, ...]
MONSTER, ITEM = "monster", "item"


class AnswerType(StrEnum):
    CHANCE = "chance"  # of yes, from 0 to 1
    NUMBER = "number"
    PHRASES = "phrases"


@dataclass(frozen=True, slots=True, eq=False)
class Answer:
    """A fact's value for one thing. None means unknown, which is not the same as no."""

    value: Any = None  # a `Value` of the fact's type
    grounds: Lines = ()  # the passages that gave the value
    lines: Lines = ()  # all the passages that were read for it
    gist: Any = None  # a vector of those passages, from a reader that makes one
    assumed: Any = None  # the prior to act on, if the thing's own article was read and is silent
    overruled: "Answer | None" = None  # what the other pages say, if the user's notes differ

    @property
    def belief(self) -> Any:
        """What a policy acts on: the value, or else the prior, or else None."""
        return self.assumed if self.value is None else self.value


UNKNOWN = Answer()
SILENT = Answer()  # a pattern found nothing on the subject, which is more than not understanding


@dataclass(frozen=True, slots=True, eq=False)
class Fact:
    """Something that can be known of a monster or an item. Make one with `declare`."""

    name: str
    question: str
    type: AnswerType
    applies_to: frozenset[str]
    truth: str | Callable[[Any], Value | None] = ""
    parse: Callable[[Lines], Answer] | None = None
    sentence: str = ""
    search: str = ""
    depth: int = 1
    prior: Value | None = None
    implied_by: "Fact | None" = None
    no_wins: bool = False
    convert: Callable[[str], Value | None] = figures.figure
    lines = None  # the arm decides how many passages to retrieve

    @property
    def value(self) -> str:
        """The words that rank passages, under the name that every `Query.question` gives them."""
        return self.search or self.question

    def show(self, value: Value | None) -> str:
        """Put a value of this fact into words."""
        if value is None:
            return "unknown"
        if isinstance(value, tuple):
            return " or ".join(value) or "none"
        return f"{value:.0%}" if self.type is AnswerType.CHANCE else f"{round(value, 2):g}"

    def in_words(self, value: Value | None) -> str:
        """Answer the fact's question with a value: `no`, `no (a chance of 2%)` or `12`."""
        if self.type is not AnswerType.CHANCE or value is None or isinstance(value, tuple):
            return self.show(value)
        word = "yes" if value > 0.5 else "no"
        return word if value in (0, 1) else f"{word} (a chance of {self.show(value)})"

    def applies(self, sort: str) -> bool:
        """Say whether it holds for MONSTER, or for a class of items such as "armor"."""
        return sort in self.applies_to or (sort != MONSTER and ITEM in self.applies_to)


@dataclass(frozen=True, slots=True)
class OpenQuestion:
    """A question that retrieves passages but has no typed answer, such as a language model's."""

    value: str
    lines: int | None = None  # how many passages it wants, if not the arm's usual number
    name: str = "own"


class Query(NamedTuple):
    """A question about one thing. The name narrows the search, and the question ranks."""

    name: str
    question: Fact | OpenQuestion
    depth: int = 1  # it wants this many times the arm's usual number of passages


FACTS: list[Fact] = []  # every fact declared so far


def declare(
    name: str,
    question: str,
    type: str,
    applies_to: str | Collection[str],
    *,
    truth: str | Callable[[Any], Value | None] = "",
    parse: Callable[[Lines], Answer] | None = None,
    sentence: str = "",
    search: str = "",
    depth: int = 1,
    prior: Value | None = None,
    implied_by: Fact | None = None,
    no_wins: bool = False,
    convert: Callable[[str], Value | None] | None = None,
) -> Fact:
    """Add a fact that any policy may ask for.

    `type` is "chance", "number" or "phrases". `applies_to` holds "monster", "item", or classes of
    item such as "armor". `truth` is the name under which `spoilers` knows the true value (by
    default `name`), or a function of its `Species` or `Kind`. `parse` reads the value without a
    model: see `patterns`. `sentence` states it in the field guide, with {} for the thing's name.

    `search` ranks the passages in place of `question`, and `depth` multiplies the number that are
    read. `prior` is what to assume where the thing's own article is silent. A yes to `implied_by`
    is a yes to this. Where passages disagree a yes wins, unless `no_wins`. `convert` turns the
    words that answer into a value: see `figures`.
    """
    if type not in list(AnswerType):
        raise UserError(f"The fact {name} has the type {type!r}. Give {', '.join(AnswerType)}.")
    sorts = frozenset([applies_to] if isinstance(applies_to, str) else applies_to)
    if unknown := sorts - {MONSTER, ITEM, *Category}:
        raise UserError(
            f"The fact {name} applies to {', '.join(sorted(unknown))}. "
            f"Give {MONSTER}, {ITEM} or a class of item: {', '.join(Category)}."
        )
    convert = convert or (figures.phrase if type == AnswerType.PHRASES else figures.figure)
    reading = search, depth, prior, implied_by, no_wins, convert
    fact = Fact(name, question, AnswerType(type), sorts, truth or name, parse, sentence, *reading)
    for other in (it for it in FACTS if it.name == name):
        if any(map(other.applies, sorts)) or any(map(fact.applies, other.applies_to)):
            raise UserError(f"There is already a fact named {name}. Give yours another name.")
    FACTS.append(fact)
    return fact
