"""What a run was made with, so that its figures can be traced and never mixed with another's."""

import platform
from collections.abc import Iterable, Sequence
from importlib.metadata import version
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ConfigDict

import rag_agent
import rag_prompts
import wiki_index
from rag_agent.runner import plugins
from rag_agent.runner.job import Job
from rag_agent.runner.resources import Resources
from rag_agent.runner.resources.policies import TRAINED, checkpoint_of, reads_index
from rag_agent.runner.workers import cores
from rag_base.digests import digest, source_digest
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


def describe(jobs: Sequence[Job], resources: Resources) -> Manifest:
    # A reference is an arm that is named after its policy.
    studied = [job for job in jobs if job.arm != job.policy] or jobs
    games = [job for job in jobs if not job.scenario] or jobs
    index = resources.open_index() if any(map(reads_index, jobs)) else None
    models = _models(jobs)
    parts = {"settings": digest(job.model_dump_json().encode() for job in jobs)}
    parts |= fingerprints(jobs, resources)
    return Manifest(
        format=1,
        fingerprint=digest(part.encode() for part in parts.values()),
        parts=parts,
        games=[job.name for job in jobs],
        policy=_listed(job.policy for job in studied),
        model=_listed(job.model for job in models.values()) or None,
        mode=_listed(job.prompting.mode for job in models.values()) or None,
        weights=_listed(parts[label] for label in models) or None,
        device=_listed(resources.model(job).device for job in models.values()) or None,
        character=_listed(job.character for job in games),
        max_steps=games[0].max_steps,
        version=version("nethack-rag-agent"),
        code=parts["code"],
        index=index.fingerprint if index else None,
        embedder=index.embedder_name if index else None,
        sources=list(index.sources) if index else [],
        libraries={name: version(name) for name in ("nle", "torch", "transformers")},
        machine=f"{platform.machine()}, {cores()} cores",
    )


def fingerprints(jobs: Sequence[Job], resources: Resources) -> dict[str, str]:
    """Of all that decides these games besides their settings. No label holds a path."""
    packages = (Path(package.__path__[0]) for package in (rag_agent, rag_prompts, wiki_index))
    found = {"code": source_digest(packages)}
    if own := plugins.sources(jobs):
        found["plug-in code"] = source_digest(own)
    if reading := list(filter(reads_index, jobs)):
        index = resources.open_index()
        found["index"] = index.fingerprint
        ways = dict.fromkeys((job.retrieval.method, job.retrieval.embedder) for job in reading)
        if rankers := list(filter(None, (resources.ranker(index, *way) for way in ways))):
            found["ranking models"] = digest(it.fingerprint.encode() for it in rankers)
    for label, job in _models(jobs).items():
        found[label] = resources.model(job).fingerprint()
    trained = dict.fromkeys(checkpoint_of(job) for job in jobs if job.policy in TRAINED)
    if trained:
        found["checkpoint"] = _listed(resources.checkpoint(it).label.digest for it in trained)
    return found


def _models(jobs: Sequence[Job]) -> dict[str, Job]:
    """A job for each language model, by its label."""
    samples = {job.model: job for job in jobs if job.policy == "lm"}.values()
    return {"model" if at == 1 else f"model {at}": job for at, job in enumerate(samples, 1)}


def _listed(names: Iterable[str]) -> str:
    return ", ".join(dict.fromkeys(names))
