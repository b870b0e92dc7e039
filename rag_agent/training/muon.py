"""Muon (Jordan and others, 2024): momentum whose every direction is given the same length.

`torch.optim.Muon` works in bfloat16, with which a step on a CPU takes longer than the gradient.
"""

from collections.abc import Iterable
from math import sqrt

import torch
from torch import Tensor

MOMENTUM = 0.95
_POLYNOMIAL, _ITERATIONS = (3.4445, -4.7750, 2.0315), 5  # of Newton and Schulz's method
_AS_ADAM = 0.2  # the size of Adam's usual update, so that one learning rate serves both


class Muon(torch.optim.Optimizer):
    def __init__(self, matrices: Iterable[Tensor], rate: float, weight_decay: float) -> None:
        super().__init__(matrices, {"lr": rate, "weight_decay": weight_decay})

    @torch.no_grad()
    def step(self, closure: None = None) -> None:  # type: ignore[override]
        [group] = self.param_groups
        for matrix in (it for it in group["params"] if it.grad is not None):
            velocity = self.state[matrix].setdefault("velocity", torch.zeros_like(matrix))
            ahead = matrix.grad.lerp(velocity.lerp_(matrix.grad, 1 - MOMENTUM), MOMENTUM)
            matrix.mul_(1 - group["lr"] * group["weight_decay"])
            matrix.sub_(_orthogonal(ahead), alpha=group["lr"] * _AS_ADAM * sqrt(max(matrix.shape)))


def _orthogonal(matrix: Tensor) -> Tensor:
    """Bring every singular value near 1."""
    if matrix.shape[0] > matrix.shape[1]:
        return _orthogonal(matrix.T).T
    first, third, fifth = _POLYNOMIAL
    matrix = matrix / (matrix.norm() + 1e-9)
    for _ in range(_ITERATIONS):
        square = matrix @ matrix.T
        higher = torch.addmm(square, square, square, beta=third, alpha=fifth)
        matrix = torch.addmm(matrix, higher, matrix, beta=first)
    return matrix
