"""A wiki's rendered pages, found by following links within its robots.txt."""

from collections import deque
from collections.abc import Iterable
from http import HTTPStatus
from urllib.parse import unquote, urljoin

from rag_base.errors import UserError
from wiki_crawler.cache import Document, Form
from wiki_crawler.errors import BadPage
from wiki_crawler.limits import MAX_HTML, MAX_SITE_PAGES
from wiki_crawler.rendered.page import RenderedPage, decode_html
from wiki_crawler.sources.dump import read_dump_url
from wiki_crawler.sources.job import Job
from wiki_crawler.sources.robots import Robots
from wiki_crawler.web import USE_THE_DUMP, Reply, RequestFailed, describe
from wiki_crawler.wiki import Wiki, canonical, is_translation
from wiki_crawler.wikitext.redirects import redirect_target, redirect_to

MOST_FAILURES = 3  # pages in a row; by then it is the server that is failing, and not a page


def read_site(url: str, job: Job) -> None:
    robots = Robots(job.client)
    reply = job.client.get(url, MAX_HTML, may_follow=robots.allow) if robots.allow(url) else None
    if reply is None or "Location" in reply.headers:
        raise UserError(f"The site's robots.txt does not allow crawling {url}. {USE_THE_DUMP}")
    if reply.status != HTTPStatus.OK:
        raise UserError(f"{url} answered {describe(reply.status)}. {USE_THE_DUMP}")
    if "html" not in reply.headers.get("Content-Type", "").lower():
        read_dump_url(url, job)  # a dump's address need not say what it is
        return
    try:
        first = _rendered(reply)
    except BadPage as error:
        raise UserError(f"Cannot start at {url}: {error}. {USE_THE_DUMP}") from error
    wiki = first.wiki(reply.url)
    assert wiki is not None
    job.begin(wiki, rendered=True)
    site = _Site(wiki, robots, job)
    site.add([first.title, *site.titles_in(first.links(reply.url)), *job.cache.stamps()])
    site.add(sorted(job.earlier) if job.update else ())
    site.add_all_pages()
    site.crawl()


def _rendered(reply: Reply) -> RenderedPage:
    page = RenderedPage(decode_html(reply.body))
    if not (page.has_skin and page.title):
        raise BadPage("it is not a MediaWiki page")
    return page


class _Site:
    def __init__(self, wiki: Wiki, robots: Robots, job: Job) -> None:
        self._wiki, self._robots, self._job = wiki, robots, job
        self._queue: deque[str] = deque()
        self._seen: set[str] = set()

    def titles_in(self, links: Iterable[str]) -> list[str]:
        prefix = self._wiki.article_prefix
        ends = (link.removeprefix(prefix) for link in links if link.startswith(prefix))
        # A title's own "?" and "&" are escaped, so these mean an edit form or a history.
        return [canonical(unquote(end)) for end in ends if "?" not in end and "&" not in end]

    def add(self, titles: Iterable[str]) -> None:
        for title in titles:
            if not title or title in self._seen or not self._wiki.in_main_namespace(title):
                continue
            self._seen.add(title)
            if is_translation(title):
                self._job.summary.leave_out(title)
            elif not self._robots.allow(self._wiki.url(title)):
                self._job.summary.left_out["closed by robots.txt"] += 1
                self._job.cache.remove([title])
            else:
                self._queue.append(title)
        if len(self._seen) > MAX_SITE_PAGES:
            raise UserError(f"The site has more than {MAX_SITE_PAGES:,} pages. {USE_THE_DUMP}")

    def add_all_pages(self) -> None:
        """Queue the titles in Special:AllPages, which also has those that nothing links to."""
        url = self._wiki.url("Special:AllPages")
        listed: set[str] = set()
        while self._may_visit(url):
            try:
                if (reply := self._get(url)).status != HTTPStatus.OK:
                    return  # many wikis close their special pages
                listing = _rendered(reply)
            except (BadPage, RequestFailed) as error:
                self._job.summary.skipped["Special:AllPages"] = str(error)
                return
            titles = self.titles_in(listing.links(url, ".mw-allpages-body a"))
            if listed.issuperset(titles):  # the last part's only link leads back
                return
            listed.update(titles)
            self.add(titles)
            url = "".join(listing.links(url, ".mw-allpages-nav a")[-1:])

    def crawl(self) -> None:
        done = failures = 0
        while self._queue:
            title = self._queue.popleft()
            old = self._job.cache.get(title)
            try:
                self._visit(title, old)
                failures = 0
            except BadPage as error:
                self._skip(title, old, str(error))
            except RequestFailed as error:
                # One that failed before does not count, or a few could stop every crawl.
                failures += not (old and old.form is Form.UNREADABLE)
                if failures == MOST_FAILURES:
                    raise
                self._skip(title, old, error.trouble)
            self._job.cache.save()
            done += 1
            self._job.progress(done, done + len(self._queue))

    def _visit(self, title: str, old: Document | None) -> None:
        if old and old.form is not Form.UNREADABLE and not self._job.update:
            return self._keep(old)
        url = self._wiki.url(title)
        reply = self._get(url, since=old.stamp if old else "")
        if old and reply.status == HTTPStatus.NOT_MODIFIED:
            if reply.headers.get("Last-Modified", old.stamp) == old.stamp:
                return self._keep(old)
            reply = self._get(url)  # an earlier date: the title now redirects to an older page
        if reply.status in (HTTPStatus.NOT_FOUND, HTTPStatus.GONE):
            self._job.deleted.add(title)
            return self._job.cache.remove([title])
        if reply.status != HTTPStatus.OK:
            raise RequestFailed(url, describe(reply.status), USE_THE_DUMP)

        page, stamp = _rendered(reply), reply.headers.get("Last-Modified", "")
        if target := page.redirected_to if page.title != title else page.target:
            document = Document(title, Form.WIKITEXT, redirect_to(target), stamp)
        elif page.is_article_view:
            document = Document(title, Form.HTML, decode_html(reply.body), stamp)
        else:
            return self._job.summary.leave_out(title)
        self._job.cache.put(document)
        self._job.summary.fetched += 1
        return self._follow(document, page)

    def _keep(self, document: Document) -> None:
        self._job.summary.unchanged += 1
        self._follow(document)

    def _follow(self, document: Document, page: RenderedPage | None = None) -> None:
        if document.form is Form.HTML:
            links = (page or RenderedPage(document.text)).links(self._wiki.url(document.title))
            self.add(self.titles_in(links))
        elif target := redirect_target(document.text):
            self.add(target[:1])

    def _skip(self, title: str, old: Document | None, reason: str) -> None:
        if old and old.form is not Form.UNREADABLE:
            self._job.summary.skipped[title] = f"{reason} (its earlier copy is kept)"
        else:
            self._job.cache.put(Document(title, Form.UNREADABLE, reason))

    def _may_visit(self, url: str) -> bool:
        return url.startswith(urljoin(self._wiki.article_prefix, "/")) and self._robots.allow(url)

    def _get(self, url: str, since: str = "") -> Reply:
        headers = {"If-Modified-Since": since} if since else {}
        return self._job.client.get(url, MAX_HTML, headers, self._may_visit)
