"""Gradient descent, the same in every stage."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from math import cos, pi

import torch
from torch import Tensor, nn

from rag_base.errors import UserError

WARM_UP = 0.03  # of the steps
WEIGHT_DECAY, MAX_GRADIENT_NORM = 0.02, 1.0
CURVE_POINTS = 25  # on a stage's learning curve

Metrics = dict[str, float]
Loss = tuple[Tensor, dict[str, Tensor]]  # with other metrics to follow
Progress = Callable[[int, int], None]  # is told how many are done, and of how many


def fit(
    network: nn.Module, next_loss: Callable[[], Loss], steps: int, rate: float, progress: Progress
) -> list[Metrics]:
    """Train with AdamW on a cosine schedule, and give the learning curve."""
    optimizer = torch.optim.AdamW(network.parameters(), rate, weight_decay=WEIGHT_DECAY, fused=True)
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimizer, lambda at: min((at + 1) / (WARM_UP * steps), (1 + cos(pi * at / steps)) / 2)
    )
    network.train()
    curve, seen = [], []
    for done in range(1, steps + 1):
        seen.append(step(optimizer, network, next_loss()))
        schedule.step()
        if done % max(steps // CURVE_POINTS, 1) == 0:
            curve.append({"step": done, **means(seen)})
            seen = []
        progress(done, steps)
    network.eval()
    return curve


def step(optimizer: torch.optim.Optimizer, network: nn.Module, measured: Loss) -> Metrics:
    """Take one step down the gradient, and give the loss and the other metrics as numbers."""
    loss, metrics = measured
    optimizer.zero_grad()
    loss.backward()  # type: ignore[no-untyped-call]
    norm = nn.utils.clip_grad_norm_(network.parameters(), MAX_GRADIENT_NORM)
    if not (loss.isfinite() and norm.isfinite()):
        raise UserError(
            "The loss turned NaN or infinite, so training stopped. The checkpoints of the finished "
            "stages are kept. Lower `learning_rate`, and go on from one of them with `start`."
        )
    optimizer.step()
    return {name: it.item() for name, it in {"loss": loss, **metrics}.items()}


def means(rows: Iterable[Metrics]) -> Metrics:
    """Give each metric's mean over the rows that have it."""
    columns = defaultdict(list)
    for row in rows:
        for name, value in row.items():
            columns[name].append(value)
    return {name: sum(values) / len(values) for name, values in columns.items()}
