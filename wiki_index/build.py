"""Build an index from files of pages and notes, or add them to one."""

import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from rag_base.atomic import explaining_full_disk, remove_drafts
from rag_base.errors import UserError
from rag_base.lock import locked
from wiki_crawler.page_file import read_pages, read_source
from wiki_crawler.pages import Entry, Page, Source
from wiki_index import defaults, store
from wiki_index.models import Embedder, Vectors, check_device
from wiki_index.models.embedding import Progress, embed_missing, holds_only_checkpoints
from wiki_index.searching.keywords import Keywords
from wiki_index.searching.vocabulary import vocabulary_of
from wiki_index.segmenting import notes
from wiki_index.segmenting.corpus import Corpus, origin
from wiki_index.segmenting.segment import segment

_CHECKPOINTS = ".unfinished"


@dataclass(frozen=True, slots=True)
class Built:
    """What a build did. The first four numbers are of the whole index."""

    pages: int
    passages: int
    other_version_passages: int
    entities: int
    kept: int  # pages of the earlier index that the files do not have, and that stay
    removed: int  # pages of the earlier index that are gone
    embedded: int  # distinct texts whose vectors were computed
    reused: int  # those taken from the earlier index or from an interrupted build
    embedder: str
    device: str
    broken_redirects: tuple[str, ...]
    left_out: tuple[str, ...]  # what was not read in a folder of notes, each with the reason


def build_index(
    page_files: Sequence[Path],
    out: Path,
    embedder: str | Embedder | None = None,
    device: str = "auto",
    progress: Progress = lambda done, total: None,
    *,
    replace: bool = False,
) -> Built:
    """Add the files to the index in the folder `out`, which stays usable meanwhile.

    A page takes the place of the one with its source and title, and a note that of its own
    earlier text. Other pages are dropped only with `replace`. Without `embedder`, an index that
    is added to keeps its own. If one of the files is another index, the build starts from its
    pages, embedder and vectors, and leaves it as it is.
    """
    device, out = check_device(device), Path(out)
    base, paths = _split_off_index(list(dict.fromkeys(map(Path, page_files))))
    files: list[tuple[Source, Sequence[Entry]]] = []
    left_out: list[str] = []
    for path in paths:
        if path.is_dir() or notes.is_note(path):
            pages, unread = notes.read_notes(path)
            files.append((notes.NOTES, pages))
            left_out += unread
        else:
            files.append((read_source(path), list(read_pages(path))))
    if not base and not any(isinstance(entry, Page) for _, entries in files for entry in entries):
        raise _nothing_to_index(page_files)
    with _sole_writer(out):
        earlier = _earlier_index(out, replace)
        before = earlier.corpus if earlier else Corpus()
        start = base or (None if replace else earlier)
        embedder = embedder or (start.embedder if start else defaults.EMBEDDER)
        model = Embedder(embedder, device) if isinstance(embedder, str) else embedder
        corpus, kept = segment(files, start.corpus if start else Corpus(), model)
        if base and not replace and (lost := _origins(before) - _origins(corpus)):
            raise UserError(
                f"The index at {out} has pages that these inputs lack ({len(lost):,}). "
                "Add --replace to drop them, or choose another folder with --out."
            )
        if not corpus.passages:
            raise _nothing_to_index(page_files)
        passages = [passage.indexed_text for passage in corpus.passages]
        words = vocabulary_of(passages)
        texts = [*passages, *corpus.line_rows, *words]
        known = _reusable_vectors(earlier, model) | _reusable_vectors(base, model)
        vectors, embedded = embed_missing(texts, known, model, out / _CHECKPOINTS, progress)
        matrix = np.stack([vectors[text] for text in texts])
        ends = [len(passages), len(texts) - len(words)]
        of_passages, of_lines, of_words = np.split(matrix, ends)
        searched = of_passages, of_lines, Keywords.of(passages), words, of_words
        store.write(out, store.Contents(model.name, model.fingerprint, corpus, *searched))
        shutil.rmtree(out / _CHECKPOINTS, ignore_errors=True)
    return Built(
        pages=corpus.pages,
        passages=len(passages),
        other_version_passages=sum(bool(passage.version) for passage in corpus.passages),
        entities=len(corpus.lines),
        kept=0 if base else kept,
        removed=len(before.page_keys() - corpus.page_keys()),
        embedded=embedded,
        reused=len(vectors) - embedded,
        embedder=model.name,
        device=model.device,
        broken_redirects=tuple(corpus.broken_redirects),
        left_out=tuple(left_out),
    )


def _split_off_index(paths: list[Path]) -> tuple[store.Contents | None, list[Path]]:
    """Read the index among the inputs, if there is one, and list the rest."""
    indexes = [
        folder
        for folder in paths
        if store.is_archive(folder / store.ARCHIVE)
        and not any(map(notes.is_note, folder.rglob("*")))  # notes may have their index beside them
    ]
    if indexes[1:]:
        raise UserError("A build can start from only one index. Give the pages of the others.")
    return store.read(indexes[0])[1] if indexes else None, [it for it in paths if it not in indexes]


def _origins(corpus: Corpus) -> set[tuple[str, str]]:
    return {origin(passage.source, passage) for passage in corpus.passages}


def _nothing_to_index(page_files: Sequence[Path]) -> UserError:
    return UserError(
        f"There is no text to index in {', '.join(map(str, page_files))}. "
        "Make a file of pages with: nethack-rag crawl"
    )


@contextmanager
def _sole_writer(out: Path) -> Iterator[None]:
    """Lock the folder, after checking that a build would overwrite nothing of the user's."""
    if out.exists() and not out.is_dir():
        raise UserError(f"{out} is a file, and an index is a folder. Choose another with --out")
    for name, ours in (store.ARCHIVE, store.is_archive), (_CHECKPOINTS, holds_only_checkpoints):
        if (out / name).exists() and not ours(out / name):
            raise UserError(
                f"{out / name} is not part of an index, so it is left alone. "
                "Remove it, or choose another folder with --out."
            )
    with explaining_full_disk(out):
        out.mkdir(parents=True, exist_ok=True)
        with locked(out, "is being written by another build"):
            remove_drafts(out / store.ARCHIVE)
            yield


def _earlier_index(out: Path, replace: bool) -> store.Contents | None:
    try:
        return store.read(out)[1]
    except UserError:
        if (out / store.ARCHIVE).exists() and not replace:
            raise  # adding to an index that cannot be read would drop its pages
        return None


def _reusable_vectors(earlier: store.Contents | None, embedder: Embedder) -> dict[str, Vectors]:
    if not earlier or earlier.embedder_fingerprint != embedder.fingerprint:
        return {}
    passages = (passage.indexed_text for passage in earlier.corpus.passages)
    known = dict(zip(passages, earlier.passage_vectors, strict=True))
    known |= zip(earlier.words, earlier.word_vectors, strict=True)
    return known | dict(zip(earlier.corpus.line_rows, earlier.line_vectors, strict=True))
