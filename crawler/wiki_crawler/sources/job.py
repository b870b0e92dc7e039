"""The state of one crawl, which every source works on."""

from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

from wiki_crawler.cache import Cache
from wiki_crawler.page_file import check_same_source
from wiki_crawler.pages import Page, Source
from wiki_crawler.summary import Progress, Summary
from wiki_crawler.web import Client
from wiki_crawler.wiki import Wiki


@dataclass
class Job:
    cache: Cache
    client: Client
    out: Path
    update: bool
    replace: bool
    earlier: set[str]  # the titles that `out` holds
    progress: Progress
    before: datetime | None = None  # in UTC, for a crawl of the wiki as it was then
    deleted: set[str] = field(default_factory=set)  # those that the wiki says it no longer has
    summary: Summary = field(default_factory=Summary)
    # From plain text, which is read at once and not cached, and whom to credit in place of a wiki.
    text_pages: list[Page] = field(default_factory=list)
    credit: Source | None = None

    def begin(self, wiki: Wiki, *, rendered: bool) -> None:
        """Start or resume fetching page by page. A resumed update is still an update."""
        if not self.replace:
            check_same_source(self.out, wiki.source)  # now, and not after an hour of fetching
        self.update = self.cache.begin(wiki, rendered=rendered, update=self.update)
