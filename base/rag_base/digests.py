"""Short fingerprints of bytes and of source code."""

import hashlib
from collections.abc import Iterable
from pathlib import Path

_SOURCE = ".py", ".toml", ".tsv", ".txt"


def digest(pieces: Iterable[bytes]) -> str:
    hashed = hashlib.sha256()
    for piece in pieces:
        hashed.update(piece)
    return hashed.hexdigest()[:12]


def source_digest(roots: Iterable[Path]) -> str:
    files = (path for root in roots for path in (root, *sorted(root.rglob("*"))))
    return digest(path.read_bytes() for path in files if path.suffix in _SOURCE)
