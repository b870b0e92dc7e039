"""`nethack-rag decisions`"""

from typing import Annotated

from typer import Option

from rag_cli import options
from rag_cli.lm_options import LmOptions
from rag_cli.terminal import json_line, notify, progress, say, show_table


def decisions(
    run: options.Run,
    index: options.Index = None,
    policy: options.Policy = None,
    model: options.Model = None,
    checkpoint: options.Checkpoint = None,
    knowledge: Annotated[str, Option(help=options.ARMS_HELP, metavar="ARM")] = "on",
    passages: Annotated[
        int | None, Option(help=options.PASSAGES_HELP, show_default="as played")
    ] = None,
    method: Annotated[
        str | None, Option(help=options.METHOD_HELP, show_default="as played")
    ] = None,
    of_arm: Annotated[
        str | None, Option(help="The arm to replay.", show_default="the run's first arm")
    ] = None,
    games: Annotated[int | None, Option(min=1, help="Replay only this many games.")] = None,
    embedder: options.Embedder = None,
    device: options.Device = "auto",
    as_json: options.Json = False,
    *,
    lm: LmOptions,
) -> None:
    """Find the decisions that reading changes. Puts each recorded situation of a run to a policy
    with and without retrieval, compares both with oracle, and names the passages responsible.
    """
    from rag_agent.runner.run import Run
    from rag_cli.runs import TOP_ROWS, load
    from rag_eval.analysis.decision_summary import flips_path, plan_replay, replay_decisions
    from rag_eval.report.tables import decision_tables

    opened = Run.open(run)
    player = {"policy": policy, "model": lm.model(model), "checkpoint": checkpoint}
    settings = player | {"passages": passages, "method": method, "device": device} | lm.prompting()
    played, job = plan_replay(opened.results(), of_arm, games, knowledge, settings)
    resources = load([job], index, device, embedder, lm.connection())
    resources.pin([job])
    flips = flips_path(opened, played[0], job, resources)
    resources.log_calls_in(flips.with_suffix(""))
    with lm.metered(flips.with_suffix("")), progress("Replaying") as advance:
        summary = replay_decisions(played, job, resources, flips, advance)
    if as_json:
        json_line(*(share.model_dump() for share in summary.shares))
    else:
        say(f"{job.policy} under {job.arm}: {summary.decisions:,} decisions of {len(played)} games")
        for table in decision_tables(summary, TOP_ROWS):
            show_table(*table)
    notify(f"Every changed decision: {flips}")
