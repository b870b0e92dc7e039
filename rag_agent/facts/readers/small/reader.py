"""Answer with the small network: from a name for `memorizer`, or from lines in format 1."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import lru_cache

import numpy as np
import torch

from rag_agent.facts import patterns
from rag_agent.facts.fact import UNKNOWN, Answer, Fact, Lines
from rag_agent.facts.readers.reader import ParsingReader
from rag_agent.facts.readers.small import network as small
from rag_agent.facts.readers.small.network import LineTensors, Outputs, SmallNetwork
from rag_agent.facts.readers.small.tokens import FIGURES, name_as_line
from wiki_index.lines import Line
from wiki_index.models import Vectors

_CACHED_ANSWERS = 100_000  # a whole wiki has fewer


class SmallReader(ParsingReader):
    """Answers from a thing's passages or, if it does not `read`, from its name alone.

    `embed` gives the passages' vectors. A fact that the network has not learned is parsed.
    """

    deep = False  # it was trained on five lines at most
    standalone = False  # it reads the index's vectors

    def __init__(
        self,
        network: SmallNetwork,
        embed: Callable[[Sequence[Line]], Vectors] | None,
        reads: bool,
    ) -> None:
        self._network, self._embed, self.reads = network, embed, reads
        self._answer = lru_cache(_CACHED_ANSWERS)(self._run_network)

    def answer(self, name: str, fact: Fact, lines: Lines) -> Answer:
        if fact not in small.LEARNED:
            return super().answer(name, fact, lines)
        if not self.reads:
            return replace(self._answer(fact, (name_as_line(name),)), grounds=())
        return self._answer(fact, lines) if lines else UNKNOWN

    @torch.inference_mode()
    def _run_network(self, fact: Fact, lines: Lines) -> Answer:
        blank = np.zeros((1, self._network.vector_size), np.float32)
        tensors = LineTensors.of(lines, self._embed(lines) if self._embed else blank)
        asked, numeric = torch.tensor([small.LEARNED.index(fact)]), fact in small.NUMBERS
        outputs: Outputs = self._network(asked, tensors.rows(None), numeric)
        answer = _number(outputs, tensors, lines) if numeric else _chance(outputs, lines)
        return replace(answer, gist=outputs.gist[0].numpy())


def _chance(outputs: Outputs, lines: Lines) -> Answer:
    chance, clearest = float(outputs.yes.sigmoid()), lines[int(outputs.lines.argmax())]
    if chance > 0.5:
        return Answer(round(chance * patterns.share(clearest), 2), (clearest,))
    # It cannot tell a denial from silence, which says something only in the thing's own article.
    return Answer(round(chance, 2)) if patterns.from_own_article(lines) else UNKNOWN


def _number(outputs: Outputs, tensors: LineTensors, lines: Lines) -> Answer:
    at = int(outputs.pointer.argmax())
    if at == small.UNSTATED:
        return UNKNOWN
    if at == small.GUESSED:
        return Answer(round(max(float(outputs.guess.expm1()), 0), 1))
    line, figure = divmod(at - small.FIRST_FIGURE, FIGURES)
    return Answer(round(float(tensors.values[line, figure]), 2), (lines[line],))
