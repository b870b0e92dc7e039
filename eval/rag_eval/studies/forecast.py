"""Predicts how long a study will take and what it can detect, before it is played."""

from collections import Counter
from collections.abc import Hashable, Iterator, Mapping, Sequence
from statistics import fmean

from rag_agent.policies.lm.prompting import Mode
from rag_agent.runner.job import GameResult, Job
from rag_agent.runner.resources.policies import TRAINED
from rag_base.errors import UserError
from rag_eval.analysis.comparison import BASELINE, SUCCESS, compare, grouped, leading_arms
from rag_eval.stats.means import cluster_deviation, detectable

# Seconds for a trial, for a step and for a full game, rounded from the runs in docs/results.md.
_SECONDS = {
    **dict.fromkeys(TRAINED, (0.08, 0.0014, 16.0)),
    "lm": (0.3, 0.004, 13.0),
    **dict.fromkeys(("oracle", "parser"), (0.05, 0.0005, 8.0)),
}
_SCRIPTED_SECONDS = 0.05, 0.0005, 5.0  # and those of a user's own policy
_CHOOSING_SECONDS = 10.0, 0.7, 3500.0  # for a language model that is asked at every decision
_START_SECONDS = 15  # to load the models
# The standard deviation of on minus off, for one species or for one seed.
_DEVIATIONS = {SUCCESS: 0.5, "progression": 0.19}
_SEEDS_SEEN = 400  # by this many seeds a scenario has used all its species or items


def forecast(
    jobs: Sequence[Job], workers: int, like: Sequence[GameResult] | None = None
) -> dict[str, float | None]:
    """Estimate a study's size, time and detectable effects, from the earlier run `like` if any."""
    workers, earlier = min(workers, len(jobs)), grouped(like or (), _kind)
    measured = {kind: fmean(game.seconds for game in games) for kind, games in earlier.items()}
    seconds = sum(measured.get(_kind(job)) or usual_seconds(job) for job in jobs)
    found: dict[str, float | None] = {
        "games": len(jobs),
        "trials": sum(1 for job in jobs if job.scenario),
        "arms": len({job.arm for job in jobs}),
        "seconds": round(_START_SECONDS + seconds / workers),
        "workers": workers,
    }
    deviations = _DEVIATIONS if like is None else _DEVIATIONS | _deviations(like)
    for metric, deviation in deviations.items():
        trials = metric == SUCCESS
        if own := [it for it in jobs if it.arm == jobs[0].arm and bool(it.scenario) == trials]:
            found[f"detectable_{metric}"] = detectable(deviation, _cluster_sizes(own), trials)
    return found


def sentences(found: Mapping[str, float | None]) -> Iterator[str]:
    """Put a forecast into words."""
    games, trials, seconds = (found[name] or 0 for name in ("games", "trials", "seconds"))
    yield (
        f"{games:,} games in {found['arms']} arms: "
        f"{trials:,} scenario trials and {games - trials:,} full games."
    )
    minutes = max(round(seconds / 60), 1)
    duration = f"{minutes} min" if minutes < 90 else f"{minutes / 60:,.1f} h"
    yield f"About {duration} with --workers {found['workers']}."
    for metric, flag in ((SUCCESS, "--pairs"), ("progression", "--games")):
        if (key := f"detectable_{metric}") in found:
            size = f"{100 * it:.1f} points" if (it := found[key]) else f"none. Raise {flag}"
            yield f"Smallest difference in {metric} detectable with 80% power: {size}."


def _kind(game: Job | GameResult) -> tuple[object, ...]:
    return game.policy, game.knowledge == BASELINE, game.scenario


def usual_seconds(job: Job) -> float:
    usual = _SECONDS.get(job.policy, _SCRIPTED_SECONDS)
    trial, step, game = _CHOOSING_SECONDS if job.prompting.mode is Mode.CHOOSE else usual
    return trial if job.scenario else min(game, trial + job.max_steps * step)


def _cluster_sizes(jobs: Sequence[Job]) -> list[int]:
    last = jobs[0].seed + _SEEDS_SEEN
    seen = (job for job in jobs if job.custom or not job.scenario or job.seed < last)
    sizes = Counter[Hashable](((trial := job.trial()) and trial.kind) or job.seed for job in seen)
    return list(sizes.values())


def _deviations(results: Sequence[GameResult]) -> dict[str, float]:
    if not (leading := leading_arms(results)):
        raise UserError("That run does not compare arms. Give --like a run of `ablate`.")
    rows = (it for it in compare(results) if it.arm == leading[0].arm and it.metric in _DEVIATIONS)
    return {row.metric: value for row in rows if (value := cluster_deviation(*row.gaps))}
