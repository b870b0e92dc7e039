"""A lock that lets one command at a time write to a folder."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from rag_base.errors import UserError


@contextmanager
def locked(folder: Path, busy: str = "is being played by another command") -> Iterator[None]:
    """Hold the folder's lock. If another command has it, refuse, and say that it `busy`."""
    path = folder / ".lock"
    if path.exists() and path.stat().st_size:  # ours is empty, and locking would empty this one
        raise UserError(f"{path} belongs to another program. Choose another folder with --out.")
    try:
        held = FileLock(path, timeout=0).acquire()
    except Timeout as error:
        raise UserError(f"{folder} {busy}. Wait for it.") from error
    with held:
        yield
