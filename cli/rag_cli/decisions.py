"""`nethack-rag decisions`"""

from typing import Annotated

from typer import Option

from rag_cli import options
from rag_cli.lm_options import LmOptions, with_lm_options
from rag_cli.runs import TOP_ROWS, load
from rag_cli.terminal import json_line, notify, progress, say, show_table


@with_lm_options
def decisions(
    run: options.Run,
    index: options.Index = None,
    policy: options.Policy = None,
    model: options.Model = None,
    checkpoint: options.Checkpoint = None,
    knowledge: Annotated[str, Option(help=options.ARMS_HELP, metavar="ARM")] = "on",
    passages: Annotated[
        int | None, Option(help="Lines for each question.", show_default="the games' own")
    ] = None,
    method: Annotated[
        str | None, Option(help="How to rank them.", show_default="the games' own")
    ] = None,
    of_arm: Annotated[
        str | None, Option(help="Whose games to replay.", show_default="the run's first arm")
    ] = None,
    games: Annotated[int | None, Option(min=1, help="Replay only this many games.")] = None,
    embedder: options.Embedder = None,
    device: options.Device = "auto",
    as_json: options.Json = False,
    *,
    lm: LmOptions,
) -> None:
    """Replay a run's recorded decisions, and see which ones reading changes."""
    from rag_agent.arms.registry import EDITING
    from rag_agent.runner.job import file_name
    from rag_agent.runner.plan import plan_games
    from rag_agent.runner.plan.names import known_arm
    from rag_agent.runner.run import Run
    from rag_eval.analysis.decision_summary import games_of, replay_decisions
    from rag_eval.report.tables import decision_tables

    editing, opened = known_arm(knowledge) in EDITING, Run.open(run)
    played = games_of(opened.results(), of_arm, games, editing)
    way = played[0].retrieval
    [job] = plan_games(
        policy=policy,
        model=(model := lm.model(model)),
        checkpoint=checkpoint,
        knowledge=knowledge,
        scenario=played[0].scenario if editing else None,
        passages=way.passages if passages is None else passages,
        method=way.method if method is None else method,
        embedder=way.embedder,
        device=device,
        **lm.prompting(),
    )
    resources = load([job], index, device, embedder, lm.connection())
    weights = job.checkpoint and resources.checkpoint(job.checkpoint).label.digest
    player = job.policy, model, weights, lm.prompting() and job.prompting.digest()
    words = played[0].arm, "to", *player, job.knowledge, passages, method
    name = file_name("-".join(map(str, filter(None, words))))
    flips = opened.folder / "decisions" / f"{name}.jsonl"
    resources.log_calls_in(flips.with_suffix(""))
    with lm.metered(flips.with_suffix("")), progress("Replaying") as advance:
        summary = replay_decisions(played, job, resources, flips, advance)
    if as_json:
        json_line(*(share.model_dump() for share in summary.shares))
    else:
        say(f"{job.policy} under {job.arm}: {summary.decisions:,} decisions of {len(played)} games")
        for table in decision_tables(summary, TOP_ROWS):
            show_table(*table)
    notify(f"Every flip: {flips}")
