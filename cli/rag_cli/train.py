"""`nethack-rag train`"""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from rag_cli import folders, options
from rag_cli.terminal import json_line, notify, progress, say


def train(
    out: Annotated[Path, Option(help="The folder for checkpoints, decisions and curves.")],
    recipe: Annotated[
        Path | None,
        Argument(help="The settings. Without it, those of the shipped weights.", metavar="[TOML]"),
    ] = None,
    *,
    index: options.Index = None,
    workers: options.Workers,
    device: options.Device = "auto",
    as_json: options.Json = False,
) -> None:
    """Train new weights for the reader or the memorizer. Run the same command again to resume."""
    from rag_agent.runner.resources import Resources
    from rag_agent.training import train as training
    from rag_agent.training.config import read_config
    from rag_agent.training.log import read_log
    from rag_agent.training.rollouts import rollout_workers
    from rag_eval.report.learning_curves import write_curves

    settings, resources = read_config(recipe), Resources(index or folders.INDEX, device)
    with rollout_workers(resources, workers) as play:
        for stage in training.train(settings, resources, out, play, progress):
            curves = write_curves(read_log(out), out)
            if as_json:
                json_line({"stage": stage.name, "seconds": stage.seconds, **stage.validation})
            else:
                figures = ", ".join(f"{name} {it:.1%}" for name, it in stage.validation.items())
                say(f"{stage.name} took {stage.seconds:.0f} s. On validation: {figures}.")
    notify(f"Learning curves: {curves}")
    notify(f"The checkpoint: {training.result_path(settings, out)}")
