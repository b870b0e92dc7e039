"""`nethack-rag decisions`"""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from rag_cli import options
from rag_cli.lm_options import LmOptions, with_lm_options
from rag_cli.runs import TOP_ROWS, load, table
from rag_cli.terminal import json_line, notify, progress, results, say

if TYPE_CHECKING:
    from rag_eval.analysis.decision_summary import Summary


@with_lm_options
def decisions(
    run: Annotated[Path, Argument(help="The folder of a run.")],
    index: options.Index = None,
    policy: options.Policy = None,
    model: options.Model = None,
    checkpoint: options.Checkpoint = None,
    knowledge: Annotated[str, Option(help=options.ARMS_HELP, metavar="ARM")] = "on",
    passages: Annotated[
        int | None, Option(help="Lines for each question.", show_default="the games' own")
    ] = None,
    method: Annotated[
        str | None, Option(help="Of ranking them.", show_default="the games' own")
    ] = None,
    of_arm: Annotated[
        str | None, Option(help="Whose games to replay.", show_default="the run's first arm")
    ] = None,
    games: Annotated[int | None, Option(min=1, help="Only the first so many.")] = None,
    embedder: options.Embedder = None,
    device: options.Device = "auto",
    as_json: options.Json = False,
    *,
    lm: LmOptions,
) -> None:
    """Put a run's recorded decisions to a policy, and see which ones reading changes."""
    from rag_agent.arms.registry import EDITING
    from rag_agent.runner.job import file_name
    from rag_agent.runner.names import known_arm
    from rag_agent.runner.plan import plan_games
    from rag_agent.runner.run import Run
    from rag_eval.analysis.decision_summary import games_of, replay_decisions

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
    resources.meter_in(flips.with_suffix(""))
    with lm.metered(flips.with_suffix("")), progress("Replaying") as advance:
        summary = replay_decisions(played, job, resources, flips, advance)
    if as_json:
        for fields in summary.fields(job.arm):
            json_line(fields)
    else:
        say(f"{job.policy} under {job.arm}: {summary.decisions:,} decisions of {len(played)} games")
        _show(summary)
    notify(f"Every flip: {flips}")


def _show(summary: "Summary") -> None:
    from rag_eval.analysis.decision_replay import Effect
    from rag_eval.analysis.wording import SHARE, figure

    rows = [(name, figure(share, SHARE)) for name, share in summary.shares.items()]
    results.print(table(("metric", "share [95% interval]"), rows))
    for effect, title in ((Effect.BETTER, "helped"), (Effect.WORSE, "misled")):
        if top := summary.passages[effect].most_common(TOP_ROWS):
            say(f"Passages that {title} most often", style="bold")
            cells = [(it.text, f"{it.title}, {it.source} ({it.licence})", str(n)) for it, n in top]
            results.print(table(("passage", "from", "flips"), cells))
