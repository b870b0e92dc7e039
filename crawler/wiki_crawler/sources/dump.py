"""A MediaWiki XML export, read as a stream from a file or an address."""

import bz2
import gzip
import io
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO
from xml.parsers import expat

from rag_base.errors import UserError
from wiki_crawler.cache import Document, Form, State
from wiki_crawler.limits import MAX_ELEMENT_DEPTH, MAX_TITLE, MAX_WIKITEXT, TOO_MUCH_WIKITEXT
from wiki_crawler.sources.download import downloaded
from wiki_crawler.sources.job import Job
from wiki_crawler.web import refuse_challenge
from wiki_crawler.wiki import Wiki, article_prefix, is_translation, spaced
from wiki_crawler.wikitext.redirects import in_english

_CHUNK = 2**16
_GET_ANOTHER = "Download it again, or fetch the public dump with: nethack-rag crawl"
_OTHER_ARCHIVES = {
    b"PK\x03\x04": "zip",
    b"7z\xbc\xaf": "7z",
    b"\xfd7zX": "xz",
    b"(\xb5/\xfd": "zstd",
}
_INSIDE_A_TAG = expat.errors.codes[expat.errors.XML_ERROR_UNCLOSED_TOKEN]
_TEXT = "page/revision/text"
_FIELDS = {
    *("siteinfo/sitename", "siteinfo/base", "siteinfo/namespaces/namespace"),
    *("page/title", "page/ns", "page/redirect", _TEXT),
    *("page/revision/id", "page/revision/timestamp", "page/revision/model"),
}


class _Refused(Exception):
    """The dump cannot be used. The message follows the dump's name: "is empty"."""


def read_dump_file(path: Path, job: Job) -> None:
    with path.open("rb") as file:
        _read(str(path), path.absolute().as_uri(), file, job)


def read_dump_url(url: str, job: Job) -> None:
    with downloaded(url, job) as file:
        _read(url, url, file, job)


def _read(name: str, address: str, file: io.BufferedReader, job: Job) -> None:
    parser = _DumpParser(address, job)
    with _explaining_faults(name, parser):
        stream = _unpacked(file)
        chunk = stream.read(_CHUNK)
        refuse_challenge(name, chunk)
        if not chunk.strip():
            raise _Refused("is empty")
        job.cache.clear()
        while chunk:
            parser.feed(chunk)
            chunk = stream.read(_CHUNK)
        parser.close()


def _unpacked(file: io.BufferedReader) -> IO[bytes] | io.BufferedIOBase:
    magic = file.peek(4)[:4]
    if magic.startswith(b"\x1f\x8b"):
        return gzip.open(file)
    if magic.startswith(b"BZh"):
        return bz2.open(file)
    if magic in _OTHER_ARCHIVES:
        raise UserError(
            f"The dump is a {_OTHER_ARCHIVES[magic]} archive, and only gzip and bzip2 are read. "
            "Unpack it, and run: nethack-rag crawl DUMP.xml"
        )
    return file


@contextmanager
def _explaining_faults(name: str, parser: "_DumpParser") -> Iterator[None]:
    try:
        yield
    except _Refused as error:
        raise UserError(f"{name} {error}. {_GET_ANOTHER}") from error
    except EOFError as error:
        raise UserError(f"{name} is cut off after {parser.pages} pages. {_GET_ANOTHER}") from error
    except (OSError, zlib.error) as error:
        raise UserError(f"{name} is damaged ({error}). {_GET_ANOTHER}") from error
    except (expat.ExpatError, LookupError, ValueError) as error:  # the last two: its encoding
        fault = "is damaged XML" if parser.started else "is not XML"
        raise UserError(f"{name} {fault} ({error}). {_GET_ANOTHER}") from error


class _DumpParser:
    """Parses a dump, holding one page at a time and no text that is left out or too long."""

    def __init__(self, address: str, job: Job) -> None:
        self.pages = 0
        self.started = False
        self._job = job
        self._wiki = Wiki(name=address.rpartition("/")[2], article_prefix=f"{address}#")
        self._path: list[str] = []
        self._fields: dict[str, str] = {}
        self._latest: dict[str, tuple[str, int]] = {}  # by title: (timestamp, revision)
        self._kept = False  # whether any revision of the present page was
        self._pieces: list[str] | None = None  # of the field being read
        self._length = self._bytes = 0
        self._parser = expat.ParserCreate(namespace_separator=" ")
        self._parser.buffer_text = True
        self._parser.StartDoctypeDeclHandler = self._doctype
        self._parser.StartElementHandler = self._start
        self._parser.EndElementHandler = self._end
        self._parser.CharacterDataHandler = self._characters

    def feed(self, chunk: bytes) -> None:
        self._parser.Parse(chunk)
        self._bytes += len(chunk)
        if self._bytes - self._parser.CurrentByteIndex > MAX_WIKITEXT:  # expat holds a token whole
            raise _Refused(f"has a tag or comment of more than {MAX_WIKITEXT:,} bytes")

    def close(self) -> None:
        try:
            self._parser.Parse(b"", True)
        except expat.ExpatError as error:
            if self._path or error.code == _INSIDE_A_TAG:
                raise EOFError from error
            raise
        self._job.cache.state = State(wiki=self._wiki, rendered=False)

    def _doctype(self, name: str, *_: object) -> None:
        if name.lower() == "html":
            raise _Refused("is a web page, not an XML dump")
        raise _Refused("has a DOCTYPE, which no MediaWiki dump has and which may hide XML entities")

    def _start(self, name: str, _: object) -> None:
        name = name.rpartition(" ")[2]
        if not self.started and name != "mediawiki":
            raise _Refused(f"is not a MediaWiki XML dump: it starts with <{name[:40]}>")
        self.started = True
        self._path.append(name)
        if len(self._path) > MAX_ELEMENT_DEPTH:
            raise _Refused(f"has elements nested more than {MAX_ELEMENT_DEPTH} deep")
        field = "/".join(self._path[1:])
        if field in _FIELDS and (field != _TEXT or self._form()):
            self._pieces, self._length = [], 0

    def _characters(self, text: str) -> None:
        if self._pieces is not None and self._length <= MAX_WIKITEXT:
            self._pieces.append(text)
            self._length += len(text)

    def _end(self, _: str) -> None:
        field = "/".join(self._path[1:])
        self._path.pop()
        if field in _FIELDS and self._pieces is not None:
            text, self._pieces = "".join(self._pieces), None
            self._fields[field] = text if field == _TEXT else text.strip()
        match field:
            case "siteinfo/sitename" if name := self._fields[field]:
                self._wiki = self._wiki.model_copy(update={"name": name})
            case "siteinfo/base" if base := self._fields[field]:
                self._wiki = self._wiki.model_copy(update={"article_prefix": article_prefix(base)})
            case "siteinfo/namespaces/namespace":
                namespaces = (*self._wiki.namespaces, self._fields[field])
                self._wiki = self._wiki.model_copy(update={"namespaces": namespaces})
            case "page/revision":
                self._end_revision()
            case "page":
                self._end_page()

    def _form(self) -> Form | None:
        """Say in which form the present page is cached, or None if it is left out."""
        title, namespace = self._title, self._fields.get("page/ns")
        if title.startswith("Template:"):
            return Form.TEMPLATE
        is_main = self._wiki.in_main_namespace(title) if namespace is None else namespace == "0"
        return Form.WIKITEXT if title and is_main and not is_translation(title) else None

    def _end_revision(self) -> None:
        text = self._fields.pop(_TEXT, "")
        stamp = self._fields.pop("page/revision/id", "")
        time = self._fields.pop("page/revision/timestamp", "")
        model = self._fields.pop("page/revision/model", "wikitext")
        if (form := self._form()) and model == "wikitext":
            if len(text) > MAX_WIKITEXT:
                form, text = Form.UNREADABLE, TOO_MUCH_WIKITEXT
            elif len(self._title) > MAX_TITLE:
                form, text = Form.UNREADABLE, f"a title of more than {MAX_TITLE} characters"
            elif "page/redirect" in self._fields:
                text = in_english(text)
            document = Document(self._title[:MAX_TITLE], form, text, stamp)
            # An old revision that was imported later has the higher number.
            age = time, document.revision or 0
            if age >= self._latest.get(document.title, age):
                self._latest[document.title] = age
                self._job.cache.put(document)
            self._kept = True

    def _end_page(self) -> None:
        self.pages += 1
        if self._kept:
            self._job.summary.fetched += 1
        else:
            self._job.summary.leave_out(self._title)
        self._job.progress(self.pages, None)
        self._fields, self._kept = {}, False

    @property
    def _title(self) -> str:
        return spaced(self._fields.get("page/title", ""))
