"""Times building and querying the index. The embedder is loaded before any clock starts."""

import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import TypeVar

from benchmarks.figures import Figure, median
from benchmarks.labels import EAT
from wiki_crawler.page_file import read_pages, read_source, write_pages
from wiki_crawler.pages import Entry, Page
from wiki_index import store
from wiki_index.build import build_index
from wiki_index.index import WikiIndex
from wiki_index.models import Embedder

Argument = TypeVar("Argument")

CHANGED_EVERY = 100  # pages


def build_figures(pages: Path, folders: Sequence[Path], embedder: Embedder) -> list[Figure]:
    """Build an index into each folder, taking turns with the embedder alone and a rebuild.

    On a CPU the clock counts CPU time, which other work on the machine disturbs least.
    """
    clock = time.process_time if embedder.device == "cpu" else time.perf_counter
    edited = pages.with_name("edited.jsonl")
    write_pages(edited, read_source(pages), _with_changes(read_pages(pages)))
    full, alone, rebuild = [], [], []
    for folder in folders:
        start = clock()
        build_index([pages], folder, embedder)
        full.append(clock() - start)

        stored = store.read(folder)[1]
        passages = {passage.indexed_text for passage in stored.corpus.passages}
        texts = [*passages, *stored.corpus.line_rows, *stored.words]
        start = clock()
        embedder.documents(texts)
        alone.append(clock() - start)

        start = clock()
        build_index([edited], folder, embedder, replace=True)
        rebuild.append(clock() - start)
        build_index([pages], folder, embedder, replace=True)  # leaves the index of the true pages
    return [
        median("seconds", "full build", full),
        median("seconds", "embedder alone", alone),
        median("seconds", "rebuild, 1% of pages rewritten", rebuild),
        median("ratio", "full build / embedder alone", _ratios(full, alone)),
        median("ratio", "rebuild / full build", _ratios(rebuild, full)),
    ]


def query_figures(index: WikiIndex, names: Sequence[str], queries: Sequence[str]) -> list[Figure]:
    """Time queries. `index` must be newly opened, so that no first lookup is cached."""
    index.search(queries[0])

    def lines(name: str) -> object:
        return index.lines(name, EAT, 3)

    return [
        median("milliseconds", "entity lines, first time", _milliseconds(lines, names)),
        median("milliseconds", "entity lines, warm", _milliseconds(lines, names)),
        median("milliseconds", "entity passages", _milliseconds(index.passages, names)),
        median("milliseconds", "free-text query", _milliseconds(index.search, queries)),
    ]


def _milliseconds(call: Callable[[Argument], object], arguments: Iterable[Argument]) -> list[float]:
    samples = []
    for argument in arguments:
        start = time.perf_counter()
        call(argument)
        samples.append(1000 * (time.perf_counter() - start))
    return samples


def _ratios(numerators: Sequence[float], denominators: Sequence[float]) -> list[float]:
    return [above / below for above, below in zip(numerators, denominators, strict=True)]


def _with_changes(entries: Iterable[Entry]) -> Iterator[Entry]:
    """Change every sentence of one page in a hundred."""
    seen = 0
    for entry in entries:
        seen += isinstance(entry, Page)
        if isinstance(entry, Page) and seen % CHANGED_EVERY == 1:
            sections = tuple(
                section.model_copy(update={"paragraphs": tuple(map(_reworded, section.paragraphs))})
                for section in entry.sections
            )
            entry = entry.model_copy(update={"sections": sections})
        yield entry


def _reworded(paragraph: str) -> str:
    return f"Indeed, {paragraph.replace('. ', '. Indeed, ')}"
