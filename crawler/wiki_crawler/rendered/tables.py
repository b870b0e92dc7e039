"""Tables with their spans resolved, so that each row can be read without the others."""

import re
from collections import Counter
from dataclasses import dataclass

from bs4 import Tag

from wiki_crawler.errors import BadPage
from wiki_crawler.limits import MAX_TABLE_CELLS, MAX_TABLE_COLUMNS
from wiki_crawler.pages import Table
from wiki_crawler.rendered.soup import children
from wiki_crawler.rendered.text import HEADINGS, text_of

GROUP = "Group"
_WIDEST_CELL = 100  # columns; a wider span only means "all of them"


@dataclass(frozen=True, eq=False)
class _Cell:
    """One cell as it was written. The same object fills every place that it spans."""

    text: str
    is_header: bool


_Row = list[_Cell]


def rows_of(table: Tag) -> list[list[Tag]]:
    parts = [table, *children(table, "thead", "tbody", "tfoot")]
    rows = (children(row, "th", "td") for part in parts for row in children(part, "tr"))
    return [row for row in rows if row]


def is_layout(table: Tag) -> bool:
    """Say whether the table only arranges other things on the screen."""
    rows = rows_of(table)
    if len(rows) < 2 or table.find(HEADINGS):
        return True
    if any(cell.name == "th" for row in rows for cell in row):
        return False
    return all(len(row) == 1 for row in rows) or table.find("table") is not None


def read_table(element: Tag) -> tuple[Table, list[str]]:
    """Give the table, and the notes in its full-width rows that head no group."""
    grid = [row for row in _grid(rows_of(element)) if any(cell.text for cell in row)]
    width = max(map(len, grid), default=0)
    captions = [text_of(caption.contents) for caption in children(element, "caption")]
    while len(grid) > 1 and _is_full_width(grid[0], width) and _is_header(grid[1]):
        captions.append(grid.pop(0)[0].text)
    header: list[_Row] = []
    # A second header row only divides the first's spans. Without any, it starts the body.
    for row in grid[:-1]:
        subdivides = not header or len(set(header[-1])) < len(header[-1])
        if not (subdivides and _is_header(row)) or _is_full_width(row, width):
            break
        header.append(row)

    repeats = {_texts(row) for row in header}
    rows: list[tuple[str, ...]] = []
    groups: list[str] = []
    pending: list[str] = []  # full-width rows since the last ordinary one
    for row in grid[len(header) :]:
        if _is_full_width(row, width):
            pending.append(row[0].text)
        elif (texts := _texts(row)) not in repeats:
            rows.append(texts)
            groups.append(", ".join(pending) or (groups[-1] if groups else ""))
            pending = []
    names = _column_names(header, width)
    if any(groups):
        names.append(GROUP)
        rows = [(*row, group) for row, group in zip(rows, groups, strict=True)]
    return Table(columns=_distinct(names), rows=tuple(rows), caption=". ".join(captions)), pending


def _cells_in(table: Tag) -> int:
    """Bound the size of the resolved table, before it is built."""
    rows = rows_of(table)
    carried = [0] * (len(rows) + 1)  # the change in width at each row
    for number, row in enumerate(rows):
        for cell in row:
            carried[number] += _span(cell, "colspan")
            carried[min(len(rows), number + _span(cell, "rowspan"))] -= _span(cell, "colspan")
    width = widest = 0
    for change in carried:
        width += change
        widest = max(widest, width)
    if widest > MAX_TABLE_COLUMNS:
        raise BadPage(f"a table of more than {MAX_TABLE_COLUMNS:,} columns")
    return widest * len(rows)


def check_size(tables: list[Tag]) -> None:
    if sum(map(_cells_in, tables)) > MAX_TABLE_CELLS:
        raise BadPage(f"tables of more than {MAX_TABLE_CELLS:,} cells")


def _span(cell: Tag, attribute: str) -> int:
    digits = re.match(r"\s*([0-9]{1,6})", str(cell.get(attribute, "")))
    span = max(1, int(digits[1])) if digits else 1
    return min(span, _WIDEST_CELL) if attribute == "colspan" else span


def _grid(rows: list[list[Tag]]) -> list[_Row]:
    places: list[dict[int, _Cell]] = [{} for _ in rows]
    for number, row in enumerate(rows):
        column = 0
        for element in row:
            while column in places[number]:
                column += 1
            is_header = element.name == "th"
            text = text_of(element.contents, " ") if is_header else text_of(element.contents)
            cell = _Cell(text, is_header)
            columns = range(column, column + _span(element, "colspan"))
            for spanned in places[number : number + _span(element, "rowspan")]:
                spanned.update(dict.fromkeys(columns, cell))
    # A column counts only if some cell starts in it: colspan="99" is a way to say "all of them".
    starts = {c for row in places for c in row if row[c] is not row.get(c - 1)}
    columns = range(max(starts, default=-1) + 1)
    return [[row.get(c) or _Cell("", True) for c in columns] for row in places]


def _is_header(row: _Row) -> bool:
    return all(cell.is_header or not cell.text for cell in row)


def _is_full_width(row: _Row, width: int) -> bool:
    """Say whether one cell fills the row. Editors forget spans, so over half is enough."""
    alone = all(cell is row[0] or not cell.text for cell in row)
    return alone and row.count(row[0]) > max(1, width / 2)


def _texts(row: _Row) -> tuple[str, ...]:
    return tuple(cell.text for cell in row)


def _column_names(header: list[_Row], width: int) -> list[str]:
    names = []
    for column in range(width):
        cells = dict.fromkeys(row[column] for row in header)
        parts = [cell.text for cell in cells if cell.text]
        if header and (lowest := header[-1][column]).text:
            share = column - header[-1].index(lowest)
            parts[-1] = _share_of(lowest.text, share, header[-1].count(lowest))
        names.append(" ".join(parts) or f"Column {column + 1}")
    return names


def _share_of(name: str, share: int, span: int) -> str:
    """Split a heading over its columns: "Damage (S/L)" into "Damage (S)" and "Damage (L)"."""
    before, opening, rest = name.rpartition("(")
    inside, closing, after = rest.partition(")")
    choices = inside.split("/")
    if span == 1 or len(choices) != span:
        return name
    return f"{before}{opening}{choices[share].strip()}{closing}{after}"


def _distinct(names: list[str]) -> tuple[str, ...]:
    totals, seen = Counter(names), Counter[str]()
    distinct = []
    for name in names:
        seen[name] += 1
        distinct.append(name if totals[name] == 1 else f"{name} ({seen[name]})")
    return tuple(distinct)
