"""The network's first half, which answers one question from the lines retrieved for it."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from rag_agent.policies import parsing
from rag_agent.policies.network.layers import Block, two_layers
from rag_agent.policies.network.text import BUCKETS, PARTS, tokens
from rag_agent.retrieval.questions import Question
from wiki_index.lines import Line

WIDTH = 64
NUMBERS = (
    *(Question.ATTACKS, Question.SPEED, Question.LEVEL, Question.NUTRITION, Question.PROTECTION),
    *(Question.DAMAGE, Question.MISSILE, Question.WEIGHT, Question.PRICE, Question.ABUNDANCE),
)
CLAIMS = tuple(it for it in Question if it not in (*NUMBERS, *parsing.PHRASES, Question.USE))
QUESTIONS = (*CLAIMS, *NUMBERS)
UNSTATED, GUESSED, FIRST_FIGURE = range(3)  # what the pointer may point at
ABSENT = -1e4  # the logit of padding
# In training. Without its words, a line must be understood from its meaning.
VECTOR_DROPOUT, WORDS_DROPOUT = 0.15, 0.5
_TABLE = 1 + PARTS.index("table")


class Sheet(NamedTuple):
    """Lines as tensors. A batch has the shape [queries, lines, ...]."""

    vectors: Tensor
    parts: Tensor  # 0 for padding
    words: Tensor
    cues: Tensor
    values: Tensor

    @classmethod
    def of(cls, lines: Sequence[Line], vectors: NDArray[np.float32]) -> "Sheet":
        columns = zip(*(tokens(line.masked) for line in lines), strict=True)
        parts = [1 + PARTS.index(it.part if it.part in PARTS else PARTS[-1]) for it in lines]
        arrays = vectors, np.array(parts), *map(np.stack, columns)
        return cls(*map(torch.from_numpy, arrays))

    def rows(self, at: Tensor | None) -> "Sheet":
        return Sheet(*(column[at] for column in self))


class Answers(NamedTuple):
    lines: Tensor  # the logit, for each line, that it says yes
    pointer: Tensor  # logits, for UNSTATED, GUESSED and then each figure of each line
    guess: Tensor  # log(1 + the number)
    gist: Tensor  # the lines, pooled by attention

    @property
    def claim(self) -> Tensor:
        """One line that says yes is enough."""
        return self.lines.logsumexp(-1)


class Reading(nn.Module):
    def __init__(self, vector_size: int) -> None:
        super().__init__()
        self.vector_size = vector_size
        self.meaning = nn.Sequential(
            nn.Dropout(VECTOR_DROPOUT), nn.Linear(vector_size, 2 * WIDTH), nn.ReLU()
        )
        self.narrow = nn.Linear(2 * WIDTH, WIDTH)
        self.words = nn.EmbeddingBag(BUCKETS, WIDTH, padding_idx=0)
        nn.init.normal_(self.words.weight, std=0.1)
        self.part = nn.Embedding(1 + len(PARTS), WIDTH)
        self.question = nn.Embedding(len(QUESTIONS), 2 * WIDTH)
        for table in (self.part, self.question):
            nn.init.normal_(table.weight, std=0.2)
        self.block = Block(WIDTH)
        self.figure = two_layers(2 * WIDTH, WIDTH, 1)
        self.whole = two_layers(WIDTH, WIDTH, 3)

    def forward(self, questions: Tensor, sheet: Sheet, numbers: bool) -> Answers:
        """Without `numbers` the pointer is left out, which is most of the work."""
        present, shape = sheet.parts > 0, sheet.parts.shape
        asked, sought = self.question(questions)[:, None].chunk(2, -1)
        words = self.words(sheet.words.flatten(0, 1)).unflatten(0, shape)
        # A row of figures has no meaning but its words. Its vector would only tell whose it is.
        literal = (numbers & (sheet.parts == _TABLE))[..., None]
        if self.training and sheet.vectors.any():
            kept = torch.rand(shape[0], 1, 1, device=words.device) > WORDS_DROPOUT
            words = words * (kept | literal)
        # A unit vector's entries are small, and a layer expects them near 1.
        meaning = self.narrow(self.meaning(sheet.vectors * ~literal * self.vector_size**0.5 / 2))
        lines = meaning + words + self.part(sheet.parts) + asked
        lines = self.block(lines, self.block.offer(lines), present)
        says = (lines * sought).sum(-1).masked_fill(~present, ABSENT)
        gist = (says.softmax(-1)[..., None] * lines).sum(1)
        whole = self.whole(gist)
        pointer = whole[:, :FIRST_FIGURE]
        if numbers:
            cues = self.words(sheet.cues.flatten(0, 2)).unflatten(0, sheet.values.shape)
            within = (lines + sought)[:, :, None].expand_as(cues)
            figures = self.figure(torch.cat([4 * cues, within], -1)).squeeze(-1)
            figures = figures.masked_fill(sheet.values.isnan() | ~present[..., None], ABSENT)
            pointer = torch.cat([pointer, figures.flatten(1)], 1)
        return Answers(says, pointer, whole[:, FIRST_FIGURE], gist)
