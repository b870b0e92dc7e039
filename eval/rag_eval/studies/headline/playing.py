"""Plays the headline study, or what is missing of it, and writes its tables."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from pathlib import Path

from rag_agent.runner.resources import Resources
from rag_agent.runner.run import Run
from rag_base.lock import locked
from rag_eval.studies.headline import tables
from rag_eval.studies.headline.design import GAMES, Design
from rag_eval.studies.headline.replays import Advance, replayed_shares

Progress = Callable[[str], AbstractContextManager[Advance]]

TABLES = "tables"  # in the study's folder


def play_headline(
    design: Design,
    resources: Resources,
    folder: Path,
    workers: int,
    progress: Progress,
    apart: bool = True,
) -> Path:
    """Gives the folder of the tables. `apart` is as for `Run.play`."""
    planned = design.runs()
    # All are made first, so that a mistake shows before an hour has been spent.
    runs = {name: Run.create(jobs, resources, folder / name) for name, jobs in planned.items()}
    with locked(folder):
        for name, run in runs.items():
            with progress(f"Playing {name}") as advance:
                jobs = planned[name]
                results = list(run.play(jobs, resources, workers, progress=advance, apart=apart))
            tables.write_games(folder / TABLES, name, results)
        tables.write_provenance(folder / TABLES, runs[GAMES].manifest, design)
        with progress("Replaying decisions") as advance:
            rows = list(replayed_shares(design, resources, runs[GAMES], workers, advance))
        tables.write_decisions(folder / TABLES, rows)
    return folder / TABLES
