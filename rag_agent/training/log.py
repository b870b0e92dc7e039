"""The training log, `training.json`: what a training was made with, and each finished stage."""

from pathlib import Path
from typing import Literal

from pydantic import BaseModel, JsonValue, ValidationError

from rag_agent.training.optimizer import Metrics
from rag_base.atomic import write
from rag_base.errors import UserError

_FILE = "training.json"


class Stage(BaseModel, frozen=True):
    name: str  # and its checkpoint's
    seconds: float
    curve: list[Metrics]
    validation: Metrics


class TrainingLog(BaseModel, frozen=True):
    format: Literal[1] = 1
    recipe: dict[str, JsonValue]  # the `TrainingConfig`
    parts: dict[str, str]  # fingerprints of the code and of the index
    machine: str
    stages: list[Stage] = []


def check_folder(folder: Path) -> None:
    """Refuse a folder that holds anything but a training."""
    if folder.is_file() or (not (folder / _FILE).exists() and any(folder.glob("[!.]*"))):
        raise UserError(f"{folder} is in use for something else. Give --out a new folder.")


def open_log(folder: Path, new: TrainingLog) -> TrainingLog:
    """Start the new log, or give the folder's own if it is of the same training."""
    if not (folder / _FILE).exists():
        write_log(folder, new)
    log = read_log(folder)
    differing = [key for key in new.recipe if new.recipe[key] != log.recipe.get(key)]
    differing += [key for key in new.parts if new.parts[key] != log.parts.get(key)]
    if differing:
        raise UserError(
            f"{folder} holds a training that differs in: {', '.join(differing)}. "
            "Give --out a new folder. To go on from one of its checkpoints, set `start`."
        )
    return log


def read_log(folder: Path) -> TrainingLog:
    try:
        return TrainingLog.model_validate_json((folder / _FILE).read_bytes())
    except ValidationError as error:
        raise UserError(
            f"{folder / _FILE} is damaged, or from a newer nethack-rag. Give --out a new folder."
        ) from error


def write_log(folder: Path, log: TrainingLog) -> None:
    write(folder / _FILE, log.model_dump_json(indent=1) + "\n")
