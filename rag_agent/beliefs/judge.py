"""A judge turns the lines retrieved for a query into an answer."""

from dataclasses import dataclass
from typing import Protocol

from rag_agent.retrieval.questions import Query
from wiki_index.lines import Line


@dataclass(frozen=True, slots=True)
class Belief:
    """`Question` says which of `value` and `phrases` holds the answer."""

    value: float = 0.0
    grounds: tuple[Line, ...] = ()
    phrases: tuple[str, ...] = ()


class Judge(Protocol):
    def believe(self, query: Query, lines: tuple[Line, ...]) -> Belief | None:
        """The answer to the query's question, or None for no opinion."""

    def kinds(self, category: str, listed: tuple[str, ...]) -> tuple[str, ...]:
        """What an unidentified "potion" or "wand" may be, given those that have a page."""


class NoJudge:
    """The judge of `scripted`."""

    def believe(self, query: Query, lines: tuple[Line, ...]) -> Belief | None:
        return None

    def kinds(self, category: str, listed: tuple[str, ...]) -> tuple[str, ...]:
        return ()
