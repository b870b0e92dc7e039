"""Open an index and search it: passages for free text, and lines for a thing and a question."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property, lru_cache
from pathlib import Path

import numpy as np

from rag_base.errors import UserError
from wiki_index import defaults, store
from wiki_index.lines import Line, best_lines
from wiki_index.models import Embedder, Reranker, Vectors, check_device, model_name
from wiki_index.names import name_key
from wiki_index.searching.line_ranker import LineRanker
from wiki_index.searching.lookup import entity_named
from wiki_index.searching.messages import Explanations, MessageNames
from wiki_index.searching.passage_ranker import PassageRanker
from wiki_index.searching.queries import clean_query, within_limit
from wiki_index.searching.vectors import VectorSearch
from wiki_index.searching.vocabulary import Vocabulary
from wiki_index.segmenting.passages import Passage

_CACHE = 16384


class WikiIndex:
    """An index held in memory, so that a rebuild does not disturb it. Get one from `open`."""

    def __init__(self, path: Path, device: str) -> None:
        self.fingerprint, self._contents = store.read(path)
        self.path, self._device = path, device
        self._corpus = corpus = self._contents.corpus
        self.embedder_name = self._contents.embedder
        self.sources = tuple(corpus.sources)
        self._species = species = frozenset(corpus.species)
        names = {entity: entity for entity in corpus.lines} | corpus.names
        self._entity = lru_cache(_CACHE)(
            lambda name: self._messages.entity(name) or entity_named(name, names, species)
        )
        self._ranked_lines = lru_cache(_CACHE)(self._rank_lines)
        self._kinds = lru_cache(16)(self._list_kinds)
        self._passage_ranker = lru_cache(2)(self._make_passage_ranker)
        self._reranker = lru_cache(1)(lambda name: Reranker(name, device))

    @classmethod
    def open(
        cls, path: Path | str, device: str = "auto", embedder: str | None = None
    ) -> "WikiIndex":
        """Open the index in a folder. If `embedder` is given, refuse one built with any other."""
        index = cls(Path(path), check_device(device))
        if embedder is not None and model_name(embedder) != index.embedder_name:
            raise UserError(
                f"The index at {path} was built with the embedder {index.embedder_name}, not "
                f"{embedder}. Leave out --embedder, or rebuild it with: "
                f"{store.rebuild_hint(index.path)} --embedder {embedder}"
            )
        return index

    @cached_property
    def embedder(self) -> Embedder:
        """The index's embedder. It is loaded on first use, since looking up a name needs none."""
        embedder = Embedder(self.embedder_name, self._device)
        if embedder.fingerprint != self._contents.embedder_fingerprint:
            raise UserError(
                f"The embedder {self.embedder_name} now has other weights or prompts than when the "
                f"index at {self.path} was built. Rebuild it with: {store.rebuild_hint(self.path)}"
            )
        return embedder

    def check_embedder(self) -> None:
        """Load the embedder now, and raise UserError if it is not the one that built the index."""
        _ = self.embedder

    def entity(self, name: str) -> str | None:
        """Find the entity that a name or a message, as the game shows it, stands for."""
        return self._entity(within_limit(name))

    def entities(self) -> tuple[str, ...]:
        """List every entity that has lines."""
        return tuple(self._corpus.lines)

    def is_monster(self, name: str) -> bool:
        return self.entity(name) in self._species

    def kinds(self, category: str) -> tuple[str, ...]:
        """List the entities of a class such as "potion", spelled as in the game, and sorted."""
        return self._kinds(name_key(category))

    def all_lines(self, name: str) -> tuple[Line, ...]:
        """List all that is said of the entity: in the order of its pages, and then elsewhere."""
        return tuple(self._corpus.lines.get(self.entity(name) or "", ()))

    def lines(
        self, name: str, question: str, k: int | None, ranker: LineRanker | None = None
    ) -> tuple[Line, ...]:
        """Find the `k` lines about the entity that best answer the question, or rank them all.

        The user's notes, if they speak of it, give up to `k` more.
        """
        entity = self.entity(name)
        if entity not in self._corpus.lines:
            return ()
        return self._ranked_lines(entity, question, k, ranker or self.ranker)

    @cached_property
    def ranker(self) -> LineRanker:
        """The ranker of lines that is used unless another is asked for."""
        return self.line_ranker("hybrid")

    def line_ranker(self, method: str, embedder: str | None = None) -> LineRanker:
        """Make a ranker with any method and embedder, to measure what those are worth."""
        reranker = self._reranker(defaults.RERANKER) if method == "rerank" else None
        if embedder and model_name(embedder) != self.embedder_name:
            rows, model = {}, Embedder(embedder, self._device)
        else:
            rows, model = self._corpus.line_rows, self.embedder
        return LineRanker(self._line_search, rows, model, method, reranker)

    def line_vectors(self, lines: Sequence[Line]) -> Vectors:
        """Return the vector of each line's `masked` text. One that is not stored is embedded."""
        return self.ranker.vectors(lines)

    def passages(self, name: str, other_versions: bool = False) -> tuple[Passage, ...]:
        """List the entity's passages: its infobox or row, its own prose, and then its group's."""
        rows = self._rows_by_entity.get(self.entity(name) or "", ())
        found = (self._corpus.passages[row] for row in rows)
        shown = (it for it in found if other_versions or not it.is_set_aside)
        scored = (replace(it, score=_closeness(it)) for it in shown)
        ranked = sorted(scored, key=lambda passage: -passage.score)
        return tuple(self._explained_first(name, ranked, other_versions))

    def explanations(self, message: str, other_versions: bool = False) -> list[Passage]:
        """List the passages that explain a message as the game prints it, if it is one."""
        found = self._explanations.of(within_limit(message))
        return [passage for passage in found if other_versions or not passage.is_set_aside]

    def all_passages(self) -> tuple[Passage, ...]:
        """List the passages of every page, on any version, in the order they were added."""
        return tuple(self._corpus.passages)

    def search(
        self, query: str, k: int = 5, other_versions: bool = False, reranker: str | None = None
    ) -> list[Passage]:
        """Find the `k` passages that best answer free text. `reranker` names a cross-encoder."""
        return self.search_many([query], k, other_versions, reranker)[0]

    def search_many(
        self,
        queries: Sequence[str],
        k: int = 5,
        other_versions: bool = False,
        reranker: str | None = None,
    ) -> list[list[Passage]]:
        """Search for each query as `search` does, but embed them in batches."""
        if not 1 <= k <= defaults.MAX_RESULTS:
            raise UserError(f"Cannot return {k} passages. Give -k 1 to {defaults.MAX_RESULTS}.")
        queries = [clean_query(query) for query in queries]
        if not queries:
            return []
        model = self._reranker(reranker) if reranker else None
        found = self._passage_ranker(other_versions).rank(queries, k, model)
        pairs = zip(queries, found, strict=True)
        return [self._explained_first(*pair, other_versions)[:k] for pair in pairs]

    def closeness(self, query: str) -> float:
        """Rate how near any passage or line comes to free text: 0 for the usual, and 1 at most."""
        vector, stored = self.embedder.queries([clean_query(query)])[0], self._contents
        cosines = np.concatenate((stored.passage_vectors @ vector, stored.line_vectors @ vector))
        return float((cosines.max() - cosines.mean()) / (1 - cosines.mean() or 1))

    def devices(self) -> tuple[str, str]:
        """Say where queries are embedded, and where FAISS searches the passages."""
        return self.embedder.device, self._passage_ranker(False).search.device

    def _explained_first(
        self, text: str, ranked: list[Passage], other_versions: bool
    ) -> list[Passage]:
        first, best = self.explanations(text, other_versions), ranked[0].score if ranked else 1.0
        rest = (it for it in ranked if replace(it, score=0.0) not in first) if first else ranked
        return [*(replace(it, score=best) for it in first), *rest]

    def _list_kinds(self, category: str) -> tuple[str, ...]:
        names = []
        for entity, lines in self._corpus.lines.items():
            if entity not in self._corpus.names:
                continue  # the few kinds that pages happen to mention are no list of the class
            # A qualified title, "Wand of light (variant)", is no name that the game shows.
            if entity.startswith((f"{category} of ", f"{category} versus ")) and "(" not in entity:
                # An entity's key has lost the capitals that its title keeps: "amulet of ESP".
                titles = (line.title for line in lines if name_key(line.title) == entity)
                names.append(category + next(titles, entity)[len(category) :])
        return tuple(sorted(names))

    def _rank_lines(
        self, entity: str, question: str, k: int | None, ranker: LineRanker
    ) -> tuple[Line, ...]:
        ranked = ranker.rank(self._corpus.lines[entity], question)
        return ranked if k is None else best_lines(ranked, k)

    def _make_passage_ranker(self, other_versions: bool) -> PassageRanker:
        stored = self._contents
        vectors = stored.passage_vectors, stored.line_vectors
        vocabulary = Vocabulary(stored.words, stored.word_vectors, self.embedder)
        return PassageRanker(self._corpus, *vectors, stored.keywords, vocabulary, other_versions)

    @cached_property
    def _messages(self) -> MessageNames:
        return MessageNames(self._corpus.names)

    @cached_property
    def _explanations(self) -> Explanations:
        return Explanations(self._corpus.passages)

    @cached_property
    def _line_search(self) -> VectorSearch:
        return VectorSearch(self._contents.line_vectors)

    @cached_property
    def _rows_by_entity(self) -> dict[str, list[int]]:
        return self._corpus.rows_by_entity()


def _closeness(passage: Passage) -> float:
    """Rate how directly a passage bears on its entity in the game being played, from 0 to 1."""
    if passage.version:
        return 0.25
    if passage.part == "infobox" or (passage.part == "table" and passage.specific):
        return 1.0
    return 0.75 if passage.specific else 0.5
