"""Try out a continuation of a game with other dice, and come back to where it stood.

NetHack cannot copy its state, so the trial is played in a fork of this process.
"""

import os
import struct
import traceback
from collections.abc import Callable
from math import nan

from rag_agent.game.session import Game

_RESULT = struct.Struct("d")


def in_branch(game: Game, dice: int, play: Callable[[], float]) -> float:
    """Give what `play` returns with these dice, or NaN if it crashes. Nothing else lasts."""
    # The other levels lie in files, which the fork shares and deletes when its hero dies.
    files = (it for it in game.folder.iterdir() if it.is_file() and not it.is_symlink())
    saved = {path: path.read_bytes() for path in files}
    reading, writing = os.pipe()
    if not (child := os.fork()):
        try:
            game.reseed(dice)
            os.write(writing, _RESULT.pack(play()))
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
    result: float = _RESULT.unpack(sent)[0] if sent else nan
    return result
