"""Paths as users type them."""

import os.path
from pathlib import Path


def expanded(typed: str) -> Path:
    """`Path.expanduser` would raise for `~word`, which may be just a file's name."""
    return Path(os.path.expanduser(typed))  # noqa: PTH111
