"""Turn each species, spell and item of a game into one row of features for the network."""

import numpy as np

from rag_agent.facts import catalogue
from rag_agent.facts.catalogue import query_about, spell_page
from rag_agent.facts.fact import Fact, Query
from rag_agent.facts.facts import Evidence
from rag_agent.facts.readers.small import network as small
from rag_agent.memory.item_clues import NO_CLUE, ItemClues
from rag_agent.observation.glyphs import Category
from rag_agent.observation.things import Item, Monster
from rag_agent.policies.advised import features
from wiki_index.models import Vectors

# A row is what is seen, then each answer and whether there is one, then the gist of the lines.
SEEN = 1 + features.ITEM
_ANSWERS = 2 * len(small.LEARNED)
SIZE = SEEN + _ANSWERS + small.WIDTH
NOTHING = 0  # the row of padding, and of an option with no item

_OF_MONSTER = (
    *(catalogue.PASSIVE_ATTACK, catalogue.PARALYSES, catalogue.STEALS, catalogue.IGNORES_ELBERETH),
    *(catalogue.MELEE_DAMAGE, catalogue.SPEED, catalogue.BASE_LEVEL),
)
_OF_GEAR = (catalogue.WEIGHT, catalogue.IMPROVES, catalogue.HARMS, catalogue.CROSSES_WATER)
_OF_MAGIC = (
    *(catalogue.HEALS, catalogue.WOUNDS, catalogue.BOUNCES, catalogue.DIGS),
    *(catalogue.CROSSES_WATER, catalogue.TELEPORTS, catalogue.IDENTIFIES, catalogue.MAPS),
    *(catalogue.IMPROVES, catalogue.HARMS),
)
_OF_WEAPON = (
    catalogue.DAMAGE,
    catalogue.MISSILE_DAMAGE,
    catalogue.WEIGHT,
    catalogue.DIGS,
    catalogue.BECOMES_ARTIFACT,
)
_OF_ITEMS = {
    Category.FOOD: (
        catalogue.HARMFUL_CORPSE,
        catalogue.ONLY_POISONOUS,
        catalogue.DEADLY_CORPSE,
        catalogue.NEVER_ROTS,
        catalogue.NUTRITION,
    ),
    Category.ARMOR: (catalogue.ARMOR_CLASS, *_OF_GEAR),
    Category.WEAPON: _OF_WEAPON,
    Category.STONE: (catalogue.MISSILE_DAMAGE, catalogue.WEIGHT),
    Category.TOOL: (*_OF_WEAPON, catalogue.UNLOCKS, catalogue.CURES),
    Category.RING: _OF_GEAR,
    Category.AMULET: _OF_GEAR,
    Category.COINS: (),
    Category.OTHER: (),
}


class Things:
    """Numbers the things of a game. A row never changes, so its embedding can be kept."""

    def __init__(self) -> None:
        self.rows: list[Vectors] = [np.zeros(SIZE, np.float32)]

    def species(self, monster: Monster, evidence: Evidence) -> int:
        return self._named(monster.species, True, _OF_MONSTER, evidence)

    def spell(self, name: str, evidence: Evidence) -> int:
        return self._named(spell_page(name), False, _OF_MAGIC, evidence)

    def item(self, item: Item, clues: ItemClues, evidence: Evidence) -> int:
        def add(evidence: Evidence) -> int:
            asked = _OF_ITEMS.get(item.category, _OF_MAGIC)
            values = {fact: evidence.of_item(item, fact, clues) for fact in asked}
            seen = [0, *features.of_item(item, found)]
            return self._add(seen, values, query_about(item), evidence)

        found, clue = features.of_clues(item, clues), clues[item.name.base]
        narrowed = item.unidentified and clue is not NO_CLUE and (clue, len(clues.carried))
        return evidence.derive((self, item.text, bool(item.letter), found, narrowed), add)

    def _named(self, name: str, alive: bool, asked: tuple[Fact, ...], evidence: Evidence) -> int:
        def add(evidence: Evidence) -> int:
            values = {fact: evidence.value(name, fact) for fact in asked}
            return self._add([alive], values, Query(name, asked[0]), evidence)

        return evidence.derive((self, name), add)

    def _add(
        self, seen: list[float], values: dict[Fact, float | None], main: Query, evidence: Evidence
    ) -> int:
        row = np.zeros(SIZE, np.float32)
        row[: len(seen)] = seen
        for fact, value in values.items():
            if value is not None:
                at = SEEN + 2 * small.LEARNED.index(fact)
                row[at] = 1
                row[at + 1] = 2 * features.scaled(value) if fact in small.NUMBERS else value
        name, fact_or_use, _ = main
        gist = evidence.answer(name, fact_or_use).gist if isinstance(fact_or_use, Fact) else None
        if gist is not None:
            row[-small.WIDTH :] = gist / (np.linalg.norm(gist) + 1e-6)
        self.rows.append(row)
        return len(self.rows) - 1
