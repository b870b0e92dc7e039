"""A run is a folder: `run.json`, and in `games/` a result and a record for each game."""

import logging
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing, contextmanager
from math import ceil
from pathlib import Path
from typing import Any, Self

from rag_agent.agent import Agent
from rag_agent.episode.endings import Ending
from rag_agent.episode.episode import Spectator
from rag_agent.facts.facts import Facts
from rag_agent.policies.policy import Policy, ServerDown
from rag_agent.runner import run_folder
from rag_agent.runner.job import GameResult, Job
from rag_agent.runner.manifest import Manifest, describe, describe_series
from rag_agent.runner.one_game import Explain, play_job
from rag_agent.runner.resources import Resources
from rag_agent.runner.run_folder import GAMES, RECORD
from rag_agent.runner.workers import Task, hang_limit, play_in_workers
from rag_base.atomic import remove_all_drafts
from rag_base.errors import Unfinished, UserError
from rag_base.lock import locked

CALLS_IN_A_STEP = 4  # slow calls to a server that must not be taken for a hang
_log = logging.getLogger(__name__)


class Run:
    def __init__(self, folder: Path, manifest: Manifest) -> None:
        self.folder, self.manifest = folder.absolute(), manifest

    @classmethod
    def open(cls, folder: Path) -> Self:
        if manifest := run_folder.read_manifest(folder):
            return cls(folder, manifest)
        if (folder / GAMES).is_dir():
            raise UserError(
                f"{folder} has games but no run.json. To restore it, give the command that played "
                f"them again, with --out {folder}. The games are kept."
            )
        raise UserError(f"No run at {folder}. Make one with: nethack-rag ablate --out {folder}")

    @classmethod
    def create(
        cls,
        jobs: Sequence[Job],
        resources: Resources,
        folder: Path,
        inside: bool = False,
        **origin: Any,
    ) -> Self:
        """Start a run, or resume or extend the one that is there.

        `inside` uses a subfolder named by fingerprint. `origin` is the `study` and `commands`.
        """
        resources.prepare(jobs)
        manifest = describe(jobs, resources).model_copy(update=origin)
        if inside:
            folder /= manifest.fingerprint
        return cls(folder, run_folder.claim(folder, manifest, jobs))

    def results(self) -> list[GameResult]:
        """Read the results of the games finished so far, in the order planned."""
        return list(filter(None, map(self.result, self.manifest.games)))

    def result(self, name: str) -> GameResult | None:
        result = run_folder.read_result(self.folder, name)
        if result and result.record:  # stored by name, so that the folder can be moved
            return result.model_copy(update={"record": str(self._record_path(name))})
        return result

    def unplayed(self, jobs: Sequence[Job]) -> list[Job]:
        """List the jobs still to play. A crashed one is among them: the machine may be at fault."""
        finished = self._finished(jobs)
        return [job for job in jobs if job.name not in finished]

    def play(
        self,
        jobs: Sequence[Job],
        resources: Resources,
        workers: int | None = None,
        spectator: Spectator | None = None,
        progress: Callable[[int, int], None] = lambda done, total: None,
        apart: bool = False,
        ray: str | None = None,
        hang_seconds: int | None = None,
        make_agent: Callable[[Policy, Facts], Agent] | None = None,
    ) -> Iterator[GameResult]:
        """Give the jobs' results in order, playing those that are missing.

        Each is stored the moment that it ends. With a spectator or `make_agent`, every job is
        played anew, in this process.
        `apart` plays in a process of its own even with one worker, and `ray` on the cluster at
        that address. Without `workers` there is one, or as many as the cluster has room for.
        """
        limit, here = hang_limit(hang_seconds), bool(spectator or make_agent)
        resources.pin(jobs)
        series = describe_series(jobs, resources.pinned)
        run_folder.refuse_changes(self.folder, self.manifest, series)
        resources.log_calls_in(self.folder)
        if resources.server:
            if ray is not None:
                raise UserError("Games that wait on a server need no cluster. Give --workers.")
            limit += ceil(CALLS_IN_A_STEP * resources.server.longest_call)

        def finish(tasks: Sequence[Task]) -> Generator[tuple[Job, GameResult], None, None]:
            if here or (ray is None and not apart and min(workers or 1, len(tasks)) == 1):
                agent, when = make_agent or Agent, Explain.AT_ONCE if here else Explain.AFTER
                for job, record in tasks:
                    yield job, play_job(job, resources, record, spectator, agent, when)
            elif ray is None:
                yield from play_in_workers(tasks, resources, workers or 1, limit)
            else:
                from rag_agent.runner.cluster.driver import play_on_cluster  # Ray is an extra

                yield from play_on_cluster(tasks, resources, workers, limit, ray)

        with self._lock():
            done = {} if here else self._finished(jobs)
            tasks = [(job, self._record_path(job.name)) for job in jobs if job.name not in done]
            progress(len(done), len(jobs))
            try:
                with closing(finish(tasks)) as finished:
                    for name in (job.name for job in jobs):
                        while name not in done:
                            job, result = next(finished)
                            self._store(job, result)
                            if result.fault == ServerDown.fault:  # as the next would find it
                                raise Unfinished(
                                    f"{result.cause}. Seed {job.seed} is recorded as crashed. "
                                    "Give the same command again to play it and the rest."
                                )
                            done[job.name] = result
                            progress(len(done), len(jobs))
                        yield done[name]
            except KeyboardInterrupt:
                _log.warning(
                    f"Stopped after {len(done)} of {len(jobs)} games. "
                    "Give the same command again to play the rest."
                )
                raise

    def _finished(self, jobs: Sequence[Job]) -> dict[str, GameResult]:
        stored = ((job.name, self.result(job.name)) for job in jobs)
        return {name: it for name, it in stored if it and it.ending is not Ending.CRASHED}

    def _store(self, job: Job, result: GameResult) -> None:
        record = result.record and Path(result.record).name
        run_folder.write_result(self.folder, job.name, result.model_copy(update={"record": record}))

    @contextmanager
    def _lock(self) -> Iterator[None]:
        with locked(self.folder):
            try:
                yield
            finally:
                remove_all_drafts(self.folder / GAMES)  # of killed workers, and killed commands

    def _record_path(self, name: str) -> Path:
        return self.folder / GAMES / f"{name}{RECORD}"
