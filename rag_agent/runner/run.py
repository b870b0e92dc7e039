"""A run is a folder: `run.json`, and in `games/` a result and a record for each game."""

from collections import deque
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Self, TypeVar

from filelock import FileLock, Timeout
from pydantic import BaseModel, ValidationError

from rag_agent.episode.episode import Spectator
from rag_agent.episode.referees import Ending
from rag_agent.runner.job import GameResult, Job
from rag_agent.runner.manifest import Manifest, describe
from rag_agent.runner.one_game import play_job
from rag_agent.runner.resources import Resources
from rag_agent.runner.workers import play_in_workers
from wiki_crawler.atomic import remove_all_drafts, replacing
from wiki_crawler.errors import UserError

_MANIFEST = "run.json"
_Model = TypeVar("_Model", bound=BaseModel)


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
            if cls.open(folder).manifest.fingerprint != manifest.fingerprint:
                raise UserError(
                    f"{folder} holds a run with other settings, code, model or index. "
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
        if not self._result_path(name).exists():
            return None
        result = _read(self._result_path(name), GameResult)
        # Records are stored by name, so that the folder can be moved.
        return result.model_copy(update={"record": result.record and str(self._record_path(name))})

    def unplayed(self, jobs: Sequence[Job]) -> list[Job]:
        """A crashed game is among them, since its cause may have been the machine's."""
        stored = ((job, self.result(job.name)) for job in jobs)
        return [job for job, result in stored if not result or result.ending is Ending.CRASHED]

    def play(
        self,
        jobs: Sequence[Job],
        resources: Resources,
        workers: int = 1,
        spectator: Spectator | None = None,
        progress: Callable[[int, int], None] = lambda done, total: None,
        apart: bool = False,
    ) -> Iterator[GameResult]:
        """Give the jobs' results in order, playing those that are missing.

        Each is stored the moment that it ends. A spectator is shown every job, in this process.
        `apart` plays in a process of its own even with one worker.
        """
        with self._lock():
            todo = list(jobs) if spectator else self.unplayed(jobs)
            waiting, queue = {job.name for job in todo}, deque(jobs)
            finished = self._finished(todo, resources, workers, spectator, apart)
            with closing(finished):
                while queue:
                    progress(len(jobs) - len(waiting), len(jobs))
                    if queue[0].name in waiting:
                        job, result = next(finished)
                        record = result.record and Path(result.record).name
                        _write(
                            self._result_path(job.name),
                            result.model_copy(update={"record": record}),
                        )
                        waiting.remove(job.name)
                    elif stored := self.result(queue.popleft().name):
                        yield stored

    def _finished(
        self,
        jobs: Sequence[Job],
        resources: Resources,
        workers: int,
        spectator: Spectator | None,
        apart: bool,
    ) -> Generator[tuple[Job, GameResult], None, None]:
        tasks = [(job, self._record_path(job.name)) for job in jobs]
        if (apart or min(workers, len(tasks)) > 1) and not spectator:
            yield from play_in_workers(tasks, resources, workers)
        else:
            yield from ((job, play_job(job, resources, record, spectator)) for job, record in tasks)

    @contextmanager
    def _lock(self) -> Iterator[None]:
        lock = FileLock(self.folder / ".lock", timeout=0)
        try:
            lock.acquire()
        except Timeout as error:
            raise UserError(
                f"{self.folder} is being played by another command. Wait for it."
            ) from error
        try:
            remove_all_drafts(self.folder / "games")
            yield
        finally:
            lock.release()

    def _result_path(self, name: str) -> Path:
        return self.folder / "games" / f"{name}.json"

    def _record_path(self, name: str) -> Path:
        return self.folder / "games" / f"{name}.jsonl.gz"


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
