"""The loss by which the policy network learns to choose as its teacher."""

import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy

from rag_agent.facts.readers.layers import MASKED
from rag_agent.policies.network.model import PolicyNetwork
from rag_agent.policies.rules.priorities import Priority
from rag_agent.training.batches import AIM_BATCH, Batch, Batches
from rag_agent.training.optimizer import Loss, Metrics, Progress, fit
from rag_agent.training.teacher import VERDICTS

# The weights of the terms, beside 1 for taking an option of the teacher's highest priority.
EXACT_WEIGHT = 0.3  # for taking the very same, such as the nearest of several items
NEXT_WEIGHT = 0.2  # for the second best, which the options that were not kept might have been
PRIORITY_WEIGHT, VERDICT_WEIGHT, URGE_WEIGHT, DEATH_WEIGHT, AIM_WEIGHT = 1.5, 1.0, 0.5, 0.2, 0.5
NARROW = 16  # a layer with fewer inputs or outputs is left to AdamW


class Cloning(nn.Module):
    """The network, with heads for two side tasks that serve only its training.

    One gives each option's priority, so that every option of a decision has something to teach.
    The other gives the teacher's verdicts on the situation. Neither has any say in play.
    """

    def __init__(self, network: PolicyNetwork, batches: Batches) -> None:
        super().__init__()
        self.network, self._batches, width = network, batches, network.architecture.width
        self.priorities = nn.Linear(width, 1 + len(Priority))  # the first is for never
        self.verdicts = nn.Linear(width, VERDICTS)
        for head in self.priorities, self.verdicts:  # so that a new one does not unsettle the rest
            nn.init.zeros_(head.weight)
        self.to(network.score.weight.device)

    def forward(self) -> Loss:
        """Draw a batch, and give its loss and accuracies. It is mostly of the hard decisions."""
        losses, chosen, urged = map(
            torch.cat, zip(*map(self._losses, self._batches.draw()), strict=True)
        )
        rows = self._batches.reviews.draw(AIM_BATCH)
        logits, right = self._batches.run_aims(rows)
        self._batches.reviews.note(rows, aiming := _miss(logits, right))
        aimed = right.gather(1, logits.argmax(-1, True))
        hits = {"options": chosen, "urges": urged, "goals": aimed}
        metrics = {name: it.float().mean() for name, it in hits.items()}
        return losses.mean() + AIM_WEIGHT * aiming.mean(), metrics

    def fit(self, steps: int, rate: float, progress: Progress) -> list[Metrics]:
        layers = (it for it in self.network.modules() if isinstance(it, nn.Linear))
        matrices = [it.weight for it in layers if min(it.weight.shape) >= NARROW]
        return fit(self, self, steps, rate, progress, by_muon=matrices)

    def _losses(self, batch: Batch) -> tuple[Tensor, Tensor, Tensor]:
        labels, outputs = batch.labels, batch.outputs
        logits, ranks = outputs.options, batch.ranks
        best = _least(ranks.floor())
        rest = ranks.floor().masked_fill(best, torch.inf)
        second = _miss(logits.masked_fill(best, MASKED), _least(rest)) * rest.amin(-1).isfinite()
        urging = cross_entropy(outputs.urge, labels["urge"], reduction="none")
        choosing = _miss(logits, best) + EXACT_WEIGHT * _miss(logits, _least(ranks))
        choosing = choosing + URGE_WEIGHT * urging * self.network.architecture.hierarchy
        self._batches.decisions.note(batch.rows, choosing)

        guesses = self.priorities(outputs.hidden).flatten(0, 1)
        ranking = cross_entropy(guesses, labels["ranks"].long().flatten(), reduction="none")
        ranking = (ranking.view_as(ranks) * (labels["verbs"] > 0)).mean(-1)
        judging = _surprise(self.verdicts(outputs.hero), labels["verdicts"]).mean(-1)
        loss = choosing + NEXT_WEIGHT * second + PRIORITY_WEIGHT * ranking
        loss = loss + VERDICT_WEIGHT * judging + DEATH_WEIGHT * _dying(batch)
        chosen = best.gather(1, logits.argmax(-1, True))[:, 0]
        return loss, chosen, outputs.urge.argmax(-1) == labels["urge"]


def _dying(batch: Batch) -> Tensor:
    death = batch.labels["death"]  # which is not known of a variation
    return _surprise(batch.outputs.death, death.nan_to_num()) * death.isfinite()


def _least(ranks: Tensor) -> Tensor:
    return ranks == ranks.amin(-1, True)


def _miss(logits: Tensor, right: Tensor) -> Tensor:
    """Give the cross-entropy of choosing any one of those that are right."""
    return -logits.log_softmax(-1).masked_fill(~right, MASKED).logsumexp(-1)


def _surprise(logits: Tensor, truth: Tensor) -> Tensor:
    return binary_cross_entropy_with_logits(logits, truth.float(), reduction="none")
