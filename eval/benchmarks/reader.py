"""Time the decisions of the policy `reader` on one core.

The caches start empty, so the first retrieval and reading of each page is counted.
"""

import time
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

import numpy as np
import torch
from typer import Option

from rag_agent.agent import Agent, Decision
from rag_agent.facts.facts import Facts
from rag_agent.memory.situation import Situation
from rag_agent.policies.policy import Policy
from rag_agent.runner.job import Job
from rag_agent.runner.one_game import play_job
from rag_agent.runner.resources import Resources
from rag_agent.runner.resources.policies import READER
from rag_agent.spoilers.splits import FIRST_VALIDATION_SEED
from rag_eval.analysis.wording import PLAIN, figure
from rag_eval.stats.means import ratio

GAMES = 10


class _TimedAgent(Agent):
    """Times each decision: offering the options, retrieving, reading and choosing."""

    def __init__(self, times: list[float], policy: Policy, facts: Facts) -> None:
        super().__init__(policy, facts)
        self._milliseconds = times

    def decide(self, situation: Situation) -> Decision:
        started = time.perf_counter()
        decision = super().decide(situation)
        self._milliseconds.append(1000 * (time.perf_counter() - started))
        return decision


def main(
    index: Path, games: Annotated[int, Option(min=1)] = GAMES, checkpoint: str | None = None
) -> None:
    """Play full games, and print the time of a decision and the steps a second."""
    torch.set_num_threads(1)
    resources, results = Resources(index, "cpu"), []
    times: list[list[float]] = []
    seeds = range(FIRST_VALIDATION_SEED, FIRST_VALIDATION_SEED + games)
    jobs = [Job(seed=seed, policy=READER, checkpoint=checkpoint) for seed in seeds]
    resources.prepare(jobs)
    with TemporaryDirectory() as scratch:
        for job in jobs:
            times.append([])
            agent = partial(_TimedAgent, times[-1])
            results.append(play_job(job, resources, Path(scratch, "game.jsonl.gz"), None, agent))
    mean, each = ratio(list(map(sum, times)), list(map(len, times))), np.concatenate(times)
    middle, slow = np.percentile(each, [50, 99])
    rate = ratio([it.steps for it in results], [it.seconds for it in results])
    print(f"{len(results)} games, {len(each):,} decisions")
    print(f"A decision: mean {figure(mean, PLAIN)} ms, median {middle:.2f}, 99% within {slow:.2f}")
    print(f"Steps a second, with the record written: {figure(rate, 'steps')}")
