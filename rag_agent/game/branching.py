"""Try out a continuation of a game with other dice, and come back to where it stood.

NetHack cannot copy its state, so the trial is played in a fork of this process.
"""

import fcntl
import os
import pickle
import traceback
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

from rag_agent.game.session import Game

T = TypeVar("T")


def in_branch(game: Game, dice: int, play: Callable[[], T]) -> T | None:
    """Give what `play` returns with these dice, or None if it crashes. Nothing else lasts."""
    # The other levels lie in files, which the fork shares and deletes when its hero dies.
    files = (it for it in game.folder.iterdir() if it.is_file() and not it.is_symlink())
    saved = {path: path.read_bytes() for path in files}
    offsets = dict(_offsets())  # as it does the place in each open file, such as NetHack's data
    reading, writing = os.pipe()
    if not (child := os.fork()):
        try:
            os.close(reading)
            game.reseed(dice)
            result = play()
            with os.fdopen(writing, "wb") as pipe:
                pickle.dump(result, pipe)
        except Exception:
            traceback.print_exc()
        finally:
            os._exit(0)
    os.close(writing)
    with os.fdopen(reading, "rb") as pipe:
        sent = pipe.read()
    os.waitpid(child, 0)
    for path, content in saved.items():
        path.write_bytes(content)
    for descriptor, offset in offsets.items():
        os.lseek(descriptor, offset, os.SEEK_SET)
    return pickle.loads(sent) if sent else None


def _offsets() -> Iterator[tuple[int, int]]:
    """Give each descriptor that is open only for reading, with its place in the file."""
    for descriptor in [int(it.name) for it in Path("/proc/self/fd").iterdir()]:
        with suppress(OSError):  # it is a pipe, or was the listing's own
            if fcntl.fcntl(descriptor, fcntl.F_GETFL) & os.O_ACCMODE == os.O_RDONLY:
                yield descriptor, os.lseek(descriptor, 0, os.SEEK_CUR)
