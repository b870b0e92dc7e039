"""Walk an article's HTML from top to bottom, and sort what it finds into sections."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import groupby

from bs4 import Tag
from bs4.element import PageElement

from wiki_crawler.banners import cited_version, read_banners
from wiki_crawler.pages import Infobox, Page, Section, Table
from wiki_crawler.rendered.infoboxes import read_infobox
from wiki_crawler.rendered.soup import classes, remove_clutter
from wiki_crawler.rendered.tables import check_size, is_layout, read_table
from wiki_crawler.rendered.text import BLOCKS, HEADINGS, text_of

_UPCOMING_NOTICE = re.compile(
    r"pertains to an upcoming version(?: \((?:nethack )?([^()]*)\))?", re.I
)
_BANNER_NOTICE = re.compile(r"(This page may need to be updated|It may contain text specific to) ")


@dataclass(frozen=True)
class _Heading:
    level: int
    text: str


@dataclass(frozen=True)
class _Upcoming:
    text: str


class _ListEntry(str):
    """A paragraph that is an entry of a list."""


_Part = _Heading | _Upcoming | Infobox | Table | str


def read_article(
    article: Tag, title: str, url: str, revision: int | None, categories: Iterable[str]
) -> Page:
    versions, topics = read_banners(categories)
    labels = (cell for cell in article.find_all("th") if cell.get_text().strip() == "Reference")
    cited = {cited_version(str(label.find_next_sibling("td"))) for label in labels}
    return Page(
        title=title,
        url=url,
        revision=revision,
        categories=topics,
        versions=tuple(sorted({*versions, *cited} - {""})),
        sections=_sections(article, title),
    )


def _sections(article: Tag, title: str) -> tuple[Section, ...]:
    remove_clutter(article)
    check_size(article.find_all("table"))
    outline: list[_Heading] = []
    sections: list[tuple[tuple[str, ...], list[_Part]]] = [((), [])]
    for part in _parts(article.contents, title):
        if isinstance(part, _Heading):
            outline = [*(outer for outer in outline if outer.level < part.level), part]
            sections.append((tuple(heading.text for heading in outline), []))
        elif part and not (isinstance(part, str) and _BANNER_NOTICE.match(part)):
            sections[-1][1].append(part)
    return tuple(
        Section(
            headings=headings,
            infoboxes=tuple(part for part in parts if isinstance(part, Infobox)),
            paragraphs=tuple(str(part) for part in parts if isinstance(part, str)),
            listed=tuple(
                at
                for at, text in enumerate(part for part in parts if isinstance(part, str))
                if isinstance(text, _ListEntry)
            ),
            tables=tuple(part for part in parts if isinstance(part, Table)),
            upcoming=tuple(part.text for part in parts if isinstance(part, _Upcoming)),
        )
        for headings, parts in sections
        if parts
    )


def _parts(nodes: Iterable[PageElement], title: str) -> Iterator[_Part]:
    for is_block, run in groupby(_unwrapped(nodes), _is_block):
        if is_block:
            for element in run:
                assert isinstance(element, Tag)
                yield from _block(element, title)
        else:
            yield text_of(run, " ")


def _unwrapped(nodes: Iterable[PageElement]) -> Iterator[PageElement]:
    """Put its contents in the place of an inline tag that holds a block, so no sentence is cut."""
    for node in nodes:
        if isinstance(node, Tag) and not _is_block(node) and any(map(_is_block, node.descendants)):
            yield from _unwrapped(node.contents)
        else:
            yield node


def _is_block(node: PageElement) -> bool:
    return isinstance(node, Tag) and (node.name in BLOCKS or _is_upcoming(node))


def _is_upcoming(element: Tag) -> bool:
    return "upcoming" in classes(element)


def _block(element: Tag, title: str) -> Iterator[_Part]:
    if _is_upcoming(element):
        yield from _upcoming(element, title)
    elif element.name in HEADINGS:
        if text := text_of(element.contents, " "):
            yield _Heading(int(element.name[1]), text)
    elif element.name == "pre":
        yield "\n".join(line.rstrip() for line in element.get_text().splitlines()).strip("\n")
    elif element.name == "table":
        yield from _table(element, title)
    elif element.name in ("li", "dl") and not element.find([*HEADINGS, "table"]):
        yield from _notes_within(element, title)
        if element.name == "dl":
            yield from _definitions(element)
        else:
            yield _ListEntry(text_of(element.contents))
    else:
        yield from _parts(element.contents, title)


def _definitions(element: Tag) -> Iterator[str]:
    """Join each term to its meanings. With no term, each item is an indented paragraph."""
    entries: list[list[Tag]] = []
    for item in element.find_all(recursive=False):
        if item.name == "dd" and entries and entries[-1][0].name == "dt":
            entries[-1].append(item)
        else:
            entries.append([item])
    return map(text_of, entries)


def _table(element: Tag, title: str) -> Iterator[_Part]:
    if not element.find(HEADINGS):
        yield from _notes_within(element, title)
    if infobox := read_infobox(element, title):
        yield infobox
    elif is_layout(element):
        yield from _parts(element.contents, title)
    else:
        table, notes = read_table(element)
        yield table if table.rows else table.caption
        yield from notes


def _notes_within(element: Tag, title: str) -> Iterator[_Upcoming]:
    """Take the notes on later versions out of something that is read as a whole."""
    for note in element.find_all(class_="upcoming"):
        yield from _upcoming(note, title)
        for inner in [*note.find_all(class_="upcoming"), note]:
            inner.clear()


def _upcoming(element: Tag, title: str) -> Iterator[_Upcoming]:
    version, lines = "", []
    for part in _parts(element.contents, title):
        if isinstance(part, _Upcoming):
            yield part
        elif isinstance(part, str) and (notice := _UPCOMING_NOTICE.search(part)):
            version = notice[1] or ""
        elif part:
            lines.append(_in_words(part))
    if lines:
        yield _Upcoming(f"{version}: " * bool(version) + " ".join(lines))


def _in_words(part: _Heading | Infobox | Table | str) -> str:
    def sentence(pairs: Iterable[tuple[str, str]]) -> str:
        return "; ".join(f"{label}: {value}" for label, value in pairs if value) + "."

    match part:
        case _Heading():
            return f"{part.text}:"
        case Infobox():
            return " ".join([sentence([("Name", part.name), *part.fields]), *part.traits])
        case Table():
            return " ".join(sentence(zip(part.columns, row, strict=True)) for row in part.rows)
    return part
