"""Atomic writes: a file is either replaced whole or left untouched."""

import errno
import glob
import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from rag_base.errors import UserError

_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)  # a full disk, quota or file-size limit


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Give a temporary path to write, which takes the place of `path` if the block succeeds."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{uuid.uuid4().hex[:12]}.{path.name}")
    try:
        yield draft
        with draft.open("rb") as written:
            os.fsync(written.fileno())
        draft.replace(path)
    except OSError as error:
        if error.errno in _NO_ROOM:
            error.filename = str(path)  # a failed write names no file
        raise
    finally:
        draft.unlink(missing_ok=True)


def write(path: Path, content: str | bytes) -> None:
    with replacing(path) as draft:
        draft.write_bytes(content.encode() if isinstance(content, str) else content)


@contextmanager
def explaining_full_disk(path: Path | None = None) -> Iterator[None]:
    """Turn a lack of room, for `path` or any other file, into an error that says what to do."""
    try:
        yield
    except OSError as error:
        if error.errno not in _NO_ROOM:
            raise
        file = path or error.filename2 or error.filename or "a file"
        raise UserError(
            f"No room to write {file} ({error.strerror}). What was there before is kept. "
            "Free some disk space or choose another --out, and run the same command again."
        ) from error


def remove_drafts(path: Path) -> None:
    """Remove what killed writers of `path` left behind. No other writer may be running."""
    remove_all_drafts(path.parent, glob.escape(path.name))


def remove_all_drafts(folder: Path, pattern: str = "*") -> None:
    for draft in folder.glob(f".{'[0-9a-f]' * 12}.{pattern}"):
        draft.unlink()
