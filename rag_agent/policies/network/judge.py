"""Turns the answers of the network's first half into beliefs."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray

from rag_agent.beliefs import Belief
from rag_agent.policies import parsing
from rag_agent.policies.network import reading
from rag_agent.policies.network.reading import Answers, Reading, Sheet
from rag_agent.policies.network.text import FIGURES, name_as_line
from rag_agent.retrieval.questions import Query, Question
from wiki_index.lines import Line

Vectors = NDArray[np.float32]
Embed = Callable[[Sequence[Line]], Vectors]
_KEPT = 100_000  # answers; a whole wiki has fewer


class Read(NamedTuple):
    belief: Belief | None
    gist: Vectors | None = None


class TrainedJudge:
    """One that `reads` is given lines only if it has `embed`. The other looks at names alone."""

    def __init__(self, network: Reading, embed: Embed | None, reads: bool = True) -> None:
        self._network, self._embed, self._reads = network, embed, reads
        self._answer = lru_cache(_KEPT)(self._ask)

    def believe(self, query: Query, lines: tuple[Line, ...]) -> Belief | None:
        return self.read(query, lines).belief

    def kinds(self, category: str, listed: tuple[str, ...]) -> tuple[str, ...]:
        return listed if self._reads else ()

    def read(self, query: Query, lines: tuple[Line, ...]) -> Read:
        """The name goes no further than this, unless it is all that there is to go by."""
        if not self._reads:
            return self._answer(query.question, (name_as_line(query.name),))
        return self._answer(query.question, tuple(lines)) if lines else Read(None)

    @torch.inference_mode()
    def _ask(self, question: Question, lines: tuple[Line, ...]) -> Read:
        if question not in reading.QUESTIONS:
            quoted = self._reads and question in parsing.PHRASES
            return Read(parsing.phrases(question, lines) if quoted else None)
        blank = np.zeros((1, self._network.vector_size), np.float32)
        sheet = Sheet.of(lines, self._embed(lines) if self._embed else blank)
        asked = torch.tensor([reading.QUESTIONS.index(question)])
        numbers = question in reading.NUMBERS
        answers: Answers = self._network(asked, sheet.rows(None), numbers)
        belief = _number(answers, sheet, lines) if numbers else _claim(answers, lines)
        if belief and not self._reads:
            belief = Belief(belief.value)
        return Read(belief, answers.gist[0].numpy())


def _claim(answers: Answers, lines: tuple[Line, ...]) -> Belief | None:
    chance, clearest = float(answers.claim.sigmoid()), lines[int(answers.lines.argmax())]
    if chance > 0.5:
        return Belief(round(chance * parsing.share(clearest), 2), (clearest,))
    return Belief(round(chance, 2)) if parsing.silence_means_no(lines) else None


def _number(answers: Answers, sheet: Sheet, lines: tuple[Line, ...]) -> Belief | None:
    at = int(answers.pointer.argmax())
    if at == reading.UNSTATED:
        return None
    if at == reading.GUESSED:
        return Belief(round(max(float(answers.guess.expm1()), 0), 1))
    line, figure = divmod(at - reading.FIRST_FIGURE, FIGURES)
    return Belief(round(float(sheet.values[line, figure]), 2), (lines[line],))
