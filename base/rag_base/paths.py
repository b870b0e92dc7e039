"""Paths as users type them, and as they may be shown to others."""

import os.path
from pathlib import Path

from rag_base.digests import digest


def expanded(typed: str) -> Path:
    """Expand `~`. Unlike `Path.expanduser`, accept `~word`, which may be just a file's name."""
    return Path(os.path.expanduser(typed))  # noqa: PTH111


def without_folders(name: str) -> str:
    """Cut an absolute path or a file's URL to its last part, and a hash that tells namesakes apart.

    Records and reports are shared, and must not show the folders of the user's machine.
    """
    if not name.startswith(("file:", "/")) or name.startswith("//"):
        return name
    return f"{name.rpartition('/')[2]}#{digest([name.encode(errors='replace')])}"
