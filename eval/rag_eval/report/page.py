"""Writes the report's folder."""

from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

from rag_agent.runner.job import GameResult
from rag_agent.runner.run import Run
from rag_eval.analysis.comparison import COUNTED, FOLLOWED, MAIN_METRICS, SUCCESS, Row, leading_arms
from rag_eval.analysis.curves import dose_curves, survival
from rag_eval.analysis.funnel import funnels
from rag_eval.analysis.losses import losses
from rag_eval.analysis.page_effects import page_effects
from rag_eval.analysis.usage import saved_usage
from rag_eval.replay.frames import shareable
from rag_eval.report import exports, plots, reading, tables
from rag_eval.report.drawing import palette
from rag_eval.report.examples import examples, write_first_replays
from rag_eval.report.files import write_all
from rag_eval.report.game_list import SIGNATURE, TEMPLATES, game_list, replay_link


def write_report(run: Run, results: Sequence[GameResult], rows: Sequence[Row]) -> Path:
    """Write the report, and return the path of its first page."""
    results = list(map(shareable, results))
    folder, shown = run.folder / "report", examples(results)
    write_first_replays(results, shown, folder / "replays")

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
        examples=shown,
        link=partial(replay_link, folder),
        funnels=funnels(results),
        lost=lost,
        reading=reading,
        arms_read=reading.arm_readings(results),
    )
    main = tables.tested_table([row for row in rows if row.metric in MAIN_METRICS])
    files = {
        "index.html": page,
        "games.html": game_list(folder, results),
        "results.csv": exports.as_csv(exports.figure_fields(rows)),
        "games.csv": exports.as_csv(map(exports.game_fields, results)),
        "table.tex": exports.as_latex(main),
    }
    write_all(folder, files | {f"{name}.svg": it for name, it in drawn.items() if it}, SIGNATURE)
    return folder / "index.html"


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
    if alive := survival(results):
        yield "survival", plots.survival_plot(alive, colors)
