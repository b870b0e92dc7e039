"""Read fixed-width tables: a header, a dividing line, and rows whose cells stand in columns."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from wiki_crawler.plain.outline import GAP, indent_of

RULE = re.compile(r"(?=.*[-~=]{3})[-~=:|+ ]+")
Span = tuple[int, int]
_MOST_COLUMNS = 64  # more is no table, and each word is tried against each column

# What the customary abbreviations in a header stand for.
_LABELS = {
    "aln": "Alignment",
    "chg": "Charges",
    "dif": "Difficulty",
    "freq": "Frequency",
    "grp": "Group size",
    "ldam": "Damage vs. large",
    "lev": "Level",
    "lvl": "Level",
    "matl": "Material",
    "mr": "Magic resistance",
    "nutr": "Nutrition",
    "pr": "Relative probability",
    "prob": "Relative probability",
    "sdam": "Damage vs. small",
    "spd": "Speed",
    "wgt": "Weight",
    "wt": "Weight",
}


@dataclass
class GridRow:
    cells: list[str]
    lines: list[str]  # as they were laid out, with the first cell blanked
    indent: int
    group: str = ""  # the row that it is indented under


@dataclass
class Grid:
    header: list[str]  # as it is written: "WGT"
    rows: list[GridRow] = field(default_factory=list)

    @property
    def labels(self) -> list[str]:
        plain = (re.sub(r" \(.*\)$", "", name) for name in self.header)
        return [_LABELS.get(it.lower(), it.capitalize() if it[2:] else it) for it in plain]


def read_grid(lines: Sequence[str], at: int) -> tuple[Grid, int] | None:
    """Read the table whose header is the line `at`, if there is one, and say where it ends."""
    rule = lines[at + 1] if at + 1 < len(lines) else ""
    if not (lines[at] and RULE.fullmatch(rule)) or RULE.fullmatch(lines[at]):
        return None
    spans = [found.span() for found in re.finditer(r"[-~=]+", rule)]
    if len(spans) == 1:  # one line under the whole header
        starts = [indent_of(lines[at]), *(gap.end() for gap in GAP.finditer(lines[at]))]
        ends = [*(start - 2 for start in starts[1:]), len(lines[at])]
        spans = list(zip(starts, ends, strict=True))
    if not 1 < len(spans) <= _MOST_COLUMNS:
        return None
    dividers = {found.start() for found in re.finditer(r"[:|+]", rule)}
    grid, end = Grid(_cells(_undivided(lines[at], dividers), spans)), at + 2
    for number in range(at + 2, len(lines)):
        line = _undivided(lines[number], dividers)
        if not line or RULE.fullmatch(line):
            continue
        heads = number + 1 < len(lines) and RULE.fullmatch(lines[number + 1]) and number > end
        divided = any(lines[number][it : it + 1] in (":", "|") for it in dividers)
        if heads or not (divided or _is_row(line, spans, adjacent=number == end)):
            break
        _add(grid, line, spans)
        end = number + 1
    grid.rows = _grouped(grid.rows)
    return (grid, end) if grid.rows else None


def _undivided(line: str, dividers: set[int]) -> str:
    return re.sub(r"[:|]", lambda it: " " if it.start() in dividers else it[0], line).rstrip()


def _is_row(line: str, spans: Sequence[Span], adjacent: bool) -> bool:
    if indent_of(line) < spans[0][0]:
        return False
    if indent_of(line) >= spans[1][0] or (adjacent and len(line) <= spans[0][1]):
        return True
    return bool(GAP.search(line)) and (adjacent or " " in line[spans[0][1] : spans[1][0] + 1])


def _cells(line: str, spans: Sequence[Span]) -> list[str]:
    """Put each word in the column that it overlaps most, or else in the nearest."""
    cells: list[list[str]] = [[] for _ in spans]
    for word in re.finditer(r"\S+", line):
        overlaps = [min(word.end(), end) - max(word.start(), start) for start, end in spans]
        cells[overlaps.index(max(overlaps))].append(word[0])
    return [" ".join(words) for words in cells]


def _add(grid: Grid, line: str, spans: Sequence[Span]) -> None:
    cells = _cells(line, spans)
    name = re.match(r"\s*" + r"\s+".join(map(re.escape, cells[0].split())), line)
    rest = " " * name.end() + line[name.end() :] if name else line
    last = grid.rows[-1] if grid.rows else None
    wrapped = (  # the second line of a long name
        last is not None
        and cells[0][:1].islower()
        and indent_of(line) > last.indent
        and all(old or not new for old, new in zip(last.cells, cells, strict=True))
        and not all(new or not old for old, new in zip(last.cells, cells, strict=True))
    )
    if last and (wrapped or not cells[0]):
        last.cells = [f"{a} {b}".strip() for a, b in zip(last.cells, cells, strict=True)]
        last.lines.append(rest.rstrip())
    else:
        grid.rows.append(GridRow(cells, [rest.rstrip()], indent_of(line)))


def _grouped(rows: Sequence[GridRow]) -> list[GridRow]:
    """Take out each row that only heads those indented under it, and make it their group."""
    kept, head = [], None
    for row, below in zip(rows, [*rows[1:], None], strict=False):
        if head and row.indent <= head.indent:
            head = None
        shared = below and any(a and b for a, b in zip(row.cells[1:], below.cells[1:], strict=True))
        if below and below.indent > row.indent and not shared:
            head = row
        else:
            row.group = head.cells[0] if head else ""
            kept.append(row)
    return kept
