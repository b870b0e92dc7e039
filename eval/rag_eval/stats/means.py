"""Means with 95% intervals, as pure functions."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from math import inf, prod, sqrt

import numpy as np
from scipy import stats

CONFIDENCE, POWER = 0.95, 0.8


@dataclass(frozen=True, slots=True)
class Estimate:
    mean: float
    low: float | None  # None with a single cluster, which shows no spread
    high: float | None


def estimate(
    values: Sequence[float],
    clusters: Sequence[Hashable],
    bounds: tuple[float, float] = (-inf, inf),
    counted: bool = False,
) -> Estimate:
    """A Student's t interval whose unit is the cluster: trials on one species are not independent.

    `counted` is for successes and their differences. Those often agree to the last trial, which is
    no proof, so the variance is raised as if two more clusters had gone the other way.
    """
    mean = float(np.mean(values))
    if len(set(clusters)) < 2:
        return Estimate(mean, None, None)
    variance, effective = _variance(values, clusters)
    margin = _margin(variance, effective, counted)
    return Estimate(mean, max(mean - margin, bounds[0]), min(mean + margin, bounds[1]))


def standard_error(values: Sequence[float]) -> float:
    """As BALROG computes it, with n and not n - 1 in the variance."""
    return float(stats.sem(values, ddof=0))


def spread(values: Sequence[float], clusters: Sequence[Hashable]) -> float | None:
    """The standard deviation of one cluster's mean."""
    return sqrt(prod(_variance(values, clusters))) if len(set(clusters)) > 1 else None


def detectable(deviation: float, sizes: Sequence[int], counted: bool = False) -> float | None:
    """The smallest true mean whose interval leaves out 0 in four studies of five.

    `deviation` is that of one cluster. None if no difference between two shares is so large.
    """
    effective = sum(sizes) ** 2 / sum(size**2 for size in sizes)
    variance = deviation**2 / effective
    luck = float(stats.t.ppf(POWER, max(effective - 1, 1))) * sqrt(variance)
    effect = _margin(variance, effective, counted) + luck
    return effect if len(sizes) > 1 and effect < 1 else None


def _variance(values: Sequence[float], clusters: Sequence[Hashable]) -> tuple[float, float]:
    """That of the mean, and the number of equal clusters that these are worth."""
    numbers = {cluster: number for number, cluster in enumerate(dict.fromkeys(clusters))}
    members = [numbers[cluster] for cluster in clusters]
    shares = np.bincount(members) / len(values)
    residuals = np.bincount(members, np.subtract(values, np.mean(values))) / len(values)
    # A large cluster pulls the mean towards itself, and so understates its own residual (CR2).
    return float(np.sum(residuals**2 / (1 - shares))), 1 / float(shares @ shares)


def _margin(variance: float, effective: float, counted: bool) -> float:
    variance += 2 / effective**2 if counted else 0
    return float(stats.t.ppf((1 + CONFIDENCE) / 2, max(effective - 1, 1))) * sqrt(variance)


def proportion(hits: int, total: int) -> Estimate:
    """With Wilson's interval, which holds near 0 and 1."""
    low, high = stats.binomtest(hits, total).proportion_ci(CONFIDENCE, method="wilson")
    return Estimate(hits / total, float(low), float(high))


def ratio(
    parts: Sequence[float], wholes: Sequence[float], bounds: tuple[float, float] = (-inf, inf)
) -> Estimate:
    """One sum over another, so that a long game weighs more. By the delta method."""
    value = sum(parts) / sum(wholes)
    linear = value + (np.asarray(parts) - value * np.asarray(wholes)) / np.mean(wholes)
    spread = estimate(linear.tolist(), range(len(parts)), bounds)
    return Estimate(value, spread.low, spread.high)


def slope(xs: Sequence[float], ys: Sequence[float]) -> Estimate:
    """By least squares. It takes at least three points."""
    fit = stats.linregress(xs, ys)
    # SciPy has no standard error for a flat line.
    error = float(np.nan_to_num(fit.stderr))
    margin = float(stats.t.ppf((1 + CONFIDENCE) / 2, len(xs) - 2)) * error
    return Estimate(float(fit.slope), float(fit.slope) - margin, float(fit.slope) + margin)
