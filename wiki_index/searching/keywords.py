"""BM25, kept as a sparse matrix of each term's score in each passage."""

import re
from collections.abc import Iterable, Sequence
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
_K1, _B = 1.5, 0.75  # as in bm25s

Alternatives = dict[str, float]  # the terms that may match one word of a query, with weights


def words(text: str) -> list[str]:
    return [word for word in _TERM.findall(text.casefold()) if word not in _STOP_WORDS]


def stems(spellings: Sequence[str]) -> list[str]:
    # A stemmer may not be shared between threads, and a new one costs microseconds.
    return list(Stemmer.Stemmer("english", 0).stemWords(spellings))


def terms(text: str) -> list[str]:
    return stems(words(text))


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

    def joined(self, groups: NDArray[np.int64]) -> "Keywords":
        """Index groups of texts, such as pages, given each text's group or -1 for none.

        A term counts once for each text that has it, since the matrix keeps no frequencies.
        """
        size, width = int(groups.max(initial=0)) + 1, len(self.starts) - 1
        columns, rows = np.repeat(np.arange(width), np.diff(self.starts)), groups[self.rows]
        cells, counts = np.unique((columns * size + rows)[rows >= 0], return_counts=True)
        columns, rows = np.divmod(cells, size)
        starts = np.searchsorted(columns, np.arange(width + 1))
        rarity = np.log((size + 1) / (np.diff(starts) + 0.5))
        lengths = np.bincount(rows, counts, size)
        damping = _K1 * (1 - _B + _B * lengths / (lengths.mean() or 1))
        weights = rarity[columns] * counts / (counts + damping[rows])
        return Keywords(
            self.columns, starts, rows.astype(np.int32), weights.astype(np.float32), size
        )

    def scores(self, query: str) -> NDArray[np.float32]:
        return self.best_matches({term: 1.0} for term in dict.fromkeys(terms(query)))

    def best_matches(self, query: Iterable[Alternatives]) -> NDArray[np.float32]:
        """Score each text by its best match for each word of the query."""
        scores = np.zeros(self.size, np.float32)
        for alternatives in query:
            best = np.zeros(self.size, np.float32)
            for term, weight in alternatives.items():
                if (column := self.columns.get(term)) is not None:
                    span = slice(self.starts[column], self.starts[column + 1])
                    np.maximum.at(best, self.rows[span], np.float32(weight) * self.weights[span])
            scores += best
        return scores
