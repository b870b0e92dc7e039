"""`nethack-rag ablate`"""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from rag_agent import defaults
from rag_cli import options
from rag_cli.runs import show_comparison, start_run, tell_of_earlier_games
from rag_cli.terminal import progress

USUAL_WORKERS = 4  # each holds its own copy of the language model


def ablate(
    study: Annotated[
        Path | None,
        Argument(
            help="A TOML file, or a ready study: on-off (the default), controls, dose-response or "
            "kinds-of-page.",
            metavar="[STUDY.toml]",
        ),
    ] = None,
    index: options.Index = None,
    policy: Annotated[str | None, Option(help=options.POLICY_HELP)] = None,
    model: Annotated[str | None, Option(help=options.MODEL_HELP)] = None,
    scenario: Annotated[
        list[str] | None, Option(help=f"Only this one: {options.SCENARIOS}. May be repeated.")
    ] = None,
    pairs: Annotated[int | None, Option(help="Pairs of twins for each scenario and arm.")] = None,
    games: Annotated[int | None, Option(help="Full games for each arm.")] = None,
    character: Annotated[str | None, Option(help=options.CHARACTER_HELP)] = None,
    seed: Annotated[int | None, Option(help="The first seed.")] = None,
    max_steps: Annotated[int | None, Option(help="End a full game after this many keys.")] = None,
    workers: Annotated[
        int | None,
        Option(min=1, max=defaults.MAX_WORKERS, show_default=f"one a core, up to {USUAL_WORKERS}"),
    ] = None,
    out: options.Out = None,
    embedder: options.Embedder = None,
    device: options.Device = "auto",
    as_json: options.Json = False,
) -> None:
    """Play the same seeds in every arm, and compare. Options override the study."""
    from rag_agent.runner.workers import cores
    from rag_eval.study import load_study

    overrides = {
        "policy": policy,
        "model": model,
        "scenarios": scenario or None,
        "pairs": pairs,
        "games": games,
        "character": character,
        "seed": seed,
        "max_steps": max_steps,
    }
    jobs = load_study(study, overrides).jobs()
    run, resources = start_run(jobs, index, out, device, embedder)
    tell_of_earlier_games(run, jobs)
    with progress("Playing") as advance:
        list(run.play(jobs, resources, workers or min(cores(), USUAL_WORKERS), progress=advance))
    show_comparison(run, as_json)
