"""The words of the corpus with their vectors, by which "kitty" in a query also matches "cat"."""

from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np

from wiki_index.models import Embedder, Vectors
from wiki_index.names import irregular_forms, unaccented
from wiki_index.searching.keywords import Alternatives, stems, words
from wiki_index.searching.vectors import VectorSearch

NEIGHBOURS = 100  # of each word of a query


def vocabulary_of(texts: Iterable[str]) -> list[str]:
    """List the commonest spelling of each term that has a meaning to embed."""
    counts = Counter(word for text in texts for word in words(text))
    spellings = [word for word, _ in counts.most_common()[::-1] if _has_meaning(word)]
    return sorted(dict(zip(stems(spellings), spellings, strict=True)).values())


class Vocabulary:
    """Finds the words of the corpus that are nearest to a query's. With none, it only inflects."""

    def __init__(self, spellings: Sequence[str], vectors: Vectors, embedder: Embedder) -> None:
        self._terms, self.embedder = stems(spellings), embedder
        self._search = VectorSearch(vectors)

    def alternatives(self, query: str) -> list[Alternatives]:
        """Find for each term of the query those that may stand for it, each with its weight."""
        spellings = words(query)
        asked = list(dict(zip(stems(spellings), spellings, strict=True)).values())
        related = self._related([word for word in asked if _has_meaning(word)])
        return [related.get(word, {}) | dict.fromkeys(_inflections(word), 1.0) for word in asked]

    def _related(self, asked: list[str]) -> dict[str, Alternatives]:
        if not (asked and self._terms):
            return {}
        vectors = self.embedder.documents(asked)
        related = {}
        nearest = self._search.nearest(vectors, NEIGHBOURS)
        for word, vector, rows in zip(asked, vectors, nearest, strict=True):
            # From 0 for the last neighbour to 1 for the word itself, which suits any embedder.
            distances = 1 - self._search.vectors[rows] @ vector
            weights = 1 - distances / np.maximum(distances.max(), 1e-6)
            related[word] = dict(zip((self._terms[row] for row in rows), weights, strict=True))
        return related


def _has_meaning(word: str) -> bool:
    return len(word) > 2 and word.isalpha()


def _inflections(word: str) -> list[str]:
    plain = unaccented(word)
    return stems([word, plain, *irregular_forms(plain)])
