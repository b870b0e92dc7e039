"""Draw batches of decisions from the dataset, and run the policy network on them."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn.functional import embedding, one_hot

from rag_agent.policies.network import things
from rag_agent.policies.network.course import URGES
from rag_agent.policies.network.inputs import AimInputs, Inputs
from rag_agent.policies.network.model import Outputs, PolicyNetwork
from rag_agent.training.dataset import DECISIONS, NUMBERED, concatenate
from rag_agent.training.weighting import scarcity, weighted

BATCH, AIM_BATCH, JUDGED_AT_ONCE = 384, 192, 2048
SEQUENCE = 8  # successive decisions, through which a recurrent core learns
# A row is drawn by its weight, and by its loss when it was last drawn: from this much, up to 1.
EASIEST, UNSEEN = 0.04, 0.25
RESORTED_AFTER = 20  # draws
FEW_MONSTERS = 2  # most decisions show no more, and are run apart, with less padding
# Or it would know the training species by their text, and have no use for the answers.
PASSAGE_DROPOUT = 0.5
Rows = NDArray[np.intp]


class Batch(NamedTuple):
    rows: Rows
    labels: dict[str, Tensor]  # the dataset's arrays, by name
    outputs: Outputs

    @property
    def ranks(self) -> Tensor:
        """The teacher's ranks. That of an option which it would never take is infinite."""
        return self.labels["ranks"].where(self.labels["ranks"] > 0, torch.inf)


class Sampler:
    """Draws the rows that the network finds hard more often than the others."""

    def __init__(
        self, weights: NDArray[Any], mistaken: NDArray[Any], rng: np.random.Generator
    ) -> None:
        self._weights, self._rng, self._draws = weights, rng, 0
        self._losses = np.where(mistaken, 1.0, UNSEEN)

    def draw(self, count: int) -> Rows:
        if self._draws % RESORTED_AFTER == 0:
            self._bounds = (self._weights * (EASIEST + self._losses)).cumsum()
        self._draws += 1
        rows: Rows = np.searchsorted(self._bounds, self._rng.random(count) * self._bounds[-1])
        return rows

    def note(self, rows: Rows, losses: Tensor) -> None:
        self._losses[rows] = losses.detach().clamp(max=1).cpu().numpy()


class Batches:
    def __init__(self, network: PolicyNetwork, files: Sequence[Path], seed: int) -> None:
        self._network, self._rng = network, np.random.default_rng(seed)
        self._steps = SEQUENCE if network.architecture.recurrent else 1
        games = list(map(weighted, files))
        self.dataset = concatenate(games)
        self._since = np.concatenate([it["since"] for it in games])
        weights, aim_weights = (
            np.concatenate([[], *(it.get(name, []) for it in games)])
            for name in ("weight", "aim_weight")
        )
        self.decisions = Sampler(
            weights * scarcity(self.dataset), self.dataset["mistake"] > 0, self._rng
        )
        self.reviews = Sampler(aim_weights, self.dataset.get("wrong_aim", aim_weights), self._rng)

    def draw(self) -> list[Batch]:
        """Draw one batch of decisions, in parts."""
        rows = self.decisions.draw(BATCH // self._steps)
        few = ~self.dataset["monsters"][rows, FEW_MONSTERS].any(-1) & (self._steps == 1)
        return self.run([part for part in (rows[few], rows[~few]) if len(part)])

    @torch.no_grad()
    def judge(self, rows: Rows) -> Iterator[Batch]:
        """Run the network on these rows with no gradient, in parts, with a result for each."""
        last = slice(self._steps - 1, None, self._steps)
        for some in (rows[at : at + JUDGED_AT_ONCE] for at in range(0, len(rows), JUDGED_AT_ONCE)):
            [(_, labels, outputs)] = self.run([some])
            kept = Outputs(*(it[last] for it in outputs))._replace(core=outputs.core)
            yield Batch(some, {name: it[last] for name, it in labels.items()}, kept)

    def run(self, parts: Sequence[Rows]) -> list[Batch]:
        """Run the network on these rows or, with a recurrent core, on the sequences up to them."""
        earlier = ((it - self._since[it])[:, None] + np.arange(2 - self._steps, 1) for it in parts)
        parts = [np.column_stack(it).clip(0).ravel() for it in zip(earlier, parts, strict=True)]
        # Only the things that occur are embedded, so they are numbered anew.
        used = np.unique(
            np.concatenate([self.dataset[name][at].ravel() for name in NUMBERED for at in parts])
        )
        rows = self.dataset["things"][used]
        if self._network.training:
            rows[self._rng.random(len(rows)) < PASSAGE_DROPOUT, things.PASSAGES] = 0
        embedded = self._network.embed(self._tensor(rows))
        return [self._run(at, used, embedded) for at in parts]

    def run_aims(self, rows: Rows) -> tuple[Tensor, Tensor]:
        """Give the planner's logits for these reviews, and which aims are right."""
        progress, aims, right = (self.dataset[it][rows] for it in (*AimInputs._fields, "right"))
        length = aims.any(-1).sum(-1).max()
        inputs = AimInputs(self._tensor(progress), self._tensor(aims[:, :length]))
        return self._network.planner(inputs), self._tensor(right[:, :length])

    def _run(self, at: Rows, used: NDArray[Any], embedded: Tensor) -> Batch:
        arrays = {name: self.dataset[name][at] for name in DECISIONS}
        length = max(arrays["monsters"].any((0, 2)).sum(), 1)  # padding is cut to what is needed
        arrays |= {name: arrays[name][:, :length] for name in ("species", "monsters")}
        arrays |= {name: np.searchsorted(used, arrays[name]) for name in NUMBERED}
        labels = {name: self._tensor(it) for name, it in arrays.items()}
        given = labels | {name: embedding(labels[name], embedded) for name in NUMBERED}
        core = embedded.new_zeros(len(at) // self._steps, embedded.shape[1])
        urge = one_hot(labels["urge"], len(URGES)).float()
        return Batch(
            at, labels, self._network(Inputs(*map(given.__getitem__, Inputs._fields)), core, urge)
        )

    def _tensor(self, array: NDArray[Any]) -> Tensor:
        tensor = torch.from_numpy(array).to(self._network.score.weight.device)
        if tensor.dtype is torch.bool:
            return tensor
        return tensor.float() if tensor.is_floating_point() else tensor.long()
