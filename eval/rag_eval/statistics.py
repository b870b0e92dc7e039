"""Means with 95% intervals, as pure functions."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from math import inf, sqrt

import numpy as np
from scipy import stats

CONFIDENCE = 0.95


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
    numbers = {cluster: number for number, cluster in enumerate(dict.fromkeys(clusters))}
    if len(numbers) < 2:
        return Estimate(mean, None, None)
    members = [numbers[cluster] for cluster in clusters]
    shares = np.bincount(members) / len(values)
    residuals = np.bincount(members, np.subtract(values, mean)) / len(values)
    # A large cluster pulls the mean towards itself, and so understates its own residual (CR2).
    variance = float(np.sum(residuals**2 / (1 - shares)))
    # Clusters of unequal size are worth fewer than their number.
    effective = 1 / float(shares @ shares)
    variance += 2 / effective**2 if counted else 0
    margin = float(stats.t.ppf((1 + CONFIDENCE) / 2, max(effective - 1, 1))) * sqrt(variance)
    return Estimate(mean, max(mean - margin, bounds[0]), min(mean + margin, bounds[1]))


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
