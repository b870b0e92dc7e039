"""Describe what a run was made with, so that its games can be traced and are never mixed."""

import platform
from collections.abc import Sequence
from importlib.metadata import version
from typing import Literal

from pydantic import BaseModel, ConfigDict, JsonValue

from rag_agent.runner.job import Job
from rag_agent.runner.resources import Resources
from rag_agent.runner.resources.fingerprints import (
    fingerprints,
    fingerprints_by_needs,
    language_models,
    listed,
)
from rag_agent.runner.resources.models import Pins
from rag_agent.runner.resources.policies import reads_index
from rag_agent.runner.workers import cores
from rag_base.digests import digest
from wiki_crawler.pages import Source


class Series(BaseModel):
    """All but the seed that decides an arm's games in one scenario, or with one character."""

    settings: dict[str, JsonValue]  # under the names that a study has for them
    parts: dict[str, str]  # fingerprints

    def differences(self, now: "Series") -> dict[str, str]:
        """Put each difference into words. A part that a changed setting adds or drops is none."""
        settings = {
            name: f"{name} (was {was if was not in ('', None) else 'not set'})"
            for name in self.settings | now.settings
            if (was := self.settings.get(name)) != now.settings.get(name)
        }
        labels = (
            [it for it in self.parts if it in now.parts] if settings else self.parts | now.parts
        )
        return {it: it for it in labels if self.parts.get(it) != now.parts.get(it)} | settings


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
    index: str | None  # the first one's fingerprint
    indexes: dict[str, str] = {}  # each one's by name, in a study that has several
    embedder: str | None
    sources: list[Source]
    libraries: dict[str, str]
    machine: str
    series: dict[str, Series] = {}  # by `Job.series`; older runs have none
    # These may hold paths of the user's machine, and so stay out of reports.
    study: dict[str, JsonValue] = {}
    commands: list[str] = []  # the one that started the run, and each that extended it


def describe(jobs: Sequence[Job], resources: Resources) -> Manifest:
    # A reference is an arm that is named after its policy.
    studied = [job for job in jobs if job.arm != job.policy] or jobs
    games = [job for job in jobs if not job.scenario] or jobs
    read = dict.fromkeys(job.retrieval.index for job in jobs if reads_index(job))
    indexes = {name: resources.open_index(name) for name in read}
    index = next(iter(indexes.values()), None)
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
        indexes={name: it.fingerprint for name, it in indexes.items() if name},
        embedder=index.embedder_name if index else None,
        sources=list(dict.fromkeys(source for it in indexes.values() for source in it.sources)),
        libraries={name: version(name) for name in ("nle", "torch", "transformers")},
        machine=f"{platform.machine()}, {cores()} cores",
        series=describe_series(jobs, fingerprints_by_needs(jobs, resources)),
    )


def describe_series(jobs: Sequence[Job], loaded: Pins) -> dict[str, Series]:
    samples = {job.series: job for job in jobs}
    return {name: _series(job, loaded[job.needs]) for name, job in samples.items()}


def _series(job: Job, loaded: dict[str, str]) -> Series:
    settings = job.model_dump(mode="json", exclude={"seed", "arm", "baseline", "stratum"})
    settings |= settings.pop("prompting") | settings.pop("retrieval")
    texts = {"des": "des", "custom": "scenario file", "prompts": "prompts"}
    parts = {label: digest([ascii(settings.pop(key)).encode()]) for key, label in texts.items()}
    del settings["index"], settings["checkpoint"]  # known by their fingerprints, wherever they are
    if job.policy != "lm":
        del settings["model"]
    return Series(settings=settings, parts=parts | loaded)
