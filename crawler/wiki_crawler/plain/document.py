"""Cut a plain-text document into its header and its parts, each under an underlined heading."""

import re
from dataclasses import dataclass, field

from wiki_crawler.plain.grids import RULE, Grid, read_grid
from wiki_crawler.plain.legends import decode
from wiki_crawler.plain.outline import Node, indent_of, outline

_VERSION = re.compile(r",? ?(?:\b(?:in|for|of) )?\bNetHack (\d\.\d(?:\.\d+)?)\b", re.IGNORECASE)
_AUTHOR = re.compile(r"\b[Bb]y ([A-Z][\w'-]+(?: [A-Z][\w'-]+){1,2})")
# A line such as "for SLASH'EM 0.0.7", and not one of thanks or on the text's own history.
_EDITION = re.compile(
    r"(?i)(?:(?!\b(?:from|thanks|based|not |see |nethack \d\.)).)*?(?:hack|\bslash)"
)
_LONGEST_HEADER = 6  # lines
_LONGEST_TITLE = 100
_MOST_TABLES_IN_A_KEY = 8


@dataclass
class Part:
    heading: str
    nodes: list[Node] = field(default_factory=list)
    grids: list[Grid] = field(default_factory=list)


@dataclass
class Document:
    title: str  # without the version of the game, which would set the whole text aside
    name: str  # of its file, by which other documents refer to it
    url: str
    header: str  # the opening lines, if they say who wrote it or for which version
    parts: list[Part]
    edition: str = ""  # the line under the title, if it names a game that may be a variant

    def entry(self, heading: str) -> Node | None:
        found = (it for part in self.parts for it in part.nodes if it.text == heading)
        return next((node for node in found if node.is_label), None)

    @property
    def versions(self) -> tuple[str, ...]:
        return tuple(_VERSION.findall(self.header)[:1])

    @property
    def authors(self) -> list[str]:
        return _AUTHOR.findall(self.header)


def read_document(text: str, name: str, url: str) -> Document:
    """Read the text of a file, whose name is the title if the text has none."""
    lines = [
        line.expandtabs().replace("\N{NO-BREAK SPACE}", " ").rstrip()
        for line in re.sub("[“”]", '"', text).splitlines()
    ]
    margin = min(map(indent_of, filter(None, lines)), default=0)
    lines = [line[margin:] for line in lines[next((n for n, it in enumerate(lines) if it), 0) :]]
    header = _header(lines)
    unread = (it.strip() for it in header if it and ".txt" not in it.lower())
    titles = (_VERSION.sub("", it).strip() for it in unread)
    title = next((it for it in titles if it and not _AUTHOR.search(it)), "")
    title = title or (header[0].strip() if len(header) == 1 else name)
    header_text = " ".join(" ".join(header).split())
    under_title = next(unread, "")
    edition = under_title if _EDITION.match(under_title) else ""
    parts = _parts(lines[len(header) :])
    return Document(_VERSION.sub("", title) or name, name, url, header_text, parts, edition)


def _header(lines: list[str]) -> list[str]:
    """Give the first paragraph, if it is a title alone, or names a game or an author."""
    first = lines[: lines.index("") if "" in lines else 0]
    text = " ".join(first)
    titled = first and not first[0].endswith(".") and len(first[0]) <= _LONGEST_TITLE
    flush = len(set(map(indent_of, first))) == 1 and not any(map(RULE.fullmatch, first[2:]))
    signed = _VERSION.search(" ".join(first[:2])) or _AUTHOR.search(text)
    subtitled = len(first) == 2 and _EDITION.match(first[1]) and len(text) <= _LONGEST_TITLE
    alone = (len(first) == 1 and text[-1].isalnum()) or (subtitled and text[-1] not in ".!?:")
    if titled and flush and (signed or alone) and len(first) <= _LONGEST_HEADER:
        return [line if not RULE.fullmatch(line) else "" for line in first]
    return []


def _parts(lines: list[str]) -> list[Part]:
    parts, bodies, at = [Part("")], [list[str]()], 0
    tables: list[tuple[Grid, int]] = []
    while at < len(lines):
        line, underlined = lines[at], at + 1 < len(lines) and RULE.fullmatch(lines[at + 1])
        if found := read_grid(lines, at):
            parts[-1].grids.append(found[0])
            tables.append(found)
            bodies[-1].append("")
            at = found[1]
        elif underlined and re.search(r"\w", line) and not indent_of(line):
            parts.append(Part(" ".join(line.split())))
            bodies.append([])
            at += 2
        else:
            bodies[-1].append(line if re.search(r"\w", line) else "")
            at += 1
    for grid, end in tables:
        decode(grid, lines[end : _next_heading(lines, end)])
    for part, body in zip(parts, bodies, strict=True):
        part.nodes = outline(body)
    return parts


def _next_heading(lines: list[str], start: int) -> int:
    """Find the next line that underlines a heading, past a few indented tables at most."""
    rules = enumerate(at for at in range(start, len(lines)) if RULE.fullmatch(lines[at]))
    ends = (at for passed, at in rules if passed == _MOST_TABLES_IN_A_KEY or lines[at][0] != " ")
    return next(ends, len(lines))
