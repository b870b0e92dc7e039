"""Exact nearest neighbours with FAISS, on the GPU if there is one."""

import faiss
import numpy as np
from numpy.typing import NDArray

from wiki_index.models import Vectors


class VectorSearch:
    """A flat index. The whole wiki is some 40,000 passages, too few to gain from approximation."""

    def __init__(self, vectors: Vectors, device: str = "cpu") -> None:
        self._index: faiss.Index = faiss.IndexFlatIP(vectors.shape[1])
        # faiss-cpu, on platforms without faiss-gpu, counts no GPU even where torch has one.
        self.device = "cuda" if device == "cuda" and faiss.get_num_gpus() else "cpu"
        if self.device == "cuda":
            self._resources = faiss.StandardGpuResources()  # must outlive the index
            self._index = faiss.index_cpu_to_gpu(self._resources, 0, self._index)
        self._index.add(vectors)

    def nearest(self, queries: Vectors, k: int) -> tuple[Vectors, NDArray[np.int64]]:
        """For each query the cosines and rows of the best `k`, or of all if there are fewer."""
        if not self._index.ntotal:
            return np.empty((len(queries), 0), np.float32), np.empty((len(queries), 0), np.int64)
        cosines, rows = self._index.search(queries, min(k, self._index.ntotal))
        return cosines, rows
