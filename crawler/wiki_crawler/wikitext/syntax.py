"""Find the template calls in wikitext, and parse them with mwparserfromhell.

That parser backtracks over unclosed markup, in quadratic time or worse. So it is given only calls
whose brackets were checked, with the tags, tables and external links in them hidden from it.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass

import mwparserfromhell
from mwparserfromhell import nodes

from wiki_crawler.errors import BadPage
from wiki_crawler.limits import (
    MAX_TEMPLATE_ARGUMENTS,
    MAX_TEMPLATE_CALLS,
    MAX_TEMPLATE_DEPTH,
    TOO_MANY_CALLS,
)

_TOO_DEEP = f"templates or links nested more than {MAX_TEMPLATE_DEPTH} deep"

_BRACES = re.compile(r"\{\{+|\}\}+")
# With no name after them, the braces are two fountains on a map.
_NAMED = re.compile(r"\{\{\s*([#\w][\w -]{0,40})")
# Unicode's noncharacters, which no text holds, stand in for the hidden characters.
_HIDDEN = {character: chr(0xFDD0 + number) for number, character in enumerate("<>&[]{")}
_RESTORED = str.maketrans({stand_in: character for character, stand_in in _HIDDEN.items()})
_TO_HIDE = re.compile(r"[<>&]|(?<!\[)\[(?!\[)|(?<!\])\](?!\])|(?<!\{)\{(?!\{)")


@dataclass(frozen=True)
class Template:
    name: "Code"
    arguments: tuple[tuple["Code | None", "Code"], ...]  # (name, value); no name if positional


@dataclass(frozen=True)
class Parameter:
    """`{{{name|default}}}`, in a template's definition."""

    name: "Code"
    default: "Code | None"


Code = tuple[str | Template | Parameter, ...]


def parse(text: str) -> Code:
    code: list[str | Template | Parameter] = []
    position = 0
    calls = _outermost_calls(text)
    if sum(text.count("|", *call) for call in calls) > MAX_TEMPLATE_ARGUMENTS:
        raise BadPage(f"more than {MAX_TEMPLATE_ARGUMENTS:,} template arguments")
    for start, end in calls:
        _check_links(text[start:end])
        call = _TO_HIDE.sub(lambda found: _HIDDEN[found[0]], text[start:end])
        code += text[position:start], *_code(mwparserfromhell.parse(call, skip_style_tags=True))
        position = end
    return (*code, text[position:])


def broken_calls(code: Code) -> list[str]:
    """Name the calls that stay text, as in MediaWiki, because they are never closed."""
    return [name.strip() for it in code if isinstance(it, str) for name in _NAMED.findall(it)]


def _outermost_calls(text: str) -> list[tuple[int, int]]:
    """Match runs of braces as MediaWiki does: three where it can, and otherwise two."""
    spans: list[tuple[int, int, int]] = []  # (start, end, depth)
    opened: list[tuple[int, int]] = []  # (position, braces still open)
    for number, run in enumerate(_BRACES.finditer(text)):
        if number > 2 * MAX_TEMPLATE_CALLS:
            raise BadPage(TOO_MANY_CALLS)
        if run[0][0] == "{":
            opened.append((run.start(), len(run[0])))
            continue
        end = run.start()
        while opened and run.end() - end >= 2:
            position, count = opened.pop()
            matched = min(3, count, run.end() - end)
            start, end = position + count - matched, end + matched
            if count - matched >= 2:
                opened.append((position, count - matched))
            depth = 1
            while spans and spans[-1][0] >= start:
                depth = max(depth, spans.pop()[2] + 1)
            if depth > MAX_TEMPLATE_DEPTH:
                raise BadPage(_TOO_DEEP)
            spans.append((start, end, depth))
    return [(start, end) for start, end, _ in spans]


def _check_links(call: str) -> None:
    depth = 0
    for bracket in re.findall(r"\[\[|\]\]", call):
        depth = depth + 1 if bracket == "[[" else max(0, depth - 1)
        if depth > MAX_TEMPLATE_DEPTH:
            raise BadPage(_TOO_DEEP)


def _code(parsed: mwparserfromhell.wikicode.Wikicode) -> Code:
    return tuple(piece for node in parsed.nodes for piece in _pieces(node))


def _pieces(node: nodes.Node) -> Iterator[str | Template | Parameter]:
    if isinstance(node, nodes.Template):
        arguments = ((_code(p.name) if p.showkey else None, _code(p.value)) for p in node.params)
        yield Template(_code(node.name), tuple(arguments))
    elif isinstance(node, nodes.Argument):
        yield Parameter(_code(node.name), None if node.default is None else _code(node.default))
    elif isinstance(node, nodes.Wikilink):
        label = () if node.text is None else ("|", *_code(node.text))
        yield from ("[[", *_code(node.title), *label, "]]")
    elif isinstance(node, nodes.Heading):
        yield from ("=" * node.level, *_code(node.title), "=" * node.level)
    elif isinstance(node, nodes.ExternalLink):
        yield from _code(node.url)
    else:
        yield str(node).translate(_RESTORED)
