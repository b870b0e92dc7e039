"""Ranks a page's lines by any method and embedder, to measure what the choice of those is worth."""

from collections.abc import Sequence
from functools import cache

import numpy as np

from wiki_index import defaults
from wiki_index.index import WikiIndex
from wiki_index.lines import Line
from wiki_index.models import Embedder, Reranker, Vectors, model_name
from wiki_index.searching.keywords import Keywords
from wiki_index.searching.ranking import in_order, in_wiki_words, line_scores


class LineRanker:
    """A page has a few dozen lines, so another embedder needs no other index."""

    def __init__(self, index: WikiIndex, method: str, embedder: str | None, device: str) -> None:
        self._index, self._method = index, method
        self._stored = embedder is None or model_name(embedder) == index.embedder_name
        self._embedder = index.embedder if self._stored else Embedder(embedder or "", device)
        self.fingerprint = self._embedder.fingerprint
        if method == "rerank":
            self._reranker = Reranker(defaults.RERANKER, device)
            self.fingerprint = self._reranker.fingerprint
        self._vectors = cache(self._embed)
        self._question = cache(lambda question: self._embedder.queries([question])[0])
        self._of_page = cache(lambda name, question: self.rank(index.all_lines(name), question))

    def lines(self, name: str, question: str, k: int) -> tuple[Line, ...]:
        """As `WikiIndex.lines`."""
        return self._of_page(name, question)[:k]

    def rank(self, lines: Sequence[Line], question: str) -> tuple[Line, ...]:
        """As `WikiIndex.rank`."""
        return in_order(lines, self._scores(tuple(lines), in_wiki_words(question))) if lines else ()

    def _scores(self, lines: tuple[Line, ...], question: str) -> Vectors:
        texts = [line.masked for line in lines]
        match self._method:
            case "hybrid":
                return line_scores(lines, self._vectors(lines), question, self._question(question))
            case "dense":
                cosines: Vectors = self._vectors(lines) @ self._question(question)
                return cosines
            case "keywords":
                return Keywords.of(texts).scores(question)
            case "rerank":
                return self._reranker.scores(question, texts)
        return np.zeros(len(lines), np.float32)  # "first": a tie keeps the page's order

    def _embed(self, lines: tuple[Line, ...]) -> Vectors:
        if self._stored:
            return self._index.line_vectors(lines)
        # One page to a batch, so that a vector does not depend on what a worker met before.
        return self._embedder.documents([line.masked for line in lines])
