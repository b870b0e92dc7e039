"""BM25, kept as a sparse matrix of each term's score in each passage."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import Stemmer
from numpy.typing import NDArray

# A lone symbol is a glyph, and "not" and "no" change a meaning, so both count as terms.
_TERM = re.compile(r"[^\W_]+|(?<!\S)\S(?!\S)")
_STOP_WORDS = frozenset(
    "a an and are as at be by can do does for how i if in is it its me my of on or s should "  # noqa: SIM905
    "that the this to what when where which who why will with you your".split()
)


def terms(text: str) -> list[str]:
    kept = [term for term in _TERM.findall(text.casefold()) if term not in _STOP_WORDS]
    # A stemmer may not be shared between threads, and a new one costs microseconds.
    return list(Stemmer.Stemmer("english", 0).stemWords(kept))


@dataclass(frozen=True, slots=True)
class Keywords:
    columns: dict[str, int]  # by term
    starts: NDArray[np.int64]  # where each column begins in `rows` and `weights`
    rows: NDArray[np.int32]
    weights: NDArray[np.float32]
    size: int

    @classmethod
    def of(cls, texts: Sequence[str]) -> "Keywords":
        import bm25s  # slow to import, and searching needs only its result

        bm25 = bm25s.BM25()
        bm25.index([terms(text) or [""] for text in texts], show_progress=False)
        matrix = bm25.scores
        columns = {term: column for term, column in bm25.vocab_dict.items() if term}
        return cls(columns, matrix["indptr"], matrix["indices"], matrix["data"], len(texts))

    def scores(self, query: str) -> NDArray[np.float32]:
        scores = np.zeros(self.size, np.float32)
        for term in dict.fromkeys(terms(query)):
            if (column := self.columns.get(term)) is not None:
                span = slice(self.starts[column], self.starts[column + 1])
                scores[self.rows[span]] += self.weights[span]
        return scores
