"""One update by proximal policy optimisation, held near the teacher by a cloning loss."""

import numpy as np
import torch

from rag_agent.facts.readers.layers import MASKED
from rag_agent.policies.network.model import PolicyNetwork
from rag_agent.training.batches import BATCH, Batches
from rag_agent.training.cloning import cloning_loss
from rag_agent.training.optimizer import Metrics, means, step

EPOCHS, CLIP, VALUE_WEIGHT = 3, 0.2, 0.5


def update(
    network: PolicyNetwork, optimizer: torch.optim.Optimizer, batches: Batches, cloning: float
) -> Metrics:
    """Learn from one set of rollouts. `cloning` is the weight of the cloning loss.

    The probabilities, old and new, are among the options that the dataset keeps of each decision.
    """
    advantages = batches.dataset["advantage"].astype(np.float32)
    mean, deviation, seen = float(advantages.mean()), float(advantages.std()) + 1e-6, []
    for _ in range(max(EPOCHS * len(advantages) // BATCH, 1)):
        _, outputs, labels = batch = batches.draw()
        old = labels.logits.masked_fill(outputs.options == MASKED, MASKED)
        shift = outputs.options.log_softmax(-1) - old.log_softmax(-1)
        ratio = shift.gather(1, labels.taken[:, None]).squeeze(1).exp()
        advantage = (labels.advantage - mean) / deviation
        gain = torch.minimum(ratio * advantage, ratio.clamp(1 - CLIP, 1 + CLIP) * advantage).mean()
        value_error = (outputs.value - labels.value - labels.advantage).square().mean()
        imitation, metrics = cloning_loss(batch, network.architecture)
        metrics["clipped"] = ((ratio - 1).abs() > CLIP).float().mean()
        loss = VALUE_WEIGHT * value_error + cloning * imitation - gain
        seen.append(step(optimizer, network, (loss, metrics)))
    return means(seen)
