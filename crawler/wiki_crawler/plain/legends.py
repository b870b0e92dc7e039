"""Spell out the codes in a table's cells, from the keys that its document gives for them."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence

from wiki_crawler.plain.grids import Grid
from wiki_crawler.plain.outline import indent_of

Legend = dict[str, str]  # a code and its meaning

_ENTRY = re.compile(r" {1,6}(\S{1,8}) {2,}(?=[A-Z][a-z])(.+?)(?:\. .*|\.?| {2,}.*)")
_NUMBER = re.compile(r"(\D*?)(\d*d\d+|\d+)(\D*)")
_ASIDE = re.compile(r" \(.*")


def decode(grid: Grid, lines: Sequence[str]) -> None:
    """Rewrite each cell that is made wholly of codes. `lines` is the text after the table."""
    for column, legends in _legends(grid.header, lines).items():
        for row in grid.rows:
            meanings = [_meaning(code, legends) for code in row.cells[column].split()]
            if all(meanings):
                row.cells[column] = ", ".join(meanings)


def _legends(header: Sequence[str], lines: Sequence[str]) -> dict[int, dict[str, Legend]]:
    """Collect the legends of each column, keyed by "prefix", "suffix" or "" for plain codes."""
    columns = {name: at for at, name in enumerate(header) if at and name.isupper()}
    found: dict[int, dict[str, Legend]] = defaultdict(lambda: defaultdict(dict))
    column, place = 0, ""
    for number, line in enumerate(lines):
        if (entry := _ENTRY.fullmatch(line)) and column:
            after = lines[number + 1] if number + 1 < len(lines) else ""
            cut = indent_of(after) == entry.start(2) and "." not in entry[0][entry.start(2) :]
            meaning = f"{entry[2]} {after.strip().partition('.')[0]}" if cut else entry[2]
            meaning = _ASIDE.sub("", meaning)
            found[column][place].setdefault(entry[1], meaning[0].lower() + meaning[1:])
        elif not indent_of(line):
            for word in re.findall(r"\w+", line):
                if named := columns.get(word) or columns.get(word.removesuffix("S")):
                    column, place = named, ""
                elif word in ("prefix", "suffix"):
                    place = word
    return found


def _meaning(code: str, legends: Mapping[str, Legend]) -> str:
    """Read a run of codes, or a number between codes such as `(B2d6F)`. Give "" if it is none."""
    if not (number := _NUMBER.fullmatch(code)):
        return ", ".join(_spelled(code, legends.get("", {})))
    before, amount, after = number.groups()
    prefixes = legends.get("prefix", {})
    around = prefixes.get(before[:1] + after[-1:], "") if before and after else ""
    if around:
        before, after = before[1:], after[:-1]
    suffixes = legends.get("suffix", {})
    first = _spelled(before, prefixes)
    last = _spelled(after[:1], suffixes)  # what follows a suffix qualifies it, and stays as it is
    if (before and not first) or (after and not last):
        return ""
    return " ".join(filter(None, (*first, amount, *last, after[1:], around and f"({around})")))


def _spelled(codes: str, legend: Legend) -> list[str]:
    """List the meanings of codes that are written together, or none if one is unknown."""
    meanings = []
    while codes := codes.lstrip("+#") if codes[:1] not in legend else codes:
        known = [key for key in legend if codes.startswith(key)]
        known = known or [key for key in legend if codes.upper().startswith(key)]
        if not known:
            return []
        meanings.append(legend[key := max(known, key=len)])
        codes = codes[len(key) :]
    return meanings
