"""Ask a MediaWiki API, and check the shape of its replies."""

from collections.abc import Iterator
from typing import Any
from urllib.parse import urlencode

from pydantic import BaseModel, Field, ValidationError

from rag_base.errors import UserError
from wiki_crawler.cache import Form
from wiki_crawler.limits import MAX_API_REPLY
from wiki_crawler.sources.job import Job
from wiki_crawler.web import USE_THE_DUMP, describe

MAX_LAG = 5  # seconds of database lag at which we are asked to wait; MediaWiki's own advice
NAMESPACES = {0: Form.WIKITEXT, 10: Form.TEMPLATE}
NO_TEXT = "the wiki did not send its text"


class _Slot(BaseModel):
    content: str | None = None  # absent if an administrator hid it


class _Revision(BaseModel):
    revid: int
    timestamp: str = ""
    slots: dict[str, _Slot] = {}

    @property
    def text(self) -> str | None:
        return self.slots.get("main", _Slot()).content


class ApiPage(BaseModel):
    title: str
    ns: int
    pageid: int = 0
    lastrevid: int = 0
    length: int = 0
    redirect: bool = False
    contentmodel: str = "wikitext"
    revisions: list[_Revision] = []


class _Move(BaseModel):
    title: str = ""  # absent, like the parameters, if an administrator hid the entry
    ns: int = 0
    params: dict[str, Any] = {}


class _General(BaseModel):
    sitename: str
    base: str


class _Query(BaseModel):
    general: _General | None = None
    rightsinfo: dict[str, str] = {}
    namespaces: dict[str, dict[str, Any]] = {}
    pages: list[ApiPage] = []
    logevents: list[_Move] = []


class _Reply(BaseModel):
    query: _Query = _Query()
    error: dict[str, Any] = {}
    batchcomplete: bool = False
    continuation: dict[str, str | int] = Field({}, alias="continue")


def all_pages(url: str, job: Job, **parameters: str) -> Iterator[tuple[int, ApiPage]]:
    """Yield every article, redirect and template, with the namespace that it was listed in."""
    for namespace in NAMESPACES:
        listing = {"generator": "allpages", "gapnamespace": str(namespace), "gaplimit": "max"}
        for part in query(url, job, **parameters, **listing):
            yield from ((namespace, page) for page in part.pages)


def query(url: str, job: Job, **parameters: str) -> Iterator[_Query]:
    """Follow `continue` to the end, since any reply may be only part filled."""
    common = {"action": "query", "format": "json", "formatversion": 2, "maxlag": MAX_LAG}
    continuations: list[dict[str, str | int]] = [{}]
    while True:
        reply = _ask(url, urlencode(common | parameters | continuations[-1]), job)
        yield reply.query
        if not reply.continuation:
            return
        if reply.continuation in continuations:
            raise not_an_api(url, "its replies go round in a circle")
        continuations.append(reply.continuation)


def _ask(url: str, parameters: str, job: Job) -> _Reply:
    answer = job.client.get(f"{url}?{parameters}", MAX_API_REPLY)
    if answer.status != 200:
        raise not_an_api(url, f"it answered {describe(answer.status)}")
    try:
        reply = _Reply.model_validate_json(answer.body)
    except ValidationError as error:
        raise not_an_api(url, "its reply is not MediaWiki's JSON") from error
    if reply.error:  # these come with HTTP 200
        code, info = reply.error.get("code"), str(reply.error.get("info")).rstrip(".")
        raise UserError(f"{url} refused a request ({code}: {info}). {USE_THE_DUMP}")
    if not (reply.batchcomplete or reply.continuation):
        # Taken for an empty list, such a reply would delete every page.
        raise not_an_api(url, "its reply is neither complete nor continued")
    return reply


def not_an_api(url: str, cause: str) -> UserError:
    return UserError(f"{url} does not work as a MediaWiki API: {cause}. {USE_THE_DUMP}")
