"""Gradient descent, the same in every stage."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from math import cos, pi

import torch
from torch import Tensor, nn

from rag_agent.training.muon import Muon
from rag_base.errors import UserError

WARM_UP = 0.03  # of the steps
WEIGHT_DECAY, MAX_GRADIENT_NORM = 0.02, 1.0
CURVE_POINTS = 25  # on a stage's learning curve

Metrics = dict[str, float]
Loss = tuple[Tensor, dict[str, Tensor]]  # with other metrics to follow
Progress = Callable[[int, int], None]  # is told how many are done, and of how many


def fit(
    network: nn.Module,
    next_loss: Callable[[], Loss],
    steps: int,
    rate: float,
    progress: Progress,
    by_muon: Sequence[Tensor] = (),
) -> list[Metrics]:
    """Train on a cosine schedule, and give the learning curve. All but `by_muon` get AdamW."""
    rest = [it for it in network.parameters() if not any(it is other for other in by_muon)]
    optimizers: list[torch.optim.Optimizer] = [
        torch.optim.AdamW(rest, rate, weight_decay=WEIGHT_DECAY, fused=True)
    ]
    optimizers += [Muon(by_muon, rate, WEIGHT_DECAY)] if by_muon else []
    network.train()
    curve, seen = [], []
    for done in range(1, steps + 1):
        share = min(done / (WARM_UP * steps), (1 + cos(pi * (done - 1) / steps)) / 2)
        loss, metrics = next_loss()
        _find_gradient(network, loss)
        for optimizer in optimizers:
            optimizer.param_groups[0]["lr"] = rate * share
            optimizer.step()
        seen.append({name: it.item() for name, it in {"loss": loss, **metrics}.items()})
        if done % max(steps // CURVE_POINTS, 1) == 0:
            curve.append({"step": done, **means(seen)})
            seen = []
        progress(done, steps)
    network.eval()
    return curve


def _find_gradient(network: nn.Module, loss: Tensor) -> None:
    network.zero_grad()
    loss.backward()  # type: ignore[no-untyped-call]
    norm = nn.utils.clip_grad_norm_(network.parameters(), MAX_GRADIENT_NORM, foreach=True)
    if not (loss.isfinite() and norm.isfinite()):
        raise UserError(
            "The loss turned NaN or infinite, so training stopped. The checkpoints of the finished "
            "stages are kept. Lower `learning_rate`, and go on from one of them with `start`."
        )


def means(rows: Iterable[Metrics]) -> Metrics:
    """Give each metric's mean over the rows that have it."""
    columns = defaultdict(list)
    for row in rows:
        for name, value in row.items():
            columns[name].append(value)
    return {name: sum(values) / len(values) for name, values in columns.items()}
