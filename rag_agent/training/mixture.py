"""What a game of training is given to read, and the teacher that goes with it."""

import random
from collections import defaultdict
from collections.abc import Callable, Mapping
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

from rag_agent.arms.controls import Control, drawn
from rag_agent.arms.on import IndexKnowledge
from rag_agent.facts.fact import Fact, Query, Value
from rag_agent.facts.knowledge import Knowledge, NoKnowledge
from rag_agent.facts.readers.exact import ExactReader
from rag_agent.spoilers import truth
from rag_agent.spoilers.library import all_kinds, all_species
from rag_agent.training.held_out import is_held_out
from wiki_index.lines import Line

if TYPE_CHECKING:
    from wiki_index.index import WikiIndex

SOURCES = {"wiki": 0.5, "guide": 0.4, "none": 0.1}  # the share of games for each
SWAPPED = 0.12  # of the games, in which half the things have another's page and facts
PAGES_KEPT, LINES_KEPT, PASSAGES = (1, 1, 1, 0.9, 0.6), (1, 1, 0.85), (2, 3, 3, 3, 5)
_SWAPPED_GROUPS = ("armor", "weapon", "food")  # which are known by their true names


class Mixture(NamedTuple):
    knowledge: Knowledge
    source: "WikiIndex | None"  # of its lines
    teacher: ExactReader


class _Damaged(Control):
    def __init__(self, on: IndexKnowledge, dice: random.Random, donors: Mapping[str, str]) -> None:
        super().__init__(on)
        self._donors = donors
        self._has_page = drawn(dice.choice(PAGES_KEPT), dice.getrandbits(32))
        self._has_line = drawn(dice.choice(LINES_KEPT), dice.getrandbits(32))

    def _choose(self, query: Query) -> tuple[Line, ...]:
        lines = self._on.lines(Query(self._donors.get(query.name, query.name), query.question))
        kept = lines and self._has_page(query.name)
        return tuple(line for line in lines if self._has_line(line.text)) if kept else ()


def mixture(seed: int, indexes: Mapping[str, Callable[[], "WikiIndex"]], may_swap: bool) -> Mixture:
    dice = random.Random(f"mixture {seed}")
    [source] = dice.choices(list(SOURCES), list(SOURCES.values()))
    if source not in indexes:
        return Mixture(NoKnowledge(), None, ExactReader(truth.true_values))
    index = indexes[source]()
    donors = _donors(dice, index) if dice.random() < SWAPPED and may_swap else {}

    @cache
    def swapped(fact: Fact) -> dict[str, Value]:
        values = truth.true_values(fact)
        return {it: values[donors.get(it, it)] for it in values if donors.get(it, it) in values}

    on = IndexKnowledge(index, dice.choice(PASSAGES))
    return Mixture(_Damaged(on, dice, donors), index, ExactReader(swapped))


def _donors(dice: random.Random, index: "WikiIndex") -> dict[str, str]:
    """Each is of the same sort, and has a page."""
    sorts: dict[str, list[str]] = defaultdict(
        list, monster=[species.name for species in all_species()]
    )
    for kind in all_kinds():
        if kind.group in _SWAPPED_GROUPS:
            sorts[kind.group].append(kind.name)
    donors: dict[str, str] = {}
    for names in sorts.values():
        usable = [name for name in names if not is_held_out(name) and index.all_lines(name)]
        donors |= {name: dice.choice(usable) for name in usable if dice.random() < 0.5}
    return donors
