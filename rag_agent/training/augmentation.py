"""Draw what a training game reads: a source, with pages and lines dropped or swapped."""

import random
from collections import defaultdict
from collections.abc import Callable, Mapping
from functools import cache
from typing import NamedTuple

from rag_agent.arms.controls import Control, drawn
from rag_agent.arms.on import IndexKnowledge
from rag_agent.facts.fact import Fact, Query, Value
from rag_agent.facts.knowledge import Knowledge, NoKnowledge
from rag_agent.facts.readers.exact import ExactReader
from rag_agent.spoilers import truth
from rag_agent.spoilers.library import all_kinds, all_species
from rag_agent.training.held_out import is_held_out
from wiki_index.index import WikiIndex
from wiki_index.lines import Line

SOURCES = {"wiki": 0.5, "guide": 0.4, "none": 0.1}  # the share of games for each
SWAPPED = 0.12  # of the games, in which half the things have another's page and facts
PAGES_KEPT, LINES_KEPT, PASSAGES = (1, 1, 1, 0.9, 0.6), (1, 1, 0.85), (2, 3, 3, 3, 5)
_SWAPPED_GROUPS = ("armor", "weapon", "food")  # which are known by their true names


class DrawnKnowledge(NamedTuple):
    knowledge: Knowledge
    source: WikiIndex | None  # of its lines
    truth: ExactReader  # for the teacher, and swapped as the pages are


class _Augmented(Control):
    def __init__(self, on: IndexKnowledge, rng: random.Random, donors: Mapping[str, str]) -> None:
        super().__init__(on)
        self._donors = donors
        self._has_page = drawn(rng.choice(PAGES_KEPT), rng.getrandbits(32))
        self._has_line = drawn(rng.choice(LINES_KEPT), rng.getrandbits(32))

    def _choose(self, query: Query) -> tuple[Line, ...]:
        lines = self._on.lines(query._replace(name=self._donors.get(query.name, query.name)))
        kept = lines and self._has_page(query.name)
        return tuple(line for line in lines if self._has_line(line.text)) if kept else ()


def draw_knowledge(
    seed: int, indexes: Mapping[str, Callable[[], WikiIndex]], may_swap: bool
) -> DrawnKnowledge:
    """Draw one game's knowledge. A source that `indexes` lacks gives none."""
    rng = random.Random(f"mixture {seed}")
    [source] = rng.choices(list(SOURCES), list(SOURCES.values()))
    if source not in indexes:
        return DrawnKnowledge(NoKnowledge(), None, ExactReader(truth.true_values))
    index = indexes[source]()
    donors = _donors(rng, index) if rng.random() < SWAPPED and may_swap else {}

    @cache
    def swapped(fact: Fact) -> dict[str, Value]:
        values = truth.true_values(fact)
        return {it: values[donors.get(it, it)] for it in values if donors.get(it, it) in values}

    on = IndexKnowledge(index, rng.choice(PASSAGES))
    return DrawnKnowledge(_Augmented(on, rng, donors), index, ExactReader(swapped))


def _donors(rng: random.Random, index: WikiIndex) -> dict[str, str]:
    """For half of the things, choose another of the same sort whose page it gets."""
    sorts: dict[str, list[str]] = defaultdict(
        list, monster=[species.name for species in all_species()]
    )
    for kind in all_kinds():
        if kind.group in _SWAPPED_GROUPS:
            sorts[kind.group].append(kind.name)
    donors: dict[str, str] = {}
    for names in sorts.values():
        usable = [name for name in names if not is_held_out(name) and index.all_lines(name)]
        donors |= {name: rng.choice(usable) for name in usable if rng.random() < 0.5}
    return donors
