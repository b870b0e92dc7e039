"""Turn retrieved passages into a vector, by hashing their words.

The index's own vectors would tie a checkpoint to one embedder, and a record to its index.
"""

import re
from collections.abc import Iterable
from functools import lru_cache
from zlib import crc32

import numpy as np

from wiki_index.lines import Line
from wiki_index.models import Vectors

SIZE = 64


def passage_vector(lines: Iterable[Line]) -> Vectors:
    """Give a vector of length 1, or of zeros if there is no passage. Names are masked."""
    total = sum(map(_hashed, sorted({it.masked for it in lines})), np.zeros(SIZE, np.float32))
    return total / np.float32(np.linalg.norm(total) or 1)


@lru_cache(maxsize=16_384)
def _hashed(text: str) -> Vectors:
    vector = np.zeros(SIZE, np.float32)
    for word in set(re.findall(r"[a-z]{4,}", text.lower())):
        sign, place = divmod(crc32(word.encode()) % (2 * SIZE), SIZE)
        vector[place] += 2 * sign - 1
    return vector
