"""Pathfinding: the cheapest route from the hero to every known square."""

import numpy as np

from rag_agent.memory.grids import SQUARES, Mask, Weights, count_beside, shortest_paths
from rag_agent.memory.level import Level
from rag_agent.observation.geometry import COLUMNS, Position, neighbours
from rag_agent.observation.glyphs import Terrain
from rag_agent.observation.hero import Branch, Condition, Hero

# The cost of entering a square: the longest detour, in turns, that is worth taking to avoid it.
MILD_TRAP_COST, TRAP_COST = 25, 150
BOULDER_COST = 15
SHORE_COST = 1.9  # less than two, which is the test for a square that is one step away
LOCKED_COST = 20
SQUEEZE_COST = 300  # of a diagonal gap, once the pack has proved too full to pass one
# Breaking a door is punished in the Mines' town, and where a notice marks a closed shop.
FORBIDDEN_COST = 2000

_ON_FOOT = np.array([float(ground >= Terrain.CLOSED_DOOR) for ground in Terrain])
_ON_FOOT[Terrain.MILD_TRAP], _ON_FOOT[Terrain.TRAP :] = MILD_TRAP_COST, TRAP_COST
_AFLOAT = _ON_FOOT.copy()
_AFLOAT[Terrain.LIQUID] = 2


class Routes:
    """Routes that go round monsters: whether to fight through one is the policy's choice."""

    def __init__(
        self, level: Level, hero: Hero, bulky: bool, afloat: bool = False, clear: bool = False
    ) -> None:
        """`afloat` lets them cross water, and `clear` go where monsters stand."""
        self._origin = _number(hero.position)
        barred = [_number(a) * SQUARES + _number(b) for a, b in level.failed_steps(hero.turn)]
        costs = _entry_costs(level, hero, afloat or hero.has(Condition.LEVITATING))
        terrain, squeeze = level.terrain, float(SQUEEZE_COST * bulky)
        if hero.place[0] == Branch.SOKOBAN and terrain.max() >= Terrain.MILD_TRAP:
            # A careless push spoils the puzzle. No one squeezes past a boulder, or crosses a hole.
            costs[terrain >= Terrain.MILD_TRAP.value] = FORBIDDEN_COST
            costs[level.boulders] *= level.puzzle.hopeless * TRAP_COST / BOULDER_COST
            terrain, squeeze = np.where(level.boulders, np.uint8(Terrain.WALL), terrain), np.inf
        for at in () if clear else level.monsters.blocked(hero.turn):
            costs[at] = 0
        self.costs, self._before = shortest_paths(
            costs, terrain, self._origin, np.array([] if clear else barred, np.int64), squeeze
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
    for door in level.locked_doors():
        guarded = hero.place[0] == Branch.MINES or not level.notices.isdisjoint(neighbours(door))
        costs[door] = FORBIDDEN_COST if guarded else LOCKED_COST
    for door in level.drawbridge.side_doors() if level.drawbridge else ():
        costs[door] *= FORBIDDEN_COST
    return costs
