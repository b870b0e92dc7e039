"""`nethack-rag replay`"""

import shlex
from typing import Annotated

from typer import Argument, Exit, Option

from rag_cli import options
from rag_cli.terminal import notify, say


def replay(
    run: options.Run,
    games: Annotated[
        list[str] | None,
        Argument(help="Names such as game-on-3. A run of a few games needs none."),
    ] = None,
    every: Annotated[bool, Option("--all", help="Every game, however many.")] = False,
    ttyrec: Annotated[bool, Option("--ttyrec", help="Write ttyrecs instead of pages.")] = False,
) -> None:
    """Write pages that replay a run's games, with the options and passages of each decision."""
    from rag_agent.runner.run import Run
    from rag_cli.runs import write_replays
    from rag_eval.replay.page import write_replay
    from rag_eval.replay.selection import chosen_games
    from rag_eval.replay.ttyrec import write_ttyrec
    from rag_eval.report.game_list import write_game_list

    opened = Run.open(run)
    chosen = chosen_games(opened, games or [], every)
    write, folder = (write_ttyrec, "ttyrec") if ttyrec else (write_replay, "report/replays")
    paths = write_replays(write, chosen, opened.folder / folder)
    for path in paths:
        say(str(path))
    if not ttyrec and (opened.folder / "report/index.html").exists():
        write_game_list(opened, opened.results())
    elif paths and not ttyrec:
        command = f"nethack-rag report {shlex.quote(str(run))}"
        notify(f"The pages link to the run's report. Write it with: {command}")
    if len(paths) < len(chosen):
        raise Exit(2)
