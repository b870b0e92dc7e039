"""Embed many texts once each, so that neither a rebuild nor an interruption repeats work."""

import hashlib
import re
import zipfile
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from pathlib import Path

import numpy as np

from rag_base.atomic import replacing
from wiki_index.models import Embedder, Vectors

Progress = Callable[[int, int], None]

# Texts between two checkpoints: a few seconds' work.
_SHARD = {"cpu": 512, "cuda": 8192}
_CHECKPOINT = re.compile(r"(\.[0-9a-f]{12}\.)?[0-9a-f]{16}-[0-9a-f]{32}\.npz")  # or its draft


def embed_missing(
    texts: Iterable[str],
    known: Mapping[str, Vectors],
    embedder: Embedder,
    checkpoints: Path,
    progress: Progress,
) -> tuple[dict[str, Vectors], int]:
    """Return the vector of each text, and how many had to be computed."""
    saved = _read_checkpoints(checkpoints, embedder)
    found = {text: known.get(text, saved.get(_digest(text))) for text in texts}
    vectors = {text: vector for text, vector in found.items() if vector is not None}
    missing = [text for text in found if text not in vectors]

    # Texts of one length share a batch, so little is spent on padding.
    lengths = dict(zip(missing, embedder.count_tokens(missing), strict=True))
    missing.sort(key=lengths.__getitem__)
    progress(0, len(missing))
    size = _SHARD[embedder.device]
    for start in range(0, len(missing), size):
        shard = missing[start : start + size]
        embedded = embedder.documents(shard)
        name = f"{embedder.fingerprint}-{_digest(''.join(shard))}.npz"
        with replacing(checkpoints / name) as draft, draft.open("wb") as file:
            np.savez(file, digests=[_digest(text) for text in shard], vectors=embedded)
        vectors.update(zip(shard, embedded, strict=True))
        progress(start + len(shard), len(missing))
    return vectors, len(missing)


def holds_only_checkpoints(folder: Path) -> bool:
    return folder.is_dir() and all(_CHECKPOINT.fullmatch(path.name) for path in folder.iterdir())


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:32]


def _read_checkpoints(checkpoints: Path, embedder: Embedder) -> dict[str, Vectors]:
    saved: dict[str, Vectors] = {}
    for path in checkpoints.glob(f"{embedder.fingerprint}-*.npz"):
        # The texts of a damaged checkpoint are simply embedded again.
        with suppress(zipfile.BadZipFile, EOFError, ValueError), np.load(path) as shard:
            saved.update(zip(shard["digests"].tolist(), shard["vectors"], strict=True))
    return saved
