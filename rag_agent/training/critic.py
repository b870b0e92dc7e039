"""Learn from rollouts which options keep a hero alive, and correct the teacher's labels by that.

One rollout says little, and a training has few fights, which the network itself would learn by
heart. So the critic is only a ridge regression on the network's last layer.
"""

from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn.functional import one_hot

from rag_agent.policies.network import features
from rag_agent.policies.network.inputs import VERBS
from rag_agent.policies.rules.priorities import Priority
from rag_agent.training.batches import Batch, Batches
from rag_agent.training.exploring import OF_A_FIGHT

RIDGE, VERB_SCALE, HIDDEN_SCALE = 3000, 3, 0.5
# The teacher is overruled where the network gives death this chance, and the critic this gain.
DANGER, MARGIN = 0.002, 0.02
FIRST_OVERRULED = Priority.ESCAPE_BY_STAIRS  # cures, prayers and the like are left to the teacher


class Critic:
    """Estimates how much an option adds to the outcome of a fight."""

    def __init__(self, tried: Batches) -> None:
        """Fit it to the decisions of rollouts, with the network that it will later be used with."""
        data = tried.dataset
        judged = list(tried.judge(np.arange(len(data["taken"]))))
        self._spread = judged[0].outputs.hidden.std()
        # Only how the option taken differs from what was to be expected is down to chance.
        surprises = []
        for batch in judged:
            chances = torch.from_numpy(data["chances"][batch.rows]).to(self._spread)
            taken = one_hot(torch.from_numpy(data["taken"][batch.rows]).long(), chances.shape[1])
            luck = taken.to(chances) - chances / chances.sum(-1, True)
            described = self._describe(batch, chances.argmax(-1))
            surprises.append((luck[..., None] * described).sum(1).cpu().numpy())
        # What the situation explains of an outcome would be only noise.
        usual = data["usual"].astype(float)
        given = np.column_stack([data["state"], usual, np.ones_like(usual)])
        gains = data["outcome"] - usual
        gains -= given @ _ridge(given, gains, 10)
        self._weights = torch.from_numpy(_ridge(np.concatenate(surprises), gains, RIDGE))

    def overrule(self, batches: Batches) -> None:
        """Rank the critic's option first wherever it is clearly the better."""
        ranks, calm = batches.dataset["ranks"], batches.dataset["state"][:, features.CALM]
        for batch in batches.judge(np.flatnonzero(calm == 0)):
            best, taught = batch.ranks.min(-1)
            values = self._describe(batch, taught) @ self._weights.to(best)
            gains = values - values.gather(1, taught[:, None])
            gain, better = gains.masked_fill(~_contenders(batch, taught), 0).max(-1)
            in_danger = batch.outputs.death.sigmoid() > DANGER
            sure = (in_danger & (gain > MARGIN) & (best >= FIRST_OVERRULED)).cpu().numpy()
            rows = batch.rows[sure]
            ranks[rows, better.cpu().numpy()[sure]] = best.floor().cpu().numpy()[sure] - 1
            batches.decisions.note(rows, torch.ones(len(rows)))

    def _describe(self, batch: Batch, usual: Tensor) -> Tensor:
        """Give each option's features. `usual` is the one that would otherwise be taken."""
        verbs = batch.labels["verbs"]
        marks = torch.cat(
            [one_hot(verbs, 1 + len(VERBS)), one_hot(usual, verbs.shape[1])[..., None]], -1
        )
        hidden = batch.outputs.hidden * (HIDDEN_SCALE / self._spread)
        return torch.cat([VERB_SCALE * marks.float(), hidden], -1)


def _contenders(batch: Batch, taught: Tensor) -> Tensor:
    """Mark the options that a rollout would have tried: the best of each other verb of a fight."""
    verbs, logits = batch.labels["verbs"], batch.outputs.options
    beaten = ((verbs[:, :, None] == verbs[:, None]) & (logits[:, :, None] < logits[:, None])).any(
        -1
    )
    fighting = torch.isin(verbs, verbs.new_tensor([*OF_A_FIGHT]))
    return fighting & ~beaten & (verbs != verbs.gather(1, taught[:, None]))


def _ridge(given: NDArray[Any], wanted: NDArray[Any], penalty: float) -> NDArray[Any]:
    given = given.astype(float)
    return np.linalg.solve(given.T @ given + penalty * np.eye(given.shape[1]), given.T @ wanted)
