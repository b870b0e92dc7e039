"""The benchmarks' figures, each with its count and its 95% interval, and their tables."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from scipy import stats

from rag_eval.stats.means import CONFIDENCE, Estimate, estimate, proportion


@dataclass(frozen=True, slots=True)
class Figure:
    measure: str
    system: str
    n: int
    value: float
    low: float
    high: float


def share(measure: str, system: str, outcomes: Sequence[bool]) -> Figure:
    return _figure(measure, system, len(outcomes), proportion(sum(outcomes), len(outcomes)))


def paired_difference(
    measure: str, system: str, ours: Sequence[bool], theirs: Sequence[bool]
) -> Figure:
    gaps = np.subtract(ours, theirs, dtype=float).tolist()
    return _figure(measure, system, len(gaps), estimate(gaps, range(len(gaps)), (-1, 1), True))


def _figure(measure: str, system: str, n: int, it: Estimate) -> Figure:
    """One question shows no spread, so its interval is every possible difference."""
    low, high = (-1.0, 1.0) if it.low is None or it.high is None else (it.low, it.high)
    return Figure(measure, system, n, it.mean, low, high)


def median(measure: str, system: str, samples: Sequence[float]) -> Figure:
    """Bound a median by order statistics, which for fewer than six samples is their range."""
    ordered = sorted(samples)
    outside = max(int(stats.binom.ppf((1 - CONFIDENCE) / 2, len(ordered), 0.5)) - 1, 0)
    value = float(np.median(ordered))
    return Figure(measure, system, len(ordered), value, ordered[outside], ordered[-1 - outside])


def slope(xs: Sequence[float], ys: Sequence[float]) -> Estimate:
    """Fit a slope to at least three points, by least squares."""
    fit = stats.linregress(xs, ys)
    error = float(np.nan_to_num(fit.stderr))  # SciPy has none for a flat line
    margin = float(stats.t.ppf((1 + CONFIDENCE) / 2, len(xs) - 2)) * error
    return Estimate(float(fit.slope), float(fit.slope) - margin, float(fit.slope) + margin)


def mean(values: Sequence[float]) -> Estimate:
    """Estimate the mean of independent repeats."""
    return estimate(values, range(len(values)))


def markdown(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    head, *body = (f"| {' | '.join(cells)} |" for cells in (headings, *rows))
    return "\n".join((head, "|---" * len(headings) + "|", *body))
