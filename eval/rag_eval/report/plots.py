"""Each arm's means and losses, with their intervals."""

import io
from collections.abc import Sequence

from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from rag_eval.comparison import SUCCESS, Row
from rag_eval.losses import Losses
from rag_eval.statistics import Estimate
from rag_eval.wording import SCALES

# Okabe and Ito's colours, which stay apart for colour-blind readers.
_COLORS = {"on": "#0072B2", "off": "#D55E00", "scripted": "#888888", "oracle": "#009E73"}
_OTHERS = ("#CC79A7", "#E69F00", "#56B4E9", "#000000")
_MARKERS = "sD^vP"  # for the other arms, which may be more than there are colours
_LABELS = {
    "progression": "BALROG progression (%)",
    "depth_progression": "by depth alone (%)",
    "xp_progression": "by experience alone (%)",
    "score": "score",
    "depth": "greatest depth",
}
_BARS = 10
_LABEL_LENGTH = 32


def scenario_plot(rows: Sequence[Row]) -> str:
    """As SVG."""
    figure = Figure(figsize=(8.5, 3.6), layout="constrained")
    axes = figure.subplots()
    metrics = list(dict.fromkeys(row.metric for row in rows))
    arms = list(dict.fromkeys(row.arm for row in rows))
    for row in rows:
        offset = (arms.index(row.arm) - (len(arms) - 1) / 2) * 0.6 / len(arms)
        _point(axes, metrics.index(row.metric) + offset, row, arms, labelled=row.metric == SUCCESS)
    axes.axhline(50, color="#bbbbbb", linestyle="--", zorder=0, label="any fixed habit")
    axes.set_xticks(range(len(metrics)), [name.partition(":")[2] or "all" for name in metrics])
    axes.set(
        xlabel="scenario",
        ylabel="trials passed (%)",
        ylim=(-3, 103),
        xlim=(-0.5, len(metrics) - 0.5),
    )
    figure.legend(loc="outside upper center", ncols=min(len(arms) + 1, 6), frameon=False)
    return _svg(figure)


def game_plot(rows: Sequence[Row]) -> str:
    figure = Figure(figsize=(8.5, 5), layout="constrained")
    for number, (metric, label) in enumerate(_LABELS.items(), 1):
        axes = figure.add_subplot(2, 3, number)
        shown = [row for row in rows if row.metric == metric]
        arms = [row.arm for row in shown]
        for at, row in enumerate(shown):
            _point(axes, at, row, arms, labelled=False)
        axes.set_xticks(range(len(arms)), arms, rotation=0 if len(arms) <= 4 else 90)
        axes.set(xlabel="arm", ylabel=label, xlim=(-0.5, len(shown) - 0.5))
        axes.set_ylim(bottom=0)
    return _svg(figure)


def loss_plot(losses: Losses) -> str | None:
    """The largest killers and wasters, or None if there is neither."""
    killers = [(cause.name, cause.share) for cause in losses.killers]
    wasters = [(waste.verb, waste.share) for waste in losses.waste if waste.wasted]
    panels = {("killer", "games ended (%)"): killers, ("verb", "wasted (% of all turns)"): wasters}
    panels = {labels: bars[:_BARS] for labels, bars in panels.items() if bars}
    if not panels:
        return None
    figure = Figure(figsize=(8.5, 1 + 0.24 * max(map(len, panels.values()))), layout="constrained")
    for number, ((subject, measure), bars) in enumerate(panels.items(), 1):
        axes = figure.add_subplot(1, len(panels), number)
        _bars(axes, bars, _COLORS.get(losses.arm, _OTHERS[0]))
        axes.set(xlabel=measure, ylabel=subject)
    return _svg(figure)


def _bars(axes: Axes, bars: Sequence[tuple[str, Estimate]], color: str) -> None:
    for at, (_, share) in enumerate(bars):
        axes.barh(at, 100 * share.mean, color=color, alpha=0.6)
        if share.low is not None and share.high is not None:
            axes.hlines(at, 100 * share.low, 100 * share.high, color="#333333", linewidth=1)
    axes.set_yticks(range(len(bars)), [_label(name) for name, _ in bars], parse_math=False)
    axes.invert_yaxis()
    axes.spines[["top", "right"]].set_visible(False)


def _label(name: str) -> str:
    """The SVG repeats each label in a comment, where XML forbids control characters."""
    text = "".join(letter if letter.isprintable() else "?" for letter in name)
    return text if len(text) <= _LABEL_LENGTH else text[: _LABEL_LENGTH - 1] + "…"


def _point(axes: Axes, at: float, row: Row, arms: Sequence[str], labelled: bool) -> None:
    factor, value = SCALES[row.measure][0], row.value
    color, marker = _COLORS.get(row.arm), "o"
    if color is None:
        number = [arm for arm in arms if arm not in _COLORS].index(row.arm)
        color, marker = _OTHERS[number % len(_OTHERS)], _MARKERS[number % len(_MARKERS)]
    if value.low is not None and value.high is not None:
        axes.vlines(at, value.low * factor, value.high * factor, color=color, linewidth=2)
    axes.plot(at, value.mean * factor, marker, color=color, label=row.arm if labelled else None)
    axes.spines[["top", "right"]].set_visible(False)


def _svg(figure: Figure) -> str:
    drawing = io.StringIO()
    with rc_context({"svg.hashsalt": "report"}):  # the same run gives the same file
        figure.savefig(drawing, format="svg", metadata={"Date": None})
    return drawing.getvalue()
