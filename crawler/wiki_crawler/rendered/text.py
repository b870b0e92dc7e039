"""The words of an element: glyphs, fractions, formulas and lists on one line."""

import re
from collections.abc import Iterable

from bs4.element import NavigableString, PageElement, Tag

from wiki_crawler.rendered.formulas import bracketed, from_tex
from wiki_crawler.rendered.soup import classes

COLOURS = {
    **{name: name for name in ("black", "red", "green", "brown", "blue", "magenta", "cyan")},
    **{name: name for name in ("gray", "grey", "orange", "yellow", "white", "purple")},
    **{f"bright{name}": f"bright {name}" for name in ("green", "blue", "magenta", "cyan", "red")},
    "lightgray": "light gray",
    "darkgray": "dark gray",
}
HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
BLOCKS = {
    *HEADINGS,
    *("html", "body", "main", "article", "section", "div", "center", "blockquote", "p", "pre"),
    *("hr", "ul", "ol", "dl", "li", "dt", "dd", "figure", "figcaption"),
    *("table", "caption", "thead", "tbody", "tfoot", "tr", "th", "td"),
}
# Marks that become punctuation once the text on both sides of them is known.
_BREAK = "\x00"  # between blocks
_TERM = "\x01"  # after a term, whose meaning may follow
_APART = "\x02"  # before a glyph or a numerator, which must not run into a word or a number
_PLAIN = str.maketrans(
    {"\N{FRACTION SLASH}": "/", "\N{MINUS SIGN}": "-"}
    | dict.fromkeys("\N{SOFT HYPHEN}\N{ZERO WIDTH SPACE}\N{LEFT-TO-RIGHT MARK}\ufeff", "")
)


def text_of(nodes: Iterable[PageElement], line_break: str = _BREAK) -> str:
    """Put nodes on one line, with a semicolon between blocks that no punctuation parts."""
    raw = "".join(_raw(node, line_break) for node in nodes).translate(_PLAIN)
    raw = re.sub(rf"(?<=[\w'\"])({_APART})+", " ", raw).replace(_APART, "")
    line: list[str] = []
    after_term = False
    for block in raw.split(_BREAK):
        if words := " ".join(block.replace(_TERM, "").split()):
            if line:
                line.append(_separator(line[-1], words, after_term))
            line.append(words)
            after_term = block.endswith(_TERM)
    return "".join(line)


def _separator(before: str, after: str, after_term: bool) -> str:
    if after_term:
        return " " if before.endswith(":") else ": "
    return " " if before.rstrip('"')[-1:] in ".,:;!?" or after.startswith("(") else "; "


def _glyph(element: Tag) -> str:
    """Name a symbol with its colour, which tells a newt from a gecko: "yellow ':'"."""
    character = element.get_text().strip()
    if len(character) != 1:
        return element.get_text()
    colours = (COLOURS.get(name.removeprefix("clr-"), "") for name in classes(element))
    quoted = '"\'"' if character == "'" else f"'{character}'"
    return f"{''.join(colours)} {quoted}".strip()


def _raw(node: PageElement, line_break: str) -> str:
    if not isinstance(node, Tag):
        return str(node) if type(node) is NavigableString else ""  # its subclasses are comments
    if node.name == "br":
        return line_break
    if "nhsym" in classes(node):
        return _APART + _glyph(node)
    if node.name == "math":
        return from_tex(str(node.get("alttext") or node.get_text()))
    if node.name == "img":
        is_formula = any(name.startswith(("tex", "mwe-math")) for name in classes(node))
        return from_tex(str(node.get("alt", ""))) if is_formula else ""
    inner = "".join(_raw(child, line_break) for child in node.contents)
    if node.name == "sup":
        return _superscript(node, inner)
    if _is_fraction_term(node):
        return inner if inner.translate(_PLAIN) == "/" else bracketed(inner)
    if node.name == "dt":
        inner += _TERM
    elif "sfrac" in classes(node):
        inner = _APART + inner
    return f"{_BREAK}{inner}{_BREAK}" if node.name in BLOCKS else inner


def _is_fraction_term(element: Tag) -> bool:
    """Recognise a denominator after its slash, or either half of a stacked fraction."""
    if element.name == "sub":
        before = element.previous_sibling
        return before is not None and before.get_text().translate(_PLAIN).endswith("/")
    return element.parent is not None and "sfrac" in classes(element.parent)


def _superscript(element: Tag, text: str) -> str:
    """Tell a numerator from an exponent, and both from "1st" or a footnote's dagger."""
    if (after := element.next_sibling) and after.get_text().translate(_PLAIN).startswith("/"):
        return _APART + bracketed(text)
    return f"^{text}" if re.fullmatch(r"[-\N{MINUS SIGN}]?\d+|[a-z]", text) else text
