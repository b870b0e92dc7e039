"""`nethack-rag headline`"""

from pathlib import Path
from typing import Annotated

from typer import Option

from rag_agent import defaults
from rag_cli import folders, options
from rag_cli.terminal import progress, say


def headline(
    *,
    index: options.Index = None,
    out: Annotated[Path, Option(help="The study's folder.")] = folders.RUNS / "headline",
    tables: Annotated[
        Path | None, Option(help="Play nothing: summarise the tables in this folder.")
    ] = None,
    pairs: Annotated[int, Option(min=1, help=options.PAIRS_HELP)] = 32,
    games: Annotated[int, Option(min=1, help="Full games for each arm and character.")] = 100,
    replayed: Annotated[int, Option(min=1, help="Games whose decisions are replayed.")] = 20,
    decisions: Annotated[int, Option(min=1, help="Decisions replayed from each of those.")] = 250,
    seed: Annotated[int, Option(help="The first seed.")] = 0,
    max_steps: Annotated[int, Option(help=options.STEPS_HELP)] = defaults.MAX_STEPS,
    workers: options.Workers,
    device: options.Device = "auto",
) -> None:
    """Repeat the published study on your index. Plays scenarios and full games, replays
    decisions, and writes a summary with plots. It takes hours; run it again to resume.
    """
    from rag_cli.runs import fail_if_crashed, load
    from rag_eval.studies.headline import playing, summary

    played = []
    if tables is None:
        design = playing.Design(pairs, games, replayed, decisions, seed, max_steps)
        resources = load(playing.replay_jobs(), index, device, None)
        played = playing.play_headline(design, resources, out, workers, progress)
    say("\n".join(summary.write_summary(tables or out / "tables", out)))
    say(f"Summary: {out / summary.SUMMARY}")
    fail_if_crashed(played, out)
