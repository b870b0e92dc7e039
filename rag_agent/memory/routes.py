"""Pathfinding: the cheapest route from the hero to every known square."""

import numpy as np
from numpy.typing import NDArray

from rag_agent.memory.grids import SQUARES, Ground, Mask, Weights, count_beside, shortest_paths
from rag_agent.memory.level import Level
from rag_agent.observation.geometry import COLUMNS, Position, neighbours
from rag_agent.observation.glyphs import Terrain
from rag_agent.observation.hero import Branch, Condition, Hero, Plane

# The cost of entering a square: the longest detour, in turns, that is worth taking to avoid it.
MILD_TRAP_COST, TRAP_COST = 25, 150
BOULDER_COST = 15
SHORE_COST = 1.9  # less than two, which is the test for a square that is one step away
LOCKED_COST = 20
# Once so many walls have proved too hard, another is tried only in the hope of a hidden door.
HARD_LEVEL, PROBING_COST = 8, 60
# From this experience level, a monster sensed far along the way is expected to be fought through.
VETERAN = 14
UNKNOWN_COST, DIGGING_COST, MONSTER_COST = 2, 7, 5
SQUEEZE_COST = 300  # of a diagonal gap, once the pack has proved too full to pass one
# Breaking a door is punished in the Mines' town, and where a notice marks a closed shop.
FORBIDDEN_COST = 2000

_ON_FOOT = np.array([float(ground >= Terrain.CLOSED_DOOR) for ground in Terrain])
_ON_FOOT[Terrain.MILD_TRAP], _ON_FOOT[Terrain.TRAP :] = MILD_TRAP_COST, TRAP_COST
_AFLOAT = _ON_FOOT.copy()
_AFLOAT[Terrain.LIQUID] = _AFLOAT[Terrain.HOLE] = 3


class Routes:
    """Routes that go round monsters: whether to fight through one is the policy's choice."""

    def __init__(
        self,
        level: Level,
        hero: Hero,
        bulky: bool,
        afloat: bool = False,
        clear: bool = False,
        digging: bool = False,
    ) -> None:
        """`afloat` lets them cross water, `clear` pass monsters, and `digging` pass walls."""
        self._origin = _number(hero.position)
        barred = _barred(level, hero)
        costs = _entry_costs(level, hero, afloat or floats(hero))
        terrain, squeeze = level.terrain, float(SQUEEZE_COST * bulky)
        if hero.place[0] == Branch.SOKOBAN and terrain.max() >= Terrain.MILD_TRAP:
            # A careless push spoils the puzzle. No one squeezes past a boulder, or crosses a hole.
            if not (level.puzzle.hopeless and level.puzzle.only_pits):
                costs[terrain >= Terrain.MILD_TRAP.value] = FORBIDDEN_COST
            costs[level.boulders] *= level.puzzle.hopeless * TRAP_COST / BOULDER_COST
            terrain, squeeze = np.where(level.boulders, np.uint8(Terrain.WALL), terrain), np.inf
        if digging:
            terrain = _dig(level, costs)
        for at in () if clear else level.monsters.blocked(hero.turn):
            passable = (
                hero.xp_level >= VETERAN and costs[at] and not level.monsters.met(at, hero.turn)
            )
            costs[at] = costs[at] + MONSTER_COST if passable else 0
        self.costs, self._before = shortest_paths(
            costs, terrain, self._origin, barred[:0] if clear else barred, squeeze
        )

    def cost(self, at: Position) -> float:
        return self.costs.item(at)

    def reaches(self, at: Position) -> bool:
        return self.costs.item(at) < np.inf

    def allows(self, at: Position) -> bool:
        """Say whether there is a way that is not forbidden."""
        return self.costs.item(at) < FORBIDDEN_COST

    def nearest(self, wanted: Mask) -> Position | None:
        costs = np.where(wanted, self.costs, np.inf)
        square = int(costs.argmin())
        return divmod(square, COLUMNS) if costs.item(square) < np.inf else None

    def beside(self, target: Position) -> Position | None:
        """Return the cheapest square from which to strike at `target`."""
        at = min(neighbours(target), key=self.costs.item)
        return at if self.reaches(at) else None

    def path(self, goal: Position) -> list[Position]:
        """Return the squares to step on, in order: none if the hero is there or cannot be."""
        squares, square = [], _number(goal) if self.reaches(goal) else self._origin
        while square != self._origin:
            squares.append(divmod(square, COLUMNS))
            square = self._before.item(square)
        return squares[::-1]


class ForcedRoutes(Routes):
    """Routes through the unknown and past monsters, and perhaps through rock by digging."""

    def __init__(self, level: Level, hero: Hero, afloat: bool, digging: bool) -> None:
        self._origin, terrain = _number(hero.position), level.terrain
        costs = _entry_costs(level, hero, afloat or hero.place == Plane.WATER)
        costs[terrain == Terrain.UNKNOWN.value] = UNKNOWN_COST + digging
        costs[terrain == Terrain.PORTAL.value] = 1 if hero.place[0] == Branch.PLANES else TRAP_COST
        costs[terrain == Terrain.TRAP.value] = MILD_TRAP_COST
        if digging:
            terrain = _dig(level, costs)
        for at in level.monsters.blocked(hero.turn):
            costs[at] += MONSTER_COST * bool(costs[at])
        self.costs, self._before = shortest_paths(
            costs, terrain, self._origin, _barred(level, hero), float(SQUEEZE_COST)
        )


def floats(hero: Hero) -> bool:
    """Say whether the hero can move over water as it is. Nothing floats on the Plane of Water."""
    return hero.has(Condition.LEVITATING) and hero.place != Plane.WATER


def _dig(level: Level, costs: Weights) -> Ground:
    """Open the costs to digging, and give a map in which walls are doors: neither is cut across."""
    solid = (level.terrain == Terrain.ROCK.value) | (level.terrain == Terrain.WALL.value)
    failures = int(level.hard.sum()) // HARD_LEVEL
    costs[solid & ~level.hard] = PROBING_COST * failures or DIGGING_COST
    costs[level.boulders] = DIGGING_COST
    return np.where(solid & ~level.hard, np.uint8(Terrain.CLOSED_DOOR), level.terrain)


def _barred(level: Level, hero: Hero) -> NDArray[np.int64]:
    steps = level.failed_steps(hero.turn)
    return np.array([_number(start) * SQUARES + _number(end) for start, end in steps], np.int64)


def _number(at: Position) -> int:
    return at[0] * COLUMNS + at[1]


def _entry_costs(level: Level, hero: Hero, afloat: bool) -> Weights:
    """Return the cost of entering each square, which is zero where the hero cannot go."""
    costs = (_AFLOAT if afloat else _ON_FOOT).take(level.terrain)
    np.multiply(costs, BOULDER_COST, out=costs, where=level.boulders)
    if level.has(Terrain.LIQUID):  # what lives in the water may drown a hero on the shore
        costs[(count_beside(level.terrain == Terrain.LIQUID.value, 8) > 0) & (costs == 1)] = (
            SHORE_COST
        )
    for at, pile in level.piles.items() if hero.has(Condition.BLIND) else ():
        if costs[at] == 1 and any(it.is_corpse for it in pile):  # to feel some is death
            costs[at] = MILD_TRAP_COST
    for door in level.locked_doors():
        guarded = hero.place[0] == Branch.MINES or not level.notices.isdisjoint(neighbours(door))
        costs[door] = FORBIDDEN_COST if guarded else LOCKED_COST
    for door in level.drawbridge.side_doors() if level.drawbridge else ():
        costs[door] *= FORBIDDEN_COST
    return costs
