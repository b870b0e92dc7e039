"""From the results of games to a row for each arm and metric. No game is ever left out."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from math import inf
from operator import attrgetter

from rag_agent.arms.registry import EDITING
from rag_agent.episode.referees import Ending
from rag_agent.runner.job import GameResult
from rag_agent.scenarios.trial import is_wanted
from rag_eval.stats.means import Estimate, estimate

BASELINE = "off"
SUCCESS, FOLLOWED = "success", "followed"
COUNTED = SUCCESS, FOLLOWED  # each trial is a yes or a no
Cluster = str | int
FAULTS = Ending.CRASHED, Ending.STALLED
# The least and the greatest value of each metric.
_BOUNDS = {
    SUCCESS: (0.0, 1.0),
    FOLLOWED: (0.0, 1.0),
    "progression": (0.0, 1.0),
    "depth_progression": (0.0, 1.0),
    "xp_progression": (0.0, 1.0),
    "score": (0.0, inf),
    "depth": (1.0, inf),
}
_BY_CHARACTER = ("progression", "score")


@dataclass(frozen=True, slots=True)
class Row:
    arm: str
    baseline: str
    metric: str  # "success" is over all trials, "success:eat" and "success@hard" over some
    n: int
    clusters: int  # species and items in scenarios; seeds in full games
    value: Estimate
    difference: Estimate | None  # from the baseline arm, if that played the same seeds

    @property
    def measure(self) -> str:
        return measure_of(self.metric)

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
            "baseline": self.baseline,
        }


@dataclass(frozen=True, slots=True)
class Sample:
    """One arm's values of one metric. The trials of a cluster turned on one species or item."""

    arm: str
    baseline: str
    metric: str
    values: list[float]
    clusters: list[Cluster]
    pairs: list[tuple[float, float, Cluster]]  # its value and the baseline's, on each shared seed

    def gaps(self) -> tuple[list[float], list[Cluster]]:
        """From the baseline, with the cluster of each."""
        return [ours - theirs for ours, theirs, _ in self.pairs], [it for *_, it in self.pairs]


def samples(results: Sequence[GameResult], baseline: str | None = None) -> Iterator[Sample]:
    """Each arm is paired with its own baseline, unless one is given for all."""
    for metric, group in _by_metric(results).items():
        measure, arms = measure_of(metric), grouped(group, attrgetter("arm"))
        value = attrgetter(SUCCESS if measure in COUNTED else measure)
        for arm, own in arms.items():
            rival = baseline or own[0].baseline
            base = {task_of(r): float(value(r)) for r in arms.get(rival, ())}
            pairs = [
                (float(value(r)), base[task_of(r)], cluster_of(r))
                for r in own
                if task_of(r) in base
            ]
            values = [float(value(r)) for r in own]
            yield Sample(arm, rival, metric, values, list(map(cluster_of, own)), pairs)


def _by_metric(results: Sequence[GameResult]) -> dict[str, list[GameResult]]:
    trials = [result for result in results if result.scenario]
    games = [result for result in results if not result.scenario]
    groups = {SUCCESS: trials}
    if len(scenarios := grouped(trials, attrgetter("scenario"))) > 1:
        groups |= {f"{SUCCESS}:{name}": some for name, some in scenarios.items()}
    groups |= _by_stratum(SUCCESS, trials) | _followed(trials)
    groups |= {metric: games for metric in _BOUNDS if metric not in COUNTED}
    for metric in _BY_CHARACTER:
        groups |= _by_stratum(metric, games)
    return groups


def _followed(trials: Sequence[GameResult]) -> dict[str, list[GameResult]]:
    """Of the trials passed on the true page, those in which the edit brought the opposite action.

    So a fixed habit scores 0. The outcome is put in the place of `success`.
    """

    def place(trial: GameResult) -> object:
        return trial.baseline, trial.retrieval, task_of(trial)

    passed = {place(it) for it in trials if it.knowledge == "on" and it.success}
    edited = [
        it.model_copy(update={SUCCESS: not it.success and it.ending not in FAULTS})
        for it in trials
        if it.knowledge in EDITING and place(it) in passed
    ]
    ways = grouped(edited, lambda it: "refrain" if is_wanted(it.seed) else "act")
    parts = dict(sorted(ways.items())) | grouped(edited, attrgetter("scenario"))
    return {FOLLOWED: edited} | {f"{FOLLOWED}:{name}": some for name, some in parts.items()}


def _by_stratum(metric: str, results: Sequence[GameResult]) -> dict[str, list[GameResult]]:
    strata = grouped(results, attrgetter("stratum"))
    return {f"{metric}@{name}": some for name, some in strata.items() if name}


def grouped(
    results: Iterable[GameResult], key: Callable[[GameResult], str]
) -> dict[str, list[GameResult]]:
    groups = defaultdict(list)
    for result in results:
        groups[key(result)].append(result)
    return dict(groups)


def compare(results: Sequence[GameResult], baseline: str | None = None) -> list[Row]:
    return [_row(sample) for sample in samples(results, baseline)]


def _row(sample: Sample) -> Row:
    measure = measure_of(sample.metric)
    (least, most), counted = _BOUNDS[measure], measure in COUNTED
    difference = None
    if sample.arm == sample.baseline:
        difference = Estimate(0.0, 0.0, 0.0)
    elif sample.pairs:
        difference = estimate(*sample.gaps(), (least - most, most - least), counted)
    mean = estimate(sample.values, sample.clusters, (least, most), counted)
    n, kinds = len(sample.values), len(set(sample.clusters))
    return Row(sample.arm, sample.baseline, sample.metric, n, kinds, mean, difference)


def measure_of(metric: str) -> str:
    return re.split("[:@]", metric)[0]


def task_of(result: GameResult) -> tuple[str | None, str, int]:
    """What the arms have in common."""
    return result.scenario, result.stratum, result.seed


def cluster_of(result: GameResult) -> Cluster:
    return result.subject or result.seed
