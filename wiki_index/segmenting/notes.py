"""A user's Markdown notes, read as pages. A note with an entity's name adds to its lines."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

from rag_base.errors import UserError
from wiki_crawler.pages import Page, Section, Source, Table
from wiki_index.defaults import MAX_NOTE_BYTES

NOTES = Source(name="Notes", licence="your own")
SUFFIXES = (".md", ".markdown")
_FRONT_MATTER = re.compile(r"\A---\s*\n(?:\w[\w -]*:.*\n|[ -] .*\n)+---\s*\n")


def read_note(path: Path) -> Iterator[Page]:
    """Each top-level heading opens a page. Text before the first is named after the file."""
    if path.stat().st_size > MAX_NOTE_BYTES:
        raise UserError(f"{path} is over {MAX_NOTE_BYTES:,} bytes. Split it into smaller notes.")
    try:
        text = _FRONT_MATTER.sub("", path.read_text(encoding="utf-8-sig"))
    except UnicodeDecodeError as error:
        raise UserError(f"{path} is not UTF-8 text. Save it as UTF-8 and try again.") from error

    pages: list[tuple[str, list[SyntaxTreeNode]]] = [(path.stem, [])]
    for node in SyntaxTreeNode(MarkdownIt().enable("table").parse(text)).children:
        if node.type == "heading" and node.tag == "h1":
            pages.append((_plain(node), []))
        else:
            pages[-1][1].append(node)
    for title, nodes in pages:
        if nodes:
            yield Page(title=title, url=path.resolve().as_uri(), sections=tuple(_sections(nodes)))


def _sections(nodes: Sequence[SyntaxTreeNode]) -> Iterator[Section]:
    headings: dict[str, str] = {}  # by tag, "h2" to "h6"
    body: list[SyntaxTreeNode] = []
    for node in nodes:
        if node.type == "heading":
            yield _section(tuple(headings.values()), body)
            headings = {tag: text for tag, text in headings.items() if tag < node.tag}
            headings[node.tag], body = _plain(node), []
        else:
            body.append(node)
    yield _section(tuple(headings.values()), body)


def _section(headings: tuple[str, ...], body: Sequence[SyntaxTreeNode]) -> Section:
    paragraphs = (
        _plain(node)
        for block in body
        for node in block.walk()
        if node.type in ("paragraph", "fence", "code_block")
    )
    tables = (_table(node) for block in body for node in block.walk() if node.type == "table")
    return Section(headings=headings, paragraphs=tuple(paragraphs), tables=tuple(tables))


def _table(table: SyntaxTreeNode) -> Table:
    columns, *rows = (tuple(map(_plain, row.children)) for row in table.walk() if row.type == "tr")
    return Table(columns=columns, rows=tuple(rows))


def _plain(block: SyntaxTreeNode) -> str:
    pieces = (
        " " if node.type.endswith("break") else node.content
        for node in block.walk()
        if node.type in ("text", "code_inline", "fence", "code_block", "softbreak", "hardbreak")
    )
    return "".join(pieces).strip()
