"""Constrained decoding: find the likeliest of a fixed set of answers."""

import heapq
from collections import defaultdict
from collections.abc import Callable, Sequence

import torch

DECIMALS = 4  # so that the number of threads, or a cache, seldom tips a choice

Tokens = tuple[int, ...]


def answer_chances(
    answers: Sequence[Tokens], logits_after: Callable[[Tokens], torch.Tensor], endings: list[int]
) -> tuple[float, ...]:
    """Give each answer's probability, by a best-first search of their common prefixes.

    The model runs only where answers differ, and only until no branch can beat the best answer.
    So the highest probability is exact, and the answers of an unexplored branch share its own.
    """
    groups = [(-1.0, list(range(len(answers))))]
    while len({answers[at] for at in groups[0][1]}) > 1:
        minus_chance, members = heapq.heappop(groups)
        first, last = min(answers[at] for at in members), max(answers[at] for at in members)
        shared = next((at for at, token in enumerate(first) if token != last[at]), len(first))
        branches: dict[Tokens, list[int]] = defaultdict(list)
        for at in members:
            branches[answers[at][shared : shared + 1]].append(at)
        logits = logits_after(first[:shared])
        weights = torch.stack([logits[list(token) or endings].logsumexp(0) for token in branches])
        for share, branch in zip(weights.softmax(0).tolist(), branches.values(), strict=True):
            heapq.heappush(groups, (minus_chance * share, branch))
    chances = [0.0] * len(answers)
    for minus_chance, members in groups:
        for at in members:
            chances[at] = round(-minus_chance / len(members), DECIMALS)
    return tuple(chances)
