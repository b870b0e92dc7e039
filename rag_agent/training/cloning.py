"""Trains the network's second half to choose as its teacher does."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn.functional import cross_entropy

from rag_agent.facts.readers.reading import ABSENT
from rag_agent.policies.network.inputs import Scene
from rag_agent.policies.network.model import Choices, PolicyNetwork
from rag_agent.training.decisions import UNKNOWN, Decisions, Labels, joined, read_decisions
from rag_agent.training.optimizer import Metrics, descend

BATCH = 256
RUN = 8  # successive decisions, through which a recurrent core learns
TRIAL_SHARE = 0.2  # of each batch. Trials are short, and by their length would hardly count
GOAL_WEIGHT, DEED_WEIGHT = 0.3, 0.1
# Of a decision in which the advice was wrong. One needless overruling can end a game, so the
# network should learn only those that are right some ten times in eleven.
OVERRULING_WEIGHT = 0.1
GAME = "game-"  # how the name of a full game's file begins


def batch(
    network: PolicyNetwork, decisions: Decisions, starts: NDArray[Any]
) -> tuple[Choices, Labels[Tensor]]:
    """For a recurrent core, each start stands for the run of decisions that ends with it."""
    steps, device = RUN if network.shape.recurrent else 1, network.trust.device
    at = (starts[:, None] + np.arange(1 - steps, 1)).clip(0).ravel()
    scene = Scene(*(column[at] for column in decisions.scenes))
    # Padding is cut down to what this batch needs.
    monsters, items, facts = (
        max(int(column.any(0).sum()), 1)
        for column in (scene.species, scene.pack, scene.lasting[..., 0])
    )
    scene = scene._replace(
        monsters=scene.monsters[:, :monsters],
        species=scene.species[:, :monsters],
        pack=scene.pack[:, :items],
        lasting=scene.lasting[:, :facts],
    )
    numbered = scene.species, scene.pack, scene.targets[..., 1]
    things = np.unique(np.concatenate([[0], *(numbers.ravel() for numbers in numbered)]))
    for numbers in numbered:
        numbers[:] = np.searchsorted(things, numbers)

    def tensor(array: NDArray[Any]) -> Tensor:
        moved = torch.from_numpy(array).to(device)
        return moved.float() if moved.is_floating_point() else moved

    embedded = network.thing(tensor(decisions.things[things]))
    labels = Labels(*(tensor(column[at]) for column in decisions.labels))
    choices = network(Scene(*map(tensor, scene)), embedded, steps=steps)
    return choices, labels._replace(deeds=labels.deeds[:, :monsters].long())


def imitation(
    network: PolicyNetwork, choices: Choices, labels: Labels[Tensor]
) -> tuple[Tensor, dict[str, Tensor]]:
    """Any of the options that the teacher scores highest is right."""
    losses = -choices.options.log_softmax(-1).masked_fill(~labels.best, ABSENT).logsumexp(-1)
    misadvised = ~(labels.best & choices.advised).any(-1) & network.shape.advice
    loss = torch.where(misadvised, OVERRULING_WEIGHT * losses, losses).mean()
    figures = {"options": labels.best.gather(1, choices.options.argmax(-1, True)).float().mean()}
    if network.shape.hierarchy:
        loss = loss + GOAL_WEIGHT * cross_entropy(choices.goal, labels.goal)
        figures["goals"] = (choices.goal.argmax(-1) == labels.goal).float().mean()
    if network.shape.streams and (known := labels.deeds != UNKNOWN).any():
        loss = loss + DEED_WEIGHT * cross_entropy(choices.deeds[known], labels.deeds[known])
        figures["deeds"] = (choices.deeds.argmax(-1) == labels.deeds)[known].float().mean()
    return loss, figures


def gathered(files: Sequence[Path]) -> tuple[Decisions, NDArray[np.float64]]:
    """With the chance of drawing each decision."""
    games = list(map(read_decisions, files))
    sizes = [game.size for game in games]
    in_game = np.repeat([file.name.startswith(GAME) for file in files], sizes)
    weights = np.where(
        in_game, (1 - TRIAL_SHARE) / max(in_game.sum(), 1), TRIAL_SHARE / max((~in_game).sum(), 1)
    )
    return joined(games), weights / weights.sum()


def clone(
    network: PolicyNetwork,
    files: Sequence[Path],
    steps: int,
    rate: float,
    dice: np.random.Generator,
    progress: Callable[[int, int], None],
) -> list[Metrics]:
    decisions, chances = gathered(files)
    bounds, count = chances.cumsum(), BATCH // (RUN if network.shape.recurrent else 1)

    def lesson() -> tuple[Tensor, dict[str, Tensor]]:
        starts = np.searchsorted(bounds, dice.random(count) * bounds[-1])
        return imitation(network, *batch(network, decisions, starts))

    return descend(network, lesson, steps, rate, progress)
