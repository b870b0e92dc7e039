"""`Line`, the unit of text that the index gives to a policy. This module imports nothing heavy."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import lru_cache

from rag_base.digests import digest
from rag_base.paths import without_folders

# What stands in `Line.masked` for a name and its article, in the singular and in the plural.
MONSTER_MASK = ("this monster", "these monsters")
ITEM_MASK = ("this item", "these items")
NOTES_CREDIT = ("Notes", "your own")  # the source and the licence of a user's notes
MENTION = "mention"  # the `part` of a sentence from a page about something else
TRAIT = re.compile(r" is an? (\w+)\.$")  # in an infobox: "A soldier is a human."

Fields = tuple[tuple[str, str], ...]


@dataclass(frozen=True, slots=True)
class Line:
    """One short statement about a monster or an item, with its source."""

    text: str  # stands alone: "Attacks: Passive acid 1d8"
    masked: str  # the same with the entity's names hidden
    title: str
    section: str
    url: str
    source: str
    licence: str
    part: str  # "infobox", "prose", "table" or "mention"
    score: float = 0.0  # for the question, mostly a cosine; 0 where none was asked
    # The label and value of an infobox row, or of each cell of a table row. If they are left out,
    # or are not what `text` says, they are taken from `text`.
    fields: Fields = field(default=(), compare=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "url", without_folders(self.url))
        cells = self.text.partition(": ")[2] if self.part == "table" else self.text
        if not (self.fields and join_fields(self.fields) in (self.text, cells)):
            object.__setattr__(self, "fields", _split_fields(self.text, self.part))

    def __hash__(self) -> int:
        return hash(self.text)  # far quicker than that of all the fields

    @property
    def id(self) -> str:
        """A short name for the line, the same for every question and in every build."""
        return _line_id(self.source, self.title, self.section, self.text)

    @property
    def is_note(self) -> bool:
        """Whether the line is from the user's own notes, and not from anything crawled."""
        return (self.source, self.licence) == NOTES_CREDIT

    @property
    def trait(self) -> str:
        """The noun of an infobox trait, "human" for "A soldier is a human.", or else ""."""
        found = TRAIT.search(self.text) if self.part == "infobox" and not self.fields else None
        return found[1] if found else ""

    def field(self, label: str) -> str:
        """Return the value under a label such as "Speed", or "" if there is none."""
        return next((value for key, value in self.fields if key == label), "")


def best_lines(ranked: Iterable[Line], k: int) -> tuple[Line, ...]:
    """Keep the first `k` of the user's notes and the first `k` other lines.

    Notes overrule pages and are shown beside them, so neither may crowd the other out.
    A sentence that another of these lines repeats as its context leaves its place to the next.
    """
    kept: list[Line] = []
    for line in ranked:
        full = sum(it.is_note == line.is_note for it in kept) >= k
        if not (full or any(_goes_on_from(it, line) for it in kept)):
            kept = [*(it for it in kept if not _goes_on_from(line, it)), line]
    return tuple(kept)


def _goes_on_from(line: Line, opening: Line) -> bool:
    same_page = (line.source, line.title) == (opening.source, opening.title)
    return same_page and opening.text.endswith(".") and line.text.startswith(f"{opening.text} ")


def join_fields(fields: Fields) -> str:
    """Write fields as text: `Cost: 4 zm; Weight: 10`."""
    return "; ".join(f"{label}: {value}" if label else value for label, value in fields)


def _split_fields(text: str, part: str) -> Fields:
    if ": " not in text:
        return ()
    cells = [text] if part == "infobox" else re.split(r"; (?=[^;]*: )", text)
    if part != "infobox" and cells[0].count(": ") > 1:
        cells[0] = cells[0].partition(": ")[2]  # a table row opens with its name
    halves = (cell.partition(": ") for cell in cells)
    return tuple((label, value) for label, colon, value in halves if colon)


@lru_cache(65536)
def _line_id(*pieces: str) -> str:
    return digest([ascii(pieces).encode()])
