"""Squares of the map, and the eight directions between them."""

from functools import cache

Position = tuple[int, int]  # row, column

ROWS, COLUMNS = 21, 79

# Straight steps come first, so that ties go to them: they also work in doorways.
STEPS: dict[str, Position] = {
    "h": (0, -1),
    "l": (0, 1),
    "k": (-1, 0),
    "j": (1, 0),
    "y": (-1, -1),
    "u": (-1, 1),
    "b": (1, -1),
    "n": (1, 1),
}
_KEYS = {step: key for key, step in STEPS.items()}


def distance(a: Position, b: Position) -> int:
    """Count the moves between two squares on open ground."""
    rows, columns = abs(a[0] - b[0]), abs(a[1] - b[1])
    return rows if rows > columns else columns


def towards(origin: Position, target: Position) -> str:
    """Return the direction key that leads from `origin` most nearly to `target`."""
    rows, columns = target[0] - origin[0], target[1] - origin[1]
    return _KEYS[(rows > 0) - (rows < 0), (columns > 0) - (columns < 0)]


def moved(origin: Position, key: str) -> Position:
    return origin[0] + STEPS[key][0], origin[1] + STEPS[key][1]


def on_map(at: Position) -> bool:
    return 0 <= at[0] < ROWS and 0 <= at[1] < COLUMNS


@cache
def neighbours(origin: Position) -> tuple[Position, ...]:
    return tuple(filter(on_map, (moved(origin, key) for key in STEPS)))


def line_of_fire(origin: Position, target: Position) -> list[Position] | None:
    """Return the squares between the two, or None if they are not in a straight line."""
    rows, columns = abs(target[0] - origin[0]), abs(target[1] - origin[1])
    if origin == target or (rows and columns and rows != columns):
        return None
    squares, key = [], towards(origin, target)
    while (origin := moved(origin, key)) != target:
        squares.append(origin)
    return squares
