"""`training.json`: what a training was made with, and each stage that it has finished."""

from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ConfigDict, JsonValue, ValidationError

from rag_agent.training.curriculum import OUTSET, Standing
from rag_agent.training.optimizer import Metrics
from rag_base.atomic import replacing
from rag_base.errors import UserError

FILE = "training.json"


class Stage(BaseModel):
    model_config = ConfigDict(frozen=True)

    name: str  # and its checkpoint's
    seconds: float
    curve: list[Metrics]
    validation: Metrics
    standing: Standing = OUTSET

    @property
    def merit(self) -> float:
        """By which the checkpoint is chosen."""
        return self.validation["success"] + self.validation.get("progression", 0)


class TrainingLog(BaseModel):
    model_config = ConfigDict(frozen=True)

    format: Literal[1] = 1
    recipe: dict[str, JsonValue]
    parts: dict[str, str]  # fingerprints of the code and of the index
    machine: str
    stages: list[Stage] = []


def read_log(folder: Path) -> TrainingLog:
    try:
        return TrainingLog.model_validate_json((folder / FILE).read_bytes())
    except ValidationError as error:
        raise UserError(
            f"{folder / FILE} is damaged, or from a newer nethack-rag. Give --out a new folder."
        ) from error


def write_log(folder: Path, journal: TrainingLog) -> None:
    with replacing(folder / FILE) as draft:
        draft.write_text(journal.model_dump_json(indent=1) + "\n", encoding="utf-8")


def resumed(folder: Path, fresh: TrainingLog) -> TrainingLog:
    """The folder's own journal, if it is of the same training."""
    if not (folder / FILE).exists():
        write_log(folder, fresh)
        return fresh
    earlier = read_log(folder)
    differing = [key for key in fresh.recipe if fresh.recipe[key] != earlier.recipe.get(key)]
    differing += [key for key in fresh.parts if fresh.parts[key] != earlier.parts.get(key)]
    if differing:
        raise UserError(
            f"{folder} holds a training that differs in: {', '.join(differing)}. "
            "Give --out a new folder. To go on from one of its checkpoints, set `start`."
        )
    return earlier
