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
from rag_agent.training.dataset import Labels, concatenate, read_dataset, thing_numbers

BATCH = 256
SEQUENCE = 8  # successive decisions, through which a recurrent core learns
TRIAL_SHARE = 0.2  # of each batch. Trials are short, and by their length would hardly count
_FULL_GAME = "game-"  # how the name of its file begins


class Batch(NamedTuple):
    inputs: Inputs[Tensor]
    outputs: Outputs
    labels: Labels


class Batches:
    def __init__(self, network: PolicyNetwork, files: Sequence[Path], seed: int) -> None:
        games = list(map(read_dataset, files))
        self.dataset = concatenate(games)
        self._network, self._rng = network, np.random.default_rng(seed)
        self._steps = SEQUENCE if network.architecture.recurrent else 1
        sizes = [len(game["goal"]) for game in games]
        full = np.repeat([file.name.startswith(_FULL_GAME) for file in files], sizes)
        in_games, in_trials = max(full.sum(), 1), max((~full).sum(), 1)
        chances = np.where(full, (1 - TRIAL_SHARE) / in_games, TRIAL_SHARE / in_trials)
        self._bounds = chances.cumsum()

    def draw(self) -> Batch:
        drawn = self._rng.random(BATCH // self._steps) * self._bounds[-1]
        return self.run(np.searchsorted(self._bounds, drawn))

    def run(self, decisions: NDArray[Any]) -> Batch:
        """Run the network on these rows or, with a recurrent core, on the sequences up to them."""
        at = (decisions[:, None] + np.arange(1 - self._steps, 1)).clip(0).ravel()
        rows = {name: self.dataset[name][at] for name in (*Inputs._fields, *Labels._fields)}
        # Padding is cut down to what this batch needs.
        for names in ("species", "monsters", "monster_actions"), ("pack",), ("lasting",):
            length = max(len(np.unique(rows[names[0]].nonzero()[1])), 1)
            rows |= {name: rows[name][:, :length] for name in names}
        # Only the things that occur in it are embedded, so they are numbered anew.
        things = np.unique(np.concatenate([[0], *(it.ravel() for it in thing_numbers(rows))]))
        for numbers in thing_numbers(rows):
            numbers[:] = np.searchsorted(things, numbers)

        embedded = self._network.thing(self._tensor(self.dataset["things"][things]))
        inputs = Inputs(*(self._tensor(rows[name]) for name in Inputs._fields))
        labels = Labels(*(self._tensor(rows[name]) for name in Labels._fields))
        return Batch(inputs, self._network(inputs, embedded, steps=self._steps), labels)

    def _tensor(self, array: NDArray[Any]) -> Tensor:
        tensor = torch.from_numpy(array).to(self._network.trust.device)
        return tensor.float() if tensor.is_floating_point() else tensor
