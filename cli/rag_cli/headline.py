"""`nethack-rag headline`"""

from pathlib import Path
from typing import Annotated

from typer import Option

from rag_agent import defaults
from rag_cli import folders, options
from rag_cli.runs import load
from rag_cli.terminal import progress, say

FOLDER = folders.RUNS / "headline"


def headline(
    index: options.Index = None,
    out: Annotated[Path, Option(help="The study's folder.")] = FOLDER,
    tables: Annotated[
        Path | None, Option(help="Play nothing: summarise the tables in this folder.")
    ] = None,
    pairs: Annotated[int, Option(help="Pairs of twins for each scenario and arm.")] = 32,
    games: Annotated[int, Option(help="Full games for each arm and character.")] = 100,
    replayed: Annotated[int, Option(help="Games whose decisions are replayed.")] = 20,
    decisions: Annotated[int, Option(help="From the start of each of those.")] = 250,
    seed: Annotated[int, Option(help="The first seed.")] = 0,
    max_steps: Annotated[int, Option(help="Of a full game.")] = defaults.MAX_STEPS,
    workers: Annotated[
        int | None, Option(min=1, max=defaults.MAX_WORKERS, show_default="one a core")
    ] = None,
    device: options.Device = "auto",
) -> None:
    """Run the published study on an index: scenarios, full games and decision replays."""
    from rag_agent.runner.workers import cores
    from rag_eval.studies.headline.design import Design
    from rag_eval.studies.headline.playing import play_headline
    from rag_eval.studies.headline.summary import SUMMARY, write_summary

    if tables is None:
        design = Design(pairs, games, replayed, decisions, seed, max_steps)
        resources = load(design.replays(), index, device, None)
        tables = play_headline(design, resources, out, workers or cores(), progress)
    say("\n".join(write_summary(tables, out)))
    say(f"Summary: {out / SUMMARY}")
