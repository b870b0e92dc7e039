"""Writes the report's folder."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path

from rag_agent.runner.job import GameResult
from rag_agent.runner.run import Run
from rag_eval.analysis.comparison import COUNTED, FEWEST_GAMES, FOLLOWED, SUCCESS, Row, leading_arms
from rag_eval.analysis.curves import dose_curves, survival
from rag_eval.analysis.funnel import funnels
from rag_eval.analysis.losses import losses
from rag_eval.analysis.page_effects import page_effects
from rag_eval.analysis.usage import saved_usage
from rag_eval.replay.frames import shareable
from rag_eval.replay.twins import Twins
from rag_eval.report import exports, plots, reading, tables
from rag_eval.report.drawing import palette
from rag_eval.report.examples import examples
from rag_eval.report.files import write_all
from rag_eval.report.game_list import SIGNATURE, TEMPLATES, game_list, replay_link, write_game_list
from rag_eval.report.latex import as_latex
from rag_eval.report.replays import planned_replays, write_replays


def write_report(run: Run, results: Sequence[GameResult], rows: Sequence[Row]) -> Path:
    """Write the report with its examples' replays, and return the path of its first page."""
    twins, results = Twins(results), list(map(shareable, results))
    folder, shown = run.folder / "report", examples(results)
    write_replays([it.on for it in shown], twins, folder / "replays")

    colors, lost = palette(row.arm for row in rows), losses(results)
    pages = page_effects(results, run.folder / "decisions")
    drawn = dict(_comparison_plots(results, rows, colors))
    drawn |= {f"pages-{at}": plots.page_plot(it) for at, it in enumerate(pages, 1)}
    drawn |= {f"losses-{at}": plots.loss_plot(it, colors[it.arm]) for at, it in enumerate(lost, 1)}
    page = TEMPLATES.get_template("report.html.jinja").render(
        manifest=run.manifest,
        results=results,
        rows=rows,
        leading=leading_arms(results),
        tables=tables,
        usage=saved_usage(run.folder),
        drawn=drawn,
        pages=pages,
        most_pages=plots.BARS,
        fewest_games=FEWEST_GAMES,
        examples=shown,
        link=partial(replay_link, folder),
        funnels=funnels(results),
        lost=lost,
        reading=reading,
        arms_read=reading.arm_readings(results),
    )
    files = {
        "index.html": page,
        "games.html": game_list(results, lambda game: bool(replay_link(folder, game))),
        "results.csv": exports.as_csv(exports.figure_fields(rows)),
        "games.csv": exports.as_csv(map(exports.game_fields, results)),
        "table.tex": as_latex(rows),
    }
    write_all(folder, files | {f"{name}.svg": it for name, it in drawn.items() if it}, SIGNATURE)
    return folder / "index.html"


def add_replays(
    run: Run, results: Sequence[GameResult], progress: Callable[[int, int], None]
) -> None:
    """Write the other replays, and list them. The report is whole even if this is cut short."""
    try:
        folder = run.folder / "report" / "replays"
        write_replays(planned_replays(results), Twins(results), folder, progress)
    finally:
        write_game_list(run, results)


def _comparison_plots(
    results: Sequence[GameResult], rows: Sequence[Row], colors: plots.Colors
) -> Iterator[tuple[str, str]]:
    parts = [it for it in rows if SUCCESS == it.measure != it.metric]
    for name, plot, some in (
        ("success", plots.arm_plot, [it for it in rows if it.metric == SUCCESS]),
        ("twins", plots.panel_plot, [it for it in parts if it.metric == f"{SUCCESS}/{it.twin}"]),
        ("scenarios", plots.panel_plot, [it for it in parts if not it.twin]),
        ("progression", plots.arm_plot, [it for it in rows if it.metric == "progression"]),
        ("games", plots.panel_plot, [it for it in rows if it.measure not in COUNTED]),
        ("edits", plots.panel_plot, [it for it in rows if it.measure == FOLLOWED]),
    ):
        if some:
            yield name, plot(some, colors)
    if doses := dose_curves(rows):
        yield "dose-response", plots.dose_plot(doses)
    if alive := [it for it in survival(results) if it.games >= FEWEST_GAMES]:
        yield "survival", plots.survival_plot(alive, colors)
