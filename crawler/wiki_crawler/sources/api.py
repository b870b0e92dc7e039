"""The MediaWiki API: list every page's revision, then fetch those that the cache lacks."""

from collections.abc import Iterator

from wiki_crawler.cache import Document, Form
from wiki_crawler.limits import MAX_WIKITEXT, TOO_MUCH_WIKITEXT
from wiki_crawler.sources.api_past import PastRevisions
from wiki_crawler.sources.api_query import (
    NAMESPACES,
    NO_TEXT,
    ApiPage,
    all_pages,
    not_an_api,
    query,
)
from wiki_crawler.sources.job import Job
from wiki_crawler.wiki import Wiki, article_prefix, is_translation
from wiki_crawler.wikitext.redirects import in_english

BATCH = 50  # the most pages whose content MediaWiki sends at once


def read_api(url: str, job: Job) -> None:
    """Fetch each page's latest revision, or its last one before `job.before`."""
    url = url.partition("?")[0]
    wiki = _describe(url, job)
    job.begin(wiki, rendered=False)
    listed = {page.title: page for page in _list_pages(url, job)}
    past = PastRevisions(url, job, wiki, job.before, listed) if job.before else None
    latest, edited = (past.unedited, past.edited) if past else (listed, {})
    known = job.cache.stamps()
    wanted = [page for page in latest.values() if known.get(page.title) != str(page.lastrevid)]
    older = past.uncached(known) if past else []
    job.cache.remove(known.keys() - latest.keys() - edited.keys())  # deleted, or moved
    total = len(wanted) + len(older)
    job.summary.unchanged = len(latest) + len(edited) - total
    for start in range(0, len(wanted), BATCH):
        _fetch(url, wanted[start : start + BATCH], job)
        job.cache.save()
        job.progress(min(start + BATCH, len(wanted)), total)
    if past:
        for done, title in enumerate(older, start=len(wanted) + 1):
            past.fetch(title)
            job.cache.save()
            job.progress(done, total)
    job.deleted = job.earlier - (past.finish() if past else listed.keys())


def _describe(url: str, job: Job) -> Wiki:
    site = next(query(url, job, meta="siteinfo", siprop="general|namespaces|rightsinfo"))
    if site.general is None:
        raise not_an_api(url, "it does not describe a wiki")
    return Wiki(
        name=site.general.sitename,
        article_prefix=article_prefix(site.general.base),
        licence=site.rightsinfo.get("text", ""),
        namespaces=tuple(str(space.get("name", "")) for space in site.namespaces.values()),
    )


def _list_pages(url: str, job: Job) -> Iterator[ApiPage]:
    for namespace, page in all_pages(url, job, prop="info"):
        translated = page.ns == 0 and is_translation(page.title)
        if translated or page.ns != namespace or page.contentmodel != "wikitext":
            job.summary.leave_out(page.title)
        else:
            yield page


def _fetch(url: str, pages: list[ApiPage], job: Job) -> None:
    """Fetch by revision, so that an edit or a move since the listing changes nothing."""
    texts: dict[int, str | None] = {}
    if revids := "|".join(str(page.lastrevid) for page in pages if page.length <= MAX_WIKITEXT):
        content = {"prop": "revisions", "rvprop": "ids|content", "rvslots": "main"}
        for part in query(url, job, revids=revids, **content):
            for revision in (revision for page in part.pages for revision in page.revisions):
                texts[revision.revid] = revision.text
    for page in pages:
        stamp = str(page.lastrevid)
        if page.length > MAX_WIKITEXT:
            document = Document(page.title, Form.UNREADABLE, TOO_MUCH_WIKITEXT, stamp)
        elif (text := texts.get(page.lastrevid)) is None:
            document = Document(page.title, Form.UNREADABLE, NO_TEXT)
        else:
            text = in_english(text) if page.redirect else text
            document = Document(page.title, NAMESPACES[page.ns], text, stamp)
        job.cache.put(document)
        job.summary.fetched += 1
