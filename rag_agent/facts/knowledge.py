"""The protocol behind which every arm of an experiment retrieves its passages."""

from typing import Protocol

from rag_agent.facts.fact import Lines, Query


class Knowledge(Protocol):
    """A source of passages. It may also have `search(question)`, which names pages."""

    def lines(self, query: Query) -> Lines:
        """Retrieve the passages for a query, best first, and the same each time."""

    def kinds(self, category: str) -> tuple[str, ...]:
        """Name the kinds of "potion", "wand" or "armor" that have a page."""


class NoKnowledge:
    """The arm `off`."""

    def lines(self, query: Query) -> Lines:
        return ()

    def kinds(self, category: str) -> tuple[str, ...]:
        return ()


def search(knowledge: Knowledge, question: str) -> tuple[str, ...]:
    """Name the pages that bear most on free text, if this source can search."""
    return tuple(knowledge.search(question)) if hasattr(knowledge, "search") else ()
