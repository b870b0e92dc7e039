"""The arms of an experiment. An arm changes what is retrieved, and nothing else."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from rag_agent.arms.controls import Irrelevant, Shuffled, SomeEntities, SomeParts, drawn
from rag_agent.arms.edited import Edit, Edited
from rag_agent.arms.on import IndexKnowledge, WithoutPage
from rag_agent.facts.knowledge import Knowledge, NoKnowledge
from wiki_index.lines import MENTION

if TYPE_CHECKING:
    from wiki_index.index import WikiIndex

PARTIAL, WITHOUT = "partial", "without"  # these take an argument: "partial:0.25", "without:Newt"
EDITING = EDITED, REWORDED = "edited", "reworded"  # these play scenarios only


@dataclass(frozen=True, slots=True)
class Materials:
    """What an arm is made from. The indexes are opened only if the arm calls for them."""

    on: Callable[[], IndexKnowledge]
    guide: Callable[[], IndexKnowledge]
    seed: int
    argument: str = ""
    edit: Edit | None = None
    indexes: Iterable["WikiIndex"] = ()  # all those of the study


def _of_monsters(on: IndexKnowledge, wanted: bool) -> Knowledge:
    index = on.index
    return SomeEntities(on, lambda it: bool(index.entity(it)) and index.is_monster(it) is wanted)


def _edited(given: Materials) -> Knowledge:
    return Edited(given.on(), given.edit) if given.edit else given.on()


ARMS: dict[str, Callable[[Materials], Knowledge]] = {
    "on": lambda given: given.on(),
    "off": lambda given: NoKnowledge(),
    "irrelevant": lambda given: Irrelevant(given.on(), given.seed),
    "shuffled": lambda given: Shuffled(given.on(), given.seed),
    PARTIAL: lambda given: SomeEntities(given.on(), drawn(float(given.argument), given.seed)),
    "monsters": lambda given: _of_monsters(given.on(), True),
    "items": lambda given: _of_monsters(given.on(), False),
    # A row of a table is all the infobox that many items have.
    "infobox": lambda given: SomeParts(given.on(), ("infobox", "table")),
    "prose": lambda given: SomeParts(given.on(), ("prose", MENTION)),
    WITHOUT: lambda given: WithoutPage(given.on(), given.argument, given.indexes),
    "perfect": lambda given: given.guide(),
    **dict.fromkeys(EDITING, _edited),
}
