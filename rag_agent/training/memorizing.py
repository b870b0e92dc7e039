"""Train the small network to recall each fact from a thing's name alone, for `memorizer`."""

import random
from collections import defaultdict

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy, smooth_l1_loss

from rag_agent.facts.catalogue import SPEED
from rag_agent.facts.fact import Fact
from rag_agent.facts.readers.small import network as small
from rag_agent.facts.readers.small.network import LineTensors, Outputs, SmallNetwork
from rag_agent.facts.readers.small.tokens import name_as_line
from rag_agent.spoilers.splits import Split
from rag_agent.spoilers.truth import true_values
from rag_agent.training.config import ReadingStage
from rag_agent.training.held_out import names_of
from rag_agent.training.optimizer import Loss, Metrics, Progress, fit

STEPS, LEARNING_RATE = 5000, 2e-3
CHANCES_A_STEP, NUMBERS_A_STEP = 160, 64  # examples in a batch
YES_SHARE = 0.4
SMOOTHING = 0.02  # of the labels


def memorize(
    network: SmallNetwork, stage: ReadingStage, seed: int, progress: Progress
) -> list[Metrics]:
    """Train on the true facts of the training species and items, and give the learning curve."""
    rng, names, device = random.Random(seed), _names_by_answer(), network.part.weight.device

    def recall(facts: tuple[Fact, ...], count: int) -> tuple[Outputs, Tensor]:
        asked = rng.choices(facts, k=count)
        sides = (names[it, rng.random() < YES_SHARE] or names[it, False] for it in asked)
        drawn = [rng.choice(side) for side in sides]
        blank = np.zeros((count, network.vector_size), np.float32)
        lines = LineTensors.of([name_as_line(name) for name, _ in drawn], blank)
        batch = LineTensors(*(column[:, None].to(device) for column in lines))
        questions = torch.tensor([small.LEARNED.index(it) for it in asked], device=device)
        return network(questions, batch, False), torch.tensor(
            [it for _, it in drawn], device=device
        )

    def next_loss() -> Loss:
        claims, truths = recall(small.CHANCES, CHANCES_A_STEP)
        loss = binary_cross_entropy_with_logits(claims.yes, truths.clamp(SMOOTHING, 1 - SMOOTHING))
        numbers, sizes = recall(small.NUMBERS, NUMBERS_A_STEP)
        known = ~sizes.isnan()
        loss += cross_entropy(numbers.pointer, torch.where(known, small.GUESSED, small.UNSTATED))
        loss += smooth_l1_loss(numbers.guess[known], sizes[known].log1p())
        return loss, {"claims": ((claims.yes > 0) == (truths > 0.5)).float().mean()}

    return fit(
        network, next_loss, stage.steps or STEPS, stage.learning_rate or LEARNING_RATE, progress
    )


def _names_by_answer() -> dict[tuple[Fact, bool], list[tuple[str, float]]]:
    """List names and true values by fact, with the yeses apart. NaN is a figure an item lacks."""
    found = defaultdict(list)
    for name in names_of(Split.TRAINING):
        for fact in small.LEARNED:
            truth = true_values(fact).get(name)
            if isinstance(truth, float):
                found[fact, fact in small.CHANCES and truth > 0].append((name, truth))
            elif fact in small.NUMBERS and name not in true_values(SPEED):
                found[fact, False].append((name, float("nan")))
    return found
