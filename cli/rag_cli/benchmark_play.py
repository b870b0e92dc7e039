"""`nethack-rag benchmark-play`"""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from rag_agent import defaults
from rag_cli.terminal import progress, say


def benchmark_play(
    out: Annotated[Path, Argument(help="A folder for its runs. The same one takes them up again.")],
    part: Annotated[
        list[str] | None,
        Option(help="Only this one: strength, robustness or speed. May be repeated."),
    ] = None,
    seed: Annotated[int, Option(help="The first seed. When tuning, give 1000000.")] = 0,
    games: Annotated[int, Option(min=1, help="For each character and policy, in strength.")] = 100,
    robustness_games: Annotated[int, Option(min=1, help="Over all roles.")] = 500,
    speed_games: Annotated[int, Option(min=1, help="In one worker.")] = 30,
    max_steps: Annotated[int, Option(help="End a game after this many keys.")] = defaults.MAX_STEPS,
    workers: Annotated[
        int | None, Option(min=1, max=defaults.MAX_WORKERS, show_default="one a core")
    ] = None,
) -> None:
    """Measure how well, how reliably and how fast oracle and scripted play. Prints Markdown."""
    from benchmarks.play import PlayBenchmark
    from rag_agent.runner.workers import cores

    with progress("Playing") as advance:
        benchmark = PlayBenchmark(
            out, seed, games, robustness_games, speed_games, max_steps, workers or cores(), advance
        )
        sections = list(benchmark.sections(part or ()))
    for section in sections:
        say(section)
