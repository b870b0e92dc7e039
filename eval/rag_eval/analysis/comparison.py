"""Compares arms: a row of figures for each arm and metric. No game is ever left out."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from math import inf
from typing import TypeVar

import numpy as np

from rag_agent.arms.registry import EDITING
from rag_agent.episode.endings import Ending
from rag_agent.runner.job import GameResult, Retrieval
from rag_agent.scenarios.catalogue import SCENARIOS
from rag_agent.scenarios.subjects import is_unseen
from rag_agent.scenarios.trial import is_wanted
from rag_eval.stats.means import Estimate, effective_number, estimate
from rag_eval.stats.resampling import bootstrap, holm, interquartile_mean, permutation_p

Key = TypeVar("Key")
Cluster = str | int

BASELINE = "off"
SUCCESS, FOLLOWED = "success", "followed"
COUNTED = SUCCESS, FOLLOWED  # each trial is a yes or a no
MAIN_METRICS = SUCCESS, "progression", "score"  # these also get tests and medians
FAULTS = Ending.CRASHED, Ending.STALLED
_GAME_MEASURES = "progression", "depth_progression", "xp_progression", "score", "depth"
_BOUNDS = {"score": (0.0, inf), "depth": (1.0, inf)}  # the others are shares
TWINS = ACT, REFRAIN = "act", "refrain"
HELD_OUT, SEEN = "held-out", "seen"
# With fewer units, the interval of a pass rate can run from 0 to 100%, and the results of full
# games are too skewed for theirs to hold.
FEWEST_KINDS, FEWEST_GAMES = 10, 20


@dataclass(frozen=True, slots=True)
class TooFew(Estimate):
    """An estimate whose interval is not worth showing."""

    why: str = ""


@dataclass(frozen=True)
class Row:
    """One arm's games for one metric, beside its baseline's. Figures are computed on first use."""

    metric: str  # "success" is over all trials; ":eat", "@hard" and "/act" narrow it to some
    arm: str
    games: Sequence[GameResult]
    baseline: str
    baseline_games: Sequence[GameResult]

    @cached_property
    def measure(self) -> str:
        return re.split("[:@/]", self.metric)[0]

    @property
    def twin(self) -> str:
        return self.metric.partition("/")[2]

    @property
    def n(self) -> int:
        return len(self.games)

    @property
    def clusters(self) -> int:
        return len(set(map(cluster_of, self.games)))

    @cached_property
    def pairs(self) -> list[tuple[GameResult, GameResult]]:
        """Each game with the baseline's on the same seed. The baseline itself has none."""
        theirs = {task_of(it): it for it in self.baseline_games if it.arm != self.arm}
        return [(it, theirs[task_of(it)]) for it in self.games if task_of(it) in theirs]

    @cached_property
    def gaps(self) -> tuple[list[float], list[Cluster]]:
        """The difference within each pair, and the cluster of each."""
        gaps = [self._value(ours) - self._value(theirs) for ours, theirs in self.pairs]
        return gaps, [cluster_of(ours) for ours, _ in self.pairs]

    @cached_property
    def value(self) -> Estimate:
        bounds = _BOUNDS.get(self.measure, (0.0, 1.0))
        return estimate(*self._sample, bounds, self.measure in COUNTED)

    @cached_property
    def difference(self) -> Estimate | None:
        most = inf if self.measure in _BOUNDS else 1.0
        return estimate(*self.gaps, (-most, most), self.measure in COUNTED) if self.pairs else None

    @cached_property
    def shown_value(self) -> Estimate:
        return readable(self.value, self.games)

    @cached_property
    def shown_difference(self) -> Estimate | None:
        return self.difference and readable(self.difference, [ours for ours, _ in self.pairs])

    @cached_property
    def robust(self) -> dict[str, Estimate]:
        """The median, the interquartile mean and the chance of beating the baseline."""
        if self.metric not in MAIN_METRICS:
            return {}
        found, (gaps, paired) = {}, self.gaps
        if self.metric != SUCCESS:  # a pass or a failure has no useful median
            values, clusters = self._sample
            sides = [list(map(self._value, side)) for side in zip(*self.pairs, strict=True)]
            for name, statistic in (("median", np.median), ("iqm", interquartile_mean)):
                found[name] = bootstrap(statistic, clusters, values)
                if sides:
                    found[f"{name}_difference"] = bootstrap(statistic, paired, *sides)
        if gaps:
            wins = [(gap > 0) + (gap == 0) / 2 for gap in gaps]
            found["improvement"] = estimate(wins, paired, (0, 1), counted=True)
        return found

    @cached_property
    def p(self) -> float | None:
        return permutation_p(*self.gaps) if self.pairs else None

    @property
    def _sample(self) -> tuple[list[float], list[Cluster]]:
        return list(map(self._value, self.games)), list(map(cluster_of, self.games))

    def _value(self, game: GameResult) -> float:
        return float(getattr(game, SUCCESS if self.measure in COUNTED else self.measure))


def compare(results: Sequence[GameResult], baseline: str | None = None) -> list[Row]:
    """Make a row for each metric and arm, paired with its own baseline or the one given."""
    rows = []
    for metric, group in _by_metric(results).items():
        arms = by_arm(group)
        for arm, games in arms.items():
            rival = baseline or games[0].baseline
            rows.append(Row(metric, arm, games, rival, arms.get(rival, [])))
    return rows


def readable(value: Estimate, games: Sequence[GameResult]) -> Estimate:
    """Withhold an interval that rests on too few units, and say how many it needs."""
    sizes = Counter(map(cluster_of, games)).values()
    needed = FEWEST_KINDS if games[0].scenario else FEWEST_GAMES
    if round(effective_number(sizes)) >= needed:
        return value
    unit = "kinds" if any(game.subject for game in games) else "seeds"
    why = f"needs {needed} {unit}" if len(sizes) < needed else f"uneven {unit}"
    return TooFew(value.mean, why=why)


def corrected_ps(rows: Sequence[Row]) -> dict[tuple[str, str], float]:
    """Return p-values by main metric and arm, corrected for the number of arms."""
    found: dict[tuple[str, str], float] = {}
    for metric in MAIN_METRICS:
        ps = {(metric, it.arm): it.p for it in rows if it.metric == metric and it.p is not None}
        found.update(zip(ps, holm(list(ps.values())), strict=True))
    return found


def _by_metric(results: Sequence[GameResult]) -> dict[str, list[GameResult]]:
    trials = [result for result in results if result.scenario]
    games = [result for result in results if not result.scenario]
    groups = {SUCCESS: trials}
    if len(scenarios := grouped(trials, lambda it: f"{SUCCESS}:{it.scenario}")) > 1:
        groups |= scenarios
    groups |= _by_stratum(SUCCESS, trials) | _by_split(trials)
    groups |= {
        f"{metric}/{twin}": [it for it in some if twin_of(it) == twin]
        for metric, some in groups.items()
        for twin in TWINS
    }
    groups |= _followed(trials)
    groups |= dict.fromkeys(_GAME_MEASURES, games)
    return groups | _by_stratum("progression", games) | _by_stratum("score", games)


def _by_stratum(metric: str, results: Sequence[GameResult]) -> dict[str, list[GameResult]]:
    return grouped((it for it in results if it.stratum), lambda it: f"{metric}@{it.stratum}")


def _by_split(trials: Sequence[GameResult]) -> dict[str, list[GameResult]]:
    """Set the trials on held-out subjects apart from those on borrowed ones, if there are both."""
    drawn = (it for it in trials if it.scenario in SCENARIOS)
    found = grouped(drawn, lambda it: HELD_OUT if is_unseen(it.subject or "", it.seed) else SEEN)
    return {f"{SUCCESS}@{it}": found[it] for it in (HELD_OUT, SEEN)} if len(found) > 1 else {}


def _followed(trials: Sequence[GameResult]) -> dict[str, list[GameResult]]:
    """Group the trials on edited pages, with `success` set to whether the choice followed the edit.

    Only those that were passed on the true page count, so that a fixed habit scores 0.
    """

    def key(trial: GameResult) -> object:
        return trial.policy, trial.baseline, trial.retrieval, task_of(trial)

    passed = {key(it) for it in trials if it.knowledge == "on" and it.success}
    edited = [
        it.model_copy(update={SUCCESS: not it.success and it.ending not in FAULTS})
        for it in trials
        if it.knowledge in EDITING and key(it) in passed
    ]
    ways = grouped(edited, lambda it: REFRAIN if is_wanted(it.seed) else ACT)
    parts = dict(sorted(ways.items())) | grouped(edited, lambda it: str(it.scenario))
    return {FOLLOWED: edited} | {f"{FOLLOWED}:{name}": some for name, some in parts.items()}


def leading_arms(results: Sequence[GameResult]) -> list[GameResult]:
    """Return a game of each policy's main arm: `on` with the default retrieval, or its first."""
    reading = {it.arm: it for it in results if it.knowledge != BASELINE and not is_reference(it)}
    return [
        min(arms, key=lambda it: (it.knowledge != "on", _method(it) != Retrieval()))
        for arms in grouped(reading.values(), lambda it: it.baseline).values()
    ]


def index_rivals(results: Iterable[GameResult]) -> dict[str, str]:
    """Map each arm of a later index to the arm that differs only in reading the first."""
    arms = {it.arm: it for it in results if it.retrieval.index and not is_reference(it)}
    alike = grouped(arms.values(), lambda it: (it.baseline, it.knowledge, _method(it)))
    return {later.arm: first.arm for first, *others in alike.values() for later in others}


def _method(game: GameResult) -> Retrieval:
    return game.retrieval.model_copy(update={"index": ""})


def is_reference(game: GameResult) -> bool:
    """Say whether the game is one of a study's `references`, whose arms bear their names."""
    return game.arm == game.policy


def grouped(
    results: Iterable[GameResult], key: Callable[[GameResult], Key]
) -> dict[Key, list[GameResult]]:
    groups = defaultdict(list)
    for result in results:
        groups[key(result)].append(result)
    return dict(groups)


def by_arm(results: Iterable[GameResult]) -> dict[str, list[GameResult]]:
    return grouped(results, lambda it: it.arm)


def twin_of(trial: GameResult) -> str | None:
    """Say whether a trial calls for its scenario's act or for refraining from it.

    Both twins of `cross` and of an instruction call for acting, so those are not split.
    """
    if not (trial.twinned or trial.scenario in SCENARIOS) or trial.scenario == "cross":
        return None
    return ACT if is_wanted(trial.seed) else REFRAIN


def task_of(result: GameResult) -> tuple[str | None, str, int, str | None]:
    """Return what paired games have in common. Another version may draw another subject."""
    return result.scenario, result.stratum, result.seed, result.subject


def cluster_of(result: GameResult) -> Cluster:
    """Return the unit of the intervals: a trial's class of monsters or item, or else the seed."""
    return result.kind or result.subject or result.seed
