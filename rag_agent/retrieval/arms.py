"""The arms of an experiment. An arm changes what is retrieved, and nothing else."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from rag_agent.retrieval.controls import Irrelevant, Shuffled, SomeEntities, SomeParts, drawn
from rag_agent.retrieval.knowledge import IndexKnowledge, Knowledge, NoKnowledge

if TYPE_CHECKING:
    from wiki_index.index import WikiIndex

PARTIAL = "partial"  # the one arm that takes a number: "partial:0.25"


@dataclass(frozen=True, slots=True)
class Materials:
    """An arm opens an index only if it reads it."""

    index: Callable[[], "WikiIndex"]
    guide: Callable[[], "WikiIndex"]
    seed: int
    share: float = 1.0


def _of_monsters(index: "WikiIndex", wanted: bool) -> Knowledge:
    return SomeEntities(index, lambda entity: index.is_monster(entity) is wanted)


ARMS: dict[str, Callable[[Materials], Knowledge]] = {
    "on": lambda given: IndexKnowledge(given.index()),
    "off": lambda given: NoKnowledge(),
    "irrelevant": lambda given: Irrelevant(given.index(), given.seed),
    "shuffled": lambda given: Shuffled(given.index(), given.seed),
    PARTIAL: lambda given: SomeEntities(given.index(), drawn(given.share, given.seed)),
    "monsters": lambda given: _of_monsters(given.index(), True),
    "items": lambda given: _of_monsters(given.index(), False),
    # A row of a table is all the infobox that many items have.
    "infobox": lambda given: SomeParts(given.index(), ("infobox", "table")),
    "prose": lambda given: SomeParts(given.index(), ("prose",)),
    "perfect": lambda given: IndexKnowledge(given.guide()),
}
