"""One update by proximal policy optimisation, held near `oracle` by a cloning loss."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch

from rag_agent.facts.readers.reading import ABSENT
from rag_agent.policies.network.model import PolicyNetwork
from rag_agent.training.cloning import BATCH, RUN, batch, gathered, imitation
from rag_agent.training.optimizer import Metrics, means, step

EPOCHS, CLIP, VALUE_WEIGHT = 3, 0.2, 0.5


def update(
    network: PolicyNetwork,
    optimizer: torch.optim.Optimizer,
    files: Sequence[Path],
    cloning_weight: float,
    dice: np.random.Generator,
) -> Metrics:
    """The probabilities, old and new, are among the options that each decision keeps."""
    decisions, chances = gathered(files)
    advantages = decisions.labels.advantage.astype(np.float32)
    middle, spread = float(advantages.mean()), float(advantages.std()) + 1e-6
    count, seen = BATCH // (RUN if network.shape.recurrent else 1), []
    for _ in range(max(EPOCHS * decisions.size // BATCH, 1)):
        choices, labels = batch(network, decisions, dice.choice(decisions.size, count, p=chances))
        old = labels.logits.masked_fill(choices.options == ABSENT, ABSENT)
        shift = choices.options.log_softmax(-1) - old.log_softmax(-1)
        ratio = shift.gather(1, labels.taken[:, None]).squeeze(1).exp()
        advantage = (labels.advantage - middle) / spread
        gain = torch.minimum(ratio * advantage, ratio.clamp(1 - CLIP, 1 + CLIP) * advantage).mean()
        error = (choices.value - labels.value - labels.advantage).square().mean()
        cloning, figures = imitation(network, choices, labels)
        step(optimizer, network, loss := VALUE_WEIGHT * error + cloning_weight * cloning - gain)
        figures |= {"loss": loss, "clipped": ((ratio - 1).abs() > CLIP).float().mean()}
        seen.append({name: value.item() for name, value in figures.items()})
    return means(seen)
