"""The structure of a page, whatever source it came from. All text is plain, with no markup."""

from typing import Literal

from pydantic import BaseModel, ConfigDict

TEXT_SUFFIXES = (".txt", ".txt.gz")
MONSTERS, ITEMS = "Monsters", "Items"  # the categories of a text file's pages on single things


class Frozen(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")


class Source(Frozen):
    """Where a file of pages came from, for the credit shown beside every quotation."""

    name: str
    licence: str


class Infobox(Frozen):
    """The fact box of one monster or item. A group page has several."""

    kind: str  # "monster", "weapon", "armor", "potion", ...
    name: str
    fields: tuple[tuple[str, str], ...]  # (label, value): ("Attacks", "Bite 1d2")
    traits: tuple[str, ...] = ()  # whole sentences: "A kobold is poisonous to eat."


class Table(Frozen):
    """Spans are resolved: every row has one cell for each column."""

    columns: tuple[str, ...]
    rows: tuple[tuple[str, ...], ...]
    caption: str = ""


class Section(Frozen):
    headings: tuple[str, ...] = ()  # outermost first; empty for the page's opening
    infoboxes: tuple[Infobox, ...] = ()
    paragraphs: tuple[str, ...] = ()
    listed: tuple[int, ...] = ()  # the places in `paragraphs` of those that are entries of a list
    tables: tuple[Table, ...] = ()
    upcoming: tuple[str, ...] = ()  # notes on a later version: "3.7.0: Poison no longer kills."


class Page(Frozen):
    type: Literal["page"] = "page"
    title: str
    url: str
    revision: int | None = None
    categories: tuple[str, ...] = ()
    versions: tuple[str, ...] = ()  # of NetHack, by its banners and infobox references: ("3.6.7",)
    sections: tuple[Section, ...]

    @property
    def is_plain_text(self) -> bool:
        """Whether it is one of the pages that are made from a text file."""
        return self.url.startswith("file:") and self.url.lower().endswith(TEXT_SUFFIXES)


class Redirect(Frozen):
    type: Literal["redirect"] = "redirect"
    title: str
    target: str
    section: str = ""


Entry = Page | Redirect
