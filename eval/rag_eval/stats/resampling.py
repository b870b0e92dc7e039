"""Bootstrap intervals and permutation tests. The same values always give the same result."""

from collections.abc import Callable, Hashable, Sequence
from functools import partial
from math import sqrt
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import stats

from rag_eval.stats.means import CONFIDENCE, Estimate

RESAMPLES, PERMUTATIONS = 2000, 9999
FEWEST = 5  # values; with fewer, even their whole range is no 95% interval for a median
_BATCH = 200  # resamples in memory at once

Statistic = Callable[..., Any]  # of an array, along its `axis`
median: Statistic = np.median
interquartile_mean: Statistic = partial(stats.trim_mean, proportiontocut=0.25)


def bootstrap(
    statistic: Statistic,
    values: Sequence[float],
    minus: Sequence[float] | None = None,
    clusters: Sequence[Hashable] = (),
) -> Estimate:
    """With `minus`, of the difference between two samples whose values are paired in order."""
    samples = [np.asarray(it, float) for it in (values, minus) if it is not None]

    def measured(*drawn: NDArray[np.float64], axis: int = -1) -> Any:
        first, *others = (statistic(sample, axis=axis) for sample in drawn)
        return first - sum(others)

    if len(set(clusters)) == len(clusters):
        return _percentiles(measured, samples)
    numbers = {cluster: number for number, cluster in enumerate(dict.fromkeys(clusters))}
    owners = np.array([numbers[cluster] for cluster in clusters])

    def of_clusters(drawn: NDArray[np.float64]) -> Any:
        copies = np.bincount(drawn.astype(int), minlength=len(numbers))[owners]
        return measured(*(sample.repeat(copies) for sample in samples))

    return _percentiles(of_clusters, [np.arange(len(numbers), dtype=float)])


def bootstrap_mean(values: Sequence[float], clusters: Sequence[Hashable]) -> Estimate:
    """A cluster is drawn whole, with all its trials."""
    sums, sizes = _sums(values, clusters), _sums([1.0] * len(values), clusters)

    def mean(total: NDArray[np.float64], size: NDArray[np.float64], axis: int = -1) -> Any:
        return total.sum(axis) / size.sum(axis)

    return _percentiles(mean, [sums, sizes], worth=sizes.sum() ** 2 / (sizes @ sizes))


def _percentiles(
    measured: Statistic, samples: Sequence[NDArray[np.float64]], worth: float | None = None
) -> Estimate:
    """Units of unequal size are `worth` fewer than their number."""
    value, n = float(measured(*samples)), worth or len(samples[0])
    if n < FEWEST:
        return Estimate(value, None, None)
    # Plain percentiles are too narrow for a small sample, by as much as z is than Student's t.
    tail = stats.norm.sf(sqrt(n / (n - 1)) * stats.t.ppf((1 + CONFIDENCE) / 2, n - 1))
    low, high = stats.bootstrap(
        samples,
        measured,
        n_resamples=RESAMPLES,
        batch=_BATCH,
        paired=True,
        confidence_level=1 - 2 * tail,
        method="percentile",
        rng=np.random.default_rng(0),
    ).confidence_interval
    return Estimate(value, float(low), float(high))


def _sums(values: Sequence[float], clusters: Sequence[Hashable]) -> NDArray[np.float64]:
    sums = dict.fromkeys(clusters, 0.0)
    for cluster, value in zip(clusters, values, strict=True):
        sums[cluster] += value
    return np.array(list(sums.values()))


def permutation_p(gaps: Sequence[float], clusters: Sequence[Hashable]) -> float:
    """Two-sided, for a mean paired difference of 0. The arms are swapped a cluster at a time."""
    # A cluster with no difference is the same either way, and leaving it out keeps a test exact.
    differing = [total for total in _sums(gaps, clusters) if total]
    if len(differing) < 2:
        return 1.0
    if 2 ** len(differing) <= PERMUTATIONS:
        return float(
            stats.permutation_test((differing,), np.sum, permutation_type="samples").pvalue
        )
    # SciPy draws each swap by sorting, which is too slow for thousands of games. Swapping some
    # clusters lowers the whole by twice their sum, so only that sum's sign matters.
    random, totals = np.random.default_rng(0), np.array(differing)
    batches = np.diff([*range(0, PERMUTATIONS, _BATCH), PERMUTATIONS])
    swapped = np.concatenate(
        [random.integers(2, size=(size, len(totals)), dtype=bool) @ totals for size in batches]
    )
    tie = 1e-12 * np.abs(totals).sum()
    rarer = min(np.sum(swapped <= tie), np.sum(swapped >= -tie))
    return min(2 * (int(rarer) + 1) / (PERMUTATIONS + 1), 1.0)


def holm(ps: Sequence[float]) -> list[float]:
    """Adjusted so that the chance of any false finding among them is at most the threshold."""
    adjusted, highest = [0.0] * len(ps), 0.0
    for rank, at in enumerate(sorted(range(len(ps)), key=ps.__getitem__)):
        adjusted[at] = highest = max(highest, min((len(ps) - rank) * ps[at], 1.0))
    return adjusted
