"""Arms that read the index but withhold, swap or replace what they find."""

import random
import re
from collections import defaultdict
from collections.abc import Callable, Collection
from dataclasses import replace
from functools import cache
from typing import TYPE_CHECKING

from rag_agent.observation.glyphs import shape_of
from rag_agent.retrieval.knowledge import LINES_PER_QUERY, IndexKnowledge
from rag_agent.retrieval.questions import Query
from wiki_index.lines import ITEM_MASK, MONSTER_MASK, Line

if TYPE_CHECKING:
    from wiki_index.index import WikiIndex

_MASK = re.compile("|".join((*MONSTER_MASK, *ITEM_MASK)), re.IGNORECASE)


def _ranked(index: "WikiIndex", name: str, query: Query) -> tuple[Line, ...]:
    return index.lines(name, query.question.value, len(index.all_lines(name)))


class SomeEntities(IndexKnowledge):
    """The pages of those entities that pass a test."""

    def __init__(self, index: "WikiIndex", kept: Callable[[str], bool]) -> None:
        super().__init__(index)
        self._kept = cache(lambda name: kept(index.entity(name) or ""))

    def lines(self, query: Query) -> tuple[Line, ...]:
        return super().lines(query) if self._kept(query.name) else ()

    def kinds(self, category: str) -> tuple[str, ...]:
        return tuple(filter(self._kept, super().kinds(category)))


def drawn(share: float, seed: int) -> Callable[[str], bool]:
    """A larger share keeps all that a smaller one does, so doses differ only by what is added."""
    return lambda entity: random.Random(f"{seed} {entity}").random() < share


class SomeParts(IndexKnowledge):
    """The best lines among those from these parts of a page."""

    def __init__(self, index: "WikiIndex", parts: Collection[str]) -> None:
        super().__init__(index)
        self._parts, self._chosen = parts, cache(self._choose)

    def lines(self, query: Query) -> tuple[Line, ...]:
        return self._chosen(query)

    def _choose(self, query: Query) -> tuple[Line, ...]:
        ranked = _ranked(self._index, query.name, query)
        return tuple(line for line in ranked if line.part in self._parts)[:LINES_PER_QUERY]


class Shuffled(IndexKnowledge):
    """Each monster gets another monster's page, and each item another's of its class."""

    def __init__(self, index: "WikiIndex", seed: int) -> None:
        super().__init__(index)
        sorts = defaultdict(list)
        for entity in sorted(index.entities()):
            sorts["monster" if index.is_monster(entity) else shape_of(entity, None)[0]].append(
                entity
            )
        self._donors: dict[str, str] = {}
        for sort, entities in sorts.items():
            ring = random.Random(f"{seed} {sort}").sample(entities, len(entities))
            if len(ring) > 1:
                self._donors |= zip(ring, [*ring[1:], ring[0]], strict=True)
        self._swapped = cache(self._swap)

    def lines(self, query: Query) -> tuple[Line, ...]:
        return self._swapped(query)

    def _swap(self, query: Query) -> tuple[Line, ...]:
        donor = self._donors.get(self._index.entity(query.name) or "")
        lines = super().lines(Query(donor, query.question)) if donor else ()
        # The title and the address stay, since the licence asks that the source be named.
        return tuple(replace(line, text=_named(line.masked, query.name)) for line in lines)


def _named(masked: str, name: str) -> str:
    def phrase(mask: re.Match[str]) -> str:
        plural = mask[0].lower().startswith("these")
        return f"{mask[0][0]}he {name}{'s' * plural}"

    return _MASK.sub(phrase, masked)


class Irrelevant(IndexKnowledge):
    """For each line that `on` would give, one of about its length that bears on nothing in view.

    A monster is given lines about items, and an item lines about monsters. They are from the half
    of a page that is least like the question.
    """

    DONORS = 8  # pages to choose from, so that a line of any length finds its match

    def __init__(self, index: "WikiIndex", seed: int) -> None:
        super().__init__(index)
        self._seed, self._replaced = seed, cache(self._replace)
        entities = sorted(index.entities())
        self._others = {
            monster: [entity for entity in entities if index.is_monster(entity) != monster]
            for monster in (True, False)
        }

    def lines(self, query: Query) -> tuple[Line, ...]:
        return self._replaced(query)

    def _replace(self, query: Query) -> tuple[Line, ...]:
        if not (relevant := super().lines(query)):
            return ()
        others = self._others[self._index.is_monster(query.name)]
        draw = random.Random(f"{self._seed} {self._index.entity(query.name)}")
        pool: list[Line] = []
        for donor in draw.sample(others, min(self.DONORS, len(others))):
            ranked = _ranked(self._index, donor, query)
            pool += ranked[len(ranked) // 2 :]
        chosen = []
        for length in [len(line.text) for line in relevant][: len(pool)]:
            misfits = [abs(len(line.text) - length) for line in pool]
            chosen.append(pool.pop(misfits.index(min(misfits))))
        return tuple(chosen)
