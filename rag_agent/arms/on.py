"""The arm `on`, which searches the index, and the same without one page."""

from collections.abc import Collection, Iterable, Sequence
from difflib import get_close_matches
from functools import lru_cache
from itertools import chain
from typing import TYPE_CHECKING

from rag_agent import defaults
from rag_agent.facts.fact import Query
from rag_agent.observation.glyphs import Category, shape_of
from rag_base.errors import UserError
from wiki_index.defaults import MAX_RESULTS
from wiki_index.lines import Line, best_lines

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
            return best_lines(self.page(query), query.question.lines)
        return self.index.lines(query.name, query.question.value, self.wanted(query), self.ranker)

    def rank(self, lines: Sequence[Line], query: Query) -> tuple[Line, ...]:
        """Rank lines that need not be in the index."""
        return (self.ranker or self.index.ranker).rank(lines, query.question.value)

    def wanted(self, query: Query) -> int:
        return query.question.lines or self.passages * query.depth

    def search(self, question: str, parts: Collection[str] = ()) -> tuple[str, ...]:
        found = (it for it in self._found(question) if it.part in parts or not parts)
        return tuple(dict.fromkeys(map(_page_name, found)))[:PAGES_FOUND]

    def kinds(self, category: str) -> tuple[str, ...]:
        if category == Category.ARMOR:  # the one class that is asked for whose names do not tell it
            return tuple(sorted(it for it in self.index.entities() if shape_of(it, None)[1]))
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


class WithoutPage(IndexKnowledge):
    """Retrieves as `on` does, but from no page with this title: the next best take its place.

    The page must be in its index, or in one of the `others` that the study compares it with.
    """

    def __init__(self, on: IndexKnowledge, title: str, others: Iterable["WikiIndex"]) -> None:
        super().__init__(on.index, on.passages, on.ranker)
        self._hidden = _title_key(title)
        titles: dict[str, str] = {}
        for index in chain([on.index], others):
            titles |= {_title_key(it): it for it in {it.title for it in index.all_passages()}}
            if self._hidden in titles:
                return
        [nearest] = get_close_matches(self._hidden, titles, 1, 0)
        raise UserError(
            f"No index of this run has a page {title!r}. Did you mean {titles[nearest]}? "
            "To find a page's title, run: nethack-rag search"
        )

    def lines(self, query: Query) -> tuple[Line, ...]:
        return best_lines(self.page(query), self.wanted(query))

    def page(self, query: Query) -> tuple[Line, ...]:
        return tuple(filter(self._kept, super().page(query)))

    def kinds(self, category: str) -> tuple[str, ...]:
        names = super().kinds(category)
        return tuple(it for it in names if any(map(self._kept, self.index.all_lines(it))))

    def _search_index(self, question: str) -> list["Passage"]:
        return list(filter(self._kept, self.index.search(question, MAX_RESULTS)))[
            :PASSAGES_SEARCHED
        ]

    def _kept(self, text: "Line | Passage") -> bool:
        return _title_key(text.title) != self._hidden


def _title_key(title: str) -> str:
    return " ".join(title.replace("_", " ").casefold().split())


def _page_name(passage: "Passage") -> str:
    return passage.entities[0] if passage.specific and passage.entities else passage.title
