"""Where the lines come from, and the lines at hand for a decision."""

from collections.abc import Collection, Iterable
from functools import lru_cache
from typing import TYPE_CHECKING, Protocol, runtime_checkable

from rag_agent import defaults
from rag_agent.memory.situation import Situation
from rag_agent.retrieval.questions import OwnQuestion, Query, queries
from wiki_index.lines import Line

if TYPE_CHECKING:
    from wiki_index.index import WikiIndex
    from wiki_index.searching.line_ranker import LineRanker
    from wiki_index.segmenting.passages import Passage

PASSAGES_SEARCHED, PAGES_FOUND = 10, 3


class Knowledge(Protocol):
    def lines(self, query: Query) -> tuple[Line, ...]:
        """Best first. The same query always gives the same lines."""

    def kinds(self, category: str) -> tuple[str, ...]:
        """The kinds of "potion" or "wand" that have a page."""


@runtime_checkable
class Searchable(Protocol):
    def search(self, question: str) -> tuple[str, ...]:
        """The names of the pages that bear most on free text. `lines` says what is read of them."""


class NoKnowledge:
    def lines(self, query: Query) -> tuple[Line, ...]:
        return ()

    def kinds(self, category: str) -> tuple[str, ...]:
        return ()


class IndexKnowledge:
    """The arm `on`. Without a ranker, the index ranks the lines in its own way."""

    def __init__(
        self,
        index: "WikiIndex",
        passages: int = defaults.PASSAGES,
        ranker: "LineRanker | None" = None,
    ) -> None:
        self.index, self.passages, self.ranker = index, passages, ranker or index
        self._found = lru_cache(64)(self._search_index)

    def lines(self, query: Query) -> tuple[Line, ...]:
        if isinstance(query.question, OwnQuestion):
            return self.page(query)[: query.question.lines]
        return self.ranker.lines(query.name, query.question.value, self.passages)

    def wanted(self, query: Query) -> int:
        return query.question.lines if isinstance(query.question, OwnQuestion) else self.passages

    def search(self, question: str, parts: Collection[str] = ()) -> tuple[str, ...]:
        found = (it for it in self._found(question) if it.part in parts or not parts)
        return tuple(dict.fromkeys(map(_page_name, found)))[:PAGES_FOUND]

    def kinds(self, category: str) -> tuple[str, ...]:
        return self.index.kinds(category)

    def page(self, query: Query) -> tuple[Line, ...]:
        """All its lines, best first."""
        whole, question = len(self.index.all_lines(query.name)), query.question
        if whole or not (query.name and isinstance(question, OwnQuestion)):
            return self.ranker.lines(query.name, question.value, whole)
        # A page that is about no monster or item, such as that on praying, has only passages.
        return tuple(
            Line(it.text, it.text, it.title, it.section, it.url, it.source, it.licence, it.part)
            for it in self._found(question.value)
            if _page_name(it) == query.name
        )

    def _search_index(self, question: str) -> list["Passage"]:
        return self.index.search(question, PASSAGES_SEARCHED)


def _page_name(passage: "Passage") -> str:
    return passage.entities[0] if passage.specific and passage.entities else passage.title


class Evidence(dict[Query, tuple[Line, ...]]):
    """The lines at hand for one decision. Looking up another query retrieves its lines too."""

    def __init__(self, knowledge: Knowledge, asked: Iterable[Query] = ()) -> None:
        super().__init__((query, knowledge.lines(query)) for query in asked)
        self.knowledge = knowledge

    def __missing__(self, query: Query) -> tuple[Line, ...]:
        return self.setdefault(query, self.knowledge.lines(query))


def gather(knowledge: Knowledge, situation: Situation) -> Evidence:
    return Evidence(knowledge, queries(situation))
