"""From the results of games to a row for each arm and metric. No game is ever left out."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from math import inf
from operator import attrgetter

from rag_agent.episode.referees import Ending
from rag_agent.runner.job import GameResult
from rag_eval.statistics import Estimate, estimate

BASELINE = "off"
SUCCESS = "success"
Cluster = str | int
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


@dataclass(frozen=True, slots=True)
class Sample:
    """One arm's values of one metric. The trials of a cluster turned on one species or item."""

    arm: str
    metric: str
    values: list[float]
    clusters: list[Cluster]
    pairs: list[tuple[float, float, Cluster]]  # its value and the baseline's, on each shared seed

    def gaps(self) -> tuple[list[float], list[Cluster]]:
        """From the baseline, with the cluster of each."""
        return [ours - theirs for ours, theirs, _ in self.pairs], [it for *_, it in self.pairs]


def samples(results: Sequence[GameResult], baseline: str = BASELINE) -> Iterator[Sample]:
    trials = [result for result in results if result.scenario]
    scenarios = dict.fromkeys(result.scenario for result in trials)
    groups = {SUCCESS: trials}
    if len(scenarios) > 1:
        groups |= {
            f"{SUCCESS}:{name}": [t for t in trials if t.scenario == name] for name in scenarios
        }
    games = [result for result in results if not result.scenario]
    groups |= {metric: games for metric in _BOUNDS if metric != SUCCESS}
    for metric, group in groups.items():
        value = attrgetter(metric.partition(":")[0])
        base = {(r.scenario, r.seed): float(value(r)) for r in group if r.arm == baseline}
        for arm in dict.fromkeys(result.arm for result in group):
            own = [result for result in group if result.arm == arm]
            pairs = [
                (float(value(r)), base[r.scenario, r.seed], cluster_of(r))
                for r in own
                if (r.scenario, r.seed) in base
            ]
            yield Sample(
                arm, metric, [float(value(r)) for r in own], list(map(cluster_of, own)), pairs
            )


def compare(results: Sequence[GameResult], baseline: str = BASELINE) -> list[Row]:
    return [_row(sample, baseline) for sample in samples(results, baseline)]


def _row(sample: Sample, baseline: str) -> Row:
    measure = sample.metric.partition(":")[0]
    (least, most), counted = _BOUNDS[measure], measure == SUCCESS
    difference = None
    if sample.arm == baseline:
        difference = Estimate(0.0, 0.0, 0.0)
    elif sample.pairs:
        difference = estimate(*sample.gaps(), (least - most, most - least), counted)
    mean = estimate(sample.values, sample.clusters, (least, most), counted)
    n, kinds = len(sample.values), len(set(sample.clusters))
    return Row(sample.arm, sample.metric, n, kinds, mean, difference)


def cluster_of(result: GameResult) -> Cluster:
    return result.subject or result.seed
