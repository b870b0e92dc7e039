"""Draw batches of decisions from the dataset, and run the policy network on them."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from rag_agent.policies.network.inputs import Inputs
from rag_agent.policies.network.model import Outputs, PolicyNetwork
from rag_agent.training.dataset import Labels, concatenate, read_dataset

BATCH = 256
SEQUENCE = 8  # successive decisions, through which a recurrent core learns
TRIAL_SHARE = 0.2  # of each batch. Trials are short, and by their length would hardly count
_FULL_GAME = "game-"  # how the name of its file begins


class Batch(NamedTuple):
    inputs: Inputs[Tensor]
    outputs: Outputs
    labels: Labels[Tensor]


class Batches:
    def __init__(self, network: PolicyNetwork, files: Sequence[Path], seed: int) -> None:
        games = list(map(read_dataset, files))
        self.dataset = concatenate(games)
        self._network, self._rng = network, np.random.default_rng(seed)
        self._steps = SEQUENCE if network.architecture.recurrent else 1
        full = np.repeat(
            [it.name.startswith(_FULL_GAME) for it in files], [it.size for it in games]
        )
        in_games, in_trials = max(full.sum(), 1), max((~full).sum(), 1)
        self._bounds = np.where(
            full, (1 - TRIAL_SHARE) / in_games, TRIAL_SHARE / in_trials
        ).cumsum()

    def draw(self) -> Batch:
        drawn = self._rng.random(BATCH // self._steps) * self._bounds[-1]
        return self.run(np.searchsorted(self._bounds, drawn))

    def run(self, decisions: NDArray[Any]) -> Batch:
        """Run the network on these rows or, with a recurrent core, on the sequences up to them."""
        at = (decisions[:, None] + np.arange(1 - self._steps, 1)).clip(0).ravel()
        arrays = Inputs(*(column[at] for column in self.dataset.inputs))
        # Padding is cut down to what this batch needs.
        monsters, items, facts = (
            max(int(column.any(0).sum()), 1)
            for column in (arrays.species, arrays.pack, arrays.lasting[..., 0])
        )
        arrays = arrays._replace(
            monsters=arrays.monsters[:, :monsters],
            species=arrays.species[:, :monsters],
            pack=arrays.pack[:, :items],
            lasting=arrays.lasting[:, :facts],
        )
        # Only the things that occur in it are embedded, so they are numbered anew.
        numbered = arrays.species, arrays.pack, arrays.targets[..., 1]
        things = np.unique(np.concatenate([[0], *(numbers.ravel() for numbers in numbered)]))
        for numbers in numbered:
            numbers[:] = np.searchsorted(things, numbers)

        embedded = self._network.thing(self._tensor(self.dataset.things[things]))
        inputs = Inputs(*map(self._tensor, arrays))
        labels = Labels(*(self._tensor(column[at]) for column in self.dataset.labels))
        labels = labels._replace(monster_actions=labels.monster_actions[:, :monsters].long())
        return Batch(inputs, self._network(inputs, embedded, steps=self._steps), labels)

    def _tensor(self, array: NDArray[Any]) -> Tensor:
        tensor = torch.from_numpy(array).to(self._network.trust.device)
        return tensor.float() if tensor.is_floating_point() else tensor
