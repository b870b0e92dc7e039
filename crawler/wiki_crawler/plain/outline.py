"""Read indented text as a tree, and write it as sentences that each keep their case's label."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from wiki_crawler.errors import BadPage
from wiki_crawler.limits import MAX_ELEMENT_DEPTH

GAP = re.compile(r"(?<=\S) {3,}(?=\S)|(?<=[^\s.!?:;\")]) {2}(?=\S)")  # between two columns
_FULL_LINE = 68  # a line that the next word would take past this was wrapped
_LONGEST_LABEL = 120
_LONGEST_SENTENCE = 300  # with its messages; further ones get sentences of their own
_MOST_WRAPPED = 2_000  # characters, so that a quotation mark left open does not swallow the rest
_ENDED = re.compile(r"[.!?][\")\]]*$|[\")\]];?$")
_BULLET = re.compile(r"(?:[-*+•]|\d{1,2}[.)]) +(?=\S)")
_KEY = re.compile(r" *(\S{1,8}) +(?=\S)")
_SYMBOL_KEY = re.compile(r"^(?![A-Za-z][a-z]{2,}:)\S{1,8}: ")  # glyphs in the margin, and no word
_PIECE = re.compile(r'"[^"]*"|\([^()]*\)|\b(?:e\.g|i\.e|vs|cf|[A-Z])\.|[.!?] (?=[A-Z"(#])')
_MESSAGE = re.compile(r'\(?"|\(.*\)\.?$')


@dataclass
class Node:
    """A run of wrapped lines, with those that are indented under it."""

    text: str
    indent: int
    paragraph: int  # blank lines divide paragraphs
    children: list["Node"] = field(default_factory=list)

    @property
    def is_label(self) -> bool:
        """Say whether the text introduces what is under it, and states nothing itself."""
        stated = re.search(r'[.!?][")]*$|^\(?"', self.text)
        return bool(self.children) and not stated


def indent_of(line: str) -> int:
    return len(line) - len(line.lstrip())


def outline(lines: Sequence[str]) -> list[Node]:
    stack, paragraph = [Node("", -1, 0)], 0
    for before, line, after in zip(["", *lines], lines, [*lines[1:], ""], strict=False):
        if not line:
            paragraph += 1
        elif before and _continues(stack[-1].text, before, line):
            stack[-1].text += " " + " ".join(line.split())
        else:
            node = Node(_opening(line, after), indent_of(line), paragraph)
            while stack[-1].indent >= node.indent:
                stack.pop()
            stack[-1].children.append(node)
            stack.append(node)
            if len(stack) > MAX_ELEMENT_DEPTH:
                raise BadPage(f"it is indented more than {MAX_ELEMENT_DEPTH} levels deep")
    return stack[0].children


def paragraphs(nodes: Iterable[Node]) -> Iterator[str]:
    """Write running text as its paragraphs, and what is indented under it as `statements` does."""
    text, number = "", -1
    for node in nodes:
        if text and (node.children or node.paragraph != number or not _ENDED.search(text)):
            yield text
            text = ""
        if node.is_label and _are_paragraphs(node.children):
            yield node.text.rstrip(":") + "."
            for child in node.children:
                yield _SYMBOL_KEY.sub("", " ".join(statements([child])))
        elif node.children:
            yield from statements([node])
        else:
            text, number = f"{text} {node.text}".strip(), node.paragraph
    if text:
        yield text


def _are_paragraphs(nodes: Sequence[Node]) -> bool:
    """Say whether the entries under a lead-in are sentences set apart, which need no label."""
    apart = len({node.paragraph for node in nodes}) == len(nodes) > 1
    return apart and not any(node.is_label for node in nodes)


def statements(nodes: Iterable[Node], labels: tuple[str, ...] = ()) -> list[str]:
    """Write a sentence for each effect: `cursed: You sleep (message: "You yawn.").`"""
    found: list[tuple[str, str, list[str]]] = []  # the label, the effect and its messages
    for label, text in _labelled(nodes, labels):
        last = found[-1] if found and found[-1][0] == label else None
        if not _MESSAGE.match(text):
            if last and last[1] and not last[2] and text.startswith("Otherwise"):
                text = f"{found.pop()[1].rstrip('.')}; o{text[1:]}"  # it means nothing alone
            found.append((label, text, []))
        elif last and len("".join((last[1], *last[2], text))) < _LONGEST_SENTENCE:
            last[2].append(text)
        else:
            found.append((label, "", [text]))
    return [_sentence(*each) for each in found]


def _sentence(label: str, effect: str, remarks: Sequence[str]) -> str:
    aside = " ".join(remarks)
    if any(remark.lstrip("(").startswith('"') for remark in remarks):
        # In brackets, a stop within the message does not end the sentence.
        aside = f"(message: {aside})" if effect else f"Message ({aside})"
    text = f"{effect.rstrip('.:;,') if aside else effect.rstrip(':;,')} {aside}".strip()
    return f"{label}: " * bool(label) + text + "." * (not re.search(r'[.!?]"?$', text))


def _labelled(nodes: Iterable[Node], labels: tuple[str, ...]) -> Iterator[tuple[str, str]]:
    for node in nodes:
        texts, inner = _sentences(node.text), labels
        quoted = all(_MESSAGE.match(child.text) for child in node.children)
        # A short lead-in to a message is a case, and one that starts as a sentence is its effect.
        effect = quoted and texts[-1][0].isupper()
        if node.is_label and not effect and len(texts[-1]) <= _LONGEST_LABEL:
            inner = (*labels, texts.pop().rstrip(":,"))
        yield from ((", ".join(labels), text) for text in texts)
        yield from _labelled(node.children, inner)


def _sentences(text: str) -> list[str]:
    if text.startswith('"'):
        return [text]
    ends = [found.end() for found in _PIECE.finditer(text) if found[0].endswith(" ")]
    return [text[a:b].strip() for a, b in zip([0, *ends], [*ends, len(text)], strict=True)]


def _continues(text: str, before: str, line: str) -> bool:
    """Say whether a line goes on with the text of the one before it."""
    deeper, words = indent_of(line) - indent_of(before), line.split()
    if deeper < 0 or len(text) > _MOST_WRAPPED or _BULLET.match(line.lstrip()):
        return False
    if text.count("(") > text.count(")") or (text.count('"') % 2 and len(text) > 10):
        return True
    if deeper and text.startswith('"') and words[0].startswith("("):
        return True  # the condition of a message
    mid_sentence = words[0][0].islower() and (text[-1] == ")" or (text[-1] == '"' and not deeper))
    if _ENDED.search(text) and not mid_sentence:
        return False
    if text.endswith(":"):
        return not deeper
    if not deeper and GAP.search(before) and (GAP.search(line) or "   " in before.lstrip()):
        return False  # a row of a table without a header
    goes_on = not deeper and words[0][0].islower() and len(text.split()) > 4
    return goes_on or len(before) + len(words[0]) >= _FULL_LINE


def _opening(line: str, after: str) -> str:
    """Drop a line's bullet, and mark its columns: `Acd   Gives acid resistance`."""
    text = line.strip()
    if bullet := _BULLET.match(text):
        return " ".join(text[bullet.end() :].split())
    cells = GAP.split(text)
    if (key := _KEY.match(line)) and key.end() == indent_of(after) > indent_of(line) + 2:
        hanging = len(line) >= _FULL_LINE - 10 and not re.fullmatch("[A-Z][a-z]+", key[1])
        cells = [key[1], line[key.end() :]] if hanging else cells
    keyed = len(cells) == 2 and not (" " in cells[0] and cells[1][0].islower())
    joined = f"{cells[0].rstrip(':')}: {cells[1]}" if keyed else ", ".join(cells)
    return " ".join(joined.removeprefix(": ").split())
