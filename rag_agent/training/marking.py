"""Measure how a reader answers labelled passages, each on its own."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from rag_agent.facts.fact import AnswerType, Value
from rag_agent.facts.marks import Mark, mark
from rag_agent.facts.readers.reader import Reader
from rag_agent.training.optimizer import Metrics, means
from rag_agent.training.wording import NOT_STATED, VALIDATION, Labelled, read_wording
from wiki_index.lines import Line


class Marked(NamedTuple):
    label: Labelled
    value: Value | None
    mark: Mark  # where nothing is stated, unknown is the best, and any value is wrong

    @property
    def stated(self) -> bool:
        return self.label.value != NOT_STATED


def marked(reader: Reader, path: Path) -> Iterator[Marked]:
    """Answer and mark each label of a file of passages."""
    for label in read_wording(path):
        passage, fact, words = label
        line = Line(passage, passage, "", "", "", "", "", "prose")
        value = reader.answer("it", fact, (line,)).value
        if words == NOT_STATED:
            yield Marked(label, value, Mark.UNKNOWN if value is None else Mark.WRONG)
            continue
        words += "%" * (f"{words}%" in passage)  # a label leaves out the unit
        truth = float(words == "yes") if fact.type is AnswerType.CHANCE else fact.convert(words)
        if truth is not None:
            yield Marked(label, value, mark(fact, value, truth))


def validation_accuracy(reader: Reader) -> Metrics:
    """Give the shares of stated facts that are read right, and of others that are left unknown."""
    return means(
        {"facts read": it.mark is Mark.RIGHT} if it.stated else {"silences kept": it.value is None}
        for it in marked(reader, VALIDATION)
    )
