"""The game at one decision: all that skills, retrieval and policies may know of it."""

from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from rag_agent.memory.attributes import Attributes, Identity
from rag_agent.memory.dungeon import Dungeon
from rag_agent.memory.fight import Fight
from rag_agent.memory.grids import Weights
from rag_agent.memory.item_clues import ItemClues
from rag_agent.memory.level import Level
from rag_agent.memory.routes import Routes
from rag_agent.observation.geometry import Position
from rag_agent.observation.glyphs import Terrain
from rag_agent.observation.hero import Hero
from rag_agent.observation.things import Item, Monster

MESSAGES_KEPT = 64


class Log:
    """The game's latest messages, and a count of all that there have been."""

    def __init__(self) -> None:
        self.count = 0
        self._latest: deque[str] = deque(maxlen=MESSAGES_KEPT)

    def add(self, messages: Sequence[str]) -> None:
        self.count += len(messages)
        self._latest.extend(messages)

    def since(self, count: int) -> list[str]:
        return list(self._latest)[max(count - self.count + len(self._latest), 0) :]


class FloorItem(NamedTuple):
    item: Item
    position: Position
    cost: float  # of getting there; infinite if there is no way
    age: int | None  # a corpse's, in turns, if the hero saw it die


@dataclass(frozen=True, slots=True)
class Situation:
    """A view of memory, valid until the next key: its mutable parts are shared, not copied."""

    hero: Hero
    attributes: Attributes
    monsters: tuple[Monster, ...]  # nearest first
    engulfed: bool
    floor: tuple[FloorItem, ...]  # underfoot and on the map, nearest first; no shop's goods
    goods: tuple[FloorItem, ...]  # for sale at a known price, nearest first
    pack: tuple[Item, ...]
    dungeon: Dungeon
    level: Level
    routes: Routes
    unexplored: Position | None  # the nearest square that is worth a visit
    leads: Weights | None  # where a way on that is not yet seen may be
    floater: Item | None  # what was seen to lift the hero, if routes may count on it here
    fight: Fight
    clues: ItemClues
    log: Log
    attackers: frozenset[str]  # species that struck at the hero just now; "" for an unseen one
    on_elbereth: bool
    escorted: bool  # the hero has been told to follow someone out of a vault
    since_progress: int  # turns since the hero last stood on a new square
    idle_for: int  # turns since it last did that or gained experience

    def nearest(self, ground: Terrain) -> Position | None:
        return min(self.level.squares(ground), key=self.routes.cost, default=None)

    @property
    def identity(self) -> Identity:
        return self.attributes.identity

    @property
    def weapon(self) -> Item | None:
        return next((item for item in self.pack if item.wielded), None)

    @property
    def on_solid_ground(self) -> bool:
        return bool(self.level.terrain.item(self.hero.position) != Terrain.LIQUID)

    @property
    def since_prayer(self) -> int | None:
        last = self.attributes.last_prayer
        return None if last is None else self.hero.turn - last
