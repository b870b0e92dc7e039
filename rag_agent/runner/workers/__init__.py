"""Play jobs in worker processes on this machine."""

import os
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from multiprocessing.connection import wait
from pathlib import Path

from rag_agent.runner.job import GameResult, Job
from rag_agent.runner.resources import Resources
from rag_agent.runner.workers.process import Worker, WorkerSetup
from rag_base.errors import UserError

Task = tuple[Job, Path]  # with the place for its record

HANG_VARIABLE = "NETHACK_RAG_HANG_SECONDS"
USUAL_HANG_SECONDS = 600  # one step of a large model on a CPU can ask questions for minutes
MAX_HANG_SECONDS = 1_000_000


def cores() -> int:
    return len(os.sched_getaffinity(0))


def hang_limit(seconds: int | None) -> int:
    """Give the seconds that a worker may go without a step. The default is the environment's."""
    typed = os.environ.get(HANG_VARIABLE, "").strip() if seconds is None else str(seconds)
    try:
        limit = int(typed or USUAL_HANG_SECONDS)
    except ValueError:
        limit = 0
    if not 1 <= limit <= MAX_HANG_SECONDS:
        raise UserError(
            f"The limit on a hang ({HANG_VARIABLE}) is {typed!r}. "
            f"Give a whole number of seconds from 1 to {MAX_HANG_SECONDS:,}."
        )
    return limit


def play_in_workers(
    tasks: Sequence[Task], resources: Resources, workers: int, hang_seconds: int
) -> Iterator[tuple[Job, GameResult]]:
    """Play the tasks, and give each result as its game ends."""
    workers = min(workers, len(tasks))
    resources.unload()
    setup = WorkerSetup(resources.for_worker(), max(cores() // workers, 1), hang_seconds)
    with start_workers(setup, workers) as pool:
        yield from distribute(tasks, pool)


@contextmanager
def start_workers(setup: WorkerSetup, count: int) -> Iterator[list[Worker]]:
    with ExitStack() as stack:
        yield [stack.enter_context(closing(Worker(setup))) for _ in range(count)]


def distribute(tasks: Sequence[Task], pool: Sequence[Worker]) -> Iterator[tuple[Job, GameResult]]:
    queue, busy = deque(tasks), list(pool[: len(tasks)])
    for worker in busy:
        worker.begin(*queue.popleft())
    while busy:
        ready = wait([worker.pipe for worker in busy])
        for worker in [worker for worker in busy if worker.pipe in ready]:
            if result := worker.collect():
                job = worker.job
                if queue:  # first, so that it plays while the driver stores the result
                    worker.begin(*queue.popleft())
                else:
                    busy.remove(worker)
                yield job, result
