"""The study as CSV: a row for each game and trial, with no wiki text. The plots need no more."""

import csv
import json
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Literal, TypeVar

from pydantic import BaseModel, ValidationError

from rag_agent.runner.job import GameResult
from rag_agent.runner.manifest import Manifest
from rag_base.errors import UserError
from rag_eval.report.exports import as_csv
from rag_eval.report.files import write
from rag_eval.stats.means import Estimate
from rag_eval.studies.headline.design import Design

T = TypeVar("T")
DECISIONS, PROVENANCE = "decisions.csv", "provenance.json"
_WHO = "arm", "policy", "knowledge"
_TRIAL = *_WHO, "scenario", "seed", "subject", "success", "ending"
_GAME = (
    *(*_WHO, "stratum", "seed", "role", "progression", "score", "depth", "xp_level"),
    *("turns", "steps", "ending", "cause"),
)
_BLANK = {"record": None, "mode": None, "scenario": None, "subject": None, "success": None}
_BLANK_TRIAL = dict.fromkeys(("score", "depth", "xp_level", "progression", "turns", "steps"), 0)
_BETWEEN_TITLES = "|"  # which no title of a wiki can hold


class Provenance(BaseModel):
    format: Literal[1]
    design: dict[str, int]
    sources: list[str]
    index: str | None
    embedder: str | None
    checkpoint: str | None
    code: str
    version: str
    machine: str


class Share(BaseModel):
    """Of the replayed decisions."""

    arm: str
    metric: str
    n: int
    clusters: int
    mean: float
    low: float | None = None
    high: float | None = None

    @property
    def value(self) -> Estimate:
        return Estimate(self.mean, self.low, self.high)


def write_games(folder: Path, name: str, results: Iterable[GameResult]) -> None:
    def row(result: GameResult) -> dict[str, object]:
        if not result.scenario:
            return {field: getattr(result, field) for field in _GAME}
        titles = _BETWEEN_TITLES.join(result.pages) if result.arm == "on" else ""
        return {field: getattr(result, field) for field in _TRIAL} | {"pages": titles}

    write(folder / f"{name}.csv", as_csv(map(row, results)))


def write_decisions(folder: Path, rows: Sequence[Mapping[str, object]]) -> None:
    write(folder / DECISIONS, as_csv(rows))


def write_provenance(folder: Path, manifest: Manifest, design: Design) -> None:
    made = Provenance(
        format=1,
        design=asdict(design),
        sources=[f"{source.name} ({source.licence})" for source in manifest.sources],
        checkpoint=manifest.parts.get("checkpoint"),
        **manifest.model_dump(include={"index", "embedder", "code", "version", "machine"}),
    )
    write(folder / PROVENANCE, made.model_dump_json(indent=1) + "\n")


def read_games(folder: Path, name: str) -> list[GameResult]:
    def result(row: dict[str, str]) -> GameResult:
        titles = row.pop("pages", "").split(_BETWEEN_TITLES)
        fields = {"seconds": 0, "role": "", "cause": ""} | _BLANK | row
        fields = (_BLANK_TRIAL if "scenario" in row else {}) | fields
        pages = dict.fromkeys(filter(None, titles), 1)
        return GameResult.model_validate(fields | {"pages": pages})

    return _read(folder / f"{name}.csv", result)


def read_decisions(folder: Path) -> list[Share]:
    return _read(folder / DECISIONS, Share.model_validate)


def read_provenance(folder: Path) -> Provenance:
    try:
        return Provenance.model_validate(json.loads((folder / PROVENANCE).read_bytes()))
    except (FileNotFoundError, ValueError) as error:
        raise _unsound(folder / PROVENANCE) from error


def _read(path: Path, make: Callable[[dict[str, str]], T]) -> list[T]:
    try:
        with path.open(encoding="utf-8-sig", newline="") as file:
            rows = [
                make({name: cell.removeprefix("'") for name, cell in row.items() if name and cell})
                for row in csv.DictReader(file)
            ]
    except (FileNotFoundError, UnicodeError, csv.Error, ValidationError) as error:
        raise _unsound(path) from error
    if not rows:
        raise _unsound(path)
    return rows


def _unsound(path: Path) -> UserError:
    return UserError(f"{path} is missing, or is not as `nethack-rag headline` wrote it.")
