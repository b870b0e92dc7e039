"""Dose-response curves and survival curves."""

import warnings
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import stats

from rag_agent.arms.registry import PARTIAL
from rag_agent.episode.endings import Ending
from rag_agent.runner.job import GameResult
from rag_eval.analysis.comparison import BASELINE, SUCCESS, Row, by_arm, is_reference
from rag_eval.stats.means import CONFIDENCE

COVERAGE, PASSAGES = "monsters and items with a page (%)", "passages for each question"


class DoseCurve(NamedTuple):
    scale: str
    metric: str
    points: list[tuple[float, Row]]  # from the baseline, at 0, upwards


class Survival(NamedTuple):
    arm: str
    games: int
    turns: NDArray[np.float64]
    alive: NDArray[np.float64]  # the share after each of those turns
    low: NDArray[np.float64]
    high: NDArray[np.float64]


def dose_curves(rows: Sequence[Row]) -> list[DoseCurve]:
    """Make a curve for each set of arms that differ only in their dose."""
    found = {(row.metric, row.arm): row for row in rows if row.metric in (SUCCESS, "progression")}
    series: dict[tuple[str, str, str, object], dict[float, Row]] = defaultdict(dict)
    for row in (it for it in found.values() if not is_reference(it.games[0])):
        for scale, dose, settings in _doses(row.games[0]):
            series[scale, row.metric, row.baseline, settings][dose] = row
    curves = []
    for (scale, metric, baseline, _), points in series.items():
        if len(points) > 1:
            origin = {0.0: found[metric, baseline]} if (metric, baseline) in found else {}
            curves.append(DoseCurve(scale, metric, sorted((origin | points).items())))
    return curves


def _doses(game: GameResult) -> Iterator[tuple[str, float, object]]:
    """Yield each scale that the game's arm lies on, its dose there, and its other settings."""
    name, _, share = game.knowledge.partition(":")
    how = game.retrieval
    if name in ("on", PARTIAL):
        yield COVERAGE, 100 * float(share or 1), how
    if name != BASELINE:
        yield PASSAGES, how.passages, (game.knowledge, how.method, how.embedder, how.index)


def survival(results: Sequence[GameResult]) -> list[Survival]:
    """Estimate Kaplan-Meier curves. A game that ended with the hero alive is censored."""
    curves = []
    for arm, games in by_arm(it for it in results if not it.scenario).items():
        times = stats.CensoredData.right_censored(
            [game.turns for game in games], [game.ending is not Ending.DIED for game in games]
        )
        curve = stats.ecdf(times).sf
        # Greenwood's interval is undefined once everyone is dead, or while nobody is.
        with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
            low, high = (it.probabilities for it in curve.confidence_interval(CONFIDENCE))
        columns = curve.quantiles, curve.probabilities, low, high
        curves.append(Survival(arm, len(games), *map(np.append, (0.0, 1.0, 1.0, 1.0), columns)))
    return curves
