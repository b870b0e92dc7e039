"""Download a large file, and go on from where it broke off, in this crawl or a later one."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from http import HTTPStatus
from io import BufferedReader
from pathlib import Path

from requests import Response
from urllib3.exceptions import HTTPError

from rag_base.digests import digest
from rag_base.errors import UserError
from wiki_crawler.sources.job import Job
from wiki_crawler.web import USE_THE_DUMP, describe, refuse_challenge

_CHUNK = 2**16
_ABOUT_A_RANGE = HTTPStatus.PARTIAL_CONTENT, HTTPStatus.REQUESTED_RANGE_NOT_SATISFIABLE


@contextmanager
def downloaded(url: str, job: Job) -> Iterator[BufferedReader]:
    """Open the whole file. Until then it is kept beside the pages, after a line for its version."""
    part = job.out.with_name(f"{job.out.name}.{digest([url.encode(errors='replace')])}.part")
    failures = furthest = 0
    while True:
        try:
            _fetch_rest(url, part, job)
            break
        except HTTPError:
            size = part.stat().st_size
            failures, furthest = 1 if size > furthest else failures + 1, max(size, furthest)
            job.client.back_off(url, "the download is cut off", failures)
    with part.open("rb") as file:
        part.unlink()  # a file that came whole and is bad must not be resumed
        file.readline()
        yield file


def _fetch_rest(url: str, part: Path, job: Job) -> None:
    version, held = "", 0
    if part.exists():
        with part.open("rb") as file:
            version, held = file.readline().decode().strip(), part.stat().st_size - file.tell()
    rest = {"Range": f"bytes={held}-", "If-Range": version} if version else {}
    with job.client.stream(url, {"Accept-Encoding": "identity"} | rest) as response:
        if rest and response.status_code in _ABOUT_A_RANGE:
            if not _continues(response, version, held):
                part.unlink()
                return _fetch_rest(url, part, job)
        elif response.ok:
            part.write_bytes(f"{_version(response)}\n".encode())
        else:
            refuse_challenge(url, next(response.iter_content(_CHUNK), b""))
            raise UserError(f"{url} answered {describe(response.status_code)}. {USE_THE_DUMP}")
        with part.open("ab") as file:
            # A range counts the bytes as sent. If those are gzip, the dump's reader unpacks them.
            for chunk in response.raw.stream(_CHUNK, decode_content=False):
                file.write(chunk)
                job.progress(file.tell() // 1000, None)
    return None


def _version(response: Response) -> str:
    """Give the header that changes whenever the file's bytes do, or "" if there is none."""
    tag = response.headers.get("ETag", "")
    return tag if tag.startswith('"') else response.headers.get("Last-Modified", "")


def _continues(response: Response, version: str, held: int) -> bool:
    """Check that a reply is all the rest of the same file: some servers ignore If-Range."""
    span = re.fullmatch(rf"bytes {held}-(\d+)/(\d+)", response.headers.get("Content-Range", ""))
    return span is not None and int(span[1]) + 1 == int(span[2]) and _version(response) == version
