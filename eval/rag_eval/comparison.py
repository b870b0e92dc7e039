"""From the results of games to a row for each arm and metric. No game is ever left out."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import inf

from rag_agent.episode.referees import Ending
from rag_agent.runner.job import GameResult
from rag_eval.statistics import Estimate, estimate

BASELINE = "off"
SUCCESS = "success"
FAULTS = Ending.CRASHED, Ending.STALLED
# The least and the greatest value of each metric.
_BOUNDS = {
    SUCCESS: (0.0, 1.0),
    "progression": (0.0, 1.0),
    "depth_progression": (0.0, 1.0),
    "xp_progression": (0.0, 1.0),
    "score": (0.0, inf),
    "depth": (1.0, inf),
}


@dataclass(frozen=True, slots=True)
class Row:
    arm: str
    metric: str  # "success" is over all scenarios, and "success:eat" over one
    n: int
    clusters: int  # species and items in scenarios; seeds in full games
    value: Estimate
    difference: Estimate | None  # from the baseline arm, if that played the same seeds

    @property
    def measure(self) -> str:
        return self.metric.partition(":")[0]

    def fields(self) -> dict[str, object]:
        """The command line's JSON."""
        value, gap = self.value, self.difference
        return {
            "arm": self.arm,
            "metric": self.metric,
            "n": self.n,
            "mean": value.mean,
            "low": value.low,
            "high": value.high,
            "difference": gap and gap.mean,
            "difference_low": gap and gap.low,
            "difference_high": gap and gap.high,
            "clusters": self.clusters,
        }


def compare(results: Sequence[GameResult], baseline: str = BASELINE) -> list[Row]:
    trials = [result for result in results if result.scenario]
    scenarios = dict.fromkeys(result.scenario for result in trials)
    groups = {SUCCESS: trials}
    if len(scenarios) > 1:
        groups |= {
            f"{SUCCESS}:{name}": [t for t in trials if t.scenario == name] for name in scenarios
        }
    games = [result for result in results if not result.scenario]
    groups |= {metric: games for metric in _BOUNDS if metric != SUCCESS}
    return [
        _row(arm, metric, group, baseline)
        for metric, group in groups.items()
        for arm in dict.fromkeys(result.arm for result in group)
    ]


def _row(arm: str, metric: str, group: Sequence[GameResult], baseline: str) -> Row:
    measure = metric.partition(":")[0]
    (least, most), counted = _BOUNDS[measure], measure == SUCCESS

    def value(result: GameResult) -> float:
        return float(getattr(result, measure))

    own = [result for result in group if result.arm == arm]
    base = {(r.scenario, r.seed): value(r) for r in group if r.arm == baseline}
    paired = [result for result in own if (result.scenario, result.seed) in base]
    difference = None
    if arm == baseline:
        difference = Estimate(0.0, 0.0, 0.0)
    elif paired:
        gaps = [value(result) - base[result.scenario, result.seed] for result in paired]
        difference = estimate(gaps, _clusters(paired), (least - most, most - least), counted)
    mean = estimate([value(result) for result in own], _clusters(own), (least, most), counted)
    return Row(arm, metric, len(own), len(set(_clusters(own))), mean, difference)


def _clusters(results: Sequence[GameResult]) -> list[str | int]:
    return [result.subject or result.seed for result in results]
