"""Turn the fetched documents into pages and redirects. A bad one is skipped and named."""

from collections.abc import Iterator
from functools import lru_cache

from wiki_crawler.cache import Cache, Document, Form
from wiki_crawler.errors import BadPage
from wiki_crawler.pages import Entry, Page, Redirect
from wiki_crawler.rendered.page import RenderedPage
from wiki_crawler.summary import Progress, Summary
from wiki_crawler.wiki import Wiki
from wiki_crawler.wikitext.expand import Definitions
from wiki_crawler.wikitext.page import read_wikitext
from wiki_crawler.wikitext.redirects import redirect_target

_LONGEST_CHAIN = 20  # redirects that lead to one another; MediaWiki itself follows only one


def convert(cache: Cache, wiki: Wiki, summary: Summary, progress: Progress) -> Iterator[Entry]:
    @lru_cache(maxsize=256)
    def definition(title: str) -> str | None:
        found = cache.get(title)
        return found.text if found and found.form in (Form.TEMPLATE, Form.WIKITEXT) else None

    total = cache.count_articles()
    for done, document in enumerate(cache.articles(), start=1):
        try:
            if not (redirect := _redirect(document, cache)):
                yield _page(document, wiki, definition, summary)
            elif wiki.is_article(redirect.target):
                yield redirect
            else:
                summary.leave_out(redirect.target)
        except BadPage as error:
            summary.skipped[document.title] = str(error)
        progress(done, total)


def _page(document: Document, wiki: Wiki, definitions: Definitions, summary: Summary) -> Page:
    if document.form is Form.UNREADABLE:
        raise BadPage(document.text)
    if not document.text.strip():
        raise BadPage("it has no text")  # as is every page of a dump of stubs
    url = document.url or wiki.url(document.title)
    if document.form is Form.HTML:
        return RenderedPage(document.text).read(document.title, url)
    page, not_understood = read_wikitext(
        document.title, document.text, url, document.revision, definitions
    )
    summary.not_understood += not_understood
    return page


def _redirect(document: Document, cache: Cache) -> Redirect | None:
    """Follow a chain of redirects to its end, so that no reader of the pages has to."""
    chain, section = [document.title], ""
    step: Document | None = document
    while step and step.form is Form.WIKITEXT and (target := redirect_target(step.text)):
        title, section = target[0] or step.title, section or target[1]
        if title in chain:
            raise BadPage(f"a redirect loop: {' -> '.join([*chain, title])}")
        if len(chain) > _LONGEST_CHAIN:
            raise BadPage(f"a chain of more than {_LONGEST_CHAIN} redirects")
        chain.append(title)
        step = cache.get(title)
    return Redirect(title=chain[0], target=chain[-1], section=section) if chain[1:] else None
