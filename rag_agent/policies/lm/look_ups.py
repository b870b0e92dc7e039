"""Turn a language model's own look-ups into queries, so that each arm applies to them too."""

from rag_agent.facts.fact import OpenQuestion, Query
from rag_agent.facts.knowledge import Knowledge, search
from wiki_index.defaults import MAX_QUERY_CHARACTERS
from wiki_index.names import tidy

PAGE_LINES = 12
FOUND_LINES = 2  # from each page that a search finds
_OVERVIEW = OpenQuestion("What does it do, and what are its dangers?", PAGE_LINES)


def whole_page(name: str) -> Query:
    return Query(name, _OVERVIEW)


def pages_for(question: str, knowledge: Knowledge) -> tuple[Query, ...]:
    """Search for a question. Give a query for each page found, or else one that has no lines."""
    words = tidy(question)[:MAX_QUERY_CHARACTERS]
    names = search(knowledge, words) if words else ()
    return tuple(Query(name, OpenQuestion(words, FOUND_LINES)) for name in names or [""])
