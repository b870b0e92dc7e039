"""An index opened for reading: lines for policies, and passages for people and chains."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property, lru_cache
from pathlib import Path

from rag_base.errors import UserError
from wiki_index import defaults, store
from wiki_index.lines import Line
from wiki_index.models import Embedder, Reranker, Vectors, check_device, model_name
from wiki_index.names import name_key, tidy
from wiki_index.searching.lookup import entity_named
from wiki_index.searching.ranking import (
    PassageRanker,
    best_first,
    in_order,
    in_wiki_words,
    line_scores,
)
from wiki_index.segmenting.passages import Passage

RERANKED = 30  # how many of the best passages a cross-encoder reads
_CACHE = 16384


class WikiIndex:
    """Open one with `WikiIndex.open`. It is held in memory, so a rebuild does not disturb it."""

    def __init__(self, path: Path, device: str) -> None:
        manifest, self._contents = store.read(path)
        self._corpus = self._contents.corpus
        self._device = device
        self.path = path
        self.fingerprint = manifest.fingerprint
        self.embedder_name = manifest.embedder
        self.sources = tuple(self._corpus.sources)
        names, species = self._corpus.names, frozenset(self._corpus.species)
        self._species = species
        self._entity = lru_cache(_CACHE)(lambda name: entity_named(name, names, species))
        self._ranked_lines = lru_cache(_CACHE)(self._rank_lines)
        self._ordered_passages = lru_cache(_CACHE)(self._order_passages)
        self._kinds = lru_cache(16)(self._list_kinds)
        self._question_vector = lru_cache(256)(lambda question: self.embedder.queries([question]))
        self._new_vector = lru_cache(_CACHE)(lambda text: self.embedder.documents([text])[0])
        self._ranker = lru_cache(2)(self._make_ranker)
        self._reranker = lru_cache(1)(lambda name: Reranker(name, device))

    @classmethod
    def open(
        cls, path: Path | str, device: str = "auto", embedder: str | None = None
    ) -> "WikiIndex":
        """`embedder`, if given, is the one that the index must have been built with."""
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
        """Loaded on first need: looking up a name needs no model."""
        embedder = Embedder(self.embedder_name, self._device)
        if embedder.fingerprint != self._contents.embedder_fingerprint:
            raise UserError(
                f"The embedder {self.embedder_name} now has other weights than when the index at "
                f"{self.path} was built. Rebuild it with: {store.rebuild_hint(self.path)} "
                f"--embedder {self.embedder_name}"
            )
        return embedder

    def check_embedder(self) -> None:
        """Load the embedder now, and raise UserError if it is not the one that built the index."""
        _ = self.embedder

    def entity(self, name: str) -> str | None:
        """The entity that a name, as the game shows it, stands for."""
        return self._entity(_within_limit(name))

    def entities(self) -> tuple[str, ...]:
        """Every entity that has lines."""
        return tuple(self._corpus.lines)

    def is_monster(self, name: str) -> bool:
        return self.entity(name) in self._species

    def kinds(self, category: str) -> tuple[str, ...]:
        """The names of the entities of a class such as "potion", spelled as in the game, sorted."""
        return self._kinds(name_key(category))

    def all_lines(self, name: str) -> tuple[Line, ...]:
        """All that is said of the entity and of its whole group, in page order."""
        return tuple(self._corpus.lines.get(self.entity(name) or "", ()))

    def lines(self, name: str, question: str, k: int) -> tuple[Line, ...]:
        """The entity's `k` lines that best answer the question. An unknown name has none."""
        entity = self.entity(name)
        if entity is None or entity not in self._corpus.lines or k < 1:
            return ()
        return self._ranked_lines(entity, question, k)

    def rank(self, lines: Sequence[Line], question: str) -> tuple[Line, ...]:
        """All of them, best first. They need not be in the index."""
        if not lines:
            return ()
        question, vectors = in_wiki_words(_clean_query(question)), self.line_vectors(lines)
        scores = line_scores(lines, vectors, question, self._question_vector(question)[0])
        return in_order(lines, scores)

    def line_vectors(self, lines: Sequence[Line]) -> Vectors:
        """The vector of each line's `masked` text, one to a row. A new text is embedded."""
        rows = [self._corpus.line_rows.get(line.masked) for line in lines]
        vectors = self._contents.line_vectors[[row or 0 for row in rows]]
        for at in (at for at, row in enumerate(rows) if row is None):
            vectors[at] = self._new_vector(lines[at].masked)
        return vectors

    def passages(self, name: str, other_versions: bool = False) -> tuple[Passage, ...]:
        """The entity's passages: its infobox or row, its own prose, and then its group's."""
        return self._ordered_passages(self.entity(name) or "", other_versions)

    def all_passages(self) -> tuple[Passage, ...]:
        """Those of every page, on any version, in the order of the files."""
        return tuple(self._corpus.passages)

    def search(
        self, query: str, k: int = 5, other_versions: bool = False, reranker: str | None = None
    ) -> list[Passage]:
        """The `k` passages that best answer free text. `reranker` names a cross-encoder."""
        return self.search_many([query], k, other_versions, reranker)[0]

    def search_many(
        self,
        queries: Sequence[str],
        k: int = 5,
        other_versions: bool = False,
        reranker: str | None = None,
    ) -> list[list[Passage]]:
        """As `search`, with the queries embedded and searched in batches."""
        if not 1 <= k <= defaults.MAX_RESULTS:
            raise UserError(f"Cannot return {k} passages. Give -k 1 to {defaults.MAX_RESULTS}.")
        queries = [_clean_query(query) for query in queries]
        if not queries:
            return []
        wanted = max(k, RERANKED) if reranker else k
        reworded = [in_wiki_words(query) for query in queries]
        vectors = self.embedder.queries(reworded)
        ranked = self._ranker(other_versions).rank(reworded, vectors, wanted)
        found = [
            [replace(self._corpus.passages[row], score=score) for row, score in scores.items()]
            for scores in ranked
        ]
        if not reranker:
            return found
        return [self._reranked(*pair, reranker, k) for pair in zip(queries, found, strict=True)]

    def devices(self) -> tuple[str, str]:
        """Where queries are embedded, and where FAISS searches."""
        return self.embedder.device, self._ranker(False).vectors.device

    def _reranked(self, query: str, found: list[Passage], reranker: str, k: int) -> list[Passage]:
        scores = self._reranker(reranker).scores(query, [each.indexed_text for each in found])
        return [replace(found[at], score=score) for at, score in best_first(scores, k)]

    def _list_kinds(self, category: str) -> tuple[str, ...]:
        names = []
        for entity, lines in self._corpus.lines.items():
            # A qualified title, "Wand of light (variant)", is no name that the game shows.
            if entity.startswith((f"{category} of ", f"{category} versus ")) and "(" not in entity:
                # An entity's key has lost the capitals that its title keeps: "amulet of ESP".
                titles = (line.title for line in lines if name_key(line.title) == entity)
                names.append(category + next(titles, entity)[len(category) :])
        return tuple(sorted(names))

    def _rank_lines(self, entity: str, question: str, k: int) -> tuple[Line, ...]:
        return self.rank(self._corpus.lines[entity], question)[:k]

    def _order_passages(self, entity: str, other_versions: bool) -> tuple[Passage, ...]:
        found = (self._corpus.passages[row] for row in self._by_entity.get(entity, ()))
        scored = [
            replace(passage, score=_closeness(passage))
            for passage in found
            if other_versions or not passage.version
        ]
        return tuple(sorted(scored, key=lambda passage: -passage.score))

    def _make_ranker(self, other_versions: bool) -> PassageRanker:
        return PassageRanker(self._contents, self._by_entity, self.embedder.device, other_versions)

    @cached_property
    def _by_entity(self) -> dict[str, list[int]]:
        rows = defaultdict(list)
        for row, passage in enumerate(self._corpus.passages):
            for entity in passage.entities:
                rows[entity].append(row)
        return dict(rows)


def _within_limit(text: str) -> str:
    if len(text) > defaults.MAX_QUERY_CHARACTERS:
        raise UserError(
            f"The query has {len(text):,} characters. "
            f"Shorten it to {defaults.MAX_QUERY_CHARACTERS:,} or fewer."
        )
    return text


def _clean_query(query: str) -> str:
    if not (cleaned := tidy(_within_limit(query))):
        raise UserError('The query is empty. Try: nethack-rag search "what is safe to eat?"')
    return cleaned


def _closeness(passage: Passage) -> float:
    """How directly a passage bears on its entity in the game being played, from 0 to 1."""
    if passage.version:
        return 0.25
    if passage.part == "infobox" or (passage.part == "table" and passage.specific):
        return 1.0
    return 0.75 if passage.specific else 0.5
