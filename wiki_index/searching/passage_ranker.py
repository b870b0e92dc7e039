"""Rank all passages for free text."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from wiki_index.models import Vectors
from wiki_index.names import name_key
from wiki_index.searching.keywords import Keywords
from wiki_index.searching.vectors import VectorSearch, best_first
from wiki_index.segmenting.corpus import Corpus
from wiki_index.segmenting.name_finder import NameFinder
from wiki_index.segmenting.passages import Passage

CANDIDATES = 100  # from each of FAISS and BM25

# A passage's score is a sum, in standard deviations of the query's cosine over the corpus, so that
# it suits any embedder. The weights were chosen without the benchmark's held-out questions.
BEST_LINE = 0.6  # the cosine of its best sentence, which a long passage's own vector blurs
KEYWORDS = 1.2  # its BM25 score, as a share of the best
NAMED = 5.0  # it is about an entity that the query names
NEIGHBOUR = -4.0  # it is about another entity on the same page as one that the query names
SUBSTANCE = 3.0  # it is no fragment: the full weight from _SUBSTANTIAL characters up
_SUBSTANTIAL = 300
_SAMPLE = 256  # passages enough to estimate the standard deviation


class PassageRanker:
    """Ranks either the passages of the game being played, or all of them."""

    def __init__(
        self,
        corpus: Corpus,
        passage_vectors: Vectors,
        line_vectors: Vectors,
        keywords: Keywords,
        device: str,
        other_versions: bool,
    ) -> None:
        self._corpus, self._passages, self._keywords = corpus, corpus.passages, keywords
        self._passage_vectors, self._line_vectors = passage_vectors, line_vectors
        self._by_entity, self._finder = corpus.rows_by_entity(), NameFinder(corpus.names)
        # A GPU index ignores an IDSelector, so each choice of passages has an index of its own.
        self._allowed = np.array([other_versions or not it.version for it in corpus.passages])
        self._rows = np.flatnonzero(self._allowed)
        self.search = VectorSearch(passage_vectors[self._rows], device)
        self._sample = passage_vectors[:: max(len(passage_vectors) // _SAMPLE, 1)].copy()
        self._substance = np.array([min(len(it.text) / _SUBSTANTIAL, 1) for it in corpus.passages])

    def rank(self, queries: Sequence[str], vectors: Vectors, k: int) -> list[list[Passage]]:
        """Find for each query the best `k` passages, the best first."""
        nearest = self.search.nearest(vectors, max(k, CANDIDATES))
        return [
            self._fuse(query, vector, self._rows[near])[:k] if len(near) else []
            for query, vector, near in zip(queries, vectors, nearest, strict=True)
        ]

    def _fuse(self, query: str, vector: Vectors, near: NDArray[np.int64]) -> list[Passage]:
        """Score the candidates from FAISS, from BM25 and from the names in the query."""
        keywords = self._keywords.scores(query) * self._allowed
        matching = np.flatnonzero(keywords)
        matching = matching[np.argsort(-keywords[matching], kind="stable")[:CANDIDATES]]
        entities = {mention.name for mention in self._finder.find(query)}
        named = [row for name in entities for row in self._by_entity.get(name, ())]
        rows = np.unique(np.array([*near, *matching, *named]))
        rows = rows[self._allowed[rows]]

        scores = (
            self._meaning(rows, vector)
            + KEYWORDS * keywords[rows] / (keywords.max() or 1)
            + SUBSTANCE * self._substance[rows]
            + self._aboutness(rows, named, entities)
        )
        return best_first([self._passages[row] for row in rows], scores)

    def _meaning(self, rows: NDArray[np.int64], vector: Vectors) -> Vectors:
        cosines = self._passage_vectors[rows] @ vector
        best_lines = cosines.copy()  # stands in where a passage has no lines
        for at, row in enumerate(rows):
            if lines := self._corpus.passage_lines[row]:
                best_lines[at] = (self._line_vectors[lines] @ vector).max()
        usual = self._sample @ vector
        above = cosines + BEST_LINE * best_lines - (1 + BEST_LINE) * usual.mean()
        meaning: Vectors = above / (usual.std() or 1)
        return meaning

    def _aboutness(self, rows: NDArray[np.int64], named: list[int], entities: set[str]) -> Vectors:
        # To name a page's own topic, "mold", is to ask about all of its members.
        titles = {self._passages[row].title for row in named}
        topics = {title: name_key(title) for title in titles if name_key(title) not in entities}
        scores = np.zeros(len(rows), np.float32)
        for at, passage in enumerate(self._passages[row] for row in rows):
            if entities.intersection(passage.entities):
                scores[at] = NAMED
            elif passage.title in topics and (
                passage.part == "infobox" or passage.entities != (topics[passage.title],)
            ):
                scores[at] = NEIGHBOUR
        return scores
