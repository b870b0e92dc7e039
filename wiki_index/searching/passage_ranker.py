"""Rank all passages for free text."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from wiki_index.models import Reranker, Vectors
from wiki_index.names import name_key, unaccented
from wiki_index.searching.keywords import Keywords
from wiki_index.searching.queries import in_wiki_words
from wiki_index.searching.vectors import VectorSearch, best_first
from wiki_index.searching.vocabulary import Vocabulary
from wiki_index.segmenting.corpus import Corpus
from wiki_index.segmenting.name_finder import NameFinder, words
from wiki_index.segmenting.passages import Passage

CANDIDATES = 100  # from each of FAISS and BM25
RERANKED = 20  # how many of the best passages a cross-encoder reads
MOST_IN_A_ROW = 4  # of the first results, from one page

# A passage's score is a sum, in standard deviations of the query's cosine over the corpus, so that
# it suits any embedder. The weights were chosen on the benchmark's tuning questions alone.
BEST_LINE = 0.5  # the cosine of its best sentence, which a long passage's own vector blurs
KEYWORDS = 2.3  # its BM25 score, with related words, as a share of the best
PAGE_KEYWORDS = 4.0  # the same for its page, over which a question's clues are often spread
NAMED = 2.0  # for each word of its entity's name in the query: one word may be there by chance
NEIGHBOUR = -3.0  # it is about another entity on the same page as one that the query names
SUBSTANCE = 2.0  # it is no fragment: the full weight from _SUBSTANTIAL characters up
LONG_PAGE = -0.5  # times the log of its page's passages, each of which may match by chance
CROSS_ENCODER = 0.5  # times a reranker's logit, which alone does worse on a paraphrase
REPEAT = -0.3  # for each better passage from its page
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
        vocabulary: Vocabulary,
        other_versions: bool,
    ) -> None:
        self._corpus, self._passages, self._keywords = corpus, corpus.passages, keywords
        self._passage_vectors, self._line_vectors = passage_vectors, line_vectors
        self._by_entity, self._finder = corpus.rows_by_entity(), NameFinder(corpus.names)
        self._vocabulary, self._embedder = vocabulary, vocabulary.embedder
        # A GPU index ignores an IDSelector, so each choice of passages has an index of its own.
        self._allowed = np.array([other_versions or not it.is_set_aside for it in self._passages])
        self._rows = np.flatnonzero(self._allowed)
        self.search = VectorSearch(passage_vectors[self._rows], self._embedder.device)
        self._sample = passage_vectors[:: max(len(passage_vectors) // _SAMPLE, 1)].copy()

        numbers: dict[tuple[str, str], int] = {}
        pages = [numbers.setdefault(_page(self._passages[row]), len(numbers)) for row in self._rows]
        self._pages = np.full(len(self._passages), -1)
        self._pages[self._rows] = pages
        self._page_keywords = keywords.joined(self._pages)
        lengths = np.array([len(it.text) for it in self._passages])
        self._priors = SUBSTANCE * np.minimum(lengths / _SUBSTANTIAL, 1)
        self._priors[self._rows] += LONG_PAGE * np.log(np.bincount(pages)[pages])

    def rank(
        self, queries: Sequence[str], k: int, reranker: Reranker | None
    ) -> list[list[Passage]]:
        """Find for each query the best `k` passages, the best first."""
        if not len(self._rows):
            return [[] for _ in queries]
        reworded = [in_wiki_words(query) for query in queries]
        vectors = self._embedder.queries(reworded)
        nearest = self._rows[self.search.nearest(vectors, max(k, CANDIDATES))]
        found = list(map(self._fuse, reworded, vectors, nearest))
        if reranker:
            found = [_reranked(*pair, reranker) for pair in zip(found, queries, strict=True)]
        return [_diversified(passages)[:k] for passages in found]

    def _fuse(self, query: str, vector: Vectors, near: NDArray[np.int64]) -> list[Passage]:
        """Score the candidates from FAISS, from BM25 and from the names in the query."""
        keywords = self._keyword_scores(query)
        matching = np.argsort(-keywords, kind="stable")[:CANDIDATES]
        entities = {
            mention.name: len(words(text[mention.start : mention.end]))
            for text in (query, unaccented(query))
            for mention in self._finder.find(text)
        }
        named = [row for name in entities for row in self._by_entity.get(name, ())]
        rows = np.unique(np.array([*near, *matching, *named]))
        rows = rows[self._allowed[rows]]

        scores = (
            self._cosine_scores(rows, vector)
            + keywords[rows]
            + self._priors[rows]
            + self._entity_scores(rows, named, entities)
        )
        return best_first([self._passages[row] for row in rows], scores)

    def _keyword_scores(self, query: str) -> Vectors:
        asked = self._vocabulary.alternatives(query)
        own = self._keywords.best_matches(asked) * self._allowed
        pages = self._page_keywords.best_matches(asked)[self._pages] * self._allowed
        own, pages = own / (own.max() or 1), pages / (pages.max() or 1)
        scores: Vectors = KEYWORDS * own + PAGE_KEYWORDS * pages
        return scores

    def _cosine_scores(self, rows: NDArray[np.int64], vector: Vectors) -> Vectors:
        cosines = self._passage_vectors[rows] @ vector
        best_lines = cosines.copy()  # stands in where a passage has no lines
        for at, row in enumerate(rows):
            if lines := self._corpus.passage_lines[row]:
                best_lines[at] = (self._line_vectors[lines] @ vector).max()
        usual = self._sample @ vector
        above = cosines + BEST_LINE * best_lines - (1 + BEST_LINE) * usual.mean()
        meaning: Vectors = above / (usual.std() or 1)
        return meaning

    def _entity_scores(
        self, rows: NDArray[np.int64], named: list[int], entities: dict[str, int]
    ) -> Vectors:
        """Score the passages by the entities in the query, each given with its count of words."""
        # To name a page's own topic, "mold", is to ask about all of its members.
        titles = {self._passages[row].title for row in named}
        topics = {title: name_key(title) for title in titles if name_key(title) not in entities}
        scores = np.zeros(len(rows), np.float32)
        for at, passage in enumerate(self._passages[row] for row in rows):
            if lengths := [entities[name] for name in passage.entities if name in entities]:
                scores[at] = NAMED * max(lengths)
            elif passage.title in topics and (
                passage.part == "infobox" or passage.entities != (topics[passage.title],)
            ):
                scores[at] = NEIGHBOUR
        return scores


def _page(passage: Passage) -> tuple[str, str]:
    return passage.source, passage.title


def _reranked(found: list[Passage], query: str, reranker: Reranker) -> list[Passage]:
    logits = reranker.scores(query, [it.indexed_text for it in found[:RERANKED]])
    scores = np.array([it.score for it in found])
    scores[:RERANKED] += CROSS_ENCODER * (logits - logits.min())
    return best_first(found, scores)


def _diversified(found: list[Passage]) -> list[Passage]:
    """Lower each page's further passages, so that no page fills the first results."""
    seen: Counter[tuple[str, str]] = Counter()
    repeats = np.zeros(len(found))
    for at, page in enumerate(map(_page, found)):
        repeats[at] = seen[page]
        seen[page] += 1
    scores = np.array([it.score for it in found]) + REPEAT * repeats
    leading = np.array([_page(it) == _page(found[0]) for it in found])
    surplus = leading & (repeats >= MOST_IN_A_ROW)
    if surplus.any() and not leading.all():
        scores[surplus] -= max(scores[surplus].max() - scores[~leading].max() - REPEAT, 0)
    return best_first(found, scores)
