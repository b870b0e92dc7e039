"""What changes along a scale: success with the dose of knowledge, and survival with time."""

import warnings
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from operator import attrgetter

import numpy as np
from numpy.typing import NDArray
from scipy import stats

from rag_agent.arms.registry import PARTIAL
from rag_agent.episode.referees import Ending
from rag_agent.runner.job import GameResult
from rag_eval.analysis.comparison import BASELINE, SUCCESS, Row, grouped
from rag_eval.stats.means import CONFIDENCE

COVERAGE, PASSAGES = "monsters and items with a page (%)", "passages for each question"


@dataclass(frozen=True, slots=True)
class DoseCurve:
    scale: str
    metric: str
    points: list[tuple[float, Row]]  # from the baseline, at 0, upwards


@dataclass(frozen=True, slots=True)
class Survival:
    arm: str
    turns: NDArray[np.float64]
    alive: NDArray[np.float64]  # the share after each of those turns
    low: NDArray[np.float64]
    high: NDArray[np.float64]


def dose_curves(results: Sequence[GameResult], rows: Sequence[Row]) -> list[DoseCurve]:
    """One for each set of arms that differ only in their dose."""
    doses: dict[tuple[str, str, object], dict[float, str]] = defaultdict(dict)
    for game in {it.arm: it for it in results}.values():
        for scale, dose, rest in _doses(game):
            doses[scale, game.baseline, rest][dose] = game.arm
    found = {(row.metric, row.arm): row for row in rows}
    curves = []
    for (scale, baseline, _), arms in doses.items():
        for metric in (SUCCESS, "progression") if len(arms) > 1 else ():
            steps = sorted(({0: baseline} | arms).items())
            points = [(dose, found[metric, arm]) for dose, arm in steps if (metric, arm) in found]
            curves += [DoseCurve(scale, metric, points)] if points else []
    return curves


def _doses(game: GameResult) -> Iterator[tuple[str, float, object]]:
    """Each scale that its arm lies on, its place there, and all else that marks the arm."""
    name, _, share = game.knowledge.partition(":")
    how = game.retrieval
    if name in ("on", PARTIAL):
        yield COVERAGE, 100 * float(share or 1), how
    if name != BASELINE:
        yield PASSAGES, how.passages, (game.knowledge, how.method, how.embedder)


def survival(results: Sequence[GameResult]) -> list[Survival]:
    """By Kaplan and Meier: a game that ended with the hero alive counts for as long as it ran."""
    curves = []
    for arm, games in grouped((it for it in results if not it.scenario), attrgetter("arm")).items():
        times = stats.CensoredData.right_censored(
            [game.turns for game in games], [game.ending is not Ending.DIED for game in games]
        )
        curve = stats.ecdf(times).sf
        # Greenwood's interval is undefined once everyone is dead, or while nobody is.
        with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
            low, high = (it.probabilities for it in curve.confidence_interval(CONFIDENCE))
        columns = curve.quantiles, curve.probabilities, low, high
        curves.append(Survival(arm, *map(np.append, (0.0, 1.0, 1.0, 1.0), columns)))
    return curves
