"""Turn each species, spell and item of a game into one row of features for the network.

A row holds the reader's answers, the vector of their passages, and what is seen of an item.
"""

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from math import log1p

import numpy as np

from rag_agent.facts import catalogue as facts
from rag_agent.facts.fact import AnswerType, Fact
from rag_agent.facts.facts import Evidence
from rag_agent.observation.glyphs import Category
from rag_agent.policies.network import passage_vectors
from rag_agent.policies.network.passage_vectors import passage_vector
from wiki_index.models import Vectors

OF_MONSTER = (
    *(facts.PASSIVE_ATTACK, facts.PARALYSES, facts.STEALS, facts.IGNORES_ELBERETH, facts.PETRIFIES),
    *(facts.DEADLY_GAZE, facts.INFECTS, facts.WEARS_ARMOR, facts.MELEE_DAMAGE, facts.SPEED),
)
OF_SPELL = facts.HEALS, facts.WOUNDS, facts.BOUNCES
_OF_ANY = facts.IMPROVES, facts.HARMS, facts.CROSSES_WATER
_OF_JEWEL = (*_OF_ANY, facts.REFLECTS, facts.SAVES_LIFE, facts.CAUSES_CONFLICT)
OF_ITEM: dict[Category, tuple[Fact, ...]] = {
    Category.FOOD: (
        *(facts.HARMFUL_CORPSE, facts.ONLY_POISONOUS, facts.DEADLY_CORPSE),
        *(facts.GIVES_POISON_RESISTANCE, facts.NUTRITION),
    ),
    Category.ARMOR: (facts.ARMOR_CLASS, facts.WEIGHT, facts.HARMS, facts.CROSSES_WATER),
    Category.WEAPON: (facts.DAMAGE, facts.MISSILE_DAMAGE, facts.WEIGHT, facts.DIGS),
    Category.STONE: (facts.MISSILE_DAMAGE, facts.WEIGHT),
    Category.TOOL: (
        *(facts.WEIGHT, facts.DIGS, facts.UNLOCKS, facts.CURES, facts.BLINDFOLDS),
        *(facts.PLAYS_TUNES, facts.HOLDS_ITEMS, facts.FITS_CANDELABRUM),
    ),
    Category.POTION: (*_OF_ANY, facts.HEALS),
    Category.SCROLL: (
        *(*_OF_ANY, facts.TELEPORTS, facts.IDENTIFIES),
        *(facts.MAPS, facts.UNCURSES, facts.RECHARGES),
    ),
    Category.WAND: (
        *(*_OF_ANY, facts.WOUNDS, facts.BOUNCES, facts.DIGS, facts.DISABLES, facts.POLYMORPHS),
        *(facts.TELEPORTS, facts.OPENS_DRAWBRIDGE, facts.GRANTS_WISHES),
    ),
    Category.RING: _OF_JEWEL,
    Category.AMULET: _OF_JEWEL,
}
ASKED = tuple(
    dict.fromkeys(it for some in (OF_MONSTER, OF_SPELL, *OF_ITEM.values()) for it in some)
)
_PLACES = {fact: 3 * at for at, fact in enumerate(ASKED)}

# The parts of a row, in order: three numbers for each answer, and then these.
SEEN, IN_CONTEXT = 68, 14  # as `item_features` gives them
_ANSWERS = 3 * len(ASKED)
PASSAGES = slice(_ANSWERS, _ANSWERS + passage_vectors.SIZE)
SIZE = PASSAGES.stop + SEEN + IN_CONTEXT
NOTHING = 0  # the row of padding, and of an option with no item


class Things:
    """Numbers the things of a game. A row never changes, so its embedding can be kept."""

    def __init__(self) -> None:
        self.rows: list[Vectors] = [np.zeros(SIZE, np.float32)]
        self.names = [""]  # for training, which must leave some out
        self._numbers: dict[tuple[int, tuple[float, ...]], int] = {}

    def named(self, name: str, asked: Iterable[Fact], evidence: Evidence) -> int:
        """Number a species, or a spell by its page."""
        return self.read(
            name, name, evidence, lambda own: ({it: own.value(name, it) for it in asked}, ())
        )

    def read(
        self,
        key: Hashable,
        name: str,
        evidence: Evidence,
        describe: Callable[[Evidence], tuple[Mapping[Fact, float | None], Sequence[float]]],
    ) -> int:
        """Number a thing. `describe` gives its answers and what is seen, once for each `key`."""

        def add(own: Evidence) -> int:
            row, (values, seen) = np.zeros(SIZE, np.float32), describe(own)
            for fact, value in values.items():
                if value is not None:
                    row[_PLACES[fact] : _PLACES[fact] + 3] = 1, *_spread(fact, value)
            answers = (it for (about, _), it in own.answers.items() if about == name)
            row[PASSAGES] = passage_vector(line for it in answers for line in it.grounds)
            row[PASSAGES.stop : PASSAGES.stop + len(seen)] = seen
            return self._add(row, name)

        return evidence.derive((self, key), add)

    def in_context(self, number: int, context: tuple[float, ...]) -> int:
        """Number an item together with how it compares with what the hero has."""
        if (number, context) not in self._numbers:
            row = self.rows[number].copy()
            row[-IN_CONTEXT:] = context
            self._numbers[number, context] = self._add(row, self.names[number])
        return self._numbers[number, context]

    def _add(self, row: Vectors, name: str) -> int:
        self.rows.append(row)
        self.names.append(name)
        return len(self.rows) - 1


def _spread(fact: Fact, value: float) -> tuple[float, float]:
    """Give an answer on two scales, of which the second tells the small values apart."""
    if fact.type is AnswerType.CHANCE:
        return 2 * value, min(5 * value, 1)
    return log1p(max(value, 0)) / 2, min(value / 10, 2)
