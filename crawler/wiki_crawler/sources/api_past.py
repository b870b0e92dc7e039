"""The wiki as it was before a date: each page's last revision, under the title that it had."""

import re
from collections.abc import Mapping
from datetime import datetime

from wiki_crawler.cache import Document, Form
from wiki_crawler.sources.api_query import NAMESPACES, NO_TEXT, ApiPage, all_pages, query
from wiki_crawler.sources.job import Job
from wiki_crawler.wiki import Wiki
from wiki_crawler.wikitext.redirects import in_english, redirect_to

_NO_REVISION = 0
_REDIRECT = re.compile(r"\s*#\w+[\s:]*\[\[")  # in any language


class PastRevisions:
    """Sorts the pages by whether they have been edited since, and fetches those that have."""

    def __init__(
        self, url: str, job: Job, wiki: Wiki, before: datetime, listed: Mapping[str, ApiPage]
    ) -> None:
        self._url, self._job, self._wiki = url, job, wiki
        self._before = before.replace(tzinfo=None).isoformat(timespec="seconds") + "Z"
        old = {
            revision.revid
            for _, page in all_pages(url, job, prop="revisions", rvprop="ids|timestamp")
            for revision in page.revisions
            if revision.timestamp < self._before
        }
        self.unedited: dict[str, ApiPage] = {}
        self.edited: dict[str, ApiPage] = {}
        for title, page in self._with_moves_undone(listed).items():
            same = page.lastrevid in old and title == page.title
            (self.unedited if same else self.edited)[title] = page

    def uncached(self, stamps: Mapping[str, str]) -> list[str]:
        """List the edited pages that the cache does not hold for this date."""
        return [it for it in self.edited if not stamps.get(it, "").endswith(self._stamp_suffix(it))]

    def fetch(self, title: str) -> None:
        """Cache a page's last revision before the date. MediaWiki takes one page at a time."""
        page = self.edited[title]
        content = {"prop": "revisions", "rvprop": "ids|timestamp|content", "rvslots": "main"}
        which = {"pageids": str(page.pageid), "rvstart": self._before, "rvlimit": "1"}
        parts = query(self._url, self._job, **content, **which)
        revisions = (each for part in parts for found in part.pages for each in found.revisions)
        revision = next((each for each in revisions if each.timestamp < self._before), None)
        if revision is None:
            document = Document(
                title, Form.TOO_NEW, "", f"{_NO_REVISION}{self._stamp_suffix(title)}"
            )
        elif (text := revision.text) is None:
            document = Document(title, Form.UNREADABLE, NO_TEXT)
        else:
            text = in_english(text) if page.redirect and _REDIRECT.match(text) else text
            stamp, url = f"{revision.revid}{self._stamp_suffix(title)}", self._wiki.url(page.title)
            document = Document(title, NAMESPACES[page.ns], text, stamp, url)
        self._job.cache.put(document)
        self._job.summary.fetched += 1

    def finish(self) -> set[str]:
        """Add a redirect from each renamed page's new title, and return all the titles."""
        cache = self._job.cache
        too_new = {
            it for it, stamp in cache.stamps().items() if stamp.startswith(f"{_NO_REVISION}@")
        }
        if too_new:
            self._job.summary.left_out["created later"] = len(too_new)
        titles = (self.unedited.keys() | self.edited.keys()) - too_new
        for title, page in self.edited.items():
            if title not in too_new and page.title not in titles and page.ns == 0:
                cache.put(Document(page.title, Form.WIKITEXT, redirect_to(title)))
                titles.add(page.title)
        return titles

    def _stamp_suffix(self, title: str) -> str:
        """Give the date and the page's id, since a move may put another page under its title."""
        return f"@{self._before} {self.edited[title].pageid}"

    def _with_moves_undone(self, listed: Mapping[str, ApiPage]) -> dict[str, ApiPage]:
        pages = dict(listed)
        log = {"list": "logevents", "letype": "move", "leend": self._before, "lelimit": "max"}
        for part in query(self._url, self._job, **log):
            for move in part.logevents:  # the newest first
                if target := move.params.get("target_title"):
                    pages.pop(move.title, None)  # the redirect that the move left, or a newer page
                    if (page := pages.pop(str(target), None)) and page.ns == move.ns:
                        pages[move.title] = page
        return pages
