"""Time `reader` on one core, beside the rules and the game alone.

Each game is played twice and timed the second time, when its passages have been read already.
"""

import gc
import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

import torch
from typer import Option

from benchmarks.figures import markdown
from rag_agent.agent import Agent
from rag_agent.episode.record import read_record
from rag_agent.facts.facts import Evidence, Facts
from rag_agent.game.session import Game
from rag_agent.game.setup import Setup
from rag_agent.memory.situation import Situation
from rag_agent.policies.policy import Choice, Policy
from rag_agent.runner.job import Job
from rag_agent.runner.one_game import play_job
from rag_agent.runner.resources import Resources
from rag_agent.runner.resources.policies import READER, RULES
from rag_agent.skills import option
from rag_agent.spoilers.splits import FIRST_VALIDATION_SEED
from rag_eval.analysis.wording import PLAIN, figure
from rag_eval.stats.means import ratio

GAMES, MAX_STEPS = 10, 20_000


@dataclass
class _Timed:
    """A policy that times its choices, from the situation and the options to the answer."""

    policy: Policy
    milliseconds: list[float] = field(default_factory=list)

    def choose(
        self, situation: Situation, options: Sequence[option.Option], evidence: Evidence
    ) -> Choice:
        started = time.perf_counter()
        choice = self.policy.choose(situation, options, evidence)
        self.milliseconds.append(1000 * (time.perf_counter() - started))
        return choice


def _timed_agent(times: list[float], policy: Policy, facts: Facts) -> Agent:
    return Agent(_Timed(policy, times), facts)


def _seconds_alone(record: Path, job: Job) -> float:
    """Time NLE on a record's keys, with nothing made of what it shows."""
    keys = [ord(key) for decision in read_record(record) for key in "".join(decision.keys)]
    with Game(Setup(job.seed, job.character)) as game:
        step, started = game._env.nethack.step, time.perf_counter()
        for key in keys:
            step(key)
        return time.perf_counter() - started


def main(
    index: Path,
    games: Annotated[int, Option(min=2)] = GAMES,
    max_steps: Annotated[int, Option(min=1)] = MAX_STEPS,
    checkpoint: str | None = None,
) -> None:
    """Play full games, and print the steps a second and the time of a choice."""
    torch.set_num_threads(1)
    resources, rows = Resources(index, "cpu"), []
    players = (READER, "on"), (RULES, "on"), ("oracle", "off")
    with TemporaryDirectory() as scratch:
        record = Path(scratch, "game.jsonl.gz")
        for policy, arm in players:
            steps, recorded, alone, times = [], [], [], list[list[float]]()
            for seed in range(FIRST_VALIDATION_SEED, FIRST_VALIDATION_SEED + games):
                weights = checkpoint if arm == "on" else None
                job = Job(
                    seed=seed, policy=policy, knowledge=arm, checkpoint=weights, max_steps=max_steps
                )
                if arm == "on":
                    play_job(job, resources, None)
                gc.freeze()  # as a worker does
                times.append([])
                result = play_job(job, resources, record, None, partial(_timed_agent, times[-1]))
                steps.append(result.steps)
                recorded.append(result.seconds)
                if policy == READER:
                    alone.append(_seconds_alone(record, job))
            choice = ratio(list(map(sum, times)), list(map(len, times)))
            decisions = f"{sum(map(len, times)):,}"
            rows.append(
                (policy, figure(ratio(steps, recorded), "steps"), decisions, figure(choice, PLAIN))
            )
            if alone:
                last = (
                    "NLE alone, on the keys of reader",
                    figure(ratio(steps, alone), "steps"),
                    "",
                    "",
                )
    print(f"{games} games each, of at most {max_steps:,} steps\n")
    print(
        markdown(
            ("", "Steps a second, with the record", "Decisions", "A choice, in ms"), [*rows, last]
        )
    )
