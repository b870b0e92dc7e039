"""The remembered map of one level, with its items and the moves that failed on it."""

from collections.abc import Mapping

import numpy as np
from scipy import ndimage

from rag_agent.memory import grids
from rag_agent.memory.blockers import Blockers
from rag_agent.memory.drawbridge import Drawbridge
from rag_agent.memory.grids import Mask, Weights
from rag_agent.memory.sokoban.puzzle import Puzzle
from rag_agent.observation import glyphs
from rag_agent.observation.geometry import COLUMNS, ROWS, Position, distance
from rag_agent.observation.glyphs import Category, Terrain
from rag_agent.observation.hero import Condition, Place
from rag_agent.observation.things import Item
from rag_agent.observation.view import Observation

# A step that failed is tried again after this many turns, doubled for each further failure.
RETRY_STEP_AFTER = 15
COURTYARD = 4  # squares before the drawbridge
THOROUGH_SEARCH = 20  # turns, after which a square is unlikely to hide anything
_ROCK = int(Terrain.ROCK)  # NumPy is slow with an enum
_SHUT = (Terrain.WALL, Terrain.CLOSED_DOOR)


class Level:
    def __init__(self) -> None:
        self.terrain = np.zeros((ROWS, COLUMNS), np.uint8)
        self.visited: Mask = np.zeros((ROWS, COLUMNS), bool)
        self.boulders: Mask = np.zeros((ROWS, COLUMNS), bool)
        self.shop: Mask = np.zeros((ROWS, COLUMNS), bool)
        self.searches = np.zeros((ROWS, COLUMNS), np.int32)  # how often each square was searched
        self.stood_on = np.zeros((ROWS, COLUMNS), np.int32)  # the last turn that the hero was there
        self.piles: dict[Position, tuple[Item, ...]] = {}  # top first
        self.littered: Mask = np.zeros((ROWS, COLUMNS), bool)  # where there is a pile
        self.deaths: dict[tuple[Position, str], int] = {}  # (square, species): the turn
        self.links: dict[Position, Place] = {}  # where each exit led, once taken
        self.locked: set[Position] = set()
        self.notices: set[Position] = set()  # where "Closed for inventory" is written
        self.unwritable: set[Position] = set()
        self.undiggable: set[Position] = set()
        self.dug: Position | None = None  # the hero's last pit, which is half a hole
        self.unlisted: Position | None = None  # the hero's square, if its pile is too big to see
        self.left_behind = 0  # foes that were close when the hero left, and so still are
        self.hard_floor = self.hard_walls = False  # digging has failed here
        self.robbed = False  # a thief is at large
        self.booty: Position | None = None  # where a thief fell, until the hero has looked
        self.lost: dict[str, Item] = {}  # what was stolen or fell off here, until it is seen again
        self.mapped = False  # by magic
        self.shop_barred = False  # a shopkeeper has barred the door
        self.explored = False  # nothing was left to visit when the hero last looked
        self.fountains = 0  # the most that it was seen to have
        self.temple = False  # with a priest
        self.no_teleport = False
        self.boxes: dict[Position, bool] = {}  # where the hero tried to loot: whether it was locked
        self.warded: set[Position] = set()  # where words are burned into the floor
        self.drawbridge: Drawbridge | None = None
        self.hard: Mask = np.zeros((ROWS, COLUMNS), bool)  # walls at which digging has failed
        self.altars: dict[Position, str] = {}  # the alignment of each that the hero has stood on
        self.summons = False  # the leader calls from here, so the Quest's portal is here
        self.led = False  # the leader has given leave to go down from here
        self.vibrating: Position | None = None  # the square for the invocation
        self.portal_chances: Weights | None = None  # on an Elemental Plane
        self.puzzle = Puzzle()
        self.monsters = Blockers()
        self._hazy: Mask = np.zeros((ROWS, COLUMNS), bool)  # boulders seen while hallucinating
        self._prospects: tuple[tuple[bytes, bytes], Weights] | None = None
        self._tops: dict[Position, Item] = {}
        self._shown: Mapping[Position, Item] = {}
        self._failed_steps: dict[tuple[Position, Position], tuple[int, int]] = {}

    def see(self, seen: Observation) -> None:
        if seen.engulfed:
            return
        terrain, here = self.terrain, seen.hero.position
        hallucinating = seen.hero.has(Condition.HALLUCINATING)
        if hallucinating:
            self._hazy |= self.boulders
        grids.draw(seen.glyphs, glyphs.TERRAIN, terrain, self.boulders)
        if self._hazy.any():
            self._recall_boulders(seen)
        underfoot = terrain.item(here)
        if underfoot <= _ROCK:
            terrain[here] = Terrain.FLOOR
        elif underfoot in _SHUT:
            terrain[here] = Terrain.DOORWAY
        if not hallucinating:
            self._see_objects(seen)
        self.monsters.see(seen)
        if not seen.hero.has(Condition.BLIND):
            self._see_beside(seen)
        self.visited[here], self.stood_on[here] = True, seen.hero.turn
        if self._failed_steps:  # what barred the way to this square is gone
            self._failed_steps = {
                step: it for step, it in self._failed_steps.items() if step[1] != here
            }

    @property
    def holds_lost_weapon(self) -> bool:
        """Whether the weapon that the hero wielded was lost here, and has not been seen since."""
        return any(it.wielded for it in self.lost.values())

    def take_stock(self, explored: bool, besieged: bool) -> None:
        """Note what is worth remembering of it. Only if `besieged` does its drawbridge matter."""
        self.explored = explored
        self.fountains = max(self.fountains, self.terrain.tobytes().count(Terrain.FOUNTAIN))
        for at in self.squares(Terrain.PORTCULLIS) if besieged and not self.drawbridge else ():
            self.drawbridge = Drawbridge.at(at, self.terrain)

    def search_prospects(self) -> Weights:
        """Weigh each square by the chance that a search there finds something."""
        state = self.terrain.tobytes(), self.searches.tobytes()
        if self._prospects is None or self._prospects[0] != state:
            self._prospects = state, grids.search_prospects(self.terrain, self.searches)
        return self._prospects[1]

    def search_effort(self) -> int:
        """Count the turns spent searching, less those that could have found nothing new."""
        return int(np.minimum(self.searches, THOROUGH_SEARCH).sum()) // 9

    def _recall_boulders(self, seen: Observation) -> None:
        """Keep the boulders that a hallucination made look like other things, until seen anew."""
        if seen.hero.has(Condition.HALLUCINATING):
            self.boulders[:] = self._hazy
        else:
            self._hazy &= glyphs.GLYPH_TYPES[seen.glyphs] == glyphs.ITEM
            self._hazy[around(seen.hero.position)] = False
            self.boulders |= self._hazy
        self._hazy[seen.hero.position] = False

    def _see_objects(self, seen: Observation) -> None:
        if gone := self.piles.keys() - seen.items.keys():
            for at in gone - {seen.hero.position, *(m.position for m in seen.monsters)}:
                self.set_pile(at, ())
        for at, top in seen.items.items() if seen.items is not self._shown else ():
            before = self._tops.get(at)
            if top is before:
                continue
            if self.terrain.item(at) <= _ROCK:
                self.terrain[at] = Terrain.FLOOR
            elif self.terrain.item(at) == Terrain.CLOSED_DOOR:
                self.terrain[at] = Terrain.OPEN_DOOR
            elif self.terrain.item(at) == Terrain.WALL:  # a hidden door, or someone has dug there
                self.terrain[at] = Terrain.DOORWAY
            # Keep the full list that the hero saw there, until the top of the pile changes.
            if at not in self.piles or (before and before.name.base != top.name.base):
                self.piles[at], self.littered[at] = (top,), True
                # A ball and chain would be something new to look at after every step.
                # So would one that has sunk where a floating hero has just been.
                sunk = (
                    seen.hero.has(Condition.LEVITATING)
                    and seen.hero.turn - self.stood_on.item(at) < 3
                )
                self.visited[at] &= top.category is Category.OTHER or sunk
            self._tops[at] = top
        self._shown = seen.items

    def _see_beside(self, seen: Observation) -> None:
        """Mark what is still blank right beside the hero as rock."""
        for monster in seen.monsters:
            at = monster.position
            if distance(at, seen.hero.position) == 1 and self.terrain.item(at) <= _ROCK:
                self.terrain[at] = Terrain.CORRIDOR
        if self.borders_unknown(seen.hero.position):
            beside = self.terrain[around(seen.hero.position)]
            np.maximum(beside, _ROCK, out=beside)

    def set_pile(self, at: Position, items: tuple[Item, ...]) -> None:
        self._tops.pop(at, None)
        self.piles.pop(at, None)
        self.littered[at] = bool(items)
        if items:
            self.piles[at] = items
            if any(item.for_sale for item in items):
                self.note_shop(at)

    def note_shop(self, inside: Position) -> None:
        rooms, _ = ndimage.label(self.terrain == Terrain.FLOOR.value)
        self.shop |= (rooms == rooms[inside]) & (rooms > 0)

    def note_failed_step(self, origin: Position, target: Position, turn: int) -> None:
        failures, _ = self._failed_steps.get((origin, target), (0, 0))
        self._failed_steps[origin, target] = failures + 1, turn + (RETRY_STEP_AFTER << failures)

    def failed_steps(self, turn: int) -> list[tuple[Position, Position]]:
        return [step for step, (_, retry) in self._failed_steps.items() if retry > turn]

    def stuck_boulders(self) -> list[tuple[Position, Position]]:
        """List each square from which a boulder would not move, with the boulder."""
        return [step for step in self._failed_steps if self.boulders.item(step[1])]

    def locked_doors(self) -> list[Position]:
        return sorted(at for at in self.locked if self.terrain.item(at) == Terrain.CLOSED_DOOR)

    def has(self, ground: Terrain) -> bool:
        return ground in self.terrain.tobytes()

    def squares(self, ground: Terrain) -> list[Position]:
        """List the squares of a rare kind of ground. Searching bytes is faster than NumPy."""
        row, found = self.terrain.tobytes(), []
        square = row.find(ground)
        while square >= 0:
            found.append(divmod(square, COLUMNS))
            square = row.find(ground, square + 1)
        return found

    def borders_unknown(self, at: Position) -> bool:
        return grids.borders_unknown(self.terrain, *at)

    def frontier(self, afloat: bool = False) -> Mask:
        found = grids.frontier(self.terrain, self.littered, self.visited, self.shop, afloat)
        if self.drawbridge and self.drawbridge.tune:  # the maze outside has nothing more to give
            found[:, : max(self.drawbridge.bank[1] - COURTYARD, 0)] = False
        return found


def around(at: Position) -> tuple[slice, slice]:
    return slice(max(at[0] - 1, 0), at[0] + 2), slice(max(at[1] - 1, 0), at[1] + 2)
