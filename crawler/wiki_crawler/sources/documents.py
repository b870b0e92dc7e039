"""Plain-text documents on disk, and the credit that is shown wherever they are quoted."""

import codecs
import gzip
import re
import zlib
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from rag_base.errors import UserError
from rag_base.paths import expanded
from wiki_crawler.errors import BadPage
from wiki_crawler.limits import MAX_DOCUMENT, MEBIBYTE
from wiki_crawler.pages import TEXT_SUFFIXES, Source
from wiki_crawler.plain.document import Document, read_document

_MARKUP = re.compile(rb"(?i)\W{0,5}<(?:\?xml|mediawiki|!doctype html|html)")
_LICENCE_FILE = re.compile(r"(?i)(?:copyright|copying|licen[cs]e)(?:\.txt|\.md)?")
_TAKEN = re.compile(r"(?i)nethack ?wiki|notes")  # names that an index shows for other text
_AUTHORS_NAMED = 3


def is_document(file: Path) -> bool:
    """Say whether a file is plain text by its name, and no page or dump that is named like it."""
    name = file.name.lower()
    if not name.endswith(TEXT_SUFFIXES) or name == "robots.txt":
        return False
    try:
        return not _MARKUP.match(_bytes(file, 100))
    except BadPage:
        return True  # so that it is named as damaged


def load_document(file: Path) -> Document:
    body = _bytes(file, MAX_DOCUMENT + 1)
    if len(body) > MAX_DOCUMENT:
        raise BadPage(f"more than {MAX_DOCUMENT // MEBIBYTE} MiB of text")
    wide = body.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    lines = map(_decoded, body.splitlines(keepends=True))  # an edit may have mixed encodings
    text = body.decode("utf-16", errors="replace") if wide else "".join(lines)
    if "\0" in text or not text.strip():
        raise BadPage("it has no text")
    name = re.sub(r"(?i)\.txt(?:\.gz)?$", "", file.name.encode(errors="replace").decode())
    return read_document(text, name, file.resolve().as_uri())


def credit(path: Path, documents: Sequence[Document], name: str, licence: str) -> Source:
    """Credit documents as the user says, or else by their folder, authors and licence file."""
    folder = path.resolve() if path.is_dir() else path.resolve().parent
    if _TAKEN.fullmatch(name):
        raise UserError(f"{name} is the name of other text in an index. Choose another --name.")
    if not name and folder != expanded("~").resolve():  # whose name is the user's own
        name = folder.name + " (documents)" * bool(_TAKEN.fullmatch(folder.name))
    authors = Counter(author for document in documents for author in document.authors)
    named = ", ".join(author for author, _ in authors.most_common(_AUTHORS_NAMED))
    by = f"by {named}{' and others' * (len(authors) > _AUTHORS_NAMED)}; " * bool(authors)
    files = sorted(it.name for it in folder.iterdir() if _LICENCE_FILE.fullmatch(it.name))
    terms = f"terms in the file {files[0]}" if files else "licence not stated"
    return Source(name=name or "Documents", licence=licence or by + terms)


def _decoded(line: bytes) -> str:
    try:
        return line.decode("utf-8-sig")
    except UnicodeDecodeError:
        return line.decode("cp1252", errors="replace")  # as most old documents are


def _bytes(file: Path, limit: int) -> bytes:
    try:
        with file.open("rb") as raw:
            packed = raw.peek(2).startswith(b"\x1f\x8b")  # a browser may unpack it, and keep .gz
            return gzip.GzipFile(fileobj=raw).read(limit) if packed else raw.read(limit)
    except (OSError, EOFError, zlib.error) as error:
        raise BadPage(f"it cannot be read ({error})") from error
