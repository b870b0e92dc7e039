"""A benchmark's figure, with its count and its 95% interval."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import stats

from rag_eval.stats.means import proportion

_RESAMPLES = 10_000


@dataclass(frozen=True, slots=True)
class Figure:
    measure: str
    system: str
    n: int
    value: float
    low: float
    high: float


def share(measure: str, system: str, outcomes: Sequence[bool]) -> Figure:
    found = proportion(sum(outcomes), len(outcomes))
    assert found.low is not None and found.high is not None
    return Figure(measure, system, len(outcomes), found.mean, found.low, found.high)


def paired_difference(
    measure: str, system: str, ours: Sequence[bool], theirs: Sequence[bool]
) -> Figure:
    """With a percentile bootstrap over the questions."""
    differences = np.subtract(ours, theirs, dtype=float)
    resamples = np.random.default_rng(0).choice(differences, (_RESAMPLES, len(differences)))
    low, high = np.quantile(resamples.mean(axis=1), [0.025, 0.975])
    return Figure(measure, system, len(ours), float(differences.mean()), float(low), float(high))


def median(measure: str, system: str, samples: Sequence[float]) -> Figure:
    """With the order statistics that bound a median; for fewer than six samples, their range."""
    ordered = sorted(samples)
    outside = max(int(stats.binom.ppf(0.025, len(ordered), 0.5)) - 1, 0)
    value = float(np.median(ordered))
    return Figure(measure, system, len(ordered), value, ordered[outside], ordered[-1 - outside])
