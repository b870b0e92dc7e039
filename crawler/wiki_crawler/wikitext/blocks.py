"""Markup that is read line by line: headings, lists, tables and paragraphs."""

import re
from collections.abc import Iterable, Iterator

from wiki_crawler.wikitext.inline import render_inline
from wiki_crawler.wikitext.open_tags import close_open_tags

_LISTS = {"*": ("ul", "li"), "#": ("ol", "li"), ":": ("dl", "dd"), ";": ("dl", "dt")}
_BLOCK_TAG = re.compile(r"</?(table|t[rdh]|caption|div|p|pre|[uod]l|li|blockquote)\b", re.I)
_SPAN = re.compile(r"\b(colspan|rowspan|class|style)\s*=\s*(\"[^\"<>]*\"|'[^'<>]*'|\w+)", re.I)
_BREAK = "<hr>"  # unlike <p>, it cannot be left open or closed by a page's own tags


def to_html(wikitext: str) -> str:
    """Render a template's argument on one line, which is safe in a list item or a table cell."""
    text, categories = render_inline(wikitext)
    return render_blocks(text) + "".join(f"[[Category:{name}]]" for name in categories)


def render_blocks(text: str) -> str:
    html: list[str] = []
    lists = ""  # the markers of the open lists, outermost first
    for line in _with_tables(text.split("\n")):
        content = line.lstrip("*#:;")
        markers = line[: len(line) - len(content)]
        html += _change_lists(lists, markers)
        lists = markers
        if markers.endswith(";") and (colon := _colon_after_term(content)) is not None:
            html.append(f"{content[:colon]}</dt><dd>{content[colon + 1 :]}")
            lists = f"{markers[:-1]}:"
        else:
            html.append(content if markers else _line(line))
    html += _change_lists(lists, "")
    joined = "".join(html).replace("</pre><pre>", "&#10;")
    return close_open_tags(joined.strip())


def _line(line: str) -> str:
    bare = line.replace("<wbr>", "").strip()
    if not line.strip():
        return _BREAK
    if line.startswith("----"):
        return _BREAK + line.lstrip("-")
    if line.startswith("=") and bare.endswith("=") and bare.strip("="):
        level = min(6, len(bare) - len(bare.lstrip("=")), len(bare) - len(bare.rstrip("=")))
        return f"<h{level}>{bare[level:-level]}</h{level}>"
    if line.startswith(" ") and bare and not _BLOCK_TAG.search(line):
        return f"<pre>{line[1:]}</pre>"
    return f"{line} "


def _colon_after_term(item: str) -> int | None:
    """In "term: meaning", find the first colon outside a tag or an address."""
    found = re.finditer(r"<[^<>]*>|:(?!//)", item)
    return next((colon.start() for colon in found if colon[0] == ":"), None)


def _change_lists(before: str, after: str) -> Iterator[str]:
    pairs = list(zip(before, after, strict=False))
    differing = (n for n, (old, new) in enumerate(pairs) if _LISTS[old][0] != _LISTS[new][0])
    shared = next(differing, len(pairs))
    for marker in reversed(before[shared:]):
        yield "</{1}></{0}>".format(*_LISTS[marker])
    if after and shared == len(after):
        yield f"</{_LISTS[before[shared - 1]][1]}><{_LISTS[after[-1]][1]}>"
    for marker in after[shared:]:
        yield "<{}><{}>".format(*_LISTS[marker])


def _with_tables(lines: Iterable[str]) -> Iterator[str]:
    """Turn the lines of `{| ... |}` into tags. The HTML parser closes the cells and rows."""
    in_row: list[bool] = []  # for each open table
    for line in lines:
        bare = line.strip().removeprefix("<wbr>")
        if bare.lstrip(": ").startswith("{|"):
            in_row.append(False)
            yield f"<table {_attributes(bare)}>"
        elif not in_row or not bare.startswith(("|", "!")):
            yield line
        elif bare.startswith("|}"):
            in_row.pop()
            yield f"</table>{bare[2:]}"
        elif bare.startswith("|-"):
            in_row[-1] = True
            yield f"<tr {_attributes(bare)}>"
        elif bare.startswith("|+"):
            yield _cell("caption", bare[2:]) + "</caption>"
        else:
            tag, separator = ("th", r"!!|\|\|") if bare[0] == "!" else ("td", r"\|\|")
            cells = (_cell(tag, cell) for cell in re.split(separator, bare[1:]))
            yield ("" if in_row[-1] else "<tr>") + "".join(cells)
            in_row[-1] = True


def _cell(tag: str, cell: str) -> str:
    attributes, bar, content = cell.partition("|")
    return f"<{tag} {_attributes(attributes)}>{content}" if bar else f"<{tag}>{cell}"


def _attributes(text: str) -> str:
    return " ".join(found[0] for found in _SPAN.finditer(text))
