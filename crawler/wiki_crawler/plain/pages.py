"""Make pages of documents: one for each document, and one for each thing that it has text on."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from wiki_crawler.pages import ITEMS, MONSTERS, Page, Section, Table
from wiki_crawler.plain.document import Document, Part
from wiki_crawler.plain.grids import Grid
from wiki_crawler.plain.outline import Node, outline, paragraphs, statements
from wiki_crawler.plain.things import (
    Things,
    classes_in,
    item_names,
    lists_monsters,
    monster_names,
    price_column,
)

_LONGEST_HEADING = 70
_REFERENCE = re.compile(r"[\[(]?see (\S+)\.txt[\]).]*", re.IGNORECASE)


def document_pages(documents: Sequence[Document]) -> Iterator[Page]:
    """Read documents together, since one may list the items that another describes."""
    _follow_references(documents)
    things = Things(
        row[0]
        for document in documents
        for part in document.parts
        for grid in filter(price_column, part.grids)
        for row in _item_table(grid, classes_in(part.heading, document.title)).rows
    )
    # A digest repeats the tables of other documents without their keys, so it is read last.
    seen: set[str] = set()
    for document in sorted(documents, key=lambda it: sum(len(part.grids) for part in it.parts[:1])):
        yield from _Pages(document, things, seen).pages()


def _follow_references(documents: Sequence[Document]) -> None:
    """Fill each entry that says only `[See other.txt]` from that file's entry of the same name."""
    by_name = {document.name: document for document in documents}
    for node in (it for document in documents for part in document.parts for it in part.nodes):
        see = _REFERENCE.fullmatch(node.children[0].text) if len(node.children) == 1 else None
        if see and see[1] in by_name and (entry := by_name[see[1]].entry(node.text)):
            node.children = entry.children


class _Pages:
    """Sorts the text of one document by the page that it belongs on."""

    def __init__(self, document: Document, things: Things, seen: set[str]) -> None:
        self._document, self._things, self._seen = document, things, seen
        self._own: list[Section] = []
        self._by_thing: dict[str, list[Section]] = defaultdict(list)
        self._monsters: set[str] = set()

    def pages(self) -> Iterator[Page]:
        document = self._document
        for part in document.parts:
            self._add_text(part)
            for grid in part.grids:
                self._add_grid(grid, part)
        if document.header and (self._own or self._by_thing):
            self._own.append(Section(headings=("Header",), paragraphs=(document.header,)))
        whole = Page(
            title=document.title,
            url=document.url,
            versions=document.versions,
            categories=(document.edition,) if document.edition else (),
            sections=tuple(self._own),
        )
        if self._own:
            yield whole
        for name, sections in self._by_thing.items():
            # A document on a variant says so in its header, which its things must not lose.
            kind = MONSTERS if name in self._monsters else ITEMS
            categories = (document.title, *whole.categories, kind)
            title = name[0].upper() + name[1:]
            own = {"title": title, "categories": categories, "sections": tuple(sections)}
            yield whole.model_copy(update=own)

    def _add_text(self, part: Part) -> None:
        headings = _headings(part.heading)
        classes = classes_in(part.heading, self._document.title)
        heads = [it for it in part.nodes if it.is_label and len(it.text) <= _LONGEST_HEADING]
        names = {node.text: self._things.named(node.text, classes) for node in heads}
        of_things = 2 * sum(map(bool, names.values())) > len(names)
        entries = [it for it in heads if names[it.text] or not it.text.endswith((":", ","))]
        taken = set(map(id, entries))
        if running := tuple(paragraphs(it for it in part.nodes if id(it) not in taken)):
            self._own.append(Section(headings=headings, paragraphs=running))
        # Entries that speak of their item in full are about more: "stealth", and not just the ring.
        wider = 2 * sum(_names_in_full(it, names[it.text]) for it in entries) > len(entries)
        for node in entries:
            # Among entries on items, one that no table lists is an item too.
            if its_names := names[node.text] or [node.text] * of_things:
                texts = tuple(statements(node.children, (node.text,) if wider else ()))
                for name in its_names:
                    section = Section(headings=(*headings, name), paragraphs=texts)
                    self._by_thing[name].append(section)
            else:
                texts = tuple(statements(node.children, (node.text,)))
                self._own.append(Section(headings=(*headings, node.text), paragraphs=texts))

    def _add_grid(self, grid: Grid, part: Part) -> None:
        headings = _headings(part.heading)
        priced = price_column(grid)
        classes = classes_in(part.heading, self._document.title)
        table = _item_table(grid, classes) if priced else _table(grid)
        written = repr([grid.header, *((row.cells[0], row.lines) for row in grid.rows)])
        if written in self._seen:
            return
        self._seen.add(written)
        if lists_monsters(grid):
            names = [[name] for name in monster_names(grid)]
            self._monsters.update(name for [name] in names)
        else:
            classes = classes_in(grid.labels[0])
            names = [self._things.named(row.cells[0], classes) for row in grid.rows]
        if priced or (len(grid.header) > 2 and 2 * sum(map(bool, names)) <= len(names)):
            unpriced = tuple(_unpriced(grid) if priced else ())
            self._own.append(Section(headings=headings, paragraphs=unpriced, tables=(table,)))
            return
        for row, cells, its_names in zip(grid.rows, table.rows, names, strict=True):
            for name in filter(None, its_names):
                if len(grid.header) == 2:  # running text, which is true only under its headings
                    texts = tuple(statements(outline(row.lines), _labels(part, grid)))
                    section = Section(headings=(*headings, name), paragraphs=texts)
                else:
                    one = Table(columns=table.columns, rows=((name, *cells[1:]),))
                    section = Section(headings=headings, tables=(one,))
                self._by_thing[name].append(section)
        if rest := tuple(row for row, its in zip(table.rows, names, strict=True) if not any(its)):
            others = Table(columns=table.columns, rows=rest)
            self._own.append(Section(headings=headings, tables=(others,)))


def _names_in_full(entry: Node, names: Sequence[str]) -> bool:
    text = " ".join(statements(entry.children))
    return any(name in text and name.lower() not in entry.text.lower() for name in names)


def _headings(heading: str) -> tuple[str, ...]:
    return (heading,) if heading else ()


def _labels(part: Part, grid: Grid) -> tuple[str, ...]:
    """Say when the text of a two-column table applies: `Breaking wands`."""
    column = grid.labels[1]
    says_more = column.lower() not in f"{part.heading.lower()} effects messages"
    return (*_headings(part.heading), *[column] * says_more)


def _table(grid: Grid) -> Table:
    """Make a table whose first column, and no other, names the rows."""
    first, *others = grid.labels
    columns = (first, *(f"Base {it.lower()}" if it in ("Item", "Name") else it for it in others))
    if any(row.group for row in grid.rows):
        return Table(
            columns=(*columns, "Group"), rows=tuple((*it.cells, it.group) for it in grid.rows)
        )
    return Table(columns=columns, rows=tuple(tuple(row.cells) for row in grid.rows))


def _is_priced(cells: Sequence[str], price: int) -> bool:
    return bool(cells[0].strip("*") and re.search(r"\d", cells[price]))


def _unpriced(grid: Grid) -> Iterator[str]:
    """Write as text the rows of a table of items that have no price, and so may be no item."""
    for row in grid.rows:
        if not _is_priced(row.cells, price_column(grid)):
            cells = zip(grid.labels, row.cells, strict=True)
            yield "; ".join(f"{label}: {cell}" for label, cell in cells if cell) + "."


def _item_table(grid: Grid, classes: Sequence[str]) -> Table:
    """Make a table of the rows that have a price, with names and appearances as in the game."""
    table, price = _table(grid), price_column(grid)
    rows = []
    for name, row in zip(item_names(grid, classes), table.rows, strict=True):
        cells = [name, *row[1:]]
        cells[price] = cells[price].lstrip("$ ")
        if "Appearance" in table.columns and (noun := classes_in(grid.labels[0])):
            look = table.columns.index("Appearance")
            if re.search(r"\w", cells[look]) and noun[0] not in cells[look].lower():
                cells[look] += f" {noun[0]}"
        if _is_priced(row, price):
            rows.append(tuple(cells))
    return Table(columns=table.columns, rows=tuple(rows))
