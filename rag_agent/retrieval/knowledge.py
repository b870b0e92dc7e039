"""Where the lines come from, and the lines at hand for a decision."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Protocol

from rag_agent import defaults
from rag_agent.memory.situation import Situation
from rag_agent.retrieval.questions import Query, queries
from wiki_index.lines import Line

if TYPE_CHECKING:
    from wiki_index.index import WikiIndex
    from wiki_index.line_ranker import LineRanker


class Knowledge(Protocol):
    def lines(self, query: Query) -> tuple[Line, ...]:
        """Best first. The same query always gives the same lines."""

    def kinds(self, category: str) -> tuple[str, ...]:
        """The kinds of "potion" or "wand" that have a page."""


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

    def lines(self, query: Query) -> tuple[Line, ...]:
        return self.ranker.lines(query.name, query.question.value, self.passages)

    def kinds(self, category: str) -> tuple[str, ...]:
        return self.index.kinds(category)

    def page(self, query: Query) -> tuple[Line, ...]:
        """All its lines, best first."""
        whole = len(self.index.all_lines(query.name))
        return self.ranker.lines(query.name, query.question.value, whole)


class Evidence(dict[Query, tuple[Line, ...]]):
    """The lines at hand for one decision. Looking up another query retrieves its lines too."""

    def __init__(self, knowledge: Knowledge, asked: Iterable[Query] = ()) -> None:
        super().__init__((query, knowledge.lines(query)) for query in asked)
        self.knowledge = knowledge

    def __missing__(self, query: Query) -> tuple[Line, ...]:
        return self.setdefault(query, self.knowledge.lines(query))


def gather(knowledge: Knowledge, situation: Situation) -> Evidence:
    return Evidence(knowledge, queries(situation))
