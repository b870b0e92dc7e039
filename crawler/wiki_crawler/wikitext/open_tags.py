"""Close the HTML tags that an editor left open, which lxml would let swallow what follows."""

import re
from collections import defaultdict
from collections.abc import Sequence

from wiki_crawler.rendered.text import BLOCKS

_TAG = re.compile(r"(</?\w[^<>]*>)")
_TABLE_PARTS = {"caption", "thead", "tbody", "tfoot", "tr", "th", "td"}
_EMPTY = {"br", "hr", "wbr"}


def close_open_tags(html: str) -> str:
    """End each tag that is never closed with its paragraph, list item or cell."""
    pieces = _TAG.split(html)
    tags = pieces[1::2]
    names = [re.split(r"[\s/>]", tag.lstrip("</"))[0].lower() for tag in tags]
    left_open = _left_open(tags, names)
    closers: list[str] = []
    for at, name in enumerate(names):
        if closers and name in BLOCKS:
            pieces[2 * at] = pieces[2 * at].rstrip() + "".join(reversed(closers))
            closers.clear()
        if at in left_open:
            closers.append(f"</{name}>")
    return "".join([*pieces, *reversed(closers)])


def _left_open(tags: Sequence[str], names: Sequence[str]) -> set[int]:
    """Find the opening tags that have no closing one in the same cell."""
    left_open: set[int] = set()
    cells: list[dict[str, list[int]]] = [defaultdict(list)]  # the open tags, in each open table
    for at, (tag, name) in enumerate(zip(tags, names, strict=True)):
        closes = tag.startswith("</")
        if name == "table":
            if not closes:
                cells.append(defaultdict(list))
            elif cells[1:]:
                cells.pop()
        elif name in _TABLE_PARTS:
            cells[-1].clear()
        elif closes:
            if cells[-1][name]:
                left_open.remove(cells[-1][name].pop())
        elif name not in _EMPTY and not tag.endswith("/>"):
            cells[-1][name].append(at)
            left_open.add(at)
    return left_open
