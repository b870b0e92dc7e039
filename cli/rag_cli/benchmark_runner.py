"""`nethack-rag benchmark-runner`"""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from rag_cli.terminal import progress, say


def benchmark_runner(
    folder: Annotated[Path, Argument(help="A folder on the disk to measure. Nothing stays in it.")],
    seed: Annotated[int, Option(help="The first seed.")] = 1_000_000,
    games: Annotated[int, Option(min=2, help="Full games in each run.")] = 16,
    max_steps: Annotated[int, Option(help="End a full game after this many keys.")] = 5_000,
    trials: Annotated[int, Option(min=2, help="Trials of a scenario in each run.")] = 400,
    repeats: Annotated[int, Option(min=1, help="Of every run.")] = 3,
) -> None:
    """Measure what the runner costs, and what a second worker gains. Prints Markdown."""
    from benchmarks.runner import benchmark

    with progress("Timing") as advance:
        section = benchmark(
            folder,
            seed=seed,
            games=games,
            max_steps=max_steps,
            trials=trials,
            repeats=repeats,
            progress=advance,
        )
    say(section)
