"""What runs on a node of a Ray cluster: a local worker, given its files by the driver."""

import os
import socket
import sys
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from rag_agent.runner import plugins
from rag_agent.runner.cluster.files import SharedFiles
from rag_agent.runner.job import GameResult, Job, distinct_needs
from rag_agent.runner.resources import Resources
from rag_agent.runner.resources.plugin_files import contents
from rag_agent.runner.resources.policies import reads_index
from rag_agent.runner.workers.process import Worker, WorkerSetup
from rag_base.errors import UserError
from wiki_index.store import ARCHIVE


class NodeSetup:
    """The files that the jobs need, and the fingerprints that a node must find for them."""

    def __init__(self, jobs: Sequence[Job], resources: Resources) -> None:
        self.jobs, self.pinned = distinct_needs(jobs), resources.pinned
        self.index = self.plugins = None
        if any(map(reads_index, self.jobs)):
            self.index = SharedFiles({ARCHIVE: resources.index_path / ARCHIVE})
        if packages := tuple(plugins.sources(self.jobs)):
            own = {name: path for it in packages for name, path in contents(it).items()}
            self.plugins = SharedFiles(own | resources.plugin_files(packages))
        models = {job.model for job in self.jobs if job.policy == "lm" and Path(job.model).is_dir()}
        models |= {job.checkpoint for job in self.jobs if job.checkpoint}
        paths = {name: Path(name).resolve() for name in models}
        self.models = {name: (SharedFiles(contents(it)), it.name) for name, it in paths.items()}


class NodeWorker:
    """A Ray actor. It plays in a child process, so that a crash or hang ends as it does locally."""

    def start(self, setup: NodeSetup, device: str, hang_seconds: int) -> None:
        if setup.plugins:
            os.chdir(folder := setup.plugins.unpack())  # for the relative paths that they name
            sys.path.insert(0, str(folder))
        index = setup.index.unpack() if setup.index else Path()
        moved = {name: str(files.unpack() / it) for name, (files, it) in setup.models.items()}
        make = partial(Resources, index, device, pinned=setup.pinned, moved=moved)
        self._worker = Worker(WorkerSetup(partial(_load, make, setup.jobs), 1, hang_seconds))

    def play(self, job: Job) -> tuple[GameResult, bytes]:
        """Play one game. Give its result and its record, which is empty if its process died."""
        record = self._worker.scratch / "record.jsonl.gz"
        self._worker.begin(job, record)
        while not (result := self._worker.collect()):
            pass
        return result, record.read_bytes() if result.record else b""


def _load(make: "partial[Resources]", jobs: Sequence[Job]) -> Resources:
    resources = make()
    for job in jobs:
        if changes := resources.changes(job):
            raise UserError(
                f"The Ray node {socket.gethostname()} differs from this machine in: {changes}. "
                "Install the same version on every node, and change no file while a run starts."
            )
    return resources
