"""Describe what a run was made with, so that its games can be traced and are never mixed."""

import platform
from collections.abc import Sequence
from importlib.metadata import version
from typing import Literal

from pydantic import BaseModel, ConfigDict

from rag_agent.runner.job import Job
from rag_agent.runner.resources import Resources
from rag_agent.runner.resources.fingerprints import (
    NLE,
    PLUGIN_FILE,
    fingerprints,
    language_models,
    listed,
)
from rag_agent.runner.resources.policies import reads_index
from rag_agent.runner.workers import cores
from rag_base.digests import digest
from wiki_crawler.pages import Source


class Manifest(BaseModel):
    """Where a study has several policies, models or characters, they are listed with commas."""

    model_config = ConfigDict(frozen=True)

    format: Literal[1]
    fingerprint: str  # of all the `parts`
    parts: dict[str, str] = {}  # a fingerprint for the settings, and those of `fingerprints`
    games: list[str]  # the jobs' names, in order
    policy: str
    model: str | None
    mode: str | None = "judge"  # how the model takes part
    weights: str | None  # the model's fingerprint
    device: str | None  # the model's
    character: str
    max_steps: int
    version: str
    code: str  # a digest of the source and prompts that decide a game
    index: str | None  # its fingerprint
    embedder: str | None
    sources: list[Source]
    libraries: dict[str, str]
    machine: str

    def differences(self, now: "Manifest") -> list[str]:
        """Name the parts that have changed, among those that this manifest's version recorded."""
        if not self.parts:
            return [] if self.fingerprint == now.fingerprint else ["code"]
        labels = list(self.parts | now.parts)
        if NLE not in self.parts:
            labels = [it for it in labels if not it.startswith((NLE, PLUGIN_FILE))]
        return [it for it in labels if self.parts.get(it) != now.parts.get(it)]


def describe(jobs: Sequence[Job], resources: Resources) -> Manifest:
    # A reference is an arm that is named after its policy.
    studied = [job for job in jobs if job.arm != job.policy] or jobs
    games = [job for job in jobs if not job.scenario] or jobs
    index = resources.open_index() if any(map(reads_index, jobs)) else None
    models = language_models(jobs)
    parts = {"settings": digest(job.model_dump_json().encode() for job in jobs)}
    parts |= fingerprints(jobs, resources)
    return Manifest(
        format=1,
        fingerprint=digest(part.encode() for part in parts.values()),
        parts=parts,
        games=[job.name for job in jobs],
        policy=listed(job.policy for job in studied),
        model=listed(job.model for job in models.values()) or None,
        mode=listed(job.prompting.mode for job in models.values()) or None,
        weights=listed(parts[label] for label in models) or None,
        device=listed(resources.model(job).device for job in models.values()) or None,
        character=listed(job.character for job in games),
        max_steps=games[0].max_steps,
        version=version("nethack-rag-agent"),
        code=parts["code"],
        index=index.fingerprint if index else None,
        embedder=index.embedder_name if index else None,
        sources=list(index.sources) if index else [],
        libraries={name: version(name) for name in ("nle", "torch", "transformers")},
        machine=f"{platform.machine()}, {cores()} cores",
    )
