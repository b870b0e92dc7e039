"""The loss of behaviour cloning, by which the policy network learns to choose as its teacher."""

import torch
from torch.nn.functional import cross_entropy

from rag_agent.facts.readers.layers import MASKED
from rag_agent.policies.network.architecture import Architecture
from rag_agent.training.batches import Batch
from rag_agent.training.dataset import UNKNOWN
from rag_agent.training.optimizer import Loss

GOAL_WEIGHT, MONSTER_WEIGHT = 0.3, 0.1
# Of a decision in which the advice was wrong. One needless overruling can end a game, so the
# network should learn only those that are right some ten times in eleven.
OVERRULING_WEIGHT = 0.1


def cloning_loss(batch: Batch, architecture: Architecture) -> Loss:
    """Give the loss and the accuracies. Any option that the teacher scores highest is right."""
    inputs, outputs, labels = batch
    losses = -outputs.options.log_softmax(-1).masked_fill(~labels.best, MASKED).logsumexp(-1)
    advised = inputs.ratings[..., 0] > 0
    misadvised = ~(labels.best & advised).any(-1) & architecture.advice
    loss = torch.where(misadvised, OVERRULING_WEIGHT * losses, losses).mean()
    metrics = {"options": labels.best.gather(1, outputs.options.argmax(-1, True)).float().mean()}
    if architecture.hierarchy:
        loss = loss + GOAL_WEIGHT * cross_entropy(outputs.goal, labels.goal)
        metrics["goals"] = (outputs.goal.argmax(-1) == labels.goal).float().mean()
    if architecture.streams and (known := labels.monster_actions != UNKNOWN).any():
        logits, actions = outputs.monster_actions[known], labels.monster_actions[known].long()
        loss = loss + MONSTER_WEIGHT * cross_entropy(logits, actions)
        metrics["deeds"] = (logits.argmax(-1) == actions).float().mean()  # its name in the log
    return loss, metrics
