"""Rank the lines about one thing for a question."""

from collections.abc import Mapping, Sequence
from functools import lru_cache

import numpy as np

from wiki_index.lines import MENTION, Line
from wiki_index.models import Embedder, Reranker, Vectors
from wiki_index.searching.keywords import Keywords, terms
from wiki_index.searching.queries import DIET, asks_about_eating_it, clean_query, in_wiki_words
from wiki_index.searching.vectors import VectorSearch, best_first

# By the method "hybrid", a line's score is its cosine plus these.
SHARED_TERMS = 0.3  # times the share of the question's terms that it has
NAMED_FIELD = 0.3  # an infobox's field or trait embeds poorly, but a question may name it
OWN_DIET = -0.3  # it says what the monster eats, where the question is about eating the monster
OTHER_PAGE = -0.15  # it is from a page about something else
AFTER_ROW = -1.0  # the same, for a thing that has only rows: those embed poorly, and must be read

_CACHE = 4096


class LineRanker:
    """Ranks lines by one of the methods "hybrid", "dense", "keywords", "rerank" and "first".

    `rows` gives the place in `search` of each masked text. Other texts, such as an edited line's,
    are embedded when they are first met, so another embedder needs no index of its own.
    """

    def __init__(
        self,
        search: VectorSearch,
        rows: Mapping[str, int],
        embedder: Embedder,
        method: str,
        reranker: Reranker | None,
    ) -> None:
        self._search, self._rows, self._method, self._reranker = search, rows, method, reranker
        self.fingerprint = (reranker or embedder).fingerprint
        self._embed_question = lru_cache(_CACHE)(lambda text: embedder.queries([text])[0])
        # One thing's lines to a batch, so that a vector does not depend on what came before.
        self._embed_lines = lru_cache(_CACHE)(embedder.documents)

    def rank(self, lines: Sequence[Line], question: str) -> tuple[Line, ...]:
        """Score all the lines, and put the best first."""
        question = in_wiki_words(clean_query(question))
        return tuple(best_first(lines, self._scores(lines, question))) if lines else ()

    def vectors(self, lines: Sequence[Line]) -> Vectors:
        texts = [line.masked for line in lines]
        new = tuple(text for text in texts if text not in self._rows)
        embedded = dict(zip(new, self._embed_lines(new), strict=True)) if new else {}
        stored = self._search.vectors
        return np.array(
            [embedded[it] if it in embedded else stored[self._rows[it]] for it in texts]
        )

    def _scores(self, lines: Sequence[Line], question: str) -> Vectors:
        texts = [line.masked for line in lines]
        if self._reranker:
            return self._reranker.scores(question, texts)
        match self._method:
            case "hybrid":
                return self._cosines(lines, question) + _bonuses(lines, question)
            case "dense":
                return self._cosines(lines, question)
            case "keywords":
                return Keywords.of(texts).scores(question)
        return np.zeros(len(lines), np.float32)  # "first": a tie keeps the page's order

    def _cosines(self, lines: Sequence[Line], question: str) -> Vectors:
        vector: Vectors = self._embed_question(question)
        if any(line.masked not in self._rows for line in lines):
            return self.vectors(lines) @ vector
        rows = [self._rows[line.masked] for line in lines]
        cosines = self._search.among(rows, vector)
        return np.array([cosines[row] for row in rows], np.float32)


def _bonuses(lines: Sequence[Line], question: str) -> Vectors:
    asked, eating = set(terms(question)), asks_about_eating_it(question)
    only_rows = all(line.part in ("table", MENTION) for line in lines)

    def bonus(line: Line) -> float:
        total = SHARED_TERMS * len(asked.intersection(terms(line.masked))) / max(len(asked), 1)
        if line.part == "infobox":
            label = terms(line.fields[0][0] if line.fields else line.trait)
            total += NAMED_FIELD * (bool(label) and asked.issuperset(label))
            total += OWN_DIET * (eating and bool(DIET.search(line.masked)))
        elif line.part == MENTION:
            total += AFTER_ROW if only_rows else OTHER_PAGE
        return total

    return np.array([bonus(line) for line in lines], np.float32)
