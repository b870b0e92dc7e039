"""The MediaWiki API: list every page's revision, then fetch those that the cache lacks."""

from collections.abc import Iterator
from typing import Any
from urllib.parse import urlencode

from pydantic import BaseModel, Field, ValidationError

from rag_base.errors import UserError
from wiki_crawler.cache import Document, Form
from wiki_crawler.limits import MAX_API_REPLY, MAX_WIKITEXT, TOO_MUCH_WIKITEXT
from wiki_crawler.sources.job import Job
from wiki_crawler.web import USE_THE_DUMP, describe
from wiki_crawler.wiki import Wiki, article_prefix, is_translation
from wiki_crawler.wikitext.redirects import in_english

BATCH = 50  # the most pages whose content MediaWiki sends at once
MAX_LAG = 5  # seconds of database lag at which we are asked to wait; MediaWiki's own advice
_NAMESPACES = {0: Form.WIKITEXT, 10: Form.TEMPLATE}


class _Slot(BaseModel):
    content: str | None = None  # absent if an administrator hid it


class _Revision(BaseModel):
    revid: int
    slots: dict[str, _Slot]


class _Page(BaseModel):
    title: str
    ns: int
    lastrevid: int = 0
    length: int = 0
    redirect: bool = False
    contentmodel: str = "wikitext"
    revisions: list[_Revision] = []


class _General(BaseModel):
    sitename: str
    base: str


class _Query(BaseModel):
    general: _General | None = None
    rightsinfo: dict[str, str] = {}
    namespaces: dict[str, dict[str, Any]] = {}
    pages: list[_Page] = []


class _Reply(BaseModel):
    query: _Query = _Query()
    error: dict[str, Any] = {}
    batchcomplete: bool = False
    continuation: dict[str, str | int] = Field({}, alias="continue")


def read_api(url: str, job: Job) -> None:
    url = url.partition("?")[0]
    job.begin(_describe(url, job), rendered=False)
    listed = {page.title: page for page in _list_pages(url, job)}
    known = job.cache.stamps()
    wanted = [page for page in listed.values() if known.get(page.title) != str(page.lastrevid)]
    job.cache.remove(known.keys() - listed.keys())  # deleted, or moved
    job.deleted = job.earlier - listed.keys()
    job.summary.unchanged = len(listed) - len(wanted)
    for start in range(0, len(wanted), BATCH):
        _fetch(url, wanted[start : start + BATCH], job)
        job.cache.save()
        job.progress(min(start + BATCH, len(wanted)), len(wanted))


def _describe(url: str, job: Job) -> Wiki:
    site = next(_query(url, job, meta="siteinfo", siprop="general|namespaces|rightsinfo"))
    if site.general is None:
        raise _not_an_api(url, "it does not describe a wiki")
    return Wiki(
        name=site.general.sitename,
        article_prefix=article_prefix(site.general.base),
        licence=site.rightsinfo.get("text", ""),
        namespaces=tuple(str(space.get("name", "")) for space in site.namespaces.values()),
    )


def _list_pages(url: str, job: Job) -> Iterator[_Page]:
    for namespace in _NAMESPACES:
        listing = {"generator": "allpages", "gapnamespace": str(namespace), "gaplimit": "max"}
        for part in _query(url, job, prop="info", **listing):
            for page in part.pages:
                translated = page.ns == 0 and is_translation(page.title)
                if translated or page.ns != namespace or page.contentmodel != "wikitext":
                    job.summary.leave_out(page.title)
                else:
                    yield page


def _fetch(url: str, pages: list[_Page], job: Job) -> None:
    """Fetch by revision, so that an edit or a move since the listing changes nothing."""
    texts: dict[int, str | None] = {}
    if revids := "|".join(str(page.lastrevid) for page in pages if page.length <= MAX_WIKITEXT):
        content = {"prop": "revisions", "rvprop": "ids|content", "rvslots": "main"}
        for part in _query(url, job, revids=revids, **content):
            for revision in (revision for page in part.pages for revision in page.revisions):
                texts[revision.revid] = revision.slots.get("main", _Slot()).content
    for page in pages:
        stamp = str(page.lastrevid)
        if page.length > MAX_WIKITEXT:
            document = Document(page.title, Form.UNREADABLE, TOO_MUCH_WIKITEXT, stamp)
        elif (text := texts.get(page.lastrevid)) is None:
            document = Document(page.title, Form.UNREADABLE, "the wiki did not send its text")
        else:
            text = in_english(text) if page.redirect else text
            document = Document(page.title, _NAMESPACES[page.ns], text, stamp)
        job.cache.put(document)
        job.summary.fetched += 1


def _query(url: str, job: Job, **parameters: str) -> Iterator[_Query]:
    """Follow `continue` to the end, since any reply may be only part filled."""
    common = {"action": "query", "format": "json", "formatversion": 2, "maxlag": MAX_LAG}
    continuations: list[dict[str, str | int]] = [{}]
    while True:
        reply = _ask(url, urlencode(common | parameters | continuations[-1]), job)
        yield reply.query
        if not reply.continuation:
            return
        if reply.continuation in continuations:
            raise _not_an_api(url, "its replies go round in a circle")
        continuations.append(reply.continuation)


def _ask(url: str, query: str, job: Job) -> _Reply:
    answer = job.client.get(f"{url}?{query}", MAX_API_REPLY)
    if answer.status != 200:
        raise _not_an_api(url, f"it answered {describe(answer.status)}")
    try:
        reply = _Reply.model_validate_json(answer.body)
    except ValidationError as error:
        raise _not_an_api(url, "its reply is not MediaWiki's JSON") from error
    if reply.error:  # these come with HTTP 200
        code, info = reply.error.get("code"), str(reply.error.get("info")).rstrip(".")
        raise UserError(f"{url} refused a request ({code}: {info}). {USE_THE_DUMP}")
    if not (reply.batchcomplete or reply.continuation):
        # Taken for an empty list, such a reply would delete every page.
        raise _not_an_api(url, "its reply is neither complete nor continued")
    return reply


def _not_an_api(url: str, cause: str) -> UserError:
    return UserError(f"{url} does not work as a MediaWiki API: {cause}. {USE_THE_DUMP}")
