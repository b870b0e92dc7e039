"""What runs on a node of a Ray cluster: a local worker, given its files by the driver."""

import socket
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import Self

from rag_agent.runner import plugins
from rag_agent.runner.cluster.files import SharedFiles
from rag_agent.runner.job import GameResult, Job
from rag_agent.runner.manifest import fingerprints
from rag_agent.runner.resources import Resources
from rag_agent.runner.resources.policies import reads_index
from rag_agent.runner.workers.process import Worker, WorkerSetup
from rag_base.errors import UserError
from wiki_index.store import ARCHIVE


@dataclass(frozen=True, slots=True)
class NodeSetup:
    samples: list[Job]  # one for each thing to load
    expected: dict[str, str]  # the driver's fingerprints
    index: SharedFiles | None
    models: dict[str, SharedFiles]  # folders and checkpoints, by the name that the jobs give
    plugins: list[SharedFiles]

    @classmethod
    def of(cls, jobs: Sequence[Job], resources: Resources) -> Self:
        samples = [*{job.needs: job for job in jobs}.values()]
        models = {job.model for job in samples if job.policy == "lm" and Path(job.model).is_dir()}
        models |= {job.checkpoint for job in samples if job.checkpoint}
        return cls(
            samples,
            _fingerprints(samples, resources),
            SharedFiles.of(resources.arguments[0] / ARCHIVE)
            if any(map(reads_index, samples))
            else None,
            {name: SharedFiles.of(Path(name).resolve()) for name in models},
            [*map(SharedFiles.of, plugins.sources(samples))],
        )


class NodeWorker:
    """A Ray actor. Its games are in a process apart, so that a fault ends as it does locally."""

    def start(self, setup: NodeSetup, device: str, hang_seconds: int) -> None:
        sys.path[:0] = [str(files.unpack().parent) for files in setup.plugins]
        index = setup.index.unpack().parent if setup.index else Path()
        models = {name: str(files.unpack()) for name, files in setup.models.items()}
        load = partial(_load, index, device, models, setup.samples, setup.expected)
        self._worker = Worker(WorkerSetup(load, 1, hang_seconds))

    def play(self, job: Job) -> tuple[GameResult, bytes]:
        """With the bytes of its record, which are none if its process died."""
        record = self._worker.scratch / "record.jsonl.gz"
        self._worker.begin(job, record)
        while not (result := self._worker.collect()):
            pass
        return result, record.read_bytes() if result.record else b""


def _load(
    index: Path,
    device: str,
    models: Mapping[str, str],
    samples: Sequence[Job],
    expected: Mapping[str, str],
) -> Resources:
    resources = Resources(index, device)
    resources.moved = models  # a job keeps the driver's name, which goes into the record
    found = _fingerprints(samples, resources)
    if differing := [label for label in expected if found.get(label) != expected[label]]:
        raise UserError(
            f"The Ray node {socket.gethostname()} differs from this machine in: "
            f"{', '.join(differing)}. Install the same version on every node."
        )
    return resources


def _fingerprints(jobs: Sequence[Job], resources: Resources) -> dict[str, str]:
    return fingerprints(jobs, resources) | {"NLE": version("nle")}
