"""What runs on a node of a Ray cluster: a local worker, given its files by the driver."""

import hashlib
import os
import shutil
import socket
import sys
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path

import ray
from filelock import FileLock
from platformdirs import user_cache_path

from rag_agent.runner import plugins
from rag_agent.runner.job import GameResult, Job, distinct_needs
from rag_agent.runner.resources import Resources
from rag_agent.runner.resources.plugin_files import contents
from rag_agent.runner.resources.policies import reads_index
from rag_agent.runner.workers.process import Worker, WorkerSetup
from rag_base.errors import UserError
from wiki_index.store import ARCHIVE


class SharedFiles:
    """Files that the driver sends to the nodes, through Ray's object store."""

    def __init__(self, files: Mapping[str, Path]) -> None:
        """Put the files in the store. Each key is the relative path that it will have on a node."""
        digest = hashlib.sha256()
        self._stored: dict[str, ray.ObjectRef[bytes]] = {}
        for name, path in files.items():
            content = path.read_bytes()
            digest.update(bytes(Path(name)) + hashlib.sha256(content).digest())
            self._stored[name] = ray.put(content)
        self._digest = digest.hexdigest()[:16]

    def unpack(self) -> Path:
        """Write the files to a folder, which all of this node's workers and later runs reuse."""
        folder = user_cache_path("nethack-rag", ensure_exists=True) / f"shipped-{self._digest}"
        with FileLock(f"{folder}.lock"):
            if not folder.exists():
                draft = folder.with_suffix(".draft")
                shutil.rmtree(draft, ignore_errors=True)
                for name, content in self._stored.items():
                    (draft / name).parent.mkdir(parents=True, exist_ok=True)
                    (draft / name).write_bytes(ray.get(content))
                draft.rename(folder)
        return folder


class NodeSetup:
    """The files that the jobs need, and the fingerprints that a node must find for them."""

    def __init__(self, jobs: Sequence[Job], resources: Resources) -> None:
        self.jobs, self.pinned = distinct_needs(jobs), resources.pinned
        self.plugins = None
        indexes = resources.indexes if any(map(reads_index, self.jobs)) else {}
        self.indexes = {name: SharedFiles({ARCHIVE: it / ARCHIVE}) for name, it in indexes.items()}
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
        index = {name: files.unpack() for name, files in setup.indexes.items()} or Path()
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
