"""A finished game's screens, for the replay page and the ttyrec alike."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from rag_agent.episode.endings import Ending
from rag_agent.episode.replay import Frame, frames
from rag_agent.observation.view import Observation
from rag_agent.runner.job import GameResult, Job
from rag_base.errors import UserError

ROWS, COLUMNS = 24, 80
BLANK = ord(" ")
REVERSE = 16  # added to one of the terminal's sixteen colours
_DARK_GRAY = 8

# Row after row, each cell a printable ASCII code plus 256 times its colour.
Cells = NDArray[np.uint16]


def name_of(result: GameResult) -> str:
    if result.record:
        return Path(result.record).name.removesuffix(".gz").removesuffix(".jsonl")
    return Job(**result.model_dump(include=set(Job.model_fields), exclude_none=True)).name


def record_of(result: GameResult) -> Path:
    if not result.record:
        raise UserError(f"{name_of(result)} crashed and left no record. Play the run again.")
    if not Path(result.record).is_file():
        raise UserError(f"{result.record} is missing. {_remedy(result)}")
    return Path(result.record)


def ending_of(result: GameResult) -> str:
    ending = result.ending.replace("_", " ").capitalize()
    return f"{ending}: {result.cause}" if result.cause else ending


def footage(result: GameResult) -> Iterator[Frame]:
    """Every frame, checked against the record on the way and against the result at the end."""
    record, steps = record_of(result), 0
    try:
        for frame in frames(record):
            steps += bool(frame.key)
            yield frame
    except UserError as error:
        raise UserError(f"{error} {_remedy(result)}") from error
    reached = steps, frame.seen.hero.turn, frame.seen.hero.score
    # A crash loses the keys of the command under way.
    if reached != (result.steps, result.turns, result.score) and result.ending != Ending.CRASHED:
        raise UserError(f"{record} does not end as its game did. {_remedy(result)}")


def changes(result: GameResult) -> Iterator[tuple[Frame, NDArray[np.intp], Cells]]:
    """Each frame, with the places that differ from the one before, and their new cells."""
    shown: Cells = np.full(ROWS * COLUMNS, BLANK, np.uint16)
    for frame in footage(result):
        screen = cells_of(frame.seen)
        places = np.flatnonzero(screen != shown)
        yield frame, places, screen[places]
        shown = screen


def _cell(color: int, code: int) -> int:
    code = code or BLANK
    if code == BLANK and color < REVERSE:
        return BLANK  # its colour cannot be seen, so a change of it is no change
    shade = color if color % REVERSE else color + _DARK_GRAY  # nor could NetHack's black
    return shade << 8 | (code if BLANK <= code <= ord("~") else ord("?"))


_CELLS = np.array([_cell(*divmod(both, 256)) for both in range(2 * REVERSE * 256)], np.uint16)


def cells_of(seen: Observation) -> Cells:
    return _CELLS.take(seen.colors.astype(np.intp).ravel() << 8 | seen.characters.ravel())


def _remedy(result: GameResult) -> str:
    return f"Delete {name_of(result)}.json beside it, and play the run again."
