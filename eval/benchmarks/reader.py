"""Times the reader on one core: `python -m benchmarks.reader INDEX [GAMES [CHECKPOINT]]`.

The caches start empty, so the first retrieval and reading of each page is counted.
"""

import sys
import time
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import torch

from rag_agent.memory.situation import Situation
from rag_agent.policies.policy import Choice, Policy
from rag_agent.retrieval.knowledge import Evidence, Knowledge, NoKnowledge, gather
from rag_agent.runner.job import Job
from rag_agent.runner.one_game import play_job
from rag_agent.runner.resources import READER, Resources
from rag_agent.skills.option import Option
from rag_agent.spoilers.splits import FIRST_VALIDATION_SEED
from rag_eval.analysis.wording import PLAIN, figure
from rag_eval.stats.means import ratio

GAMES = 10


class _Timed:
    """Retrieves in the agent's place, so that one clock covers that and the choice."""

    def __init__(self, policy: Policy, knowledge: Knowledge) -> None:
        self._policy, self._knowledge = policy, knowledge
        self.milliseconds: list[float] = []

    def choose(self, situation: Situation, options: Sequence[Option], evidence: Evidence) -> Choice:
        started = time.perf_counter()
        retrieved = gather(self._knowledge, situation)
        choice = self._policy.choose(situation, options, retrieved)
        self.milliseconds.append(1000 * (time.perf_counter() - started))
        evidence.update(retrieved)  # for the record
        return choice


class _Stopwatch(Resources):
    def policy(self, job: Job) -> Policy:
        self.timed = _Timed(super().policy(job), super().knowledge(job))
        return self.timed

    def knowledge(self, job: Job) -> Knowledge:
        return NoKnowledge()


def main(index: str, games: str = str(GAMES), checkpoint: str | None = None) -> None:
    torch.set_num_threads(1)
    resources, results, times = _Stopwatch(Path(index), "cpu"), [], []
    seeds = range(FIRST_VALIDATION_SEED, FIRST_VALIDATION_SEED + int(games))
    jobs = [Job(seed=seed, policy=READER, checkpoint=checkpoint) for seed in seeds]
    resources.prepare(jobs)
    with TemporaryDirectory() as scratch:
        for job in jobs:
            results.append(play_job(job, resources, Path(scratch, "game.jsonl.gz")))
            times.append(resources.timed.milliseconds)
    mean, each = ratio(list(map(sum, times)), list(map(len, times))), np.concatenate(times)
    middle, slow = np.percentile(each, [50, 99])
    rate = ratio([it.steps for it in results], [it.seconds for it in results])
    print(f"{len(results)} games, {len(each):,} decisions")
    print(f"A decision: mean {figure(mean, PLAIN)} ms, median {middle:.2f}, 99% within {slow:.2f}")
    print(f"Steps a second, with the record written: {figure(rate, 'steps')}")


if __name__ == "__main__":
    main(*sys.argv[1:])
