"""Building an index from files of pages and Markdown notes."""

import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from filelock import FileLock, Timeout

from rag_base.atomic import NO_ROOM, remove_drafts
from rag_base.errors import UserError
from wiki_crawler.page_file import read_pages, read_source
from wiki_crawler.pages import Entry, Page, Source
from wiki_index import defaults, store
from wiki_index.embedding import Progress, embed_missing
from wiki_index.models import Embedder, Vectors, check_device
from wiki_index.searching.keywords import Keywords
from wiki_index.segmenting import notes
from wiki_index.segmenting.corpus import gather

_CHECKPOINTS = ".unfinished"


@dataclass(frozen=True, slots=True)
class Built:
    """What a build did."""

    pages: int
    passages: int
    other_version_passages: int
    entities: int
    embedded: int  # distinct texts whose vectors were computed
    reused: int  # those taken from the earlier index or from an interrupted build
    embedder: str
    device: str
    broken_redirects: tuple[str, ...]


def build_index(
    page_files: Sequence[Path],
    out: Path,
    embedder: str | Embedder = defaults.EMBEDDER,
    device: str = "auto",
    progress: Progress = lambda done, total: None,
) -> Built:
    """Index the files into the folder `out`. An index there stays usable until it is replaced."""
    device = check_device(device)
    files = [read for path in dict.fromkeys(page_files) for read in _read(Path(path))]
    if not any(isinstance(entry, Page) for _, entries in files for entry in entries):
        raise _nothing_to_index(page_files)
    out = Path(out)
    with _sole_writer(out):
        model = Embedder(embedder, device) if isinstance(embedder, str) else embedder
        corpus = gather(files, model.count_tokens, model.window)
        if not corpus.passages:
            raise _nothing_to_index(page_files)
        passages = [passage.indexed_text for passage in corpus.passages]
        texts = [*passages, *corpus.line_rows]
        known = _earlier_vectors(out, model)
        vectors, embedded = embed_missing(texts, known, model, out / _CHECKPOINTS, progress)
        matrix = np.stack([vectors[text] for text in texts])
        contents = store.Contents(
            embedder=model.name,
            embedder_fingerprint=model.fingerprint,
            corpus=corpus,
            passage_vectors=matrix[: len(passages)],
            line_vectors=matrix[len(passages) :],
            keywords=Keywords.of(passages),
        )
        store.write(out, contents)
        shutil.rmtree(out / _CHECKPOINTS, ignore_errors=True)
    return Built(
        pages=corpus.pages,
        passages=len(passages),
        other_version_passages=sum(bool(passage.version) for passage in corpus.passages),
        entities=len(corpus.lines),
        embedded=embedded,
        reused=len(vectors) - embedded,
        embedder=model.name,
        device=model.device,
        broken_redirects=tuple(corpus.broken_redirects),
    )


def _read(path: Path) -> Iterator[tuple[Source, list[Entry]]]:
    if path.is_dir():
        found = sorted(each for each in path.rglob("*") if _is_note(each) and each.is_file())
        if not found:
            raise UserError(
                f"{path} is a folder without Markdown notes. "
                f"If it holds saved wiki pages, first run: nethack-rag crawl {path}"
            )
        yield notes.NOTES, [page for note in found for page in notes.read_note(note)]
    elif _is_note(path):
        if not path.exists():
            raise UserError(f"No note at {path}. Check its path and run the command again.")
        yield notes.NOTES, list(notes.read_note(path))
    else:
        yield read_source(path), list(read_pages(path))


def _is_note(path: Path) -> bool:
    return path.suffix.lower() in notes.SUFFIXES


def _nothing_to_index(page_files: Sequence[Path]) -> UserError:
    return UserError(
        f"There is no text to index in {', '.join(map(str, page_files))}. "
        "Make a file of pages with: nethack-rag crawl"
    )


@contextmanager
def _sole_writer(out: Path) -> Iterator[None]:
    if out.exists() and not out.is_dir():
        raise UserError(f"{out} is a file, and an index is a folder. Choose another with --out")
    try:
        out.mkdir(parents=True, exist_ok=True)
        with FileLock(out / ".lock", timeout=0):
            remove_drafts(out / store.ARCHIVE)
            yield
    except Timeout as error:
        raise UserError(
            f"Another build is writing to {out}. Wait for it, or choose another folder with --out"
        ) from error
    except OSError as error:
        if error.errno not in NO_ROOM:
            raise
        raise UserError(
            f"No room to write to {out}: {error.strerror}. Any earlier index there is unharmed. "
            "Free some space and run the same command, which goes on where it stopped."
        ) from error


def _earlier_vectors(out: Path, embedder: Embedder) -> dict[str, Vectors]:
    try:
        _, earlier = store.read(out)
    except UserError:
        return {}  # a missing, damaged or outdated index is what a build mends
    if earlier.embedder_fingerprint != embedder.fingerprint:
        return {}
    passages = (passage.indexed_text for passage in earlier.corpus.passages)
    known = dict(zip(passages, earlier.passage_vectors, strict=True))
    return known | dict(zip(earlier.corpus.line_rows, earlier.line_vectors, strict=True))
