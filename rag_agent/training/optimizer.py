"""Gradient descent, the same in every stage."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from math import cos, pi

import torch
from torch import Tensor, nn

from rag_base.errors import UserError

WARM_UP = 0.03  # of the steps
WEIGHT_DECAY, LONGEST_GRADIENT = 0.02, 1.0
POINTS = 25  # on a stage's learning curve

Metrics = dict[str, float]
# Gives the loss, and other figures to follow.
Lesson = Callable[[], tuple[Tensor, Mapping[str, Tensor]]]


def step(optimizer: torch.optim.Optimizer, network: nn.Module, loss: Tensor) -> None:
    optimizer.zero_grad()
    loss.backward()  # type: ignore[no-untyped-call]
    length = nn.utils.clip_grad_norm_(network.parameters(), LONGEST_GRADIENT)
    if not (loss.isfinite() and length.isfinite()):
        raise UserError(
            "The loss turned NaN or infinite, so training stopped. The checkpoints of the finished "
            "stages are kept. Lower `learning_rate`, and go on from one of them with `start`."
        )
    optimizer.step()


def descend(
    network: nn.Module,
    lesson: Lesson,
    steps: int,
    rate: float,
    progress: Callable[[int, int], None],
) -> list[Metrics]:
    """Gives the learning curve."""
    optimizer = torch.optim.AdamW(network.parameters(), rate, weight_decay=WEIGHT_DECAY, fused=True)
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimizer, lambda at: min((at + 1) / (WARM_UP * steps), (1 + cos(pi * at / steps)) / 2)
    )
    network.train()
    curve, seen = [], []
    for done in range(1, steps + 1):
        loss, others = lesson()
        step(optimizer, network, loss)
        schedule.step()
        seen.append({name: it.item() for name, it in {"loss": loss, **others}.items()})
        if done % max(steps // POINTS, 1) == 0:
            curve.append({"step": done, **means(seen)})
            seen = []
        progress(done, steps)
    network.eval()
    return curve


def means(rows: Iterable[Metrics]) -> Metrics:
    columns = defaultdict(list)
    for row in rows:
        for name, value in row.items():
            columns[name].append(value)
    return {name: sum(values) / len(values) for name, values in columns.items()}
