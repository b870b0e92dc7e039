"""An index on disk: a folder with one zip archive of JSON and NumPy arrays.

One file can be replaced atomically, and a reader that has opened it is not disturbed by a
rebuild. The archive's checksums reveal damage.
"""

import hashlib
import json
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
from wiki_crawler.pages import Frozen
from wiki_index.models import Vectors
from wiki_index.searching.keywords import Keywords
from wiki_index.segmenting.corpus import Corpus

FORMAT = 1
ARCHIVE = "index.zip"
_CORPUS = TypeAdapter(Corpus)


class Manifest(Frozen):
    format: int
    embedder: str
    embedder_fingerprint: str
    fingerprint: str  # of the text and the embedder, which decide every result


@dataclass(frozen=True, slots=True)
class Contents:
    embedder: str
    embedder_fingerprint: str
    corpus: Corpus
    passage_vectors: Vectors  # one for each of `corpus.passages`
    line_vectors: Vectors  # one for each of `corpus.line_rows`
    keywords: Keywords


def rebuild_hint(folder: Path) -> str:
    return f"nethack-rag index PAGES --out {shlex.quote(str(folder))}"


def write(folder: Path, contents: Contents) -> None:
    corpus = _CORPUS.dump_json(contents.corpus)
    manifest = Manifest(
        format=FORMAT,
        embedder=contents.embedder,
        embedder_fingerprint=contents.embedder_fingerprint,
        fingerprint=hashlib.sha256(contents.embedder_fingerprint.encode() + corpus).hexdigest()[
            :16
        ],
    )
    arrays: dict[str, NDArray[Any]] = {
        "passages": contents.passage_vectors,
        "lines": contents.line_vectors,
        "term-starts": contents.keywords.starts,
        "term-rows": contents.keywords.rows,
        "term-weights": contents.keywords.weights,
    }
    with replacing(folder / ARCHIVE) as draft, zipfile.ZipFile(draft, "w") as archive:
        archive.writestr("manifest.json", manifest.model_dump_json())
        archive.writestr("corpus.json", corpus)
        archive.writestr("terms.json", json.dumps(contents.keywords.columns))
        for name, array in arrays.items():
            with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                np.save(member, array, allow_pickle=False)


def read(folder: Path) -> tuple[Manifest, Contents]:
    if not (folder / ARCHIVE).is_file():
        raise UserError(f"No index at {folder}. Build one with: {rebuild_hint(folder)}")
    try:
        with zipfile.ZipFile(folder / ARCHIVE) as archive:
            return _read(archive, folder)
    except (zipfile.BadZipFile, EOFError, KeyError, RuntimeError, TypeError, ValueError) as error:
        cause = str(error).partition("\n")[0]
        raise UserError(
            f"The index at {folder} is damaged ({cause}). Rebuild it with: {rebuild_hint(folder)}"
        ) from error


def _read(archive: zipfile.ZipFile, folder: Path) -> tuple[Manifest, Contents]:
    def array(name: str) -> NDArray[Any]:
        with archive.open(f"{name}.npy") as member:
            return np.lib.format.read_array(member, allow_pickle=False)

    fields = json.loads(archive.read("manifest.json"))
    if fields["format"] != FORMAT:
        raise UserError(
            f"The index at {folder} has format {fields['format']}, and this version reads "
            f"format {FORMAT}. Rebuild it with: {rebuild_hint(folder)}"
        )
    manifest = Manifest.model_validate(fields)
    corpus = _CORPUS.validate_json(archive.read("corpus.json"))
    keywords = Keywords(
        json.loads(archive.read("terms.json")),
        array("term-starts"),
        array("term-rows"),
        array("term-weights"),
        len(corpus.passages),
    )
    return manifest, Contents(
        manifest.embedder,
        manifest.embedder_fingerprint,
        corpus,
        array("passages"),
        array("lines"),
        keywords,
    )
