"""Read and write an index: a folder with one zip archive of JSON and NumPy arrays.

One file can be replaced atomically, and a reader that has opened it is not disturbed by a
rebuild. The archive's checksums reveal damage.
"""

import hashlib
import json
import re
import shlex
import zipfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pydantic import TypeAdapter

from rag_base.atomic import replacing
from rag_base.errors import UserError
from wiki_index.models import Vectors
from wiki_index.searching.keywords import Keywords
from wiki_index.segmenting.corpus import Corpus

FORMAT = 1
ARCHIVE = "index.zip"
_CORPUS = TypeAdapter(Corpus)
# The manifest comes first and is not compressed, so even a cut-off archive starts like this.
_START = re.compile(rb'PK\x03\x04.{26}manifest\.json\{"format":\d+,"embedder":', re.DOTALL)


@dataclass(frozen=True, slots=True)
class Contents:
    embedder: str
    embedder_fingerprint: str
    corpus: Corpus
    passage_vectors: Vectors  # one for each of `corpus.passages`
    line_vectors: Vectors  # one for each of `corpus.line_rows`
    keywords: Keywords
    words: list[str]  # the passages' vocabulary; empty in an index from before it was kept
    word_vectors: Vectors  # one for each of `words`


def rebuild_hint(folder: Path) -> str:
    return f"nethack-rag index PAGES --out {shlex.quote(str(folder))}"


def is_archive(path: Path) -> bool:
    """Say whether this program wrote the file, even if it has been damaged since."""
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return bool(_START.match(file.read(100)))


def write(folder: Path, contents: Contents) -> None:
    corpus = _CORPUS.dump_json(contents.corpus)
    hashed = hashlib.sha256(contents.embedder_fingerprint.encode() + corpus)
    manifest = {
        "format": FORMAT,
        "embedder": contents.embedder,
        "embedder_fingerprint": contents.embedder_fingerprint,
        "fingerprint": hashed.hexdigest()[:16],
    }
    arrays: dict[str, NDArray[Any]] = {
        "passages": contents.passage_vectors,
        "lines": contents.line_vectors,
        "words": contents.word_vectors,
        "term-starts": contents.keywords.starts,
        "term-rows": contents.keywords.rows,
        "term-weights": contents.keywords.weights,
    }
    with replacing(folder / ARCHIVE) as draft, zipfile.ZipFile(draft, "w") as archive:
        archive.writestr("manifest.json", json.dumps(manifest, separators=(",", ":")))
        archive.writestr("corpus.json", corpus)
        archive.writestr("terms.json", json.dumps(contents.keywords.columns))
        archive.writestr("words.json", json.dumps(contents.words))
        for name, array in arrays.items():
            with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                np.save(member, array, allow_pickle=False)


def read(folder: Path) -> tuple[str, Contents]:
    """Return the index's fingerprint, which covers its text and its embedder, and its contents."""
    if not (folder / ARCHIVE).is_file():
        raise UserError(f"No index at {folder}. Build one with: {rebuild_hint(folder)}")
    try:
        with zipfile.ZipFile(folder / ARCHIVE) as archive:
            return _read(archive, folder)
    except (zipfile.BadZipFile, EOFError, KeyError, RuntimeError, TypeError, ValueError) as error:
        cause = str(error).partition("\n")[0]
        raise _unreadable(folder, f"is damaged ({cause})") from error


def _read(archive: zipfile.ZipFile, folder: Path) -> tuple[str, Contents]:
    def array(name: str) -> NDArray[Any]:
        with archive.open(f"{name}.npy") as member:
            return np.lib.format.read_array(member, allow_pickle=False)

    manifest = json.loads(archive.read("manifest.json"))
    if manifest["format"] != FORMAT:
        raise _unreadable(folder, f"has format {manifest['format']}, and not format {FORMAT}")
    corpus = _CORPUS.validate_json(archive.read("corpus.json"))
    keywords = Keywords(
        json.loads(archive.read("terms.json")),
        array("term-starts"),
        array("term-rows"),
        array("term-weights"),
        len(corpus.passages),
    )
    embedder = manifest["embedder"], manifest["embedder_fingerprint"]
    passages, lines = array("passages"), array("lines")
    words, word_vectors = [], passages[:0]
    if "words.json" in archive.namelist():
        words, word_vectors = json.loads(archive.read("words.json")), array("words")
    contents = Contents(*embedder, corpus, passages, lines, keywords, words, word_vectors)
    return manifest["fingerprint"], contents


def _unreadable(folder: Path, fault: str) -> UserError:
    command = f"{rebuild_hint(folder)} --replace"
    return UserError(f"The index at {folder} {fault}. Rebuild it with: {command}")
