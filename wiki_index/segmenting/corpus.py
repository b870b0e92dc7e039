"""All the text that an index holds: passages, lines and names."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

from wiki_crawler.pages import Page, Source
from wiki_index.lines import ITEM_MASK, MENTION, Line
from wiki_index.segmenting.notes import NOTES
from wiki_index.segmenting.passages import Passage
from wiki_index.segmenting.rows import IDENTITY


@dataclass(slots=True)
class Corpus:
    sources: list[Source] = field(default_factory=list)
    pages: int = 0
    broken_redirects: list[str] = field(default_factory=list)  # those that go round in a loop
    species: list[str] = field(default_factory=list)  # the entities that are monsters
    passages: list[Passage] = field(default_factory=list)
    lines: dict[str, list[Line]] = field(default_factory=dict)  # by entity, in page order
    line_rows: dict[str, int] = field(default_factory=dict)  # each masked text's vector
    passage_lines: list[list[int]] = field(default_factory=list)  # the same rows, by passage
    names: dict[str, str] = field(default_factory=dict)  # every name's key, and its entity

    def add(self, passage: Passage, lines: Iterable[tuple[str, Line]]) -> None:
        """Add a passage, and its lines under their entities."""
        self.passages.append(passage)
        self.passage_lines.append(sorted({self.add_line(*each) for each in lines}))

    def add_line(self, entity: str, line: Line) -> int:
        self.lines.setdefault(entity, []).append(line)
        return self._row(line.masked)

    def page_keys(self) -> set[tuple[str, ...]]:
        return {(*origin(passage.source, passage), passage.title) for passage in self.passages}

    def items(self) -> list[str]:
        """List the kinds of item that have an infobox or a row."""
        species = set(self.species)
        return [
            entity
            for entity, lines in self.lines.items()
            if entity not in species and any(map(_describes_an_item, lines))
        ]

    def rows_by_entity(self) -> dict[str, list[int]]:
        rows = defaultdict(list)
        for row, passage in enumerate(self.passages):
            for entity in passage.entities:
                rows[entity].append(row)
        return dict(rows)

    def only(self, kept: Callable[[Line | Passage], bool]) -> "Corpus":
        """Copy the part that passes a test, without mentions: those depend on every other page."""
        part, texts = Corpus(), list(self.line_rows)
        for passage, rows in zip(self.passages, self.passage_lines, strict=True):
            if kept(passage):
                part.passages.append(passage)
                part.passage_lines.append([part._row(texts[row]) for row in rows])
        described = part.rows_by_entity()
        for entity in described:
            for line in self.lines.get(entity, ()):
                if kept(line) and line.part != MENTION:
                    part.add_line(entity, line)
        credited = {passage.source for passage in part.passages}
        part.sources = [source for source in self.sources if source.name in credited]
        part.species = [name for name in self.species if name in described]
        part.names = {name: entity for name, entity in self.names.items() if entity in described}
        return part

    def _row(self, masked: str) -> int:
        return self.line_rows.setdefault(masked, len(self.line_rows))


def origin(source: str, text: Page | Passage | Line) -> tuple[str, str]:
    """Name what a newer copy replaces: a wiki's page, or the whole file of a note."""
    return source, text.url if source == NOTES.name else text.title


def _describes_an_item(line: Line) -> bool:
    row = line.part == "table" and line.masked.lower().startswith(ITEM_MASK[0])
    return line.part == "infobox" or (row and not line.field(IDENTITY))
