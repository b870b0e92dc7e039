"""Writes the report's folder."""

from collections import Counter
from collections.abc import Sequence
from functools import partial
from operator import attrgetter
from pathlib import Path

from rag_agent.runner.job import GameResult
from rag_agent.runner.run import Run
from rag_eval.analysis import wording
from rag_eval.analysis.comparison import COUNTED, FAULTS, FOLLOWED, SUCCESS, Row, grouped
from rag_eval.analysis.contrasts import Contrast
from rag_eval.analysis.curves import dose_curves, survival
from rag_eval.analysis.losses import losses
from rag_eval.analysis.page_effects import page_effects
from rag_eval.analysis.usage import saved_usage
from rag_eval.report import exports, plots
from rag_eval.report.drawing import palette
from rag_eval.report.examples import examples, write_first_replays
from rag_eval.report.files import render, write
from rag_eval.report.game_list import replay_link, write_game_list
from rag_eval.report.loss_tables import rankings

OPEN_ROWS = 12  # of a ranking; the rest are folded away


def write_report(
    run: Run, results: Sequence[GameResult], rows: Sequence[Row], contrasts: Sequence[Contrast]
) -> Path:
    """Gives the path of the page."""
    folder, shown = run.folder / "report", examples(results)
    write(folder / "results.csv", exports.as_csv(exports.figure_fields(rows, contrasts)))
    write(folder / "games.csv", exports.as_csv(map(exports.game_fields, results)))
    write(folder / "table.tex", exports.as_latex(rows, contrasts))
    write_first_replays(results, shown, folder / "replays")
    write_game_list(run, results)

    colors, lost = palette(row.arm for row in rows), losses(results)
    pages = page_effects(results, run.folder / "decisions")
    drawn = _comparison_plots(results, rows, colors)
    drawn |= {f"pages-{at}": plots.page_plot(it) for at, it in enumerate(pages, 1)}
    drawn |= {f"losses-{at}": plots.loss_plot(it, colors[it.arm]) for at, it in enumerate(lost, 1)}
    for name, plot in drawn.items():
        if plot:
            write(folder / f"{name}.svg", plot)

    page = render(
        "report.html.jinja",
        manifest=run.manifest,
        usage=saved_usage(run.folder),
        wording=wording,
        answer=wording.answer(results),
        caveats=wording.caveats(run.manifest, results),
        drawn=[name for name, plot in drawn.items() if plot],
        rows=rows,
        tests=list(map(wording.tested_cells, contrasts)),
        typical=[wording.typical_cells(it) for it in contrasts if it.median],
        pages=pages,
        examples=shown,
        link=partial(replay_link, folder),
        sections=[(arm, rankings(arm)) for arm in lost],
        open_rows=OPEN_ROWS,
        faults=FAULTS,
        endings={
            arm: Counter(game.ending for game in games)
            for arm, games in grouped(results, attrgetter("arm")).items()
        },
        seeds=sorted(result.seed for result in results),
    )
    write(folder / "index.html", page)
    return folder / "index.html"


def _comparison_plots(
    results: Sequence[GameResult], rows: Sequence[Row], colors: plots.Colors
) -> dict[str, str | None]:
    chosen = {
        "success": (plots.arm_plot, [it for it in rows if it.metric == SUCCESS]),
        "scenarios": (plots.panel_plot, [it for it in rows if SUCCESS == it.measure != it.metric]),
        "progression": (plots.arm_plot, [it for it in rows if it.metric == "progression"]),
        "games": (plots.panel_plot, [it for it in rows if it.measure not in COUNTED]),
        "edits": (plots.panel_plot, [it for it in rows if it.measure == FOLLOWED]),
    }
    doses, alive = dose_curves(results, rows), survival(results)
    return {
        **{name: plot(some, colors) for name, (plot, some) in chosen.items() if some},
        "dose-response": plots.dose_plot(doses) if doses else None,
        "survival": plots.survival_plot(alive, colors) if alive else None,
    }
