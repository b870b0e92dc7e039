"""What the real pages say for each question, with the true answer."""

from collections.abc import Iterator
from typing import NamedTuple

from rag_agent.facts.catalogue import PASSIVE_ATTACK
from rag_agent.facts.fact import Fact
from rag_agent.facts.readers.reading import LEARNED, NUMBERS
from rag_agent.facts.readers.tokens import name_as_line
from rag_agent.spoilers.splits import Split
from rag_agent.spoilers.truth import true_values
from rag_agent.training.held_out import names_of
from wiki_index.index import WikiIndex
from wiki_index.lines import Line


class Page(NamedTuple):
    question: Fact
    lines: tuple[Line, ...]  # best first
    truth: float | None  # None if the question has no answer for this thing


def pages(index: WikiIndex | None, split: Split, most: int) -> Iterator[Page]:
    """Without an index, a thing's name stands for its page."""
    for name in names_of(split):
        alive = name in true_values(PASSIVE_ATTACK)
        for fact in LEARNED:
            truth = true_values(fact).get(name)
            if isinstance(truth, tuple) or (truth is None and (alive or fact not in NUMBERS)):
                continue
            lines = index.lines(name, fact.question, most) if index else (name_as_line(name),)
            if lines:
                yield Page(fact, lines, truth)
