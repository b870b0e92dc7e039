"""A crawl from end to end: fetch a source into the mirror, then write the mirror as pages."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, closing, nullcontext
from pathlib import Path
from urllib.parse import urlsplit

from rag_base.atomic import NO_ROOM, remove_drafts
from rag_base.errors import UserError
from rag_base.paths import expanded
from wiki_crawler.convert import convert
from wiki_crawler.mirror import Mirror, mirror_of
from wiki_crawler.page_file import check_replaceable, write_pages
from wiki_crawler.pages import Entry
from wiki_crawler.settings import DELAY
from wiki_crawler.sources.api import read_api
from wiki_crawler.sources.dump import read_dump_file, read_dump_url
from wiki_crawler.sources.folder import HTML_SUFFIXES, read_saved
from wiki_crawler.sources.job import Job
from wiki_crawler.sources.site import read_site
from wiki_crawler.summary import Progress, Summary
from wiki_crawler.web import Client

Stage = Callable[[str], AbstractContextManager[Progress]]  # given a stage's name, as it starts


def crawl(
    source: str | Path,
    out: Path,
    *,
    update: bool = False,
    delay: float = DELAY,
    stage: Stage = lambda name: nullcontext(lambda done, total: None),
    notify: Callable[[str], None] = lambda message: None,
) -> Summary:
    """Write the pages of a dump, an API, a site or saved HTML to `out`, or leave it as it was."""
    source = str(source).strip()
    check_replaceable(out)
    summary = Summary()
    with mirror_of(out) as mirror, closing(Client(delay, notify)) as client:
        with stage("Fetching") as progress:
            _fetch(source, Job(mirror, client, update, summary, progress))
        with stage("Parsing") as progress:
            _write(source, mirror, out, summary, progress)
        mirror.finish()
    return summary


def _fetch(source: str, job: Job) -> None:
    if source.lower().startswith(("http://", "https://")):
        _fetch_url(source, job)
        return
    path = expanded(source)
    if not source or not path.exists():
        raise UserError(
            f"No such file or folder: {source}. Give a dump, a folder of saved pages or an "
            "address that starts with https://, or fetch the public dump with: nethack-rag crawl"
        )
    if path.is_dir() or path.suffix.lower() in HTML_SUFFIXES:
        read_saved(path, job)
    else:
        read_dump_file(path, job)


def _fetch_url(url: str, job: Job) -> None:
    try:
        path = urlsplit(url).path.lower().rstrip("/")
    except ValueError as error:
        raise UserError(
            f"{url} is not an address ({error}). See: nethack-rag crawl --help"
        ) from error
    if path.endswith("api.php"):
        read_api(url, job)
    elif path.endswith((".xml", ".gz", ".bz2", ".zip", ".7z", ".xz", ".zst")):
        read_dump_url(url, job)
    else:
        read_site(url, job)


def _write(source: str, mirror: Mirror, out: Path, summary: Summary, progress: Progress) -> None:
    assert mirror.state is not None
    wiki = mirror.state.wiki

    def entries() -> Iterator[Entry]:
        yield from convert(mirror, wiki, summary, progress)
        if not summary.pages:
            first = "".join(f" ({t}: {why})" for t, why in list(summary.skipped.items())[:1])
            raise UserError(
                f"{source} has no article that can be read{first}. "
                "Check the source, or fetch the public dump with: nethack-rag crawl"
            )

    remove_drafts(out)
    try:
        write_pages(out, wiki.source, entries())
    except OSError as error:
        if error.errno not in NO_ROOM:
            raise
        raise UserError(
            f"No room to write {out} ({error.strerror}). Earlier pages are kept. "
            "Free some disk space or choose another --out, and run the same command again."
        ) from error
