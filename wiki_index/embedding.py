"""Embedding many texts once each, so that neither a rebuild nor an interruption repeats work."""

import hashlib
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


def embed_missing(
    texts: Iterable[str],
    known: Mapping[str, Vectors],
    embedder: Embedder,
    checkpoints: Path,
    progress: Progress,
) -> tuple[dict[str, Vectors], int]:
    """The vector of each text, and how many had to be computed."""
    saved = _saved(checkpoints, embedder)
    vectors: dict[str, Vectors] = {}
    missing = []
    for text in dict.fromkeys(texts):
        vector = known[text] if text in known else saved.get(_digest(text))
        if vector is None:
            missing.append(text)
        else:
            vectors[text] = vector

    # Texts of one length share a batch, so little is spent on padding.
    missing = [
        text for _, text in sorted(zip(embedder.count_tokens(missing), missing, strict=True))
    ]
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


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:32]


def _saved(checkpoints: Path, embedder: Embedder) -> dict[str, Vectors]:
    saved: dict[str, Vectors] = {}
    for path in checkpoints.glob(f"{embedder.fingerprint}-*.npz"):
        # The texts of a damaged checkpoint are simply embedded again.
        with suppress(zipfile.BadZipFile, EOFError, ValueError), np.load(path) as shard:
            saved.update(zip(shard["digests"].tolist(), shard["vectors"], strict=True))
    return saved
