"""Train the reading model's adapter on written passages and real lines."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from rag_agent.facts.readers.layers import MASKED
from rag_agent.facts.readers.passage_model import VERDICTS, PassageModel, Scores
from rag_agent.training.config import ReadingStage
from rag_agent.training.optimizer import Loss, Metrics, Progress, fit
from rag_agent.training.reading_examples import Example, batches
from wiki_index.index import WikiIndex

STEPS, LEARNING_RATE = 2700, 1.2e-3
BATCH = 24
SMOOTHING = 0.02  # of the labels: no line is beyond doubt, and a label may be wrong
SPAN_WEIGHT = 0.5


def train_reading(
    model: PassageModel,
    adapter: nn.ParameterDict,
    indexes: Sequence[WikiIndex],
    stage: ReadingStage,
    seed: int,
    progress: Progress,
) -> list[Metrics]:
    """Train the adapter on the written passages and the indexes' lines. Give the learning curve."""
    model.adapt(adapter)
    drawn = batches(indexes, BATCH, seed)

    def next_loss() -> Loss:
        batch = next(drawn)
        scores = model.scores([it.question for it in batch], [it.passage for it in batch])
        allowed = torch.tensor([[it in each.verdicts for it in VERDICTS] for each in batch])
        chances = scores.verdicts.log_softmax(-1)
        likelihood = chances.masked_fill(~allowed, MASKED).logsumexp(-1)
        loss = -(1 - SMOOTHING) * likelihood.mean() - SMOOTHING * chances.mean()
        right = allowed.gather(1, chances.argmax(-1, keepdim=True))
        return loss + SPAN_WEIGHT * _span_loss(scores, batch), {"claims": right.float().mean()}

    return fit(
        adapter, next_loss, stage.steps or STEPS, stage.learning_rate or LEARNING_RATE, progress
    )


def _span_loss(scores: Scores, batch: Sequence[Example]) -> Tensor:
    """Give the cross-entropy of the answers' first and last tokens, as a mean over the batch."""
    loss = torch.zeros(())
    for example, bounds, offsets in zip(batch, scores.bounds, scores.offsets, strict=True):
        if example.words:
            start, end = example.words
            inside = ((offsets[:, 1] > start) & (offsets[:, 0] < end)).nonzero()[:, 0]
            loss = loss - bounds.log_softmax(0)[inside[[0, -1]], [0, 1]].sum()
    return loss / len(batch)
