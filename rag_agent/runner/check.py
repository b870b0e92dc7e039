"""Compare what is read from an index with the game's own values."""

from collections.abc import Callable, Iterable, Sequence
from enum import StrEnum
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

from rag_agent.episode.record import Passage, RecordedAnswer
from rag_agent.facts import catalogue
from rag_agent.facts.fact import FACTS, MONSTER, Answer, AnswerType, Fact, Query, Value
from rag_agent.facts.facts import Facts
from rag_agent.facts.marks import Mark, mark
from rag_agent.observation.glyphs import SHUFFLED, shape_of
from rag_agent.spoilers.library import Kind, Species, all_kinds, all_species
from rag_agent.spoilers.truth import true_value, true_values
from wiki_index.lines import MENTION, Line

if TYPE_CHECKING:
    from wiki_index.index import WikiIndex

# Each harm, with the facts of which a yes makes it one that kills.
_HARMS = {
    catalogue.PARALYSES: (catalogue.PARALYSES,),
    catalogue.PASSIVE_ATTACK: (catalogue.PARALYSES, catalogue.DEADLY_CORPSE),
    catalogue.DEADLY_CORPSE: (catalogue.DEADLY_CORPSE,),
    catalogue.HARMFUL_CORPSE: (catalogue.DEADLY_CORPSE,),
    catalogue.STEALS: (),
    catalogue.HARMS: (),
}


class Outcome(StrEnum):
    RIGHT = "right"
    WRONG = "wrong"
    NO_PAGE = "no page"
    SILENT = "page silent"


class Checked(NamedTuple):
    """One fact of one thing, as it was read and as it is."""

    name: str
    fact: Fact
    value: Value | None
    assumed: Value | None
    truth: Value
    outcome: Outcome
    passage: Line | Passage | None  # that gave the value

    @property
    def is_yes(self) -> bool:
        """Whether the fact is a hazard or a use that the thing really has."""
        return self.fact.type is AnswerType.CHANCE and _yes(self.truth)

    @property
    def kills(self) -> bool:
        """Whether the fact is a harm that ends a game: deadly food, or a touch that paralyses."""
        deadly = _HARMS.get(self.fact, ()) if self.is_yes else ()
        return any(_yes(_truth(self.name, it)) for it in deadly)

    @property
    def misleads(self) -> bool:
        """Whether a policy has nothing to act on, or acts on a value or a prior that is wrong."""
        belief = self.assumed if self.value is None else self.value
        return mark(self.fact, belief, self.truth) is not Mark.RIGHT


@cache
def things() -> dict[str, Species | Kind]:
    """Give each species and kind of item once, under its own name."""
    listed: list[Species | Kind] = [*all_species(), *all_kinds()]
    return {it.name: it for it in listed}


def sort_of(name: str) -> str:
    """Give MONSTER or the class of item, for any name that the game shows."""
    if thing := things().get(name):
        return MONSTER if isinstance(thing, Species) else thing.category
    return shape_of(name, None)[0]


def class_of(name: str) -> str:
    """Give a monster's class by its symbol, as "monster d", or an item's, as "potion"."""
    thing = things().get(name)
    if isinstance(thing, Species):
        return f"{MONSTER} {thing.symbol.strip() or '(blank)'}"
    return sort_of(name)


def asked_about(facts: Facts, queries: Iterable[Query]) -> list[str]:
    """Name the things that a game asked about. An unidentified potion or wand goes by its class."""
    looks = {it.name for it in queries} - things().keys()
    classes = {str(sort) for sort in map(sort_of, looks) if sort in SHUFFLED}
    return sorted(classes | {name for name, _ in facts.answers if name})


def has_page(index: "WikiIndex", name: str) -> bool:
    """Say whether the index has an article, a row or a note on the thing. A mention is none.

    A class such as "potion" has a page if any of its kinds has.
    """
    if name in SHUFFLED:
        return bool(index.kinds(name))
    return any(line.part != MENTION for line in index.all_lines(name))


def check_index(
    index: "WikiIndex", facts: Facts, names: Sequence[str], report: Callable[[int, int], None]
) -> list[Checked]:
    """Read and check each fact that the game has a value for. `report` is told the progress."""
    rows: list[Checked] = []
    for done, name in enumerate(names):
        report(done, len(names))
        paged = has_page(index, name)
        rows += (_checked(name, it, facts.answer(name, it), paged) for it in facts_of(name))
    report(len(names), len(names))
    return rows


def check_recorded(answers: Iterable[RecordedAnswer], no_page: Iterable[str]) -> list[Checked]:
    """Check answers from records, on the species and kinds alone.

    No record has an answer without a passage, so a thing with no page counts as unknown for each
    of its facts that was read of anything.
    """
    found = {(it.name, it.fact): it for it in answers}
    asked, missing = {fact for _, fact in found}, set(no_page)
    met = missing | {name for name, _ in found}
    return [
        _checked(name, fact, found.get((name, fact.name), Answer()), name not in missing)
        for name in filter(met.__contains__, things())
        for fact in facts_of(name)
        if (name, fact.name) in found or (name in missing and fact.name in asked)
    ]


def facts_of(name: str) -> list[Fact]:
    """List the facts for which the game has a value under this name."""
    return [fact for fact in FACTS if _truth(name, fact) is not None]


def worst_first(rows: Iterable[Checked]) -> list[Checked]:
    """Put the harms that kill first, then other harms, then the rest in the order of the facts."""
    return sorted(
        rows,
        key=lambda it: (not it.kills, not (it.is_yes and it.fact in _HARMS), FACTS.index(it.fact)),
    )


def _checked(name: str, fact: Fact, answer: Answer | RecordedAnswer, paged: bool) -> Checked:
    truth = _truth(name, fact)
    assert truth is not None
    value, assumed = (
        tuple(it) if isinstance(it, list) else it for it in (answer.value, answer.assumed)
    )
    if value is None:
        unknown = Outcome.SILENT if paged else Outcome.NO_PAGE
        return Checked(name, fact, None, assumed, truth, unknown, None)
    grounds: Iterable[Line | Passage] = (
        answer.grounds if isinstance(answer, Answer) else (it for it in answer.passages if it.cited)
    )
    outcome = Outcome(mark(fact, value, truth))
    return Checked(name, fact, value, assumed, truth, outcome, next(iter(grounds), None))


def _truth(name: str, fact: Fact) -> Value | None:
    # Under a name that is also an appearance, `true_values` has the mean of the look-alikes.
    return true_value(fact, things()[name]) if name in things() else true_values(fact).get(name)


def _yes(chance: Value | None) -> bool:
    return isinstance(chance, float) and chance > 0.5
