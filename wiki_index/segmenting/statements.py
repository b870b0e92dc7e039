"""Cut a page into statements: sentences, infobox rows and table rows."""

import re
import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import count

from wiki_crawler.pages import Infobox, Page, Section, Table
from wiki_index.lines import Fields, join_fields
from wiki_index.names import tidy
from wiki_index.segmenting import versions
from wiki_index.segmenting.name_finder import words
from wiki_index.segmenting.rows import Row, rows

MAX_STATEMENT_CHARACTERS = 600  # about 130 tokens; only run-on text is ever cut here
MIN_SENTENCE_WORDS = 4  # shorter prose is a label, or an entry in a list of names

_SENTENCE_END = re.compile(
    r"(?<!\be\.g\.)(?<!\bi\.e\.)(?<!\bvs\.)(?<!\bcf\.)(?<!\b[A-Z]\.)(?<!\b[MSD][rt]\.)(?<!^\d\.)"
    r"(?:(?<=[.!?])|(?<=[.!?][\")])|(?<=[.!?]\"\))) (?=[\"(]*[A-Z])"
)
_LIST_OF_LINKS = re.compile(r"references|see also|external links|footnotes", re.IGNORECASE)
_LORE = re.compile(r"origins?|etymology|encyclopa?edia( entry)?|trivia", re.IGNORECASE)
# Where a glyph was drawn and then dropped: "The lich, , is".
_LOST_GLYPH = re.compile(r", ,| \(,?\)")


@dataclass(slots=True)
class Statement:
    """A sentence, an infobox's field or trait, or a table's row."""

    text: str
    part: str  # "infobox", "prose" or "table"
    headings: tuple[str, ...]
    block: int  # the number, within the page, of its paragraph, infobox or table
    version: str  # the variant or other version that it speaks of; "" for the game being played
    infobox: Infobox | None = None
    row: Row | None = None
    fields: Fields = ()
    lead_in: str = ""  # for an entry of a list, the sentence that introduces the list
    subjects: tuple[str, ...] = ()  # the keys of the entities it is true of; see `attribution`
    specific: bool = False  # said of these entities in particular, and not of a whole group


def statements(page: Page) -> list[Statement]:
    opening = next((text for part in page.sections for text in part.paragraphs if tidy(text)), "")
    page_scope = versions.page_scope(page, next(iter(sentences(opening)), ""))
    blocks = count()
    return [
        statement
        for section in page.sections
        if not any(map(_LIST_OF_LINKS.fullmatch, section.headings))
        for statement in _section_statements(page, section, page_scope, blocks)
    ]


def sentences(paragraph: str) -> list[str]:
    found: list[str] = []
    unclosed = False
    for piece in _SENTENCE_END.split(_LOST_GLYPH.sub("", tidy(paragraph))):
        if unclosed and len(found[-1]) + len(piece) < MAX_STATEMENT_CHARACTERS:
            found[-1] += " " + piece
        elif piece:
            found += _within_limit(piece)
        unclosed = bool(found) and found[-1].count("(") > found[-1].count(")")
    return found


def is_sentence(text: str) -> bool:
    return len(words(text)) >= MIN_SENTENCE_WORDS


def is_lore(headings: Sequence[str]) -> bool:
    """Say whether a section is about where something comes from, and not about the game."""
    return any(map(_LORE.fullmatch, headings))


def lead_ins(paragraphs: Sequence[Sequence[str]]) -> Iterator[str]:
    """Yield for each paragraph the sentence that introduces its list, or "" if it is in none."""
    lead_in = ""
    for texts in paragraphs:
        if not versions.LIST_ENTRY.fullmatch(texts[0]):
            lead_in = ""
        yield lead_in
        if texts[-1].endswith(":"):
            lead_in = texts[-1]


def _within_limit(text: str) -> list[str]:
    if len(text) <= MAX_STATEMENT_CHARACTERS:
        return [text]
    return textwrap.wrap(text, MAX_STATEMENT_CHARACTERS)


def _section_statements(
    page: Page, section: Section, page_scope: str, blocks: Iterator[int]
) -> Iterator[Statement]:
    headings = section.headings
    scope = page_scope or versions.heading_scope(headings)

    for box in section.infoboxes:
        block, box_scope = next(blocks), scope or versions.heading_scope([box.name])
        for fields in (((tidy(label), tidy(value)),) for label, value in box.fields if value):
            text = join_fields(fields)
            yield Statement(text, "infobox", headings, block, box_scope, box, fields=fields)
        for text in filter(None, map(tidy, box.traits)):
            yield Statement(text, "infobox", headings, block, box_scope, infobox=box)

    paragraphs = list(filter(None, map(sentences, section.paragraphs)))
    scoped = versions.sentence_scopes(paragraphs, scope)
    for texts, scopes, lead_in in zip(paragraphs, scoped, lead_ins(paragraphs), strict=True):
        block = next(blocks)
        for text, own_scope in zip(texts, scopes, strict=True):
            text = text if own_scope else versions.without_asides(text).strip()
            if text:
                yield Statement(text, "prose", headings, block, own_scope, lead_in=lead_in)

    for table in section.tables:
        yield from _table_statements(page, table, headings, scope, next(blocks))

    for paragraph in section.upcoming:
        block = next(blocks)
        for text in sentences(paragraph):
            yield Statement(text, "prose", headings, block, versions.later_scope(paragraph))


def _table_statements(
    page: Page, table: Table, headings: tuple[str, ...], scope: str, block: int
) -> Iterator[Statement]:
    scope = scope or versions.heading_scope([table.caption])
    for row in rows(table, page.title):
        row_scope = scope or versions.heading_scope([row.name])
        yield Statement(row.text, "table", headings, block, row_scope, row=row, fields=row.cells)
