"""The network's memory: recent decisions and lasting facts, both bounded in number."""

from math import log1p
from typing import NamedTuple

from rag_agent.memory.attributes import Intrinsic
from rag_agent.memory.level import Level
from rag_agent.memory.situation import Situation
from rag_agent.observation.glyphs import Terrain
from rag_agent.observation.hero import Branch, Hero

RECENT, LASTING = 4, 16  # tokens
OUTCOME = 5  # features
_INTRINSICS = tuple(Intrinsic)
_LANDMARKS = (Terrain.ALTAR, Terrain.FOUNTAIN)
_SHOP, _FORK = len(_LANDMARKS), len(_LANDMARKS) + 1
FACT_KINDS = 1 + len(_INTRINSICS) + _FORK + 1  # 0 is padding

# Its kind and, for a place, its level and whether that is in the Mines.
LastingFact = tuple[int, int, int]


class History(NamedTuple):
    recent: tuple[tuple[float, ...], ...] = ()  # each a verb and how it turned out, newest first
    places: tuple[LastingFact, ...] = ()  # on the levels that the hero has left, newest first
    pending: tuple[int, Hero] | None = None  # the verb under way, and the hero as it began

    def with_action(self, verb: int, hero: Hero) -> "History":
        return History(self.recent, self.places, (verb, hero))

    def with_outcome(self, situation: Situation) -> "History":
        """Add how the action under way turned out, and the landmarks of a level that it left."""
        if not self.pending:
            return self
        (verb, before), places = self.pending, self.places
        if before.place != situation.hero.place:
            where = before.place[1], int(before.place[0] == Branch.MINES)
            left = [(kind, *where) for kind in _landmarks(situation.dungeon[before.place])]
            places = (*left, *(it for it in places if it[1:] != where))[:LASTING]
        latest = verb, *_outcome(before, situation.hero)
        return History((latest, *self.recent)[:RECENT], places)

    def lasting(self, situation: Situation) -> tuple[LastingFact, ...]:
        gained = sorted(map(_INTRINSICS.index, situation.attributes.intrinsics))
        return (*((1 + kind, 0, 0) for kind in gained), *self.places)[:LASTING]


def _outcome(before: Hero, after: Hero) -> list[float]:
    """Give how one decision changed the hero."""
    return [
        *(log1p(after.turn - before.turn) / 4, 4 * (after.health - before.health)),
        *(after.position != before.position, after.depth - before.depth),
        after.experience > before.experience,
    ]


def _landmarks(level: Level) -> list[int]:
    held = [bool(level.squares(ground)) for ground in _LANDMARKS]
    held += [bool(level.shop.any()), len(level.squares(Terrain.STAIRS_DOWN)) > 1]
    return [1 + len(_INTRINSICS) + kind for kind, there in enumerate(held) if there]
