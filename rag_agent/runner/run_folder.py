"""Read and write a run's manifest and results, and keep a new run from touching other files."""

import logging
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel, ValidationError

from rag_agent.episode.record import read_start
from rag_agent.llm.call_log import CALLS
from rag_agent.runner.job import GameResult, Job
from rag_agent.runner.manifest import Manifest, Series
from rag_base.atomic import write
from rag_base.errors import UserError
from rag_base.lock import locked

GAMES, RESULT, RECORD = "games", ".json", ".jsonl.gz"
_MANIFESTS = "run.json", ".run.json"  # the second is a copy, for when the first is lost
_OUTPUTS = *_MANIFESTS, GAMES, "report", "ttyrec", "decisions", "usage.json", CALLS
_Model = TypeVar("_Model", bound=BaseModel)
_log = logging.getLogger(__name__)


def read_manifest(folder: Path) -> Manifest | None:
    for path in (folder / name for name in _MANIFESTS):
        if path.is_file():
            return _read(path, Manifest, "The games are kept.")
    return None


def read_result(folder: Path, name: str) -> GameResult | None:
    try:
        return _read(folder / GAMES / f"{name}{RESULT}", GameResult, "Only that game is lost.")
    except FileNotFoundError:
        return None


def write_result(folder: Path, name: str, result: GameResult) -> None:
    _write(folder / GAMES / f"{name}{RESULT}", result)


def claim(folder: Path, manifest: Manifest, jobs: Sequence[Job]) -> Manifest:
    """Store the manifest, if the folder is free or holds this run or a part of it."""
    if earlier := read_manifest(folder):
        successors = _successors(folder, earlier, manifest, jobs)
        if earlier.fingerprint == manifest.fingerprint:
            return _store(folder, earlier)
        with locked(folder):
            for name, job in successors.items():
                _relabel(folder, name, job)
            commands = [*earlier.commands, *manifest.commands]
            return _store(folder, manifest.model_copy(update={"commands": commands}))
    if _holds_only(folder, jobs):
        _log.warning(
            f"{folder} had lost its run.json. Its games have these settings and are kept, but "
            "nothing shows whether they were played with this code, index and models."
        )
    elif taken := _in_the_way(folder):
        raise UserError(
            f"{folder} is in use for something else: {taken} is there. Give --out a new folder. "
            "If these are the games of a run, give the command that played them."
        )
    return _store(folder, manifest)


def _store(folder: Path, manifest: Manifest) -> Manifest:
    for name in _MANIFESTS:
        _write(folder / name, manifest)
    return manifest


def refuse_changes(folder: Path, earlier: Manifest, now: Mapping[str, Series]) -> None:
    """Refuse if any of these series, by its earlier name, is not what the run has."""
    if not earlier.series:
        raise _refusal(folder, ["code"])  # it is from before runs had them
    changes: dict[str, str] = {}
    for name in filter(earlier.series.__contains__, now):
        changes |= earlier.series[name].differences(now[name])
    if changes:
        raise _refusal(folder, changes.values())


def _refusal(folder: Path, differences: Iterable[str]) -> UserError:
    return UserError(
        f"{folder} holds a run that differs in: {', '.join(differences)}. A run can only gain "
        "seeds, arms and scenarios. Undo the change to go on with it, or give --out a new folder."
    )


def _successors(
    folder: Path, earlier: Manifest, now: Manifest, jobs: Sequence[Job]
) -> dict[str, Job]:
    """Find the job that each earlier game now is, or refuse.

    An arm's name holds what the study varies, so `on` may have become `on wiki`.
    """
    names = {name: name for name in earlier.series if name in now.series}
    for name, was in earlier.series.items():
        if name not in names:
            free = [it for it in now.series if it not in names.values()]
            gaps = {it: len(was.differences(now.series[it])) for it in free}
            if not gaps:
                raise _refusal(folder, [f"arms or scenarios (it also has {name})"])
            names[name] = min(gaps, key=gaps.__getitem__)
    refuse_changes(folder, earlier, {old: now.series[new] for old, new in names.items()})
    planned, found = {job.name: job for job in jobs}, {}
    for game in earlier.games:
        series, _, seed = game.rpartition("-")
        if not (job := planned.get(f"{names[series]}-{seed}")):
            raise _refusal(folder, [f"seeds (it also has {game})"])
        found[game] = job
    return found


def _relabel(folder: Path, name: str, job: Job) -> None:
    """Give a stored game its place in the extended study. If cut short, this can be redone."""
    if not (result := read_result(folder, name)):
        return
    place = {it: getattr(job, it) for it in ("arm", "baseline", "stratum", "retrieval")}
    placed = result.model_copy(update=place | {"record": result.record and job.name + RECORD})
    if placed != result:
        write_result(folder, job.name, placed)
    if job.name != name:
        if (record := folder / GAMES / f"{name}{RECORD}").exists():
            record.replace(record.with_name(job.name + RECORD))
        (folder / GAMES / f"{name}{RESULT}").unlink()


def _in_the_way(folder: Path) -> Path | None:
    """Find something that a run in this folder would replace."""
    if folder.is_file():
        return folder
    if (lock := folder / ".lock").is_file() and lock.stat().st_size:  # ours is empty
        return lock
    paths = (folder / name for name in _OUTPUTS)
    return next((path for path in paths if path.exists() or path.is_symlink()), None)


def _holds_only(folder: Path, jobs: Sequence[Job]) -> bool:
    """Say whether the folder has recorded games, all with the settings of these jobs."""
    planned = {f"{job.name}{RECORD}": job.recorded_settings() for job in jobs}
    records = list((folder / GAMES).glob(f"[!.]*{RECORD}"))
    return bool(records) and all(
        path.name in planned and read_start(path).settings.items() <= planned[path.name].items()
        for path in records
    )


def _read(path: Path, kind: type[_Model], outcome: str) -> _Model:
    try:
        return kind.model_validate_json(path.read_bytes())
    except ValidationError as error:
        raise UserError(
            f"{path} is damaged, or was written by a newer nethack-rag or another program. "
            f"Upgrade, or move the file away and give the same command again. {outcome}"
        ) from error


def _write(path: Path, content: BaseModel) -> None:
    write(path, content.model_dump_json(indent=1) + "\n")
