"""`nethack-rag play`"""

from typing import Annotated

from typer import Option

from rag_agent import defaults
from rag_base.errors import UserError
from rag_cli import options
from rag_cli.lm_options import LmOptions
from rag_cli.terminal import json_line, notices, notify, say


def play(
    game: options.GameOptions,
    index: options.Index = None,
    passages: Annotated[int, Option(help=options.PASSAGES_HELP)] = defaults.PASSAGES,
    method: Annotated[str, Option(help=options.METHOD_HELP)] = defaults.METHODS[0],
    games: Annotated[
        int | None,
        Option(
            min=1,
            help="Games to play, on successive seeds.",
            show_default=f"1, or {defaults.BALROG_GAMES} under BALROG's rules",
        ),
    ] = None,
    max_steps: Annotated[
        int | None, Option(help=options.STEPS_HELP, show_default=f"{defaults.MAX_STEPS:,}")
    ] = None,
    workers: Annotated[
        int | None, options.workers(show_default=f"1, or {defaults.IN_FLIGHT} with a server")
    ] = None,
    ray: options.Ray = None,
    watch: Annotated[
        bool | None, Option(help="Show the game live.", show_default="for one game in a terminal")
    ] = None,
    speed: Annotated[int, Option(min=1, help="Keys a second, while watching.")] = 20,
    ttyrec: options.Ttyrec = False,
    out: options.Out = None,
    embedder: options.Embedder = None,
    device: options.Device = "auto",
    as_json: options.Json = False,
    protocol: options.Protocol = None,
    task: Annotated[str | None, Option(help="An instruction for lm, in plain words.")] = None,
    interactive: Annotated[
        bool, Option("--interactive", help="Type one task after another.")
    ] = False,
    finish: Annotated[bool, Option(help="Let the agent declare a task done.")] = True,
    max_decisions: Annotated[int | None, Option(help="Decisions allowed for a task.")] = None,
    *,
    lm: LmOptions,
) -> None:
    """Let the agent play NetHack. Prints a line for each game, and records every decision with the
    passages behind it. Run the same command again to play only the games that are missing.
    """
    from rag_cli import live, runs
    from rag_cli.interactive import play_interactively

    if watch and ray is not None:
        raise UserError("A game on a cluster cannot be watched. Leave out --watch or --ray.")
    games = games or (defaults.BALROG_GAMES if protocol else 1)
    if interactive and (games > 1 or watch or ray is not None):
        raise UserError("--interactive plays one local game. Leave out --games, --watch and --ray.")
    jobs = game.plan(
        lm,
        games=games,
        passages=passages,
        method=method,
        max_steps=max_steps,
        protocol=protocol,
        device=device,
        task=task,
        interactive=interactive,
        may_finish=finish,
        max_decisions=max_decisions,
    )
    if watch is None:
        watch = notices.is_terminal and games == 1 and not as_json and ray is None
    resources = runs.load(jobs, index, device, embedder, lm.connection())
    run = runs.start_run(jobs, resources, out, resuming=not (watch or interactive))
    if interactive:
        played = play_interactively(run, jobs[0], resources)
    elif watch:
        played = live.play_watched(run, jobs, resources, speed)
    else:
        workers = workers or (defaults.IN_FLIGHT if resources.server else None)
        played = run.play(jobs, resources, workers, apart=True, ray=ray)
    with lm.metered(run.folder):
        for result in played:
            if as_json:
                json_line(result.model_dump(mode="json"))
            else:
                say(runs.describe(result))
    if protocol:
        from rag_eval.analysis.wording import under_balrog

        (notify if as_json else say)("\n".join(under_balrog(run.results())))
    notify(f"Records: {run.folder / 'games'}")
    runs.finish_run(run, ttyrec)
