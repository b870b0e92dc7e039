"""What the real pages say for each question, with the true answer."""

from collections.abc import Iterator
from typing import NamedTuple

from rag_agent.policies.network.reading import NUMBERS, QUESTIONS
from rag_agent.policies.network.text import name_as_line
from rag_agent.retrieval.questions import Query, Question
from rag_agent.spoilers import facts
from rag_agent.spoilers.splits import Split
from rag_agent.training.held_out import names_of
from wiki_index.index import WikiIndex
from wiki_index.lines import Line


class Page(NamedTuple):
    question: Question
    lines: tuple[Line, ...]  # best first
    truth: float | None  # None if the question has no answer for this thing


def pages(index: WikiIndex | None, split: Split, most: int) -> Iterator[Page]:
    """Without an index, a thing's name stands for its page."""
    answers = facts.true_answers()
    for name in names_of(split):
        alive = Query(name, Question.TOUCH) in answers
        for question in QUESTIONS:
            truth = answers.get(Query(name, question))
            unanswered = truth is None and (alive or question not in NUMBERS)
            if unanswered or isinstance(truth, tuple):
                continue
            lines = index.lines(name, question.value, most) if index else (name_as_line(name),)
            if lines:
                yield Page(question, lines, truth)
