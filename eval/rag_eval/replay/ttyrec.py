"""Write a game as a ttyrec: the output for an 80x24 terminal, in chunks with a time each."""

import re
import struct
from collections.abc import Iterable, Iterator
from pathlib import Path

from rag_agent.game.session import stderr_muted
from rag_agent.runner.job import GameResult
from rag_base.atomic import write
from rag_eval.replay.frames import (
    COLUMNS,
    REVERSE,
    ROWS,
    ending_of,
    name_of,
    replay_frames,
    shareable,
)

# In microseconds, how long a screen stays up: long enough to follow a walk, or to notice a message.
KEY_TIME, MESSAGE_TIME, LAST_TIME = 80_000, 400_000, 2_000_000
_HEADER = struct.Struct("<III")  # seconds, microseconds, length
_PLAIN, _CLEAR = "\x1b[0m", "\x1b[2J"
_BRIGHT = 8


def write_ttyrec(result: GameResult, folder: Path) -> Path:
    path = folder / f"{name_of(result)}.ttyrec"
    with stderr_muted():
        content = b"".join(
            _HEADER.pack(*divmod(time, 1_000_000), len(text)) + text.encode("ascii")
            for time, text in _chunks(result)
        )
    write(path, content)
    return path


def _chunks(result: GameResult) -> Iterator[tuple[int, str]]:
    yield 0, _PLAIN + _CLEAR
    time, message = 0, ""
    for frame, places, cells in replay_frames(result):
        if len(places):
            row, column = frame.seen.hero.position
            hero = (row + 1) * COLUMNS + column  # the map begins under the message line
            yield time, _drawn(zip(places.tolist(), cells.tolist(), strict=True)) + _move(hero)
            time += KEY_TIME if frame.seen.message in ("", message) else MESSAGE_TIME
        message = frame.seen.message
    ending = re.sub("[^ -~]", "?", ending_of(shareable(result)))
    yield time + LAST_TIME, f"{_move((ROWS - 1) * COLUMNS)}{_PLAIN}\r\n{ending}\r\n"


def _drawn(cells: Iterable[tuple[int, int]]) -> str:
    """Draw cells without relying on the cursor or colour, so that a player can seek anywhere."""
    parts, cursor, current = [], None, None
    for place, cell in cells:
        color, code = divmod(cell, 256)
        if place != cursor or place % COLUMNS == 0:
            parts.append(_move(place))
        # A blank has colour 0, and looks the same in any colour that is not reversed.
        if color != current and (color or current is None or current >= REVERSE):
            parts.append(_set_color(color))
            current = color
        parts.append(chr(code))
        cursor = place + 1
    return "".join(parts)


def _move(place: int) -> str:
    row, column = divmod(place, COLUMNS)
    return f"\x1b[{row + 1};{column + 1}H"


def _set_color(color: int) -> str:
    if not color:
        return _PLAIN
    reverse, shade = divmod(color, REVERSE)
    bright, hue = divmod(shade, _BRIGHT)
    return f"\x1b[0;{'7;' * reverse}{9 if bright else 3}{hue}m"
