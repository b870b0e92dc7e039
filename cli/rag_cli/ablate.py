"""`nethack-rag ablate`"""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from rag_agent import defaults
from rag_base.errors import UserError
from rag_cli import options
from rag_cli.lm_options import LmOptions
from rag_cli.options import repeated
from rag_cli.terminal import json_line, say

USUAL_WORKERS = 4  # each loads its own models; a GPU may hold only one copy of the large one


def ablate(
    study: Annotated[
        Path | None,
        Argument(
            help="A TOML file, or a ready study: on-off (the default), controls, baselines, "
            "dose-response, kinds-of-page, edited-page, judge or instructions.",
            metavar="[STUDY.toml]",
        ),
    ] = None,
    index: Annotated[
        list[Path] | None, repeated("An index's folder. Each is compared with the first.", "FOLDER")
    ] = None,
    knowledge: Annotated[list[str] | None, repeated(options.ARMS_HELP, "ARM")] = None,
    policy: Annotated[list[str] | None, repeated(options.POLICY_HELP, "NAME")] = None,
    model: options.Model = None,
    checkpoint: Annotated[list[Path] | None, repeated(options.CHECKPOINT_HELP, "FILE")] = None,
    scenario: Annotated[
        list[str] | None, repeated(f"{options.SCENARIO_HELP} Or a family, or all.", "NAME")
    ] = None,
    difficulty: Annotated[list[str] | None, repeated(options.DIFFICULTY_HELP, "LEVEL")] = None,
    pairs: Annotated[int | None, Option(help=options.PAIRS_HELP)] = None,
    games: Annotated[int | None, Option(help="Full games for each arm.")] = None,
    character: Annotated[list[str] | None, repeated(options.CHARACTER_HELP, "SPEC")] = None,
    seed: Annotated[int | None, Option(help="The first seed.")] = None,
    max_steps: Annotated[int | None, Option(help=options.STEPS_HELP)] = None,
    workers: Annotated[
        int | None,
        options.workers(
            show_default=f"one a core, up to {USUAL_WORKERS}; {defaults.IN_FLIGHT} with a server"
        ),
    ] = None,
    ray: options.Ray = None,
    dry_run: Annotated[
        bool, Option("--dry-run", help="Only estimate its time and the effect it can detect.")
    ] = False,
    like: Annotated[
        Path | None, Option(help="For --dry-run: base the estimate on this earlier run.")
    ] = None,
    ttyrec: options.Ttyrec = False,
    out: options.Out = None,
    embedder: options.Embedder = None,
    device: options.Device = "auto",
    as_json: options.Json = False,
    protocol: options.Protocol = None,
    *,
    lm: LmOptions,
) -> None:
    """Measure how much reading helps. Plays the same seeds with and without retrieval (or in each
    arm of a study), prints the differences and writes a report. Options override the study's file.
    """
    from rag_agent.arms.registry import EDITING
    from rag_agent.runner.run import Run
    from rag_agent.runner.workers import cores
    from rag_cli.runs import finish_run, load, offer_full_games, playing, show_comparison, start_run
    from rag_eval.studies.forecast import forecast, sentences
    from rag_eval.studies.study import load_study

    if like and not dry_run:
        raise UserError("--like applies only to a dry run. Add --dry-run, or leave it out.")
    overrides = lm.prompting() | {
        "index": index or None,
        "arms": knowledge or None,
        "policy": policy or None,
        "model": model,
        "checkpoint": checkpoint or None,
        "scenarios": scenario or None,
        "difficulty": difficulty or None,
        "pairs": pairs,
        "games": games,
        "character": character or None,
        "seed": seed,
        "max_steps": max_steps,
        "protocol": protocol,
    }
    server, planned = lm.connection(), load_study(study, overrides)
    if server and not dry_run:
        planned = planned.model_copy(update={"model": (*map(lm.model, planned.model or [None]),)})
    jobs = planned.jobs(device)
    most = 1 if any(job.model == defaults.GPU_MODEL for job in jobs) else USUAL_WORKERS
    usual = defaults.IN_FLIGHT if server else min(cores(), most)
    if dry_run:
        expected = forecast(jobs, workers or usual, Run.open(like).results() if like else None)
        if as_json:
            json_line(expected)
            return
        say("\n".join(sentences(expected)))
        if not like:
            say("This assumes the default models on a CPU. For your own machine, add --like RUN.")
        return
    resources = load(jobs, planned.indexes, device, embedder, server)
    run = start_run(jobs, resources, out, study=planned.settings())
    workers = workers or (usual if ray is None else None)
    with lm.metered(run.folder), playing(run, jobs) as advance:
        list(run.play(jobs, resources, workers, progress=advance, apart=True, ray=ray))
    show_comparison(run, as_json)
    if not (study or planned.games or games == 0 or set(EDITING) & set(planned.arms)):
        offer_full_games(run, out, as_json)
    finish_run(run, ttyrec)
