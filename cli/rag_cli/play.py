"""`nethack-rag play`"""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated

from typer import Option

from rag_agent import defaults
from rag_base.errors import UserError
from rag_cli import options
from rag_cli.lm_options import LmOptions, with_lm_options
from rag_cli.runs import finish_run, load, start_run
from rag_cli.terminal import json_line, notices, notify, say

if TYPE_CHECKING:
    from rag_agent.runner.job import GameResult, Job
    from rag_agent.runner.resources import Resources
    from rag_agent.runner.run import Run


@with_lm_options
def play(
    index: options.Index = None,
    policy: options.Policy = None,
    model: options.Model = None,
    checkpoint: options.Checkpoint = None,
    retrieval: options.Retrieval = None,
    knowledge: options.Knowledge = None,
    passages: Annotated[int, Option(help="Lines for each question.")] = defaults.PASSAGES,
    method: Annotated[
        str, Option(help=f"How to rank a page's lines: {', '.join(defaults.METHODS)}.")
    ] = defaults.METHODS[0],
    character: options.Character = None,
    scenario: options.Scenario = None,
    difficulty: options.Difficulty = "normal",
    des: options.Des = None,
    seed: Annotated[int, Option(help="The first game's seed.")] = 0,
    games: Annotated[
        int | None,
        Option(
            min=1,
            help="Games to play, on successive seeds.",
            show_default=f"1, or {defaults.BALROG_GAMES} under BALROG's rules",
        ),
    ] = None,
    max_steps: Annotated[int, Option(help=options.STEPS_HELP)] = defaults.MAX_STEPS,
    workers: Annotated[
        int | None,
        Option(
            min=1,
            max=defaults.MAX_WORKERS,
            help="Processes.",
            show_default=f"1, or {defaults.IN_FLIGHT} with a server",
        ),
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
    max_decisions: Annotated[int | None, Option(help="End a task after this many.")] = None,
    *,
    lm: LmOptions,
) -> None:
    """Play NetHack, and record every decision with the passages behind it."""
    from rag_agent.runner.plan import plan_games

    if watch and ray is not None:
        raise UserError("A game on a cluster cannot be watched. Leave out --watch or --ray.")
    games = games or (defaults.BALROG_GAMES if protocol else 1)
    if interactive and (games > 1 or watch or ray is not None):
        raise UserError("--interactive is one game, here. Leave out --games, --watch and --ray.")
    jobs = plan_games(
        seed=seed,
        games=games,
        policy=policy,
        model=lm.model(model),
        checkpoint=checkpoint,
        knowledge=options.arm(retrieval, knowledge),
        character=character,
        scenario=scenario,
        difficulty=difficulty,
        des=des,
        passages=passages,
        method=method,
        max_steps=max_steps,
        protocol=protocol,
        device=device,
        task=task,
        interactive=interactive,
        may_finish=finish,
        max_decisions=max_decisions,
        **lm.prompting(),
    )
    if scenario and character:
        notify("A scenario brings its own hero, so --character is not used.", style="yellow")
    if watch is None:
        watch = notices.is_terminal and games == 1 and not as_json and ray is None
    resources = load(jobs, index, device, embedder, lm.connection())
    run = start_run(jobs, resources, out, resuming=not (watch or interactive))
    if interactive:
        played = _interactive(run, jobs[0], resources)
    elif watch:
        played = _watched(run, jobs, resources, speed)
    else:
        workers = workers or (defaults.IN_FLIGHT if resources.server else None)
        played = run.play(jobs, resources, workers, apart=True, ray=ray)
    with lm.metered(run.folder):
        for result in played:
            if as_json:
                json_line(result.model_dump(mode="json"))
            else:
                say(_summary(result))
    if protocol:
        from rag_eval.analysis.wording import under_balrog

        (notify if as_json else say)("\n".join(under_balrog(run.results())))
    notify(f"Records: {run.folder / 'games'}")
    finish_run(run, ttyrec)


def _watched(
    run: "Run", jobs: list["Job"], resources: "Resources", speed: int
) -> Iterator["GameResult"]:
    from rag_cli.live import watching

    for job in jobs:
        with watching(speed) as spectator:
            [result] = run.play([job], resources, spectator=spectator)
        yield result  # once the view has closed


def _interactive(run: "Run", job: "Job", resources: "Resources") -> Iterator["GameResult"]:
    from rag_cli.interactive import at_the_keyboard

    with at_the_keyboard(job.instruction(job.trial())) as make_agent:
        [result] = run.play([job], resources, make_agent=make_agent)
    yield result


def _summary(result: "GameResult") -> str:
    if result.scenario:
        from rag_eval.analysis.wording import outcome

        return f"Seed {result.seed}, {result.scenario}: {outcome(result)} ({result.cause})."
    return (
        f"Seed {result.seed}, {result.role or 'hero'}: {result.ending} ({result.cause}). "
        f"Score {result.score}, depth {result.depth}, level {result.xp_level}, "
        f"progression {result.progression:.1%}, {result.turns} turns."
    )
