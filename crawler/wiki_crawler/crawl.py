"""Fetch a source into the cache, and then write the cache as pages."""

import re
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, closing, nullcontext
from itertools import chain
from pathlib import Path
from urllib.parse import urlsplit

from rag_base.atomic import explaining_full_disk, remove_drafts
from rag_base.errors import UserError
from rag_base.paths import expanded
from wiki_crawler.cache import open_cache
from wiki_crawler.convert import convert
from wiki_crawler.dates import needs_the_api, parse_date
from wiki_crawler.page_file import check_same_source, existing_entries, existing_source, write_pages
from wiki_crawler.pages import Entry, Page
from wiki_crawler.settings import DELAY
from wiki_crawler.sources.api import read_api
from wiki_crawler.sources.dump import read_dump_file, read_dump_url
from wiki_crawler.sources.folder import is_saved, read_saved
from wiki_crawler.sources.job import Job
from wiki_crawler.sources.site import read_site
from wiki_crawler.summary import Progress, Summary
from wiki_crawler.web import Client
from wiki_crawler.wiki import Wiki

Stage = Callable[[str], AbstractContextManager[Progress]]  # given a stage's name, as it starts
_API = re.compile(r"https?://[^?#]*api\.php/*(?:[?#].*)?", re.IGNORECASE)


def crawl(
    source: str | Path,
    out: Path,
    *,
    update: bool = False,
    replace: bool = False,
    name: str = "",
    licence: str = "",
    before: str | None = None,
    delay: float = DELAY,
    stage: Stage = lambda name: nullcontext(lambda done, total: None),
    notify: Callable[[str], None] = lambda message: None,
) -> Summary:
    """Add the pages of a dump, an API, a site or saved files to `out`, or leave it as it was.

    A page takes the place of the one with its title, and a text file that of its earlier pages.
    Other pages in `out` are dropped only with `replace`, or with `update` if the wiki says that
    it has deleted them. `name` and `licence` credit files that are not a wiki's.
    `before` is a date, or "5.0" for that release: an API then gives the pages as they were.
    """
    source = str(source).strip()
    date = None if before is None else parse_date(before)
    if date and not _API.fullmatch(source):
        raise needs_the_api(source)
    existing_source(out)
    with open_cache(out) as cache, closing(Client(delay, notify)) as client:
        earlier = {entry.title for entry in existing_entries(out, replace)}
        with stage("Fetching") as progress:
            job = Job(cache, client, out, update, replace, earlier, progress, before=date)
            _fetch(source, job, " ".join(name.split()), " ".join(licence.split()))
        assert cache.state is not None
        wiki = cache.state.wiki
        remove_drafts(out)
        with stage("Parsing") as job.progress, explaining_full_disk(out):
            write_pages(out, job.credit or wiki.source, _merged_entries(source, wiki, job))
        cache.finish()
    return job.summary


def _fetch(source: str, job: Job, name: str, licence: str) -> None:
    remote, path = source.lower().startswith(("http://", "https://")), expanded(source)
    if not remote and (not source or not path.exists()):
        raise UserError(
            f"No such file or folder: {source}. Give a dump, a folder of saved pages or an "
            "address that starts with https://, or fetch the public dump with: nethack-rag crawl"
        )
    saved = not remote and is_saved(path)
    if saved:
        read_saved(path, job, name, licence)
    if (name or licence) and not job.credit:
        raise UserError(
            "A wiki keeps its own name and licence. Run the command without --name and --licence."
        )
    if remote:
        _fetch_url(source, job)
    elif not saved:
        read_dump_file(path, job)


def _fetch_url(url: str, job: Job) -> None:
    try:
        path = urlsplit(url).path.lower().rstrip("/")
    except ValueError as error:
        raise UserError(
            f"{url} is not an address ({error}). See: nethack-rag crawl --help"
        ) from error
    if _API.fullmatch(url):
        read_api(url, job)
    elif path.endswith((".xml", ".gz", ".bz2", ".zip", ".7z", ".xz", ".zst")):
        read_dump_url(url, job)
    else:
        read_site(url, job)


def _merged_entries(source: str, wiki: Wiki, job: Job) -> Iterator[Entry]:
    """Yield the entries that were fetched, and then the earlier ones that stay."""
    summary, written = job.summary, set()
    for entry in chain(convert(job.cache, wiki, summary, job.progress), job.text_pages):
        written.add(_place(entry))
        yield summary.count(entry)
    if not summary.pages:
        first = "".join(f" ({t}: {why})" for t, why in list(summary.skipped.items())[:1])
        raise UserError(
            f"{source} has no article that can be read{first}. "
            "Check the source, or fetch the public dump with: nethack-rag crawl"
        )
    if not job.replace:
        check_same_source(job.out, job.credit or wiki.source)
    for entry in existing_entries(job.out, job.replace):
        if _place(entry) in written:
            continue
        if job.replace or (job.update and entry.title in job.deleted):
            summary.removed += isinstance(entry, Page)
        else:
            summary.kept += isinstance(entry, Page)
            yield summary.count(entry)


def _place(entry: Entry) -> str:
    """Name what a newer copy replaces. Two text files may each have a page on one thing."""
    return entry.url if isinstance(entry, Page) and entry.is_plain_text else entry.title
