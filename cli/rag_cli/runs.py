"""Steps that the commands share. They import it late, since it loads the runner."""

import shlex
import shutil
import sys
from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any

from typer import Exit

from rag_agent.episode.endings import Ending
from rag_agent.policies.lm.server import Server
from rag_agent.runner.job import GameResult, Job
from rag_agent.runner.resources import Resources
from rag_agent.runner.run import Run
from rag_base.errors import Unfinished, UserError
from rag_cli import folders
from rag_cli.terminal import json_line, notices, notify, paragraphs, progress, say, show_table
from rag_eval.replay.ttyrec import write_ttyrec

PROGRAM = "nethack-rag"
TOP_ROWS, TOP_ARMS = 6, 4  # of a ranking, and side by side; the report has them all


def load(
    jobs: Sequence[Job],
    index: Path | Mapping[str, Path] | None,
    device: str,
    embedder: str | None,
    server: Server | None = None,
) -> Resources:
    """Load the index and the models that the jobs need, behind a spinner."""
    resources = Resources(index or folders.INDEX, device, embedder, server)
    with notices.status("Loading (a model is downloaded on first use)"):
        for name in resources.indexes if index or embedder else ():
            resources.open_index(name)  # one that was asked for must be sound, even if unread
        resources.prepare(jobs)
    return resources


def start_run(
    jobs: Sequence[Job],
    resources: Resources,
    out: Path | None,
    resuming: bool = True,
    **origin: Any,
) -> Run:
    folder, command = out or folders.RUNS, _command()
    run = Run.create(jobs, resources, folder, inside=out is None, commands=[command], **origin)
    if resuming and (done := len(jobs) - len(run.unplayed(jobs))):
        notify(f"{done} of {len(jobs)} games were already played in {run.folder}.")
    return run


def playing(run: Run, jobs: Sequence[Job]) -> AbstractContextManager[Callable[[int, int], None]]:
    """Show a run's progress. In the time left, a full game weighs as much as many trials."""
    from rag_eval.studies.forecast import usual_seconds

    return progress("Playing", list(map(usual_seconds, run.unplayed(jobs))))


def _command(program: str = PROGRAM, *more: str) -> str:
    """Give the command as it was typed, but for a server's address, which may hold a secret."""
    words = [program, *sys.argv[1:], *more]
    for at, word in enumerate(words):
        if word.startswith("--server="):
            words[at] = "--server=URL"
        elif words[at - 1] == "--server":
            words[at] = "URL"
    return shlex.join(words).encode(errors="replace").decode()


def offer_full_games(run: Run, out: Path | None, as_json: bool) -> None:
    """Print the command that adds enough full games to a run of scenarios."""
    from rag_eval.analysis.wording import ENOUGH_GAMES, NO_FULL_GAMES

    more = [] if out else ["--out", str(run.folder)]
    program = PROGRAM if shutil.which(PROGRAM) else sys.argv[0]
    paragraphs(["", NO_FULL_GAMES], as_notice=as_json)
    (notify if as_json else say)(_command(program, *more, "--games", str(ENOUGH_GAMES)))


def describe(result: GameResult) -> str:
    if result.scenario:
        from rag_eval.analysis.wording import outcome

        return f"Seed {result.seed}, {result.scenario}: {outcome(result)} ({result.cause})."
    return (
        f"Seed {result.seed}, {result.role or 'hero'}: {result.ending} ({result.cause}). "
        f"Score {result.score}, depth {result.depth}, level {result.xp_level}, "
        f"progression {result.progression:.1%}, {result.turns} turns."
    ) + (f" Reached: {', '.join(result.milestones)}." if result.milestones else "")


def write_replays(
    write: Callable[[GameResult, Path], Path], results: Sequence[GameResult], folder: Path
) -> list[Path]:
    """Write a page or a ttyrec for each game. A bad record is reported, and costs only its own."""
    paths = []
    with progress("Replaying") as advance:
        advance(0, len(results))
        for done, result in enumerate(results, 1):
            try:
                paths.append(write(result, folder))
            except UserError as error:
                notify(f"Error: {error}", style="red")
            advance(done, len(results))
    return paths


def finish_run(run: Run, ttyrec: bool) -> None:
    """Save the ttyrecs if they are wanted, and fail if a game crashed or one could not be saved."""
    results = run.results()
    wanted = [result for result in results if ttyrec and result.record]
    saved = write_replays(write_ttyrec, wanted, run.folder / "ttyrec") if wanted else []
    if saved:
        notify(f"Ttyrecs: {run.folder / 'ttyrec'}")
    fail_if_crashed(results, run.folder)
    if len(saved) < len(wanted):
        raise Exit(2)


def fail_if_crashed(results: Sequence[GameResult], folder: Path) -> None:
    if crashed := [it for it in results if it.ending is Ending.CRASHED]:
        raise Unfinished(
            f"{len(crashed)} of {len(results)} games crashed. The first was seed {crashed[0].seed} "
            f"of arm {crashed[0].arm}: {crashed[0].cause}\n"
            f"Each one's result, under {folder}, has its `traceback`. To try them again, run:\n"
            f"nethack-rag {shlex.join(sys.argv[1:])}"
        )


def show_comparison(
    run: Run, as_json: bool, with_losses: bool = False, with_replays: bool = True
) -> None:
    """Print the answer and the main figures, and write the report, which has them all."""
    from rag_eval.analysis import comparison, losses, wording
    from rag_eval.report import exports, page, tables

    played = run.results()
    rows = comparison.compare(played)
    twins = wording.by_twin(rows, comparison.leading_arms(played))
    sentences = *wording.answer(played), *twins, *wording.caveats(run.manifest, played)
    paragraphs(sentences, as_notice=as_json)
    if as_json:
        json_line(*exports.figure_fields(rows))
    else:
        main = (row for row in rows if row.metric in (*comparison.MAIN_METRICS, "followed"))
        show_table(*tables.means_table(main)[:2], f"Policy: {wording.player(run.manifest)}")
        if arms := list(dict.fromkeys(row.arm for row in rows if row.measure == "success")):
            show_table(*tables.twin_table(rows, arms[:TOP_ARMS]))
    for lost in losses.losses(played) if with_losses and not as_json else ():
        for headings, cells, title in tables.loss_tables(lost):
            more = f"; {len(cells) - TOP_ROWS} more in the report" if cells[TOP_ROWS:] else ""
            title += f", arm {lost.arm} (n = {lost.games}{more})"
            show_table(headings, cells[:TOP_ROWS], title)
    (notify if as_json else say)(f"\nReport: {page.write_report(run, played, rows)}")
    if with_replays:
        with progress("Writing replays", brief=True) as advance:
            page.add_replays(run, played, advance)
