"""Find exact nearest neighbours with FAISS, and put results in order."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TypeVar

import faiss
import numpy as np
from numpy.typing import NDArray

from wiki_index.lines import Line
from wiki_index.models import Vectors
from wiki_index.segmenting.passages import Passage

Result = TypeVar("Result", Line, Passage)


class VectorSearch:
    """A flat index. The whole wiki is some 40,000 passages, too few to gain from approximation."""

    def __init__(self, vectors: Vectors, device: str = "cpu") -> None:
        self.vectors = vectors
        self._index: faiss.Index = faiss.IndexFlatIP(vectors.shape[1])
        # faiss-cpu, on platforms without faiss-gpu, counts no GPU even where torch has one.
        self.device = "cuda" if device == "cuda" and faiss.get_num_gpus() else "cpu"
        if self.device == "cuda":
            self._resources = faiss.StandardGpuResources()  # must outlive the index
            self._index = faiss.index_cpu_to_gpu(self._resources, 0, self._index)
        self._index.add(vectors)

    def nearest(self, queries: Vectors, k: int) -> NDArray[np.int64]:
        """Find for each query the rows of the best `k` vectors, or of all if there are fewer."""
        if not self._index.ntotal:
            return np.empty((len(queries), 0), np.int64)
        rows: NDArray[np.int64] = self._index.search(queries, min(k, self._index.ntotal))[1]
        return rows

    def among(self, rows: Sequence[int], query: Vectors) -> dict[int, float]:
        """Search only these rows, and return their cosines. A GPU index ignores the selector."""
        ids = np.unique(np.array(rows, np.int64))
        only = faiss.SearchParameters(sel=faiss.IDSelectorArray(ids))  # type: ignore[call-arg]
        cosines, found = self._index.search(query[np.newaxis], len(ids), params=only)
        return dict(zip(found[0].tolist(), cosines[0].tolist(), strict=True))


def best_first(results: Sequence[Result], scores: Vectors) -> list[Result]:
    """Give the results their scores, and sort them. Rounding hides differences of device."""
    rounded = scores.astype(np.float64).round(4)
    order = np.argsort(-rounded, kind="stable")
    return [replace(results[at], score=float(rounded[at])) for at in order]
