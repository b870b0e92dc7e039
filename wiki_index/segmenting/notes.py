"""Read a user's notes, in Markdown or plain text, as pages."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

from rag_base.errors import UserError
from rag_base.paths import without_folders
from wiki_crawler.errors import BadPage
from wiki_crawler.limits import MAX_ELEMENT_DEPTH
from wiki_crawler.page_file import read_source
from wiki_crawler.pages import Page, Section, Source, Table
from wiki_crawler.plain.document import read_document
from wiki_crawler.plain.pages import document_pages
from wiki_crawler.rendered.text import BLOCKS
from wiki_index.defaults import MAX_NOTE_BYTES
from wiki_index.lines import NOTES_CREDIT

NOTES = Source(name=NOTES_CREDIT[0], licence=NOTES_CREDIT[1])
# YAML has a key, and otherwise comments, entries and blank lines. Other text follows a mere rule.
_KEY, _NO_KEY = r"[\w\"'][^\n:]*:.*\n", r"(?:[ \t#].*|- .*|[\]}].*)?\n"
_FRONT_MATTER = re.compile(
    rf"\A\s*---[ \t]*\n(?:{_NO_KEY})*+{_KEY}(?:{_KEY}|{_NO_KEY})*+(?:---|\.\.\.)[ \t]*$", re.M
)
_COMMENT = re.compile(r"^<!--(?:(?!<!--).)*?-->", re.M | re.S)  # it may span paragraphs
_MARKDOWN = re.compile(r"^(?:#{1,6} |```|<[!/a-z]|[- :]*-[- :]*\||\|[- :]*-)", re.M)
_PARAGRAPH = "\x00"  # where an HTML tag ends one; the parser lets no such character through


def is_note(path: Path) -> bool:
    if path.suffix.lower() == ".txt":
        with suppress(UserError):
            return not read_source(path)  # a file of pages may have any name
    return path.suffix.lower() in (".md", ".markdown", ".txt")


def read_notes(path: Path) -> tuple[list[Page], list[str]]:
    """Read one note, or those in a folder. Also name each file or folder that is left out."""
    if not path.exists():
        raise UserError(f"No note at {path}. Check its path and run the command again.")
    pages, left_out = _read_all(path)
    if path.is_dir() and not pages:
        raise UserError(
            f"{path} is a folder without notes (.md or .txt files with text). "
            f"If it holds saved wiki pages, first run: nethack-rag crawl {path}"
        )
    return pages, left_out


def _read_all(path: Path) -> tuple[list[Page], list[str]]:
    if not path.is_dir():
        if not (path.is_file() and is_note(path)):
            return [], [f"{path}: not a note (.md or .txt)"]
        pages = list(_read_note(path))
        return pages, [] if pages else [f"{path}: no text"]
    pages, left_out = [], []
    for inner in sorted(path.iterdir()):
        if inner.name.startswith("."):
            left_out.append(f"{inner}: hidden")
        elif inner.is_dir() and inner.is_symlink():
            left_out.append(f"{inner}: a link to another folder")
        else:
            found, unread = _read_all(inner)
            pages += found
            left_out += unread
    return pages, left_out if pages else [f"{path}: a folder without notes"]


def _read_note(path: Path) -> Iterator[Page]:
    """Open a page at each top-level heading. Text before the first is named after the file."""
    if path.stat().st_size > MAX_NOTE_BYTES:
        raise UserError(f"{path} is over {MAX_NOTE_BYTES:,} bytes. Split it into smaller notes.")
    try:
        text = _FRONT_MATTER.sub("", path.read_text(encoding="utf-8-sig"))
    except UnicodeDecodeError as error:
        raise UserError(f"{path} is not UTF-8 text. Save it as UTF-8 and try again.") from error

    url = without_folders(path.resolve().as_uri())
    if path.suffix.lower() == ".txt" and (laid_out := _laid_out(text, path, url)):
        yield from laid_out
        return
    pages: list[tuple[str, list[SyntaxTreeNode]]] = [(path.stem, [])]
    for node in _parse(text, path).children:
        if node.type == "heading" and node.tag == "h1":
            pages.append((_plain(node), []))
        else:
            pages[-1][1].append(node)
    for title, nodes in pages:
        if nodes:
            yield Page(title=title, url=url, sections=tuple(_sections(nodes)))


def _laid_out(text: str, path: Path, url: str) -> list[Page]:
    """Read text that has fixed-width tables or hanging headings. Give nothing for Markdown."""
    if _MARKDOWN.search(text):
        return []
    try:
        document = read_document(text, path.stem, url)
    except BadPage as error:
        raise UserError(f"Cannot read {path}: {error}. Indent it less.") from error
    if not any(part.grids or any(it.is_label for it in part.nodes) for part in document.parts):
        return []
    return [
        page if document.title in page.categories else page.model_copy(update={"title": path.stem})
        for page in document_pages([document])
    ]


def _parse(text: str, path: Path) -> SyntaxTreeNode:
    """Parse Markdown, with the text inside HTML tags read as any other."""
    parser = MarkdownIt(options_update={"maxNesting": MAX_ELEMENT_DEPTH})
    tokens = parser.enable("table").disable("html_block").parse(_COMMENT.sub("", text))
    if any(token.level >= MAX_ELEMENT_DEPTH - 1 for token in tokens):  # the parser skips the rest
        raise UserError(f"{path} has lists or quotations nested too deep. Indent them less.")
    closed = set(re.findall(r"</(\w+)\s*>", text.lower()))
    for token in (inner for outer in tokens for inner in outer.children or ()):
        if token.type == "html_inline":
            token.type, token.content = "text", _tag_as_text(token.content, closed)
    return SyntaxTreeNode(tokens)


def _tag_as_text(tag: str, closed: set[str]) -> str:
    """Drop markup, and keep what only looks like it: "<Ctrl-D>", or an "<i>" never closed."""
    name = re.split(r"[\s/>]", tag.lstrip("</"))[0].lower()
    if name in ("br", "hr", "img") or (name in ("td", "th") and name in closed):
        return " "
    if name in closed:
        return _PARAGRAPH if name in {*BLOCKS, "details", "summary"} else ""
    return "" if tag.startswith("<!--") else tag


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
    found = [
        (text.strip(), node.parent is not None and node.parent.type == "list_item")
        for block in body
        for node in block.walk()
        if node.type in ("paragraph", "fence", "code_block")
        for text in _plain(node, _PARAGRAPH).split(_PARAGRAPH)
        if text.strip()
    ]
    paragraphs = tuple(text for text, _ in found)
    listed = tuple(at for at, (_, is_entry) in enumerate(found) if is_entry)
    tables = (_table(node) for block in body for node in block.walk() if node.type == "table")
    return Section(headings=headings, paragraphs=paragraphs, listed=listed, tables=tuple(tables))


def _table(table: SyntaxTreeNode) -> Table:
    columns, *rows = (tuple(map(_plain, row.children)) for row in table.walk() if row.type == "tr")
    return Table(columns=columns, rows=tuple(rows))


def _plain(block: SyntaxTreeNode, between: str = " ") -> str:
    pieces = (
        " " if node.type.endswith("break") else node.content
        for node in block.walk()
        if node.type in ("text", "code_inline", "fence", "code_block", "softbreak", "hardbreak")
    )
    return "".join(pieces).replace(_PARAGRAPH, between).strip()
