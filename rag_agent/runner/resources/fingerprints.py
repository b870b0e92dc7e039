"""Fingerprint all that decides a game besides its settings: code, index, models and plug-ins."""

import hashlib
from collections.abc import Iterable, Sequence
from functools import cache, lru_cache
from importlib.metadata import version
from pathlib import Path

import rag_agent
import rag_prompts
import wiki_index
from rag_agent.runner import plugins
from rag_agent.runner.job import Job, distinct_needs
from rag_agent.runner.resources.models import Models, Pins
from rag_agent.runner.resources.policies import TRAINED, checkpoint_of, reads_index
from rag_base.digests import digest, source_digest


def fingerprints(jobs: Sequence[Job], models: Models) -> dict[str, str]:
    """Fingerprint each part, under a label for users. The index and models are those loaded."""
    found = {"code": code_digest(), "NLE": _nle_version()}
    if packages := plugins.sources(jobs):
        found["plug-in code"] = source_digest(packages)
        for name, path in models.plugin_files(tuple(packages)).items():
            found[f"plug-in file {name}"] = _file_digest(path)
    if ways := dict.fromkeys(job.retrieval for job in jobs if reads_index(job)):
        found["index"] = listed(models.open_index(it.index).fingerprint for it in ways)
        ranked = (models.ranker(models.open_index(it.index), it.method, it.embedder) for it in ways)
        if rankers := list(filter(None, ranked)):
            found["ranking models"] = digest(it.fingerprint.encode() for it in rankers)
    for label, job in language_models(jobs).items():
        found[label] = models.model(job).fingerprint
    if trained := dict.fromkeys(checkpoint_of(job) for job in jobs if job.policy in TRAINED):
        found["checkpoint"] = listed(models.checkpoint(it).label.digest for it in trained)
    return found


def fingerprints_by_needs(jobs: Iterable[Job], models: Models) -> Pins:
    return {job.needs: fingerprints([job], models) for job in distinct_needs(jobs)}


@cache
def code_digest() -> str:
    return source_digest(Path(it.__path__[0]) for it in (rag_agent, rag_prompts, wiki_index))


def language_models(jobs: Sequence[Job]) -> dict[str, Job]:
    """Pick a job for each language model, under the label of that model's fingerprint."""
    samples = {job.model: job for job in jobs if job.policy == "lm"}.values()
    return {"model" if at == 1 else f"model {at}": job for at, job in enumerate(samples, 1)}


def listed(names: Iterable[str]) -> str:
    return ", ".join(dict.fromkeys(names))


@cache
def _nle_version() -> str:
    return version("nle")


def _file_digest(path: Path) -> str:
    if not path.is_file():
        return "missing"
    return _hash(path, path.stat().st_ctime_ns, path.stat().st_size)


@lru_cache(4096)
def _hash(path: Path, *changed: int) -> str:
    """Hash a file once for each state of it, since it is checked before every game."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:12]
