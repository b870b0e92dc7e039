"""Tabulates how `on` does in full games as a multiple of each other arm, on the same seeds."""

from collections.abc import Callable, Sequence
from math import exp
from typing import Any

import numpy as np

from rag_agent.runner.job import GameResult
from rag_eval.analysis.comparison import Row, by_arm, cluster_of, grouped, readable
from rag_eval.analysis.wording import PLAIN, figure
from rag_eval.report.tables import Table
from rag_eval.stats.means import Estimate
from rag_eval.stats.resampling import bootstrap

_LEAST = 1e-9  # a resample may hold only zeros


def ratio_table(games: Sequence[GameResult]) -> Table:
    cells = []
    for character, some in ({"both": games} | grouped(games, lambda it: it.stratum)).items():
        arms = by_arm(some)
        for arm, theirs in arms.items():
            pairs = Row("score", "on", arms["on"], arm, theirs).pairs
            scores = [it.score for it in theirs]
            median = bootstrap(np.median, list(map(cluster_of, theirs)), scores)
            ratios = _ratio(pairs, "score", np.median), _ratio(pairs, "progression", np.mean)
            shown = figure(readable(median, theirs), "score"), *(figure(it, PLAIN) for it in ratios)
            cells.append((character, arm, str(len(theirs)), *shown))
    headings = "median score", "on over it, in median score", "in mean progression"
    return Table(("character", "arm", "n", *headings), cells)


def _ratio(
    pairs: Sequence[tuple[GameResult, GameResult]], measure: str, average: Callable[..., Any]
) -> Estimate | None:
    """Divide one side's average by the other's, with a paired bootstrap. Give None if one is 0."""
    sides = [[getattr(game, measure) for game in side] for side in zip(*pairs, strict=True)]
    if not (sides and all(map(average, sides))):
        return None

    def logarithm(values: Any, axis: int) -> Any:
        return np.log(np.maximum(average(values, axis=axis), _LEAST))

    ours = [game for game, _ in pairs]
    gap = bootstrap(logarithm, list(map(cluster_of, ours)), *sides)
    found = (exp(it) for it in (gap.mean, gap.low, gap.high) if it is not None)
    return readable(Estimate(*found), ours)
