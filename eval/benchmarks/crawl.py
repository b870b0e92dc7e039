"""Check that `crawl` stays within its memory, and that its time grows linearly with the dump."""

import math
import os
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from typer import Exit, Option

from benchmarks.crawl_dump import ARTICLES, BYTES, write_dump
from benchmarks.figures import markdown, mean, slope
from rag_base.errors import UserError
from rag_eval.analysis.wording import PLAIN, figure
from wiki_crawler.page_file import read_pages
from wiki_crawler.pages import Page

MOST_MEGABYTES = 500
STEEPEST_GROWTH = 1.15  # the exponent of time against size; 1 is linear and 2 is quadratic
_PROGRAM = Path(sys.executable).with_name("nethack-rag")


@dataclass(frozen=True)
class Run:
    pages: int
    cpu_seconds: float
    seconds: float
    megabytes: float  # peak resident memory


def measure(dump: Path) -> Run:
    """Run the installed command in a process of its own."""
    with tempfile.TemporaryDirectory(dir=dump.parent) as folder:
        out = Path(folder) / "pages.jsonl"
        command = [str(_PROGRAM), "crawl", str(dump), "--out", str(out)]
        start, peak = time.perf_counter(), 0.0
        with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE) as child:
            before = os.times()
            while child.poll() is None:
                peak = max(peak, _peak_megabytes(child.pid))
                time.sleep(0.02)
            after, seconds = os.times(), time.perf_counter() - start
            if child.returncode:
                raise RuntimeError(f"crawl failed: {child.communicate()[1].decode()}")
        cpu = after.children_user + after.children_system
        cpu -= before.children_user + before.children_system
        return Run(sum(isinstance(entry, Page) for entry in read_pages(out)), cpu, seconds, peak)


def _peak_megabytes(pid: int) -> float:
    """Read Linux's high-water mark. `ru_maxrss` will not do: a child starts with its parent's."""
    status = Path(f"/proc/{pid}/status").read_text().splitlines()
    return sum(int(line.split()[1]) for line in status if line.startswith("VmHWM")) * 1024 / 1e6


def report(runs: dict[float, list[Run]]) -> bool:
    """Print the figures with 95% t intervals, and say whether the targets are met."""
    rows = [
        (
            f"{scale * BYTES / 1e6:,.0f} MB",
            f"{group[0].pages:,}",
            str(len(group)),
            figure(mean([run.cpu_seconds for run in group]), PLAIN),
            figure(mean([run.seconds for run in group]), PLAIN),
            f"{max(run.megabytes for run in group):.0f} MB",
        )
        for scale, group in runs.items()
    ]
    headings = "Dump", "Articles", "n", "CPU seconds", "Wall seconds", "Highest peak memory"
    print(markdown(headings, rows))
    every = [(scale, run) for scale, group in runs.items() for run in group]
    growth = slope([math.log(s) for s, _ in every], [math.log(r.cpu_seconds) for _, r in every])
    print(f"\nCPU time grows as size to the power {figure(growth, PLAIN)}")
    return growth.mean <= STEEPEST_GROWTH and all(
        0 < run.megabytes < MOST_MEGABYTES and run.pages == round(scale * ARTICLES)
        for scale, run in every
    )


def main(
    scales: Annotated[
        list[float] | None,
        Option(min=0.01, help="1 is 188 MB. Repeat it for each size.", show_default="1, 3 and 10"),
    ] = None,
    repeats: Annotated[int, Option(min=2, help="Runs at each size.")] = 3,
) -> None:
    """Time `crawl` on generated dumps. Exits with 1 if a target is missed."""
    runs: dict[float, list[Run]] = {scale: [] for scale in sorted(scales or (1, 3, 10))}
    if len(runs) < 2:
        raise UserError("A slope needs two sizes. Give --scales twice.")
    with tempfile.TemporaryDirectory() as folder:
        dumps = {scale: Path(folder) / f"{scale}.xml.gz" for scale in runs}
        for scale, dump in dumps.items():
            write_dump(dump, scale)
        for _ in range(repeats):  # in turn, so that a busy spell falls on every size
            for scale, dump in dumps.items():
                runs[scale].append(measure(dump))
                print(f"scale {scale:g}: {runs[scale][-1]}", file=sys.stderr)
    raise Exit(0 if report(runs) else 1)
