"""A run is a folder: `run.json`, and in `games/` a result and a record for each game."""

import logging
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing, contextmanager
from math import ceil
from pathlib import Path
from typing import Self, TypeVar

from pydantic import BaseModel, ValidationError

from rag_agent.agent import Agent
from rag_agent.episode.endings import Ending
from rag_agent.episode.episode import Spectator
from rag_agent.facts.facts import Facts
from rag_agent.policies.policy import Policy, ServerDown
from rag_agent.runner.job import GameResult, Job
from rag_agent.runner.manifest import Manifest, describe
from rag_agent.runner.one_game import Explain, play_job
from rag_agent.runner.resources import Resources
from rag_agent.runner.workers import Task, hang_limit, play_in_workers
from rag_base.atomic import remove_all_drafts, replacing
from rag_base.errors import Unfinished, UserError
from rag_base.lock import locked

CALLS_IN_A_STEP = 4  # slow calls to a server that must not be taken for a hang
_MANIFEST = "run.json"
_Model = TypeVar("_Model", bound=BaseModel)
_log = logging.getLogger(__name__)


class Run:
    def __init__(self, folder: Path, manifest: Manifest) -> None:
        self.folder, self.manifest = folder.absolute(), manifest

    @classmethod
    def open(cls, folder: Path) -> Self:
        if not (folder / _MANIFEST).is_file():
            raise UserError(f"No run at {folder}. Make one with: nethack-rag ablate --out {folder}")
        return cls(folder, _read(folder / _MANIFEST, Manifest))

    @classmethod
    def create(
        cls, jobs: Sequence[Job], resources: Resources, folder: Path, inside: bool = False
    ) -> Self:
        """Start a run, or take up the same one again. `inside` names it by its fingerprint."""
        resources.prepare(jobs)
        manifest = describe(jobs, resources)
        if inside:
            folder /= manifest.fingerprint
        if (folder / _MANIFEST).exists():
            if (earlier := cls.open(folder).manifest).fingerprint != manifest.fingerprint:
                raise UserError(
                    f"{folder} holds a run that differs in: {_differences(earlier, manifest)}. "
                    "Give --out a new folder, or delete that one."
                )
        elif folder.is_file() or (folder / "games").exists() or (folder / "report").exists():
            raise UserError(f"{folder} is in use for something else. Give --out a new folder.")
        _write(folder / _MANIFEST, manifest)
        return cls(folder, manifest)

    def results(self) -> list[GameResult]:
        """Of the games finished so far, in the order planned."""
        return list(filter(None, map(self.result, self.manifest.games)))

    def result(self, name: str) -> GameResult | None:
        try:
            result = _read(self._result_path(name), GameResult)
        except FileNotFoundError:
            return None
        # Records are stored by name, so that the folder can be moved.
        return result.model_copy(update={"record": result.record and str(self._record_path(name))})

    def unplayed(self, jobs: Sequence[Job]) -> list[Job]:
        """A crashed game is among them, since its cause may have been the machine's."""
        settled = self._settled(jobs)
        return [job for job in jobs if job.name not in settled]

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
        resources.log_calls_in(self.folder)
        if resources.server:
            if ray is not None:
                raise UserError("Games that wait on a server need no cluster. Give --workers.")
            limit += ceil(CALLS_IN_A_STEP * resources.server.longest_call)

        def finish(tasks: Sequence[Task]) -> Generator[tuple[Job, GameResult], None, None]:
            if here or (ray is None and not apart and min(workers or 1, len(tasks)) == 1):
                when = Explain.AT_ONCE if here else Explain.AFTER
                for job, record in tasks:
                    yield (
                        job,
                        play_job(job, resources, record, spectator, make_agent or Agent, when),
                    )
            elif ray is None:
                yield from play_in_workers(tasks, resources, workers or 1, limit)
            else:
                from rag_agent.runner.cluster.driver import play_on_cluster  # Ray is an extra

                yield from play_on_cluster(tasks, resources, workers, limit, ray)

        with self._lock():
            done = {} if here else self._settled(jobs)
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

    def _settled(self, jobs: Sequence[Job]) -> dict[str, GameResult]:
        stored = ((job.name, self.result(job.name)) for job in jobs)
        return {name: it for name, it in stored if it and it.ending is not Ending.CRASHED}

    def _store(self, job: Job, result: GameResult) -> None:
        record = result.record and Path(result.record).name
        _write(self._result_path(job.name), result.model_copy(update={"record": record}))

    @contextmanager
    def _lock(self) -> Iterator[None]:
        with locked(self.folder):
            try:
                yield
            finally:
                remove_all_drafts(self.folder / "games")  # of killed workers, and killed commands

    def _result_path(self, name: str) -> Path:
        return self.folder / "games" / f"{name}.json"

    def _record_path(self, name: str) -> Path:
        return self.folder / "games" / f"{name}.jsonl.gz"


def _differences(earlier: Manifest, now: Manifest) -> str:
    if not earlier.parts:  # from a version before they were recorded
        return "code"
    labels = earlier.parts | now.parts
    return ", ".join(it for it in labels if earlier.parts.get(it) != now.parts.get(it))


def _read(path: Path, kind: type[_Model]) -> _Model:
    try:
        return kind.model_validate_json(path.read_bytes())
    except ValidationError as error:
        raise UserError(
            f"{path} is damaged, or was written by a newer nethack-rag. "
            "Upgrade, or delete the file and play the run again."
        ) from error


def _write(path: Path, content: BaseModel) -> None:
    with replacing(path) as draft:
        draft.write_text(content.model_dump_json(indent=1) + "\n", encoding="utf-8")
