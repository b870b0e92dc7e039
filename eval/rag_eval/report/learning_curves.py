"""Plots a training's loss and accuracy, stage by stage."""

from collections.abc import Sequence
from pathlib import Path

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from rag_agent.training.log import Stage, TrainingLog
from rag_agent.training.optimizer import Metrics
from rag_base.atomic import write
from rag_eval.report.drawing import FAINT, STYLE, WIDTH, svg

_PHASES = {
    "reading": ("reading",),
    "cloning and DAgger": ("cloning", "dagger"),
    "fights": ("fights",),
}
_RATES = {
    "claims": "claims read right",
    "options": "option as the teacher's",
    "goals": "aim as the teacher's",
    "urges": "urge as the teacher's",
    "success": "trials passed",
    "progression": "progression",
}


@STYLE
def write_curves(log: TrainingLog, folder: Path) -> Path:
    phases = {
        title: [it for it in log.stages if it.name.startswith(names) and it.curve]
        for title, names in _PHASES.items()
    }
    phases = {title: stages for title, stages in phases.items() if stages}
    figure = Figure(figsize=(WIDTH, 2.3 * (len(phases) + 1)))
    grid = figure.add_gridspec(len(phases) + 1, 2)
    for row, (title, stages) in enumerate(phases.items()):
        _phase(figure.add_subplot(grid[row, 0]), figure.add_subplot(grid[row, 1]), title, stages)
    axes, places = figure.add_subplot(grid[-1, :]), range(len(log.stages))
    _rates(axes, places, [stage.validation for stage in log.stages], ("success", "progression"))
    axes.set_xticks(places, [stage.name for stage in log.stages])
    axes.set(title="validation", xlabel="after the stage", ylim=(0, 103))
    write(folder / "curves.svg", svg(figure))
    return folder / "curves.svg"


def _phase(losses: Axes, rates: Axes, title: str, stages: Sequence[Stage]) -> None:
    steps: list[float] = []
    for stage in stages:
        before = steps[-1] if steps else 0
        steps += [before + point["step"] for point in stage.curve]
        for axes in (losses, rates) if before else ():
            axes.axvline(before, color=FAINT, zorder=0)
    points = [point for stage in stages for point in stage.curve]
    losses.plot(steps, [point["loss"] for point in points], ".-")
    losses.set_ylabel("loss in training")
    _rates(rates, steps, points, tuple(_RATES))
    for axes in (losses, rates):
        axes.set(title=title, xlabel="step")
        axes.xaxis.set_major_locator(MaxNLocator(5, integer=True))


def _rates(
    axes: Axes, xs: Sequence[float], points: Sequence[Metrics], names: Sequence[str]
) -> None:
    for name in (name for name in names if any(name in point for point in points)):
        axes.plot(xs, [100 * it.get(name, float("nan")) for it in points], ".-", label=_RATES[name])
    axes.set_ylabel("%")
    axes.legend(fontsize="x-small")
