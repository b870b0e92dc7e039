"""Measures the runner's overhead and a second worker's gain, against a bare loop over the games."""

import platform
import time
from collections.abc import Callable, Mapping, Sequence
from math import inf
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

from typer import Argument, Option

from benchmarks.figures import markdown, mean
from rag_agent.runner.job import Job
from rag_agent.runner.one_game import play_job
from rag_agent.runner.plan import plan_games
from rag_agent.runner.resources import Resources
from rag_agent.runner.run import Run
from rag_agent.runner.workers import cores
from rag_cli.terminal import progress, say
from rag_eval.analysis.wording import PLAIN, SHARE, figure
from rag_eval.stats.means import estimate

BARE = 0  # in place of a number of workers
_WAYS = BARE, 1, 2
_SCENARIO = "eat"

Seconds = Mapping[int, float]  # of one repeat, by the number of workers


def benchmark(
    folder: Path,
    *,
    seed: int,
    games: int,
    max_steps: int,
    trials: int,
    repeats: int,
    progress: Callable[[int, int], None],
) -> str:
    """Return Markdown. Nothing stays in the folder, which only chooses the disk."""
    full = plan_games(seed=seed, games=games, policy="oracle", knowledge="off", max_steps=max_steps)
    short = plan_games(
        seed=seed, games=trials, policy="oracle", knowledge="off", scenario=_SCENARIO
    )
    one_step = [full[0].model_copy(update={"max_steps": 1})]
    loads = {f"Games of at most {max_steps:,} steps": full, f"Trials of `{_SCENARIO}`": short}
    folder.mkdir(parents=True, exist_ok=True)
    _time([full[0], short[0]], BARE, folder)  # so that the bare loop is timed at its best

    starts: list[float] = []
    timed: dict[str, list[Seconds]] = {name: [] for name in loads}
    for repeat in range(repeats):
        starts.append(_time(one_step, 1, folder))
        # In turns, so that a machine which warms up or slows down favours none of them.
        ways = _WAYS[repeat % len(_WAYS) :] + _WAYS[: repeat % len(_WAYS)]
        for name, jobs in loads.items():
            progress(sum(map(len, timed.values())), repeats * len(loads))
            timed[name].append({workers: _time(jobs, workers, folder) for workers in ways})
    progress(repeats * len(loads), repeats * len(loads))

    columns = [_figures(len(loads[name]), timed[name], starts) for name in loads]
    rows = [(measure, *(column[measure] for column in columns)) for measure in columns[0]]
    return (
        "### The runner\n\n"
        f"`oracle`, seeds from {seed:,}, on {platform.machine()} with {cores()} cores. "
        f"Means of {repeats} repeats, with 95% intervals. "
        f"A run of one game of one step, which is the start, takes {_mean(starts)} s.\n\n"
        + markdown(("Measure", *loads), rows)
    )


def _time(jobs: Sequence[Job], workers: int, folder: Path) -> float:
    """Time the jobs. The bare loop writes records too, since they are part of play."""
    resources = Resources(index=Path())  # never opened
    with TemporaryDirectory(dir=folder) as scratch:
        started = time.perf_counter()
        if workers == BARE:
            for job in jobs:
                play_job(job, resources, Path(scratch) / f"{job.name}.jsonl.gz")
        else:
            run = Run.create(jobs, resources, Path(scratch))
            list(run.play(jobs, resources, workers, apart=True))
        return time.perf_counter() - started


def _figures(games: int, whole: Sequence[Seconds], starts: Sequence[float]) -> dict[str, str]:
    steady = [
        {BARE: it[BARE], 1: it[1] - start, 2: it[2] - start}
        for it, start in zip(whole, starts, strict=True)
    ]
    return {
        "n": str(games),
        "Games a second, bare loop": _mean([games / it[BARE] for it in whole]),
        "with 1 worker": _mean([games / it[1] for it in whole]),
        "with 2 workers": _mean([games / it[2] for it in whole]),
        "2 workers against 1 (target: 1.8 times)": _mean([it[1] / it[2] for it in whole]),
        "the same gain, less the start": _mean([it[1] / it[2] for it in steady]),
        "The runner's cost (target: under 5%)": _cost(whole),
        "the same cost, less the start": _cost(steady),
    }


def _cost(repeats: Sequence[Seconds]) -> str:
    return figure(mean([it[1] / it[BARE] - 1 for it in repeats]), SHARE)


def _mean(values: Sequence[float]) -> str:
    return figure(estimate(values, range(len(values)), bounds=(0, inf)), PLAIN)


def main(
    folder: Annotated[Path, Argument(help="A folder on the disk to measure. Nothing stays in it.")],
    seed: Annotated[int, Option(help="The first seed.")] = 1_000_000,
    games: Annotated[int, Option(min=2, help="Full games in each run.")] = 16,
    max_steps: Annotated[int, Option(help="End a full game after this many keys.")] = 5_000,
    trials: Annotated[int, Option(min=2, help="Trials of a scenario in each run.")] = 400,
    repeats: Annotated[int, Option(min=1, help="Times to repeat each run.")] = 3,
) -> None:
    """Measure what the runner costs, and what a second worker gains. Prints Markdown."""
    with progress("Timing") as advance:
        section = benchmark(
            folder,
            seed=seed,
            games=games,
            max_steps=max_steps,
            trials=trials,
            repeats=repeats,
            progress=advance,
        )
    say(section)
