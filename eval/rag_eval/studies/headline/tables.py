"""Stores the headline study as CSV: a row for each game and trial, with no wiki text."""

import csv
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Literal, TypeVar

from pydantic import BaseModel

from rag_agent.runner.job import GameResult
from rag_agent.runner.manifest import Manifest
from rag_base.atomic import write
from rag_base.errors import UserError
from rag_base.paths import without_folders
from rag_eval.replay.frames import shareable
from rag_eval.report.exports import as_csv

T = TypeVar("T")
FOLDER, DECISIONS, PROVENANCE = "tables", "decisions.csv", "provenance.json"
# The study's runs, each with its own folder and table.
PARTS = PAGES, ITEMS, EDITED, GAMES = "scenarios", "more-scenarios", "edited", "games"
SIMPLER = METHODS, WORDS = "methods", "two-words"  # baselines, which an older study lacks
_TRIAL = "arm", "policy", "knowledge", "scenario", "seed", "subject", "kind", "success", "ending"
_NUMBERS = "progression", "score", "depth", "xp_level", "turns", "steps"
_GAME = "arm", "policy", "knowledge", "stratum", "seed", "role", *_NUMBERS, "ending", "cause"
_NOT_STORED = {"seconds": 0, "role": "", "cause": ""} | dict.fromkeys(
    ("record", "mode", "scenario", "subject", "success")
)
_BETWEEN_TITLES = "|"  # which no title of a wiki can hold


class Provenance(BaseModel):
    """What the study was played with."""

    format: Literal[1]
    design: dict[str, int]
    sources: list[str]
    index: str | None
    embedder: str | None
    checkpoint: str | None
    code: str
    version: str
    machine: str


def write_games(folder: Path, name: str, results: Iterable[GameResult]) -> None:
    def row(result: GameResult) -> dict[str, object]:
        if not result.scenario:
            return {field: getattr(result, field) for field in _GAME}
        titles = _BETWEEN_TITLES.join(result.pages) if result.arm == "on" else ""
        return {field: getattr(result, field) for field in _TRIAL} | {"pages": titles}

    write(folder / f"{name}.csv", as_csv(map(row, map(shareable, results))))


def write_provenance(folder: Path, manifest: Manifest, design: dict[str, int]) -> None:
    made = Provenance(
        format=1,
        design=design,
        sources=[f"{source.name} ({source.licence})" for source in manifest.sources],
        embedder=manifest.embedder and without_folders(manifest.embedder),
        checkpoint=manifest.parts.get("checkpoint"),
        **manifest.model_dump(include={"index", "code", "version", "machine"}),
    )
    write(folder / PROVENANCE, made.model_dump_json(indent=1) + "\n")


def read_games(folder: Path, name: str) -> list[GameResult]:
    def result(row: dict[str, str]) -> GameResult:
        titles = filter(None, row.pop("pages", "").split(_BETWEEN_TITLES))
        blank = _NOT_STORED | dict.fromkeys(_NUMBERS if "scenario" in row else (), 0)
        return GameResult.model_validate(blank | row | {"pages": dict.fromkeys(titles, 1)})

    return read_rows(folder / f"{name}.csv", result)


def read_provenance(folder: Path) -> Provenance:
    with _reading(folder / PROVENANCE):
        return Provenance.model_validate_json((folder / PROVENANCE).read_text("utf-8-sig"))


def read_rows(path: Path, make: Callable[[dict[str, str]], T]) -> list[T]:
    with _reading(path), path.open(encoding="utf-8-sig", newline="") as file:
        first, *rest = (  # a table with no row fails to unpack
            make({name: cell.removeprefix("'") for name, cell in row.items() if name and cell})
            for row in csv.DictReader(file)
        )
        return [first, *rest]


@contextmanager
def _reading(path: Path) -> Iterator[None]:
    try:
        yield
    except (FileNotFoundError, ValueError, csv.Error) as error:
        message = f"{path} is missing, or is not as `nethack-rag headline` wrote it."
        raise UserError(message) from error
