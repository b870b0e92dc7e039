"""Times the report of a large run.

The large run is RUN's games over and over, under new seeds, since playing them would take days.
"""

import os
import shutil
import subprocess
import sys
import time
from math import ceil
from pathlib import Path
from resource import RUSAGE_CHILDREN, getrusage
from typing import Annotated

from typer import Argument

from benchmarks.figures import mean
from rag_agent.runner.run import Run
from rag_base.errors import UserError

GAMES, REPEATS = 10_000, 5


def enlarged(run: Run, folder: Path, games: int) -> int:
    results = run.results()
    names: list[str] = []
    if any(folder.glob("*")):
        raise UserError(f"{folder} is in use for something else. Give a new folder.")
    (folder / "games").mkdir(parents=True)
    stride = 2 * (max(it.seed for it in results) + 1)  # even, to keep twins whole
    for copy in range(ceil(games / len(results))):
        for result in results:
            names.append(name := f"copy-{len(names)}")
            if result.record:
                os.link(result.record, folder / "games" / f"{name}.jsonl.gz")
            moved = result.model_copy(update={"seed": result.seed + copy * stride})
            (folder / "games" / f"{name}.json").write_text(moved.model_dump_json(), "utf-8")
    manifest = run.manifest.model_copy(update={"games": names})
    (folder / "run.json").write_text(manifest.model_dump_json(), "utf-8")
    return len(names)


def main(run: Path, folder: Path, games: Annotated[int, Argument(min=1)] = GAMES) -> None:
    """Enlarge RUN into FOLDER, and time its report."""
    count, seconds = enlarged(Run.open(run), folder, games), []
    for _ in range(REPEATS):
        shutil.rmtree(folder / "report", ignore_errors=True)
        started = time.perf_counter()
        command = [str(Path(sys.executable).with_name("nethack-rag")), "report", str(folder)]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
        seconds.append(time.perf_counter() - started)
    took, peak = mean(seconds), getrusage(RUSAGE_CHILDREN).ru_maxrss * 1024 / 1e6
    print(f"{count:,} games: {took.mean:.1f} s [{took.low:.1f}, {took.high:.1f}], n = {REPEATS}")
    print(f"Peak memory: {peak:.0f} MB")
