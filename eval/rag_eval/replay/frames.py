"""Regain the screens of a recorded game, for the replay page and the ttyrec."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from rag_agent.episode.endings import Ending
from rag_agent.episode.record import Start
from rag_agent.episode.replay import Frame, frames
from rag_agent.observation.view import Observation
from rag_agent.runner.job import GameResult, Job
from rag_base.errors import UserError

ROWS, COLUMNS = 24, 80
BLANK = ord(" ")
REVERSE = 16  # added to one of the terminal's sixteen colours for reverse video
_DARK_GRAY = 8
UNJUDGED = CLOSED, NOT_RECORDED = "the console was closed", "how it ended was not recorded"

# A screen, row after row. Each cell is a printable ASCII code plus 256 times its colour.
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


def shareable(result: GameResult) -> GameResult:
    """Copy a result for pages that others may see. An error's message may hold a path, so of a
    crash only the kind is kept.
    """
    cause = result.cause.partition(":")[0] if result.traceback else result.cause
    cause = result.fault.replace("_", " ") if result.fault else cause
    return result.model_copy(update={"cause": cause})


def ending_of(result: GameResult) -> str:
    """Say how a game ended. For a file that may be shared, pass the result through `shareable`."""
    ending = result.ending.replace("_", " ").capitalize()
    if result.scenario and result.ending is not Ending.CRASHED and result.cause not in UNJUDGED:
        ending = "Passed" if result.success else "Failed"
    cause = result.cause.removeprefix("failed: ").removeprefix("succeeded: ")
    return f"{ending}: {cause}" if cause else ending


def what_was_right(start: Start) -> str:
    return f"This trial is passed if the hero {start.passed_if}." if start.passed_if else ""


def replay_frames(result: GameResult) -> Iterator[tuple[Frame, NDArray[np.intp], Cells]]:
    """Yield each frame, with the places on the screen that changed and their new cells.

    Raise a `UserError` if the game does not go as its record says, or end as its result says.
    """
    record, steps = record_of(result), 0
    before: Cells = np.full(ROWS * COLUMNS, BLANK, np.uint16)
    try:
        for frame in frames(record):
            steps += bool(frame.key)
            screen = cells_of(frame.seen)
            places = np.flatnonzero(screen != before)
            yield frame, places, screen[places]
            before = screen
    except UserError as error:
        if result.ending is Ending.CRASHED and not result.steps:
            raise UserError(f"{name_of(result)} crashed before its first move.") from error
        raise UserError(f"{error} {_remedy(result)}") from error
    reached = steps, frame.seen.hero.turn, frame.seen.hero.score
    # A crash loses the keys of the command under way.
    unsure = result.ending is Ending.CRASHED or result.cause == NOT_RECORDED
    if reached != (result.steps, result.turns, result.score) and not unsure:
        raise UserError(f"{record} does not end as its game did. {_remedy(result)}")


def _cell(color: int, code: int) -> int:
    code = code or BLANK
    if code == BLANK and color < REVERSE:
        return BLANK  # its colour cannot be seen, so a new colour is no change
    shade = color if color % REVERSE else color + _DARK_GRAY  # black would be invisible
    return shade << 8 | (code if BLANK <= code <= ord("~") else ord("?"))


_CELLS = np.array([_cell(*divmod(both, 256)) for both in range(2 * REVERSE * 256)], np.uint16)


def cells_of(seen: Observation) -> Cells:
    return _CELLS.take(seen.colors.astype(np.intp).ravel() << 8 | seen.characters.ravel())


def _remedy(result: GameResult) -> str:
    if result.arm == "console":
        return "It is damaged, or from another version of NLE."
    return f"Delete {name_of(result)}.json beside it, and play the run again."
