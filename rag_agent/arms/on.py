"""The arm `on`, which searches the index."""

from collections.abc import Collection, Sequence
from functools import lru_cache
from typing import TYPE_CHECKING

from rag_agent import defaults
from rag_agent.facts.fact import Query
from wiki_index.lines import Line

if TYPE_CHECKING:
    from wiki_index.index import WikiIndex
    from wiki_index.searching.line_ranker import LineRanker
    from wiki_index.segmenting.passages import Passage

PASSAGES_SEARCHED, PAGES_FOUND = 10, 3


class IndexKnowledge:
    """Retrieves the best `passages` lines for each query, ranked by the index or by `ranker`."""

    def __init__(
        self,
        index: "WikiIndex",
        passages: int = defaults.PASSAGES,
        ranker: "LineRanker | None" = None,
    ) -> None:
        self.index, self.passages, self.ranker = index, passages, ranker
        self._found = lru_cache(64)(self._search_index)

    def lines(self, query: Query) -> tuple[Line, ...]:
        if query.question.lines:
            return self.page(query)[: query.question.lines]
        return self.index.lines(query.name, query.question.value, self.passages, self.ranker)

    def rank(self, lines: Sequence[Line], query: Query) -> tuple[Line, ...]:
        """Rank lines that need not be in the index."""
        return (self.ranker or self.index.ranker).rank(lines, query.question.value)

    def wanted(self, query: Query) -> int:
        return query.question.lines or self.passages

    def search(self, question: str, parts: Collection[str] = ()) -> tuple[str, ...]:
        found = (it for it in self._found(question) if it.part in parts or not parts)
        return tuple(dict.fromkeys(map(_page_name, found)))[:PAGES_FOUND]

    def kinds(self, category: str) -> tuple[str, ...]:
        return self.index.kinds(category)

    def page(self, query: Query) -> tuple[Line, ...]:
        """Retrieve all the lines about the thing, best first."""
        question = query.question
        lines = self.index.lines(query.name, question.value, None, self.ranker)
        if lines or not (query.name and question.lines):
            return lines
        # `search` may name a page that has passages but no lines, such as one of short entries.
        return tuple(
            it.line(it.text, it.text, it.part)
            for it in self._found(question.value)
            if _page_name(it) == query.name
        )

    def _search_index(self, question: str) -> list["Passage"]:
        return self.index.search(question, PASSAGES_SEARCHED)


def _page_name(passage: "Passage") -> str:
    return passage.entities[0] if passage.specific and passage.entities else passage.title
