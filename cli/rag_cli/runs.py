"""Starting a run and printing what it shows, for `play`, `ablate` and `report`."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from rich.box import SIMPLE_HEAD
from rich.table import Table

from rag_cli import folders
from rag_cli.terminal import json_line, notices, notify, printable, progress, results, say

if TYPE_CHECKING:
    from rag_agent.policies.lm.server import Server
    from rag_agent.runner.job import GameResult, Job
    from rag_agent.runner.resources import Resources
    from rag_agent.runner.run import Run

TOP_ROWS = 6  # of a ranking; the report has them all


def start_run(
    jobs: Sequence["Job"],
    index: Path | None,
    out: Path | None,
    device: str,
    embedder: str | None,
    server: "Server | None" = None,
) -> tuple["Run", "Resources"]:
    from rag_agent.runner.run import Run

    resources = load(jobs, index, device, embedder, server)
    return Run.create(jobs, resources, out or folders.RUNS, inside=out is None), resources


def load(
    jobs: Sequence["Job"],
    index: Path | None,
    device: str,
    embedder: str | None,
    server: "Server | None" = None,
) -> "Resources":
    from rag_agent.runner.resources import Resources

    resources = Resources(index or folders.INDEX, device, embedder, server)
    with notices.status("Loading (a model is downloaded on first use)"):
        if index or embedder:
            resources.open_index()  # one that was asked for must be sound, even if no arm reads it
        resources.prepare(jobs)
    return resources


def tell_of_earlier_games(run: "Run", jobs: Sequence["Job"]) -> None:
    if done := len(jobs) - len(run.unplayed(jobs)):
        notify(f"{done} of {len(jobs)} games were already played in {run.folder}.")


def save_ttyrecs(run: "Run") -> None:
    from rag_eval.replay.ttyrec import write_ttyrec

    recorded = [result for result in run.results() if result.record]
    with progress("Saving") as advance:
        for done, result in enumerate(recorded, 1):
            write_ttyrec(result, run.folder / "ttyrec")
            advance(done, len(recorded))
    notify(f"Ttyrecs: {run.folder / 'ttyrec'}")


def show_comparison(run: "Run", as_json: bool, with_losses: bool = False) -> None:
    from rag_eval.analysis import wording
    from rag_eval.analysis.comparison import compare
    from rag_eval.analysis.contrasts import contrasts
    from rag_eval.report.exports import figure_fields
    from rag_eval.report.page import write_report

    played = run.results()
    rows, contrasted = compare(played), contrasts(played)
    if as_json:
        for fields in figure_fields(rows, contrasted):
            json_line(fields)
    else:
        say(f"Policy: {wording.player(run.manifest)}")
        results.print(table(wording.HEADINGS, [wording.cells(row) for row in rows]))
        if with_losses:
            _show_losses(played)
    tell = notify if as_json else say
    for sentence in (*wording.answer(played), *wording.caveats(run.manifest, played)):
        tell(sentence)
    tell(f"Report: {write_report(run, played, rows, contrasted)}")


def _show_losses(played: Sequence["GameResult"]) -> None:
    from rag_eval.analysis.losses import losses
    from rag_eval.report.loss_tables import rankings

    for arm in losses(played):
        for ranking in rankings(arm):
            rest = len(ranking.rows) - TOP_ROWS
            more = f"; {rest} more in the report" if rest > 0 else ""
            say(f"{ranking.title}, arm {arm.arm} (n = {arm.games}{more})", style="bold")
            results.print(table(ranking.headings, ranking.rows[:TOP_ROWS]))


def table(headings: Sequence[str], rows: Sequence[Sequence[str]]) -> Table:
    table = Table(*headings, box=SIMPLE_HEAD, pad_edge=False, collapse_padding=True)
    for column in table.columns:
        column.overflow = "fold"
    previous = None
    for first, *cells in rows:
        table.add_row(*map(printable, ("" if first == previous else first, *cells)))
        previous = first
    return table
