"""Compare `reader` with `rules` in fights that are cut from the deaths of a run.

Both take over a few decisions before each death, and play on with the same new dice. A moment is
chosen because its player died there, so give runs of both policies.
"""

import math
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Annotated, NamedTuple

import torch
from typer import Option

from benchmarks.figures import markdown
from rag_agent.episode.endings import Ending
from rag_agent.episode.record import read_record, read_start
from rag_agent.runner.job import Job
from rag_agent.runner.resources import Resources
from rag_agent.runner.resources.policies import READER, RULES
from rag_agent.runner.run import Run
from rag_agent.spoilers.splits import Split
from rag_agent.training.deaths import Death
from rag_agent.training.fights import positions
from rag_agent.training.held_out import names_of
from rag_eval.analysis.wording import SHARE, figure
from rag_eval.stats.means import estimate

LEADS = 16, 8, 4  # decisions before the death
ROLLOUTS = 4


class Fight(NamedTuple):
    seed: int
    player: str  # whose death it was
    held_out: bool  # the killer is a species that was held out for evaluation
    lived: tuple[bool, bool]  # `reader`, and `rules`


def fights_of(
    record: Path, cause: str, resources: Resources, checkpoint: str | None, rollouts: int
) -> list[Fight]:
    start = read_start(record)
    job = Job.model_validate(start.settings | {"des": start.setup.des})
    death = Death(job=job, cause=cause, keys=[it.keys for it in read_record(record)])
    jobs = [
        job.model_copy(update={"policy": it, "checkpoint": checkpoint}) for it in (READER, RULES)
    ]
    policies, killer, found = list(map(resources.policy, jobs)), cause.partition(",")[0], []
    held_out = killer.endswith(tuple(f" {name}" for name in names_of(Split.EVALUATION)))
    starts = [len(death.keys) - lead for lead in LEADS if lead <= len(death.keys)]
    for position in positions(death, resources.facts(jobs[0]), starts):
        first = position.number * rollouts
        for dice in range(first, first + rollouts) if position.number in starts else ():
            ours, theirs = (
                position.with_dice(dice, partial(position.play_on, it)) for it in policies
            )
            if ours is not None and theirs is not None and not math.isnan(ours + theirs):
                found.append(Fight(job.seed, job.policy, held_out, (ours > 0, theirs > 0)))
        for policy in policies:
            position.show(policy)
    return found


def _row(name: str, fights: Sequence[Fight]) -> tuple[str, ...]:
    seeds = [it.seed for it in fights]
    ours, theirs = ([float(it.lived[at]) for it in fights] for at in (0, 1))
    gaps = [one - other for one, other in zip(ours, theirs, strict=True)]
    return (
        *(name, f"{len(fights):,} ({len(set(seeds))})"),
        *(figure(estimate(it, seeds, (0, 1)), SHARE) for it in (ours, theirs)),
        figure(estimate(gaps, seeds, (-1, 1)), SHARE, signed=True),
    )


def main(
    index: Path,
    runs: list[Path],
    rollouts: Annotated[int, Option(min=1)] = ROLLOUTS,
    checkpoint: str | None = None,
) -> None:
    """Print how often each policy lives through the fights of these RUNS, in the arm `on`."""
    torch.set_num_threads(1)
    resources, fights = Resources(index, "cpu"), list[Fight]()
    for game in (it for run in runs for it in Run.open(run).results()):
        ours = game.policy in (READER, RULES) and game.knowledge == "on" and not game.scenario
        if ours and game.record and game.ending is Ending.DIED:
            fights += fights_of(Path(game.record), game.cause, resources, checkpoint, rollouts)
    groups = {"All": fights, "With a held-out killer": [it for it in fights if it.held_out]}
    for player in dict.fromkeys(it.player for it in fights):
        groups[f"From deaths of {player}"] = [it for it in fights if it.player == player]
    headings = "Fights", "n (seeds)", "reader lives", "rules lives", "Difference"
    print(markdown(headings, [_row(name, some) for name, some in groups.items() if some]))
