"""Read a user's Markdown notes as pages."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

from rag_base.errors import UserError
from rag_base.paths import without_folders
from wiki_crawler.pages import Page, Section, Source, Table
from wiki_index.defaults import MAX_NOTE_BYTES

NOTES = Source(name="Notes", licence="your own")
_FRONT_MATTER = re.compile(r"\A---\s*\n(?:\w[\w -]*:.*\n|[ -] .*\n)+---\s*\n")


def is_note(path: Path) -> bool:
    return path.suffix.lower() in (".md", ".markdown")


def read_notes(path: Path) -> Iterator[Page]:
    """Read one note, or all the notes in a folder."""
    found = sorted(filter(is_note, path.rglob("*"))) if path.is_dir() else [path]
    if not found:
        raise UserError(
            f"{path} is a folder without Markdown notes. "
            f"If it holds saved wiki pages, first run: nethack-rag crawl {path}"
        )
    if not path.exists():
        raise UserError(f"No note at {path}. Check its path and run the command again.")
    for note in filter(Path.is_file, found):
        yield from _read_note(note)


def _read_note(path: Path) -> Iterator[Page]:
    """Open a page at each top-level heading. Text before the first is named after the file."""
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
    url = without_folders(path.resolve().as_uri())
    for title, nodes in pages:
        if nodes:
            yield Page(title=title, url=url, sections=tuple(_sections(nodes)))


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
