"""Intervals for medians, and permutation tests. The same values always give the same result."""

from collections.abc import Callable, Hashable, Sequence
from functools import partial
from math import sqrt
from typing import Any

import numpy as np
from scipy import stats

from rag_eval.stats.means import CONFIDENCE, Estimate, check_sample, numbered

RESAMPLES, PERMUTATIONS = 2000, 9999
FEWEST = 5  # clusters; with fewer, even their whole range is no 95% interval for a median
_BATCH = 200  # resamples in memory at once

interquartile_mean = partial(stats.trim_mean, proportiontocut=0.25)


def bootstrap(
    statistic: Callable[..., Any], clusters: Sequence[Hashable], *samples: Sequence[float]
) -> Estimate:
    """Estimate a statistic of one sample, or its difference between two paired samples.

    This is for the median and the interquartile mean, whose t intervals are far too narrow.
    """
    members, n = np.array(numbered(clusters)), len(set(clusters))

    def measure(drawn: Any, axis: int = -1) -> Any:
        if n < len(members):  # a cluster is drawn whole
            drawn = np.arange(len(members)).repeat(np.bincount(drawn, minlength=n)[members])
        first, *others = (statistic(np.take(sample, drawn), axis=axis) for sample in samples)
        return first - sum(others)

    value = float(measure(np.arange(n)))
    if n < FEWEST:
        return Estimate(value)
    # Plain percentiles are too narrow for a small sample, by as much as z is than Student's t.
    tail = stats.norm.sf(sqrt(n / (n - 1)) * stats.t.ppf((1 + CONFIDENCE) / 2, n - 1))
    low, high = stats.bootstrap(
        [np.arange(n)],
        measure,
        vectorized=n == len(members),
        n_resamples=RESAMPLES,
        batch=_BATCH,
        confidence_level=1 - 2 * tail,
        method="percentile",
        rng=np.random.default_rng(0),
    ).confidence_interval
    return Estimate(value, float(low), float(high))


def permutation_p(gaps: Sequence[float], clusters: Sequence[Hashable]) -> float:
    """Test, two-sided, that the mean paired difference is 0, swapping arms a cluster at a time."""
    check_sample(gaps, clusters)
    totals = np.bincount(numbered(clusters), gaps)
    totals = totals[totals != 0]  # those are the same either way, and fewer keep the test exact
    if len(totals) < 2:
        return 1.0
    if 2 ** len(totals) <= PERMUTATIONS:
        return float(stats.permutation_test((totals,), np.sum, permutation_type="samples").pvalue)
    # SciPy draws each swap by sorting, which is too slow for thousands of games. Swapping some
    # clusters lowers the whole by twice their sum, so only that sum's sign matters.
    random = np.random.default_rng(0)
    batches = np.diff([*range(0, PERMUTATIONS, _BATCH), PERMUTATIONS])
    swapped = np.concatenate(
        [random.integers(2, size=(size, len(totals)), dtype=bool) @ totals for size in batches]
    )
    tie = 1e-12 * np.abs(totals).sum()
    rarer = min(np.sum(swapped <= tie), np.sum(swapped >= -tie))
    return min(2 * (int(rarer) + 1) / (PERMUTATIONS + 1), 1.0)


def holm(ps: Sequence[float]) -> list[float]:
    """Correct p-values for their number, by Holm's method."""
    adjusted, highest = [0.0] * len(ps), 0.0
    for rank, at in enumerate(sorted(range(len(ps)), key=ps.__getitem__)):
        adjusted[at] = highest = max(highest, min((len(ps) - rank) * ps[at], 1.0))
    return adjusted
