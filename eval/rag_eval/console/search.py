"""Search the index for the person at the console. The agent is not shown the results."""

import re

from rag_eval.replay.explanation import Fields, quoted
from wiki_index.index import WikiIndex

RESULTS = 8
WEAK_BELOW = 0.36  # of `closeness`; most of the retrieval benchmark's tuning questions are above
WEAK = "Nothing in the index matches this well. These are only the nearest passages."


def search(index: WikiIndex, query: str) -> Fields:
    """Give the best passages, with a warning if none has the query's meaning or all its words."""
    found = index.search(query, RESULTS)
    literal = any(_words(query) <= _words(f"{it.title} {it.text}") for it in found)
    weak = found and not (literal and _words(query)) and index.closeness(query) < WEAK_BELOW
    return {"passages": list(map(quoted, found)), "warning": WEAK if weak else ""}


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w+", text.casefold()))
