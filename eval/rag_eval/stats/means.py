"""Confidence intervals for means, shares and ratios.

A cluster is a set of values that are not independent, such as the trials on one species.
"""

from collections.abc import Collection, Hashable, Sequence
from dataclasses import dataclass
from math import inf, prod, sqrt

import numpy as np
from scipy import stats

from rag_base.errors import UserError

CONFIDENCE, POWER = 0.95, 0.8


@dataclass(frozen=True, slots=True)
class Estimate:
    mean: float
    low: float | None = None  # None if there are too few clusters for an interval
    high: float | None = None


def estimate(
    values: Sequence[float],
    clusters: Sequence[Hashable],
    bounds: tuple[float, float] = (-inf, inf),
    counted: bool = False,
) -> Estimate:
    """Estimate a mean, with a cluster-robust Student's t interval.

    Set `counted` for passes and their differences. These are often all equal, which would give an
    interval of no width, so the variance is raised as if two more clusters had gone the other way.
    """
    check_sample(values, clusters)
    mean = float(np.mean(values))
    if len(set(clusters)) < 2:
        return Estimate(mean)
    margin = _margin(*_variance(values, clusters), counted)
    return Estimate(mean, max(mean - margin, bounds[0]), min(mean + margin, bounds[1]))


def ratio(
    parts: Sequence[float], wholes: Sequence[float], bounds: tuple[float, float] = (-inf, inf)
) -> Estimate:
    """Estimate one sum over another by the delta method, so that a long game weighs more."""
    value = sum(parts) / sum(wholes)
    linear = value + (np.asarray(parts) - value * np.asarray(wholes)) / np.mean(wholes)
    interval = estimate(linear.tolist(), range(len(parts)), bounds)
    return Estimate(value, interval.low, interval.high)


def proportion(hits: int, total: int) -> Estimate:
    """Estimate a share of independent games, with Wilson's interval, which holds near 0 and 1."""
    low, high = stats.binomtest(hits, total).proportion_ci(CONFIDENCE, method="wilson")
    return Estimate(hits / total, float(low), float(high))


def standard_error(values: Sequence[float]) -> float:
    """Compute the standard error as BALROG does, with n and not n - 1 in the variance."""
    return float(stats.sem(values, ddof=0))


def cluster_deviation(values: Sequence[float], clusters: Sequence[Hashable]) -> float | None:
    """Estimate the standard deviation of one cluster's mean."""
    return sqrt(prod(_variance(values, clusters))) if len(set(clusters)) > 1 else None


def detectable(deviation: float, sizes: Sequence[int], counted: bool = False) -> float | None:
    """Find the smallest true mean whose interval leaves out 0 in four studies of five.

    `deviation` is that of one cluster. Return None if no difference of two shares is so large.
    """
    effective = effective_number(sizes)
    variance = deviation**2 / effective
    luck = float(stats.t.ppf(POWER, max(effective - 1, 1))) * sqrt(variance)
    effect = _margin(variance, effective, counted) + luck
    return effect if len(sizes) > 1 and effect < 1 else None


def effective_number(sizes: Collection[int]) -> float:
    """Count the clusters of one size that would tell as much as clusters of these sizes."""
    return sum(sizes) ** 2 / sum(size**2 for size in sizes)


def check_sample(values: Sequence[float], clusters: Sequence[Hashable]) -> None:
    if not 0 < len(values) == len(clusters):
        raise UserError(
            f"Give at least one value, and a cluster for each: there are {len(values)} values "
            f"and {len(clusters)} clusters. For independent values, give range(len(values))."
        )


def numbered(clusters: Sequence[Hashable]) -> list[int]:
    """Replace each cluster's name by a number, from 0 in order of first appearance."""
    numbers: dict[Hashable, int] = {}
    return [numbers.setdefault(cluster, len(numbers)) for cluster in clusters]


def _variance(values: Sequence[float], clusters: Sequence[Hashable]) -> tuple[float, float]:
    """Return the variance of the mean, and the effective number of clusters."""
    members = numbered(clusters)
    shares = np.bincount(members) / len(values)
    residuals = np.bincount(members, np.subtract(values, np.mean(values))) / len(values)
    # A large cluster pulls the mean towards itself, and so understates its own residual (CR2).
    return float(np.sum(residuals**2 / (1 - shares))), 1 / float(shares @ shares)


def _margin(variance: float, effective: float, counted: bool) -> float:
    variance += 2 / effective**2 if counted else 0
    return float(stats.t.ppf((1 + CONFIDENCE) / 2, max(effective - 1, 1))) * sqrt(variance)
