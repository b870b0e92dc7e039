"""Check that the GPU gives the CPU's results, and time both."""

import time
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

import numpy as np
from torch import nn
from typer import Exit, Option

from rag_agent.facts.readers.passage_model import PassageModel
from rag_agent.policies import checkpoint
from rag_agent.runner.resources.policies import SHIPPED
from rag_agent.training.wording import VALIDATION, read_wording
from rag_cli import folders
from rag_cli.terminal import say
from wiki_index.index import WikiIndex
from wiki_index.models import Vectors
from wiki_index.segmenting.passages import Passage

SAMPLE = 512  # passages, whose openings are also the queries
K = 10
# Two devices sum in different orders, so results differ in the last digits and near ties may swap.
MIN_COSINE = 0.9999
MIN_OVERLAP = 0.99
PAIRS_READ, MAX_READING_DIFFERENCE = 64, 0.02  # a reading is rounded to 0.01
_QUERY_WORDS = 12


@dataclass(frozen=True, slots=True)
class DeviceRun:
    embedder_device: str
    faiss_device: str
    embed_seconds: float
    search_seconds: float
    vectors: Vectors
    found: list[set[tuple[str, str]]]  # for each query, the titles and texts


@dataclass(frozen=True, slots=True)
class Comparison:
    reference: DeviceRun
    other: DeviceRun

    @property
    def lowest_cosine(self) -> float:
        """Between the two devices' vectors of the same passage."""
        return float(np.sum(self.reference.vectors * self.other.vectors, axis=1).min())

    @property
    def overlap(self) -> float:
        """The share of the reference's results that the other device found too."""
        pairs = list(zip(self.reference.found, self.other.found, strict=True))
        return sum(len(ours & theirs) for ours, theirs in pairs) / max(
            sum(len(ours) for ours, _ in pairs), 1
        )

    @property
    def agrees(self) -> bool:
        return self.lowest_cosine >= MIN_COSINE and self.overlap >= MIN_OVERLAP


def compare_with_cpu(path: Path, device: str = "cuda") -> Comparison:
    """Embed the same passages and search for the same queries on the CPU and on `device`."""
    other, reference = WikiIndex.open(path, device), WikiIndex.open(path, "cpu")
    passages = reference.all_passages()
    sample = passages[:: max(len(passages) // SAMPLE, 1)][:SAMPLE]
    return Comparison(_run(reference, sample), _run(other, sample))


def _run(index: WikiIndex, sample: tuple[Passage, ...]) -> DeviceRun:
    queries = [" ".join(passage.indexed_text.split()[:_QUERY_WORDS]) for passage in sample]
    index.search_many(queries[:1], K)  # loads the model and moves the vectors
    start = time.perf_counter()
    vectors = index.embedder.documents([passage.indexed_text for passage in sample])
    embedded = time.perf_counter()
    results = index.search_many(queries, K)
    searched = time.perf_counter()
    found = [{(passage.title, passage.text) for passage in result} for result in results]
    return DeviceRun(*index.devices(), embedded - start, searched - embedded, vectors, found)


def reading_difference(device: str = "cuda") -> float:
    """Give the greatest difference between the reader's chances on the CPU and on `device`."""
    shipped = checkpoint.load(SHIPPED / "reader.safetensors")
    assert isinstance(shipped.reading, nn.ParameterDict)
    labels = list(read_wording(VALIDATION))[:PAIRS_READ]
    chances = []
    for each in ("cpu", device):
        model = PassageModel(shipped.label.pretrained, each)
        model.adapt(shipped.reading)
        readings = model.read([it.fact.question for it in labels], [it.passage for it in labels])
        chances.append([(it.yes, it.no) for it in readings])
    return float(np.abs(np.subtract(chances[0], chances[1])).max())


def main(index: Annotated[Path, Option(help="The index's folder.")] = folders.INDEX) -> None:
    """Check that the GPU embeds, searches and reads as the CPU does."""
    comparison = compare_with_cpu(index)
    for run in (comparison.reference, comparison.other):
        say(
            f"Embedder on {run.embedder_device}, FAISS on {run.faiss_device}: "
            f"{len(run.vectors)} passages embedded in {run.embed_seconds:.2f} s, "
            f"{len(run.found)} queries answered in {run.search_seconds:.2f} s"
        )
    say(f"Lowest cosine between the two: {comparison.lowest_cosine:.6f} (needs {MIN_COSINE})")
    say(f"Shared results in the top {K}: {comparison.overlap:.2%} (needs {MIN_OVERLAP:.0%})")
    difference = reading_difference()
    say(f"Greatest difference in a reading: {difference:.2f} (at most {MAX_READING_DIFFERENCE})")
    if not comparison.agrees or difference > MAX_READING_DIFFERENCE:
        say("The GPU disagrees with the CPU. Use --device cpu", style="red")
        raise Exit(1)
    say("The GPU agrees with the CPU.")
