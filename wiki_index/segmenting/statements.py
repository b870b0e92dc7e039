"""Cut a page into statements: sentences, infobox rows and table rows."""

import re
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count

from wiki_crawler.pages import Infobox, Page, Section, Table
from wiki_index.lines import Fields, join_fields
from wiki_index.names import tidy
from wiki_index.segmenting import lore, versions
from wiki_index.segmenting.lists import POINTS_AHEAD, lead_ins
from wiki_index.segmenting.name_finder import words
from wiki_index.segmenting.rows import Row, rows
from wiki_index.segmenting.version_claims import Claim
from wiki_index.segmenting.version_phrases import EARLIER, SINCE_CHANGED

MAX_STATEMENT_CHARACTERS = 600  # about 130 tokens; only run-on text is ever cut here
MIN_SENTENCE_WORDS = 4  # a full stop counts as one; shorter prose is a label or a name

_SENTENCE_END = re.compile(
    r"(?<!\be\.g\.)(?<!\bi\.e\.)(?<!\bvs\.)(?<!\bcf\.)(?<!\b[A-Z]\.)(?<!\b[MSD][rt]\.)(?<!^\d\.)"
    r"(?:(?<=[.!?])|(?<=[.!?][\"')])|(?<=[.!?][\"']\))) (?=[\"'(]*[A-Z])"
)
_LIST_OF_LINKS = re.compile(r"references|see also|external links|footnotes", re.IGNORECASE)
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
    lead_in: str = ""  # for an entry of a list, the gist of the sentence that introduces the list
    context: str = ""  # what must come before it for it to stand alone; see `context`
    subjects: tuple[str, ...] = ()  # the keys of the entities it is true of; see `attribution`
    specific: bool = False  # said of these entities in particular, and not of a whole group
    since_changed: bool = False  # the page says that it is true of our game, and not of later ones


def statements(page: Page, is_note: bool = False) -> list[Statement]:
    """Cut a page. In a note, no text is taken for history, lore or links by its wording alone."""
    opening = next((text for part in page.sections for text in part.paragraphs if tidy(text)), "")
    page_scope = versions.page_scope(page, "" if is_note else next(iter(sentences(opening)), ""))
    blocks = count()
    return [
        statement
        for section in page.sections
        if is_note or not any(map(_LIST_OF_LINKS.fullmatch, section.headings))
        for statement in _with_lists_scoped(
            _section_statements(page, section, page_scope, blocks, is_note)
        )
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
    return len(words(text)) + text.endswith((".", "!")) >= MIN_SENTENCE_WORDS


def _with_lists_scoped(section: Iterator[Statement]) -> Iterator[Statement]:
    """Give the entries of a list the version that their lead-in speaks of."""
    scope = ""
    for statement in section:
        if statement.lead_in:
            statement.version = statement.version or scope
        elif statement.text.endswith(":") or POINTS_AHEAD.search(statement.text):
            scope = statement.version
        yield statement


def _within_limit(text: str) -> list[str]:
    if len(text) <= MAX_STATEMENT_CHARACTERS:
        return [text]
    return textwrap.wrap(text, MAX_STATEMENT_CHARACTERS)


def _section_statements(
    page: Page, section: Section, page_scope: str, blocks: Iterator[int], is_note: bool
) -> Iterator[Statement]:
    headings = section.headings
    scope = page_scope or versions.heading_scope(headings, histories=not is_note)

    for box in section.infoboxes:
        block, box_scope = next(blocks), scope or versions.heading_scope([box.name])
        for label, value in (field for field in box.fields if field[1]):
            value, own_scope = versions.cell_claim(tidy(value))
            fields = ((tidy(label), value),)
            text, own_scope = join_fields(fields), box_scope or own_scope
            yield Statement(text, "infobox", headings, block, own_scope, box, fields=fields)
        for text in filter(None, map(tidy, box.traits)):
            yield Statement(text, "infobox", headings, block, box_scope, infobox=box)

    cut = {at: texts for at, text in enumerate(section.paragraphs) if (texts := sentences(text))}
    paragraphs = list(cut.values())
    leads = lead_ins(paragraphs, [at in section.listed for at in cut])
    scoped = (
        [versions.note_claims(texts, scope) for texts in paragraphs]
        if is_note
        else versions.section_claims(paragraphs, headings, page_scope)
    )
    for at, (claims, lead_in) in enumerate(zip(scoped, leads, strict=True)):
        block = next(blocks)
        for claim, is_lore in zip(claims, lore.flags([it.text for it in claims]), strict=True):
            # A page's opening is about the game, whatever else it mentions.
            moved = is_lore and (at or headings) and not (is_note or lore.is_lore(headings))
            yield _prose(claim, (*headings, lore.ORIGIN) if moved else headings, block, lead_in)

    for table in section.tables:
        yield from _table_statements(page, table, headings, scope, next(blocks))

    for paragraph in section.upcoming:
        block = next(blocks)
        for text, own_scope in versions.upcoming_claims(sentences(paragraph)):
            yield _prose(
                Claim(text, own_scope if scope in ("", EARLIER) else scope), headings, block
            )


def _prose(claim: Claim, headings: tuple[str, ...], block: int, lead_in: str = "") -> Statement:
    changed = claim.scope == SINCE_CHANGED
    version = "" if changed else claim.scope
    return Statement(
        claim.text, "prose", headings, block, version, lead_in=lead_in, since_changed=changed
    )


def _table_statements(
    page: Page, table: Table, headings: tuple[str, ...], scope: str, block: int
) -> Iterator[Statement]:
    scope = scope or versions.table_scope(table)
    for row in rows(table if scope else versions.table_in_the_game(table), page.title):
        row_scope = scope or versions.heading_scope([row.name])
        yield Statement(row.text, "table", headings, block, row_scope, row=row, fields=row.cells)
