"""What a study will cost and what it can show, before it is played."""

from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from statistics import fmean

from rag_agent.policies.lm.prompting import Mode
from rag_agent.runner.job import GameResult, Job
from rag_agent.runner.players import TRAINED
from rag_base.errors import UserError
from rag_eval.analysis.comparison import BASELINE, SUCCESS, grouped, samples
from rag_eval.analysis.wording import leading_arms
from rag_eval.stats.means import detectable, spread

# For planning, rounded from the runs in docs/results.md. A policy of the user's own is taken to be
# as quick as `scripted`.
_TRIAL_SECONDS = {**dict.fromkeys(TRAINED, 0.08), "lm": 0.3, "oracle": 0.05, "scripted": 0.05}
_GAME_SECONDS = {**dict.fromkeys(TRAINED, 16.0), "lm": 13.0, "oracle": 8.0, "scripted": 5.0}
_STEP_SECONDS = {
    **dict.fromkeys(TRAINED, 0.0014),
    "lm": 0.004,
    "oracle": 0.0005,
    "scripted": 0.0005,
}
# A model that chooses is asked at every decision, and one comes about every third step.
_CHOOSING_TRIAL_SECONDS, _CHOOSING_STEP_SECONDS, _CHOOSING_STEPS = 10.0, 0.7, 5000
_START_SECONDS = 15  # to load the models
# The standard deviation of on minus off, for one species or for one seed.
_SPREADS = {SUCCESS: 0.5, "progression": 0.19}
_SEEDS_SEEN = 400  # of a scenario, which by then has gone through its subjects


@dataclass(frozen=True, slots=True)
class Forecast:
    arms: int
    trials: int
    games: int
    seconds: float
    workers: int
    measured: bool  # from an earlier run
    effects: dict[str, float | None]  # the smallest detectable, by metric; None if nothing is

    def fields(self) -> dict[str, object]:
        """The command line's JSON."""
        counts = {"games": self.trials + self.games, "trials": self.trials, "arms": self.arms}
        effects = {f"detectable_{metric}": effect for metric, effect in self.effects.items()}
        return {**counts, "seconds": round(self.seconds), "workers": self.workers, **effects}

    def sentences(self) -> Iterator[str]:
        yield (
            f"{self.trials + self.games:,} games in {self.arms} arms: "
            f"{self.trials:,} scenario trials and {self.games:,} full games."
        )
        yield f"About {_duration(self.seconds)} with --workers {self.workers}."
        for metric, effect in self.effects.items():
            flag = "--pairs" if metric == SUCCESS else "--games"
            yield (
                f"The smallest difference in {metric} that it would detect four times in five: "
                + (f"{100 * effect:.1f} points." if effect else f"none. Raise {flag}.")
            )
        if not self.measured:
            yield "This assumes the default models on a CPU. To go by a run, add --like RUN."


def forecast(
    jobs: Sequence[Job], workers: int, like: Sequence[GameResult] | None = None
) -> Forecast:
    """`like` is an earlier run, whose times and spreads take the place of the usual ones."""
    workers, trials = min(workers, len(jobs)), sum(1 for job in jobs if job.scenario)
    measured = {
        kind: fmean(game.seconds for game in games)
        for kind, games in grouped(like or (), _kind).items()
    }
    seconds = sum(measured.get(_kind(job)) or _usual_seconds(job) for job in jobs)
    spreads = _SPREADS if like is None else _SPREADS | _spreads(like)
    one_arm = [job for job in jobs if job.arm == jobs[0].arm]
    clusters = {
        SUCCESS: _subjects([job for job in one_arm if job.scenario]),
        "progression": Counter[Hashable](job.seed for job in one_arm if not job.scenario),
    }
    effects = {
        metric: detectable(spreads[metric], list(sizes.values()), counted=metric == SUCCESS)
        for metric, sizes in clusters.items()
        if sizes
    }
    arms = len({job.arm for job in jobs})
    total = _START_SECONDS + seconds / workers
    return Forecast(arms, trials, len(jobs) - trials, total, workers, like is not None, effects)


def _duration(seconds: float) -> str:
    minutes = max(round(seconds / 60), 1)
    return f"{minutes} min" if minutes < 90 else f"{minutes / 60:,.1f} h"


def _kind(game: Job | GameResult) -> str:
    return f"{game.policy}, {game.knowledge == BASELINE}, {game.scenario}"


def _usual_seconds(job: Job) -> float:
    if job.prompting.mode is Mode.CHOOSE:
        whole = _CHOOSING_STEP_SECONDS * min(job.max_steps, _CHOOSING_STEPS)
        return _CHOOSING_TRIAL_SECONDS if job.scenario else whole
    policy = job.policy if job.policy in _GAME_SECONDS else "scripted"
    if job.scenario:
        return _TRIAL_SECONDS[policy]
    return min(
        _GAME_SECONDS[policy], _TRIAL_SECONDS[policy] + job.max_steps * _STEP_SECONDS[policy]
    )


def _subjects(trials: Sequence[Job]) -> Counter[Hashable]:
    """The number of trials in each cluster."""
    early = (job for job in trials if job.custom or job.seed < trials[0].seed + _SEEDS_SEEN)
    return Counter(((trial := job.trial()) and trial.subject) or job.seed for job in early)


def _spreads(results: Sequence[GameResult]) -> dict[str, float]:
    if not (leading := leading_arms(results)):
        raise UserError("That run does not compare arms. Give --like a run of `ablate`.")
    found = {
        sample.metric: spread(*sample.gaps())
        for sample in samples(results)
        if sample.arm == leading[0].arm and sample.metric in _SPREADS and sample.pairs
    }
    return {metric: value for metric, value in found.items() if value}
