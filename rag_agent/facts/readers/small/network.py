"""The small network, which answers one of a fixed list of questions from a name or from lines."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from rag_agent.facts import catalogue
from rag_agent.facts.fact import AnswerType
from rag_agent.facts.readers.layers import MASKED, Block, mlp
from rag_agent.facts.readers.small.tokens import BUCKETS, PARTS, tokens
from wiki_index.lines import Line

WIDTH = 64
# The facts that the network learns, in the order of its weights, each under its name in a
# checkpoint. Declaring another fact changes none of this, and so no checkpoint.
STORED_NAMES = {
    catalogue.PASSIVE_ATTACK: "TOUCH",
    catalogue.PARALYSES: "PARALYSES",
    catalogue.STEALS: "STEALS",
    catalogue.IGNORES_ELBERETH: "FEARLESS",
    catalogue.HARMFUL_CORPSE: "EAT",
    catalogue.ONLY_POISONOUS: "POISON",
    catalogue.DEADLY_CORPSE: "DEADLY",
    catalogue.NEVER_ROTS: "KEEPS",
    catalogue.HEALS: "HEALS",
    catalogue.CURES: "CURES",
    catalogue.WOUNDS: "WOUNDS",
    catalogue.BOUNCES: "REBOUNDS",
    catalogue.DIGS: "DIGS",
    catalogue.CROSSES_WATER: "CROSSES",
    catalogue.TELEPORTS: "TELEPORTS",
    catalogue.IDENTIFIES: "IDENTIFIES",
    catalogue.MAPS: "MAPS",
    catalogue.UNLOCKS: "UNLOCKS",
    catalogue.IMPROVES: "IMPROVES",
    catalogue.HARMS: "HARMS",
    catalogue.BECOMES_ARTIFACT: "FOUNTAIN",
    catalogue.MELEE_DAMAGE: "ATTACKS",
    catalogue.SPEED: "SPEED",
    catalogue.BASE_LEVEL: "LEVEL",
    catalogue.NUTRITION: "NUTRITION",
    catalogue.ARMOR_CLASS: "PROTECTION",
    catalogue.DAMAGE: "DAMAGE",
    catalogue.MISSILE_DAMAGE: "MISSILE",
    catalogue.WEIGHT: "WEIGHT",
    catalogue.PRICE: "PRICE",
    catalogue.ABUNDANCE: "ABUNDANCE",
}
LEARNED = tuple(STORED_NAMES)
CHANCES = tuple(fact for fact in LEARNED if fact.type is AnswerType.CHANCE)
NUMBERS = tuple(fact for fact in LEARNED if fact.type is AnswerType.NUMBER)
UNSTATED, GUESSED, FIRST_FIGURE = range(3)  # what the pointer, which answers a number, may pick
# Dropping all of a line's words in training forces the network to use the line's vector.
VECTOR_DROPOUT, WORDS_DROPOUT = 0.15, 0.5
_TABLE = 1 + PARTS.index("table")


class LineTensors(NamedTuple):
    """Lines as tensors. A batch has the shape [queries, lines, ...]."""

    vectors: Tensor
    parts: Tensor  # 0 for padding
    words: Tensor
    cues: Tensor
    values: Tensor

    @classmethod
    def of(cls, lines: Sequence[Line], vectors: NDArray[np.float32]) -> "LineTensors":
        columns = zip(*(tokens(line.masked) for line in lines), strict=True)
        parts = [1 + PARTS.index(it.part if it.part in PARTS else PARTS[-1]) for it in lines]
        arrays = vectors, np.array(parts), *map(np.stack, columns)
        return cls(*map(torch.from_numpy, arrays))

    def rows(self, at: Tensor | None) -> "LineTensors":
        return LineTensors(*(column[at] for column in self))


class Outputs(NamedTuple):
    lines: Tensor  # the logit, for each line, that it says yes
    pointer: Tensor  # logits, for UNSTATED, GUESSED and then each figure of each line
    guess: Tensor  # log(1 + the number)
    gist: Tensor  # the lines, pooled by attention

    @property
    def yes(self) -> Tensor:
        """The logit of yes, for which one line is enough."""
        return self.lines.logsumexp(-1)


class SmallNetwork(nn.Module):
    """Gives each line a logit for yes, and answers a number by pointing at a figure in a line."""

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
        self.question = nn.Embedding(len(LEARNED), 2 * WIDTH)
        for table in (self.part, self.question):
            nn.init.normal_(table.weight, std=0.2)
        self.block = Block(WIDTH)
        self.figure = mlp(2 * WIDTH, WIDTH, 1)
        self.whole = mlp(WIDTH, WIDTH, 3)

    def forward(self, questions: Tensor, batch: LineTensors, numbers: bool) -> Outputs:
        """Answer a batch of questions. Only with `numbers` is the costly pointer computed."""
        present, shape = batch.parts > 0, batch.parts.shape
        asked, sought = self.question(questions)[:, None].chunk(2, -1)
        words = self.words(batch.words.flatten(0, 1)).unflatten(0, shape)
        # A row of figures has no meaning but its words. Its vector would only tell whose it is.
        literal = (numbers & (batch.parts == _TABLE))[..., None]
        if self.training and batch.vectors.any():
            kept = torch.rand(shape[0], 1, 1, device=words.device) > WORDS_DROPOUT
            words = words * (kept | literal)
        # A unit vector's entries are small, and a layer expects them near 1.
        meaning = self.narrow(self.meaning(batch.vectors * ~literal * self.vector_size**0.5 / 2))
        lines = meaning + words + self.part(batch.parts) + asked
        lines = self.block(lines, self.block.key_value(lines), present)
        says = (lines * sought).sum(-1).masked_fill(~present, MASKED)
        gist = (says.softmax(-1)[..., None] * lines).sum(1)
        whole = self.whole(gist)
        pointer = whole[:, :FIRST_FIGURE]
        if numbers:
            cues = self.words(batch.cues.flatten(0, 2)).unflatten(0, batch.values.shape)
            within = (lines + sought)[:, :, None].expand_as(cues)
            figures = self.figure(torch.cat([4 * cues, within], -1)).squeeze(-1)
            figures = figures.masked_fill(batch.values.isnan() | ~present[..., None], MASKED)
            pointer = torch.cat([pointer, figures.flatten(1)], 1)
        return Outputs(says, pointer, whole[:, FIRST_FIGURE], gist)
