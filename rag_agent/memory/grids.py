"""The loops over every square of a map, compiled with Numba.

Numba builds each constant into the code that it saves, and compiles anew only when this file
changes. So the constants are written out here and not imported, and a test keeps them right.
"""

import numpy as np
from numba import njit
from numpy.typing import NDArray

Mask = NDArray[np.bool_]
Ground = NDArray[np.uint8]  # of Terrain
Weights = NDArray[np.float64]

ROWS, COLUMNS = 21, 79
SQUARES = ROWS * COLUMNS
MISS_CHANCE = 6 / 7  # that one turn of searching overlooks a hidden square
ROOM_ROWS, ROOM_COLUMNS = 3, 7  # blank map this far around suggests a room not yet found
_STEPS = (0, -1), (0, 1), (-1, 0), (1, 0), (-1, -1), (-1, 1), (1, -1), (1, 1)
_SAME = 1e-6  # costs that differ by less are equal but for rounding
_MISSED = MISS_CHANCE ** np.arange(200)
_OFFSETS = np.array(_STEPS)
_UNKNOWN, _ROCK, _WALL, _CLOSED_DOOR, _OPEN_DOOR, _CORRIDOR, _MILD_TRAP = 0, 1, 2, 6, 7, 9, 15
_LIQUID = 5
_BOULDER = 2353  # its glyph


@njit(cache=True)
def shortest_paths(
    entry: Weights, terrain: Ground, origin: int, barred: NDArray[np.int64], squeeze: float
) -> tuple[Weights, NDArray[np.int64]]:
    """Return each square's cost, and the number of the one before it on the cheapest route.

    `entry` is zero where there is no way. `barred` holds steps, as `start * SQUARES + end`.
    `squeeze` is added for a diagonal step between two solid squares. Since most steps cost the
    same, a plain queue that takes a square again if it gets cheaper is faster than Dijkstra's.
    """
    costs, before = np.full((ROWS, COLUMNS), np.inf), np.full(SQUARES, -1)
    costs[origin // COLUMNS, origin % COLUMNS] = 0.0
    queue, queued = np.full(SQUARES, origin), np.zeros(SQUARES, np.bool_)
    taken, added = 0, 1
    while taken < added:
        square, taken = queue[taken % SQUARES], taken + 1
        row, column = square // COLUMNS, square % COLUMNS
        cost, queued[square] = costs[row, column], False
        for down, right in _STEPS:
            r, c = row + down, column + right
            if not (0 <= r < ROWS and 0 <= c < COLUMNS) or entry[r, c] == 0:
                continue
            total = cost + entry[r, c]
            if down and right:
                if _is_door(terrain[row, column]) or _is_door(terrain[r, c]):
                    continue
                total += 0.001  # so that ties go to straight routes
                if terrain[row, c] <= _WALL and terrain[r, column] <= _WALL:
                    total += squeeze
            if total < costs[r, c] - _SAME:
                beside = r * COLUMNS + c
                if len(barred) and square * SQUARES + beside in barred:
                    continue
                costs[r, c], before[beside] = total, square
                if not queued[beside]:
                    queue[added % SQUARES], queued[beside], added = beside, True, added + 1
    return costs, before


@njit(cache=True)
def _is_door(ground: int) -> bool:
    return _CLOSED_DOOR <= ground <= _OPEN_DOOR


@njit(cache=True)
def draw(shown: NDArray[np.int16], grounds: Ground, terrain: Ground, boulders: Mask) -> None:
    """Bring a map up to date with the glyphs. `grounds` gives each glyph's terrain."""
    for row in range(ROWS):
        for column in range(COLUMNS):
            glyph = shown[row, column]
            boulders[row, column] = glyph == _BOULDER
            if grounds[glyph] != _UNKNOWN:
                terrain[row, column] = grounds[glyph]
            elif glyph == _BOULDER and terrain[row, column] <= _ROCK:
                terrain[row, column] = _CORRIDOR


@njit(cache=True)
def frontier(terrain: Ground, piles: Mask, visited: Mask, shop: Mask, afloat: bool) -> Mask:
    """Mark the unvisited squares that border the unknown or hold a pile, outside shops."""
    found = np.zeros((ROWS, COLUMNS), np.bool_)
    for row in range(ROWS):
        for column in range(COLUMNS):
            ground = terrain[row, column]
            if ground >= (_LIQUID if afloat else _CLOSED_DOOR) and not (
                visited[row, column] or shop[row, column]
            ):
                found[row, column] = borders_unknown(terrain, row, column) or (
                    piles[row, column] and _LIQUID < ground < _MILD_TRAP
                )
    return found


@njit(cache=True)
def borders_unknown(terrain: Ground, row: int, column: int) -> bool:
    for r in range(max(row - 1, 0), min(row + 2, ROWS)):
        for c in range(max(column - 1, 0), min(column + 2, COLUMNS)):
            if terrain[r, c] == _UNKNOWN:
                return True
    return False


@njit(cache=True)
def count_beside(squares: Mask, sides: int) -> NDArray[np.int8]:
    """Count each square's neighbours that are set: the 4 straight ones, or all 8."""
    counts = np.zeros((ROWS + 2, COLUMNS + 2), np.int8)
    for down, right in _OFFSETS[:sides]:
        for row in range(ROWS):
            for column in range(COLUMNS):
                counts[row + 1 + down, column + 1 + right] += squares[row, column]
    return counts[1:-1, 1:-1]


@njit(cache=True)
def search_prospects(terrain: Ground, searches: NDArray[np.int32]) -> Weights:
    """Weigh each square by the chance that a search there finds a hidden door or passage."""
    ways = terrain >= _CLOSED_DOOR
    by_way = count_beside(ways, 4)
    by_dead_end = count_beside(ways & (by_way <= 1), 4)
    by_blank = count_beside(terrain <= _ROCK, 4)
    unknown = np.zeros((ROWS + 1, COLUMNS + 1), np.int32)  # above and to the left of each square
    for row in range(ROWS):
        run = 0
        for column in range(COLUMNS):
            run += terrain[row, column] == _UNKNOWN
            unknown[row + 1, column + 1] = unknown[row, column + 1] + run
    prospects = np.zeros((ROWS + 2, COLUMNS + 2))
    for row in range(ROWS):
        for column in range(COLUMNS):
            if ways[row, column] or not by_way[row, column]:
                continue
            top, bottom = max(row - ROOM_ROWS, 0), min(row + ROOM_ROWS + 1, ROWS)
            left, right = max(column - ROOM_COLUMNS, 0), min(column + ROOM_COLUMNS + 1, COLUMNS)
            blank = unknown[bottom, right] - unknown[top, right]
            blank -= unknown[bottom, left] - unknown[top, left]
            space = max(blank / ((2 * ROOM_ROWS + 1) * (2 * ROOM_COLUMNS + 1)), 0.05)
            if by_dead_end[row, column]:
                prior = 1.0
            elif terrain[row, column] <= _ROCK:
                prior = 0.02 * space
            else:
                prior = space * space if by_blank[row, column] else 0.0
            # The second term keeps the weights from vanishing, so that searching never stops.
            tries = searches[row, column]
            chance = prior * (_MISSED[min(tries, len(_MISSED) - 1)] + 0.01 / (1 + tries))
            prospects[row : row + 3, column : column + 3] += chance
    return prospects[1:-1, 1:-1]
