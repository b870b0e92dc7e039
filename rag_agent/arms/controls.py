"""Arms that read the index but withhold, swap or replace what they find."""

import random
import re
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Callable, Collection
from dataclasses import replace

from rag_agent.arms.on import IndexKnowledge
from rag_agent.facts.fact import Query
from rag_agent.observation.glyphs import shape_of
from wiki_index.lines import ITEM_MASK, MONSTER_MASK, Line, best_lines

_MASK = re.compile("|".join((*MONSTER_MASK, *ITEM_MASK)), re.IGNORECASE)


class Control(ABC):
    """An arm that alters what `on` retrieves. A subclass picks each query's lines in `_choose`."""

    def __init__(self, on: IndexKnowledge) -> None:
        self._on, self._index = on, on.index
        self._given: dict[Query, tuple[Line, ...]] = {}

    def lines(self, query: Query) -> tuple[Line, ...]:
        if query not in self._given:
            self._given[query] = self._choose(query)
        return self._given[query]

    def kinds(self, category: str) -> tuple[str, ...]:
        return self._on.kinds(category)

    def search(self, question: str) -> tuple[str, ...]:
        return self._on.search(question)

    @abstractmethod
    def _choose(self, query: Query) -> tuple[Line, ...]: ...


class SomeEntities(Control):
    """The pages of those entities that pass a test."""

    def __init__(self, on: IndexKnowledge, kept: Callable[[str], bool]) -> None:
        super().__init__(on)
        self._test = kept

    def _kept(self, name: str) -> bool:
        return self._test(self._index.entity(name) or name)

    def _choose(self, query: Query) -> tuple[Line, ...]:
        return self._on.lines(query) if self._kept(query.name) else ()

    def kinds(self, category: str) -> tuple[str, ...]:
        return tuple(filter(self._kept, super().kinds(category)))


def drawn(share: float, seed: int) -> Callable[[str], bool]:
    """Make a test that a random share of names pass. A larger share keeps all of a smaller one."""
    return lambda entity: random.Random(f"{seed} {entity}").random() < share


class SomeParts(Control):
    """The best lines among those from these parts of a page."""

    def __init__(self, on: IndexKnowledge, parts: Collection[str]) -> None:
        super().__init__(on)
        self._parts = parts

    def search(self, question: str) -> tuple[str, ...]:
        return self._on.search(question, self._parts)

    def _choose(self, query: Query) -> tuple[Line, ...]:
        kept = (line for line in self._on.page(query) if line.part in self._parts)
        return best_lines(kept, self._on.wanted(query))


class Shuffled(Control):
    """Each monster gets another monster's page, and each item another's of its class."""

    def __init__(self, on: IndexKnowledge, seed: int) -> None:
        super().__init__(on)
        sorts = defaultdict(list)
        for entity in sorted(on.index.entities()):
            sort = "monster" if on.index.is_monster(entity) else shape_of(entity, None)[0]
            sorts[sort].append(entity)
        self._donors: dict[str, str] = {}
        for sort, entities in sorts.items():
            ring = random.Random(f"{seed} {sort}").sample(entities, len(entities))
            if len(ring) > 1:
                self._donors |= zip(ring, [*ring[1:], ring[0]], strict=True)

    def donor(self, name: str) -> str | None:
        """Give the entity whose page a thing gets, spelt as the index has it."""
        return self._donors.get(self._index.entity(name) or "")

    def search(self, question: str) -> tuple[str, ...]:
        """Name the things that were given the pages found, since true names would leak facts."""
        receivers = {donor: entity for entity, donor in self._donors.items()}
        found = (self._index.entity(name) for name in self._on.search(question))
        return tuple(receivers[entity] for entity in found if entity in receivers)

    def _choose(self, query: Query) -> tuple[Line, ...]:
        donor = self.donor(query.name)
        lines = self._on.lines(query._replace(name=donor)) if donor else ()
        # The title and the address stay, since the licence asks that the source be named.
        return tuple(replace(line, text=unmasked(line.masked, query.name)) for line in lines)


def unmasked(masked: str, name: str) -> str:
    """Put the name in the place of "this monster" or "this item"."""

    def phrase(mask: re.Match[str]) -> str:
        plural = mask[0].lower().startswith("these")
        return f"{mask[0][0]}he {name}{'s' * plural}"

    return _MASK.sub(phrase, masked)


class Irrelevant(Control):
    """For each line that `on` would give, one of about its length that bears on nothing in view.

    A monster is given lines about items, and an item lines about monsters. They are from the half
    of a page that is least like the question.
    """

    DONORS = 8  # pages to choose from, so that a line of any length finds its match

    def __init__(self, on: IndexKnowledge, seed: int) -> None:
        super().__init__(on)
        self._seed, entities = seed, sorted(on.index.entities())
        self._others = {
            monster: [entity for entity in entities if on.index.is_monster(entity) != monster]
            for monster in (True, False)
        }

    def search(self, question: str) -> tuple[str, ...]:
        """Name as many pages as `on` would find, drawn at random."""
        entities = sorted(self._index.entities())
        count = min(len(self._on.search(question)), len(entities))
        return tuple(random.Random(f"{self._seed} {question}").sample(entities, count))

    def _choose(self, query: Query) -> tuple[Line, ...]:
        if not (relevant := self._on.lines(query)):
            return ()
        others = self._others[self._index.is_monster(query.name)]
        draw = random.Random(f"{self._seed} {self._index.entity(query.name)}")
        pool: list[Line] = []
        for donor in draw.sample(others, min(self.DONORS, len(others))):
            ranked = self._on.page(Query(donor, query.question))
            pool += ranked[len(ranked) // 2 :]
        chosen = []
        for length in [len(line.text) for line in relevant][: len(pool)]:
            misfits = [abs(len(line.text) - length) for line in pool]
            chosen.append(pool.pop(misfits.index(min(misfits))))
        return tuple(chosen)
