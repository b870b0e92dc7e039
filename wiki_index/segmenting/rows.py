"""Read a table's rows, and the names and appearances under which an item's row is found."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from wiki_crawler.pages import Table
from wiki_index.lines import join_fields
from wiki_index.names import name_key, singular, tidy

_BLANK = re.compile(r"[-\N{EN DASH}\N{EM DASH}]*")
_ITEM_COLUMN = re.compile(r"(?:base )?(?:cost|price)\b|appearance", re.IGNORECASE)
_ALIAS = re.compile(r"(.+?) \(([^()]+)\)")
_NAME_COLUMNS = ("name", "item", "monster", "species", "creature")
_FIGURE = re.compile(r"(?:base )?(?:speed|level|ac|mr|attacks?|damage|weight|cost|price)", re.I)
_SHUFFLED = "*"  # how the wiki's tables mark an appearance that changes from game to game
IDENTITY = "Identity"  # the first column in the row of an appearance
_SHUFFLED_NOTE = (IDENTITY, "unknown, since this appearance is shuffled in each game")


@dataclass(frozen=True, slots=True)
class Row:
    name: str
    cells: tuple[tuple[str, str], ...]  # (column, value), without the name and the empty ones
    item: bool = False  # the row describes a kind of item
    alias: str = ""  # "tanko", of "plate mail (tanko)"
    appearance: str = ""
    shuffled: bool = False

    @property
    def text(self) -> str:
        name = f"{self.name} ({self.alias})" if self.alias else self.name
        return ": ".join(filter(None, (name, join_fields(self.cells))))

    @property
    def group(self) -> str:
        return dict(self.cells).get("Group", "")


def rows(table: Table, title: str) -> Iterator[Row]:
    table = _upright(table)
    columns = [tidy(column) for column in table.columns]
    keys = [name_key(column) for column in columns]
    named = next((i for i, key in enumerate(keys) if key in (*_NAME_COLUMNS, name_key(title))), 0)
    of_items = any(map(_ITEM_COLUMN.match, keys)) and not _ITEM_COLUMN.match(keys[named])
    for values in table.rows:
        cells = [(column, tidy(value)) for column, value in zip(columns, values, strict=False)]
        name = cells[named][1] if named < len(cells) else ""
        others = [
            cell for i, cell in enumerate(cells) if i != named and not _BLANK.fullmatch(cell[1])
        ]
        if of_items and name[:1].isalpha():
            yield _item_row(name, others)
        elif name[:1].isalpha():
            yield Row(name, tuple(others))
        elif name or others:  # a number means nothing without its column
            yield Row("", tuple(cell for cell in cells if not _BLANK.fullmatch(cell[1])))


def _upright(table: Table) -> Table:
    """Turn a table that has a column for each thing into one that has a row for each."""
    figures = sum(bool(_FIGURE.fullmatch(tidy(row[0]))) for row in table.rows if row)
    # With two columns it is a list of one thing's figures.
    if figures < 2 or len(table.columns) < 3 or not all(table.rows):
        return table
    columns, *turned = zip(table.columns, *table.rows, strict=False)
    return Table(columns=("Name", *columns[1:]), rows=tuple(turned))


def _item_row(name: str, cells: list[tuple[str, str]]) -> Row:
    aliased = _ALIAS.fullmatch(name)
    name, alias = aliased.groups() if aliased else (name, "")
    alias = alias if alias[:1].isalpha() else ""  # a footnote's number
    look = next((cell for cell in cells if name_key(cell[0]) == "appearance"), ("", ""))
    shuffled = _SHUFFLED in look[1]
    # Beside a name, a shuffled appearance would be false in most games.
    kept = tuple(cell for cell in cells if not (shuffled and cell == look))
    appearance = look[1].strip(_SHUFFLED + " ")
    return Row(name, kept, True, alias, appearance if appearance[:1].isalpha() else "", shuffled)


def appearances(row: Row) -> list[str]:
    """List how the game may print the item unidentified. Tables shorten `red-eyed shield`."""
    noun = singular(row.group).casefold()
    if row.appearance and noun and noun in row.name and noun not in row.appearance:
        return [row.appearance, f"{row.appearance} {noun}"]
    return [row.appearance] if row.appearance else []


def unidentified(table: Sequence[Row]) -> Iterator[Row]:
    """Make a row for each appearance that several kinds may have, with what is true of them all."""
    alike: dict[tuple[bool, str], list[Row]] = defaultdict(list)
    for row in table:
        if row.appearance:
            alike[row.shuffled, row.group if row.shuffled else row.appearance].append(row)
    for (shuffled, _), kinds in alike.items():
        if shuffled:
            shared = _shared_cells(kinds) if len(kinds) > 1 else ()
            for row in kinds:
                yield Row(row.appearance, (_SHUFFLED_NOTE, *shared), item=True)
        elif len(kinds) > 1:
            note = (IDENTITY, " or ".join(row.name for row in kinds))
            yield Row(kinds[0].appearance, (note, *_shared_cells(kinds)), item=True)


def _shared_cells(kinds: Sequence[Row]) -> Iterable[tuple[str, str]]:
    return [cell for cell in kinds[0].cells if all(cell in row.cells for row in kinds)]
