"""Puts the same recorded decisions to each player of the headline study."""

import json
import os
import signal
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack
from functools import cache, partial
from multiprocessing import get_context

from rag_agent.runner.job import GameResult, Job, file_name
from rag_agent.runner.resources import Resources
from rag_agent.runner.run import Run
from rag_eval.analysis.comparison import grouped
from rag_eval.analysis.decision_summary import replay_decisions
from rag_eval.report.files import write
from rag_eval.studies.headline.design import REPLAYED_ARM, Design

Rows = list[dict[str, object]]
Advance = Callable[[int, int], None]


def replayed_shares(
    design: Design, resources: Resources, run: Run, workers: int, advance: Advance
) -> Iterator[dict[str, object]]:
    recorded = [it for it in run.results() if it.arm == REPLAYED_ARM and it.record]
    by_seed = grouped(recorded, lambda game: str(game.seed)).values()
    # One game of each seed, by each character in turn.
    games = [same[at % len(same)] for at, same in enumerate(by_seed)][: design.replayed]
    jobs, ask = design.replays(), partial(_replay, games, run, design.decisions)
    advance(0, len(jobs))
    with ExitStack() as stack:
        answers: Iterator[Rows] = (ask(resources, job) for job in jobs)
        if workers > 1:
            context, load = get_context("spawn"), resources.for_worker()
            pool = ProcessPoolExecutor(min(workers, len(jobs)), context, _hire, (load,))
            answers = stack.enter_context(pool).map(partial(_in_worker, ask), jobs)
        for done, rows in enumerate(answers, 1):
            advance(done, len(jobs))
            yield from rows


_hired: list[Callable[[], Resources]] = []  # in a worker


def _hire(load: Callable[[], Resources]) -> None:
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # so that Ctrl+C ends it with no traceback
    os.environ.setdefault("OMP_NUM_THREADS", "1")
    _hired.append(cache(load))


def _in_worker(ask: Callable[[Resources, Job], Rows], job: Job) -> Rows:
    return ask(_hired[0](), job)


def _replay(
    games: Sequence[GameResult], run: Run, decisions: int, resources: Resources, job: Job
) -> Rows:
    """Its figures are kept beside its flips, so that a study taken up again does not repeat it."""
    name = file_name(f"{REPLAYED_ARM}-to-{job.policy}-{job.knowledge}-{len(games)}x{decisions}")
    flips, kept = (run.folder / "decisions" / f"{name}{it}" for it in (".jsonl", ".json"))
    if not kept.is_file():
        summary = replay_decisions(games, job, resources, flips, most=decisions)
        write(kept, json.dumps(summary.fields(job.arm)))
    rows: Rows = json.loads(kept.read_bytes())
    return rows
