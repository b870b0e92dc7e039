"""Ranking an entity's lines for a question, and all passages for free text."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from wiki_index.lines import MENTION, Line
from wiki_index.models import Vectors
from wiki_index.names import name_key
from wiki_index.searching.keywords import terms
from wiki_index.searching.vectors import VectorSearch
from wiki_index.segmenting.mentions import NameFinder
from wiki_index.store import Contents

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

# A line's score is its cosine plus these.
SHARED_TERMS = 0.3  # times the share of the question's terms that it has
NAMED_FIELD = 0.3  # an infobox's field or trait embeds poorly, but a question may name it
OWN_DIET = -0.3  # it says what the monster eats, where the question is about eating the monster
HEARSAY = -1.0  # it is from another page, and so comes after the item's own row

_EATING = re.compile(r"\b(?:eat|eating|eaten|edible)\b", re.IGNORECASE)
_EATER = re.compile(r"\b(?:it|they|monsters?) (?:(?:can|does|do|not|will) )*eats?\b", re.IGNORECASE)


def in_wiki_words(question: str) -> str:
    """Players eat monsters. The wiki eats corpses, and says "eats" of a monster's own diet."""
    implied = _EATING.search(question) and "corpse" not in question.lower()
    return f"{question} (its corpse)" if implied and not _EATER.search(question) else question


def line_scores(lines: Sequence[Line], vectors: Vectors, question: str, vector: Vectors) -> Vectors:
    # A few dozen vectors: the CPU is done before a GPU would have received them.
    cosines, rows = VectorSearch(vectors).nearest(vector[np.newaxis], len(lines))
    asked = set(terms(question))
    scores = np.array([_word_bonus(line, asked) for line in lines], np.float32)
    scores[rows[0]] += cosines[0]
    if _EATING.search(question) and not _EATER.search(question):
        scores += [OWN_DIET * _tells_diet(line) for line in lines]
    return scores


def _tells_diet(line: Line) -> bool:
    return line.part == "infobox" and bool(_EATER.search(line.masked))


def _word_bonus(line: Line, asked: set[str]) -> float:
    label = line.fields[0][0] if line.fields else line.trait
    named = line.part == "infobox" and asked >= (set(terms(label)) or {""})
    shared = len(asked.intersection(terms(line.masked))) / max(len(asked), 1)
    return SHARED_TERMS * shared + NAMED_FIELD * named + HEARSAY * (line.part == MENTION)


def best_first(scores: Vectors, k: int) -> list[tuple[int, float]]:
    """Positions and scores. Rounding keeps the order of near ties from depending on the device."""
    rounded = scores.astype(np.float64).round(4)
    return [(int(at), float(rounded[at])) for at in np.argsort(-rounded, kind="stable")[:k]]


def in_order(lines: Sequence[Line], scores: Vectors) -> tuple[Line, ...]:
    return tuple(replace(lines[at], score=score) for at, score in best_first(scores, len(lines)))


class PassageRanker:
    """Ranks either the passages of the game being played, or all of them."""

    def __init__(
        self,
        contents: Contents,
        by_entity: Mapping[str, Sequence[int]],
        device: str,
        other_versions: bool,
    ) -> None:
        self._contents = contents
        self._by_entity = by_entity
        self._passages = passages = contents.corpus.passages
        # A GPU index ignores an IDSelector, so each choice of passages has an index of its own.
        self._allowed = np.array([other_versions or not each.version for each in passages])
        self._rows = np.flatnonzero(self._allowed)
        self.vectors = VectorSearch(contents.passage_vectors[self._rows], device)
        self._sample = contents.passage_vectors[:: max(len(passages) // _SAMPLE, 1)].copy()
        self._substance = np.array([min(len(each.text) / _SUBSTANTIAL, 1) for each in passages])

    @cached_property
    def _finder(self) -> NameFinder:
        return NameFinder(self._contents.corpus.names)

    def rank(self, queries: Sequence[str], vectors: Vectors, k: int) -> list[dict[int, float]]:
        """For each query the best `k` passages, as scores by row, the best first."""
        _, nearest = self.vectors.nearest(vectors, max(k, CANDIDATES))
        return [
            self._fused(query, vector, self._rows[near], k) if len(near) else {}
            for query, vector, near in zip(queries, vectors, nearest, strict=True)
        ]

    def _fused(
        self, query: str, vector: Vectors, near: NDArray[np.int64], k: int
    ) -> dict[int, float]:
        keywords = self._contents.keywords.scores(query) * self._allowed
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
        return {int(rows[at]): score for at, score in best_first(scores, k)}

    def _meaning(self, rows: NDArray[np.int64], vector: Vectors) -> Vectors:
        cosines = self._contents.passage_vectors[rows] @ vector
        best_lines = cosines.copy()  # stands in where a passage has no lines
        for at, row in enumerate(rows):
            if lines := self._contents.corpus.passage_lines[row]:
                best_lines[at] = (self._contents.line_vectors[lines] @ vector).max()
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
