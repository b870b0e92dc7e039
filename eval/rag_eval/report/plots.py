"""Each plot of the report, as SVG. Bars and bands are 95% intervals."""

from collections.abc import Mapping, Sequence
from itertools import cycle
from math import ceil

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from rag_eval.analysis.comparison import BASELINE, COUNTED, FOLLOWED, SUCCESS, Row
from rag_eval.analysis.curves import DoseCurve, Survival
from rag_eval.analysis.losses import Losses
from rag_eval.analysis.page_effects import PageEffects
from rag_eval.analysis.wording import SCALES
from rag_eval.report.drawing import BLUE, FAINT, INK, RED, STYLE, WIDTH, label, palette, svg
from rag_eval.stats.means import Estimate

Colors = Mapping[str, str]  # by arm
Bars = Sequence[tuple[str, Estimate]]

_LABELS = {
    SUCCESS: "trials passed (%)",
    FOLLOWED: "choice followed the edit (%)",
    "progression": "BALROG progression (%)",
    "depth_progression": "by depth alone (%)",
    "xp_progression": "by experience alone (%)",
    "score": "score",
    "depth": "greatest depth",
}
BARS, _COLUMNS = 10, 3
_ROW_HEIGHT = 0.24  # inches
_DASHES = ("-", "--", ":", "-.")


@STYLE
def arm_plot(rows: Sequence[Row], colors: Colors) -> str:
    """Plot one metric: each arm's mean, and its paired difference."""
    figure = Figure(figsize=(WIDTH, 0.9 + 1.3 * _ROW_HEIGHT * len(rows)))
    means, gaps = figure.subplots(1, 2, sharey=True)
    _means(means, rows, colors)
    for at, row in enumerate(rows):
        if row.shown_difference:
            _point(gaps, at, row.shown_difference, row.measure, colors[row.arm])
    gaps.axvline(0, color=FAINT, zorder=0)
    gaps.set_xlabel(f"minus {BASELINE}, on the same seeds (points)")
    gaps.set_visible(any(row.shown_difference for row in rows))
    return svg(figure)


@STYLE
def headline_plot(trials: Sequence[Row], games: Sequence[Row], colors: Colors) -> str:
    """Plot the scenarios beside the full games of each character."""
    characters = list(dict.fromkeys(row.metric for row in games))
    figure = Figure(figsize=(WIDTH, max(3.3, 1.6 + 0.8 * _ROW_HEIGHT * len(games))))
    panels = figure.subplot_mosaic([[SUCCESS, metric] for metric in characters])
    _means(panels[SUCCESS], trials, colors)
    panels[SUCCESS].set_title(f"Scenarios (n = {trials[0].n})", weight="bold")
    most = 105 * max(row.value.high or row.value.mean for row in games)
    for metric in characters:
        rows = [row for row in games if row.metric == metric]
        _means(panels[metric], rows, colors)
        title = f"Full games, {label(metric.partition('@')[2])} (n = {rows[0].n})"
        panels[metric].set_title(title, weight="bold")
        panels[metric].set_xlim(0, most or 1)
        if metric != characters[-1]:
            panels[metric].set_xlabel("")
    return svg(figure)


@STYLE
def panel_plot(rows: Sequence[Row], colors: Colors) -> str:
    """Plot a panel for each metric."""
    metrics = list(dict.fromkeys(row.metric for row in rows))
    arms, columns = list(dict.fromkeys(row.arm for row in rows)), min(_COLUMNS, len(metrics))
    lines = ceil(len(metrics) / columns)
    figure = Figure(figsize=(WIDTH, lines * (0.9 + 0.8 * _ROW_HEIGHT * len(arms))))
    panels = list(figure.subplots(lines, columns, sharey=True, squeeze=False).flat)
    for axes, metric in zip(panels, metrics, strict=False):
        own = [row for row in rows if row.metric == metric]
        _means(axes, own, colors, arms)
        whole = "all" if metric == FOLLOWED else ""
        axes.set_title(label(metric.removeprefix(own[0].measure)[1:] or whole), weight="bold")
    for axes in panels[len(metrics) :]:
        axes.remove()
    return svg(figure)


def _means(axes: Axes, rows: Sequence[Row], colors: Colors, arms: Sequence[str] = ()) -> None:
    arms, measure = arms or [row.arm for row in rows], rows[0].measure
    for row in rows:
        _point(axes, arms.index(row.arm), row.shown_value, measure, colors[row.arm])
    axes.set_yticks(range(len(arms)), map(label, arms))
    axes.set(xlabel=_LABELS[measure], ylim=(len(arms) - 0.5, -0.5))
    if measure == SUCCESS and not rows[0].twin:
        axes.axvline(50, color=FAINT, linestyle="--", zorder=0)
    if measure in COUNTED:
        axes.set_xlim(-3, 103)
    else:
        axes.set_xlim(left=0)
        axes.locator_params("x", nbins=4)


def _point(axes: Axes, at: float, value: Estimate, measure: str, color: str) -> None:
    factor = SCALES[measure][0]
    if value.low is not None and value.high is not None:
        axes.hlines(at, value.low * factor, value.high * factor, color=color, linewidth=2)
    axes.plot(value.mean * factor, at, "o", color=color)


@STYLE
def dose_plot(curves: Sequence[DoseCurve]) -> str:
    """Plot the result against the amount of knowledge."""
    panels = list(dict.fromkeys((curve.scale, curve.metric) for curve in curves))
    figure = Figure(figsize=(WIDTH, 3.2 * ceil(len(panels) / 2)))
    for number, (scale, metric) in enumerate(panels, 1):
        axes = figure.add_subplot(ceil(len(panels) / 2), min(len(panels), 2), number)
        shown = [curve for curve in curves if (curve.scale, curve.metric) == (scale, metric)]
        colors = palette(curve.points[-1][1].arm for curve in shown)
        for curve in shown:
            doses, rows = zip(*curve.points, strict=True)
            color, name = colors[rows[-1].arm], label(f"up to {rows[-1].arm}")
            axes.plot(doses, [100 * row.value.mean for row in rows], "o-", color=color, label=name)
            for dose, value in ((dose, row.shown_value) for dose, row in curve.points):
                if value.low is not None and value.high is not None:
                    axes.vlines(dose, 100 * value.low, 100 * value.high, color=color)
        axes.set_xticks(sorted({dose for curve in shown for dose, _ in curve.points}))
        axes.set(xlabel=scale, ylabel=_LABELS[metric], ylim=(0, 103 if metric == SUCCESS else None))
        if len(shown) > 1:
            axes.legend(fontsize="small")
    return svg(figure)


@STYLE
def survival_plot(curves: Sequence[Survival], colors: Colors) -> str:
    figure = Figure(figsize=(WIDTH, max(3.2, _ROW_HEIGHT * len(curves))))
    axes, lines = figure.subplots(), []
    for it, dashes in zip(curves, cycle(_DASHES)):
        color = colors[it.arm]
        lines += axes.step(it.turns, 100 * it.alive, dashes, where="post", color=color)
        band = it.turns, 100 * it.low, 100 * it.high
        axes.fill_between(*band, step="post", color=color, alpha=0.12, linewidth=0)
    axes.set(xlabel="turn", ylabel="heroes alive (%)", xlim=(0, None), ylim=(0, 103))
    figure.legend(lines, [label(it.arm) for it in curves], loc="outside right upper")
    return svg(figure)


@STYLE
def page_plot(effects: PageEffects) -> str:
    """Plot the pages that most often helped, beside those that misled."""
    sides = ("for the better", effects.helped, BLUE), ("for the worse", effects.misled, RED)
    height = min(BARS, max(len(effects.helped), len(effects.misled)))
    figure = Figure(figsize=(WIDTH, 1 + _ROW_HEIGHT * height))
    for axes, (way, counts, color) in zip(figure.subplots(1, 2, sharex=True), sides, strict=True):
        top = counts.most_common(BARS)
        _bars(axes, [(title, Estimate(n)) for title, n in top], height, color, factor=1)
        for bar, (_, n) in zip(axes.containers, top, strict=True):
            axes.bar_label(bar, [str(n)], padding=3)
        axes.set(xlabel=f"{effects.unit} changed {way}", ylabel="page")
        axes.xaxis.set_major_locator(MaxNLocator(5, integer=True))
        if not top:
            axes.text(0.5, 0.5, "none", ha="center", transform=axes.transAxes)
    return svg(figure)


@STYLE
def loss_plot(losses: Losses, color: str) -> str:
    """Plot the commonest killers and most wasteful verbs, or return "" if there are none."""
    killers = [(cause.name, cause.share) for cause in losses.killers]
    wasters = [(waste.verb, waste.share) for waste in losses.waste[1:] if waste.wasted]
    panels = {("killer", "games ended (%)"): killers, ("verb", "wasted (% of all turns)"): wasters}
    panels = {labels: bars[:BARS] for labels, bars in panels.items() if bars}
    if not panels:
        return ""
    height = max(map(len, panels.values()))
    figure = Figure(figsize=(WIDTH, 1 + _ROW_HEIGHT * height))
    for number, ((subject, measure), bars) in enumerate(panels.items(), 1):
        axes = figure.add_subplot(1, len(panels), number)
        _bars(axes, bars, height, color, factor=100)
        axes.set(xlabel=measure, ylabel=subject)
    return svg(figure)


def _bars(axes: Axes, bars: Bars, height: int, color: str, factor: int) -> None:
    for at, (_, size) in enumerate(bars):
        axes.barh(at, factor * size.mean, color=color, alpha=0.6)
        if size.low is not None and size.high is not None:
            axes.hlines(at, factor * size.low, factor * size.high, color=INK, linewidth=1)
    axes.set_yticks(range(len(bars)), [label(name) for name, _ in bars])
    axes.set_ylim(height - 0.5, -0.5)
