"""`nethack-rag replay`"""

import shlex
from functools import partial
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from rag_base.errors import UserError
from rag_cli.terminal import notify, say


def replay(
    run: Annotated[
        Path, Argument(help="The folder of a run, or one game's record, such as the console's.")
    ],
    games: Annotated[
        list[str] | None,
        Argument(help="Names such as game-on-3. A run of a few games needs none."),
    ] = None,
    every: Annotated[bool, Option("--all", help="Every game, however many.")] = False,
    ttyrec: Annotated[bool, Option("--ttyrec", help="Write ttyrecs instead of pages.")] = False,
) -> None:
    """Write pages that replay games, with the options of each decision and why it was made."""
    from rag_agent.runner.job import GameResult
    from rag_agent.runner.run import Run
    from rag_cli.runs import write_replays
    from rag_eval.replay.page import write_replay
    from rag_eval.replay.selection import chosen_games, lone_game, lone_records
    from rag_eval.replay.ttyrec import write_ttyrec
    from rag_eval.replay.twins import Twins
    from rag_eval.report.game_list import write_game_list

    if run.is_file() and (run.absolute().parent.parent / "run.json").is_file():
        run, games = run.absolute().parent.parent, [run.name, *(games or [])]
    if records := lone_records(run):
        if games:
            raise UserError(f"{run} is no run, so its games have no names. Give one record's path.")
        chosen, folder = list(map(lone_game, records)), records[0].parent
        paths = write_replays(
            write_ttyrec if ttyrec else partial(write_replay, in_run=False), chosen, folder
        )
    else:
        opened = Run.open(run)
        chosen, results = chosen_games(opened, games or [], every), opened.results()
        twins = Twins(results)

        def write_page(game: GameResult, folder: Path) -> Path:
            return write_replay(game, folder, twins.of(game))

        write, name = (write_ttyrec, "ttyrec") if ttyrec else (write_page, "report/replays")
        paths = write_replays(write, chosen, opened.folder / name)
        if not ttyrec and (opened.folder / "report/index.html").exists():
            write_game_list(opened, results)
        elif paths and not ttyrec:
            command = f"nethack-rag report {shlex.quote(str(run))}"
            notify(f"The pages link to the run's report. Write it with: {command}")
    for path in paths:
        say(str(path))
    if len(paths) < len(chosen):
        raise Exit(2)
