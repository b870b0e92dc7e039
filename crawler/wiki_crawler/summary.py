"""What a crawl did, and what it could not read."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field

from wiki_crawler.pages import Entry, Page
from wiki_crawler.wiki import is_translation

Progress = Callable[[int, int | None], None]  # (done, total if known)


@dataclass
class Summary:
    pages: int = 0
    redirects: int = 0
    infoboxes: int = 0
    tables: int = 0
    # Of the pages that the file held and that this crawl did not bring:
    kept: int = 0
    removed: int = 0
    # Of the wiki's documents, templates included:
    fetched: int = 0
    unchanged: int = 0
    left_out: Counter[str] = field(default_factory=Counter)  # on purpose, by kind
    skipped: dict[str, str] = field(default_factory=dict)  # title -> why it could not be read
    not_understood: Counter[str] = field(default_factory=Counter)  # template -> uses

    def leave_out(self, title: str) -> None:
        self.left_out["translations" if is_translation(title) else "not articles"] += 1

    def count(self, entry: Entry) -> Entry:
        """Count an entry that is about to be written, and return it."""
        if isinstance(entry, Page):
            self.pages += 1
            self.infoboxes += sum(len(section.infoboxes) for section in entry.sections)
            self.tables += sum(len(section.tables) for section in entry.sections)
        else:
            self.redirects += 1
        return entry
