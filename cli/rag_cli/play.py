"""`nethack-rag play`"""

from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from rag_agent import defaults
from rag_cli import options
from rag_cli.runs import save_ttyrecs, start_run, tell_of_earlier_games
from rag_cli.terminal import json_line, notices, notify, say
from wiki_crawler.errors import UserError

if TYPE_CHECKING:
    from rag_agent.runner.job import GameResult


def play(
    index: options.Index = None,
    policy: options.Policy = None,
    model: options.Model = None,
    checkpoint: Annotated[Path | None, Option(help=options.CHECKPOINT_HELP)] = None,
    retrieval: Annotated[
        bool | None,
        Option(
            "--retrieval/--no-retrieval",
            help="Short for --knowledge on or off.",
            show_default=False,
        ),
    ] = None,
    knowledge: Annotated[
        str | None, Option(help=options.ARMS_HELP, metavar="ARM", show_default="on")
    ] = None,
    passages: Annotated[int, Option(help="Lines for each question.")] = defaults.PASSAGES,
    method: Annotated[
        str, Option(help=f"Of ranking a page's lines: {', '.join(defaults.METHODS)}.")
    ] = defaults.METHODS[0],
    character: Annotated[
        str | None,
        Option(help=options.CHARACTER_HELP, metavar="SPEC", show_default=defaults.CHARACTER),
    ] = None,
    scenario: Annotated[str | None, Option(help=options.SCENARIO_HELP, metavar="NAME")] = None,
    difficulty: Annotated[str, Option(help=options.DIFFICULTY_HELP)] = "normal",
    des: Annotated[Path | None, Option(help="Start on this level.", metavar="FILE")] = None,
    seed: Annotated[int, Option(help="The first game's seed.")] = 0,
    games: Annotated[int, Option(min=1, help="How many, on successive seeds.")] = 1,
    max_steps: Annotated[int, Option(help="End a game after this many keys.")] = defaults.MAX_STEPS,
    workers: Annotated[
        int | None, Option(min=1, max=defaults.MAX_WORKERS, help="Processes.", show_default="1")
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
) -> None:
    """Play NetHack, and record every decision with the passages behind it."""
    from rag_agent.runner.plan import plan_games
    from rag_cli.live import watching

    if retrieval is not None and knowledge is not None:
        raise UserError("Give only one of --retrieval, --no-retrieval and --knowledge.")
    if watch and ray is not None:
        raise UserError("A game on a cluster cannot be watched. Leave out --watch or --ray.")
    jobs = plan_games(
        seed=seed,
        games=games,
        policy=policy,
        model=model,
        checkpoint=checkpoint,
        knowledge=("off" if retrieval is False else "on") if knowledge is None else knowledge,
        character=defaults.CHARACTER if character is None else character,
        scenario=scenario,
        difficulty=difficulty,
        des=des,
        passages=passages,
        method=method,
        max_steps=max_steps,
    )
    if scenario and character:
        notify("A scenario brings its own hero, so --character is not used.", style="yellow")
    run, resources = start_run(jobs, index, out, device, embedder)
    if watch is None:
        watch = notices.is_terminal and games == 1 and not as_json and ray is None
    if not watch:
        tell_of_earlier_games(run, jobs)
    for batch in [[job] for job in jobs] if watch else [jobs]:
        with watching(speed) if watch else nullcontext() as spectator:
            played = run.play(batch, resources, workers, spectator, apart=True, ray=ray)
            finished = list(played) if watch else played  # the view must close before printing
        for result in finished:
            if as_json:
                json_line(result.model_dump(mode="json"))
            else:
                say(_summary(result))
    notify(f"Records: {run.folder / 'games'}")
    if ttyrec:
        save_ttyrecs(run)


def _summary(result: "GameResult") -> str:
    if result.scenario:
        verdict = "passed" if result.success else "failed"
        return f"Seed {result.seed}, {result.scenario}: {verdict} ({result.cause})."
    return (
        f"Seed {result.seed}, {result.role or 'hero'}: {result.ending} ({result.cause}). "
        f"Score {result.score}, depth {result.depth}, level {result.xp_level}, "
        f"progression {result.progression:.1%}, {result.turns} turns."
    )
