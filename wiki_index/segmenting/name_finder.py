"""Find known names in running text, whatever their number and letter case."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from wiki_index.names import possible_plurals

_WORD = re.compile(r"[^\W_]+")


class Mention(NamedTuple):
    start: int
    end: int
    name: str  # the key of the name that was found
    plural: bool


def words(text: str) -> tuple[str, ...]:
    return tuple(_WORD.findall(text.casefold()))


class NameFinder:
    """Finds the longest known name at each place: `winter wolf cub`, and not `wolf` within it."""

    def __init__(self, spellings: Mapping[str, str], others: "NameFinder | None" = None) -> None:
        """`spellings` maps each way of writing a name to the key that a mention reports.

        A name is not found within a longer one that `others` finds.
        """
        self._others = others
        self._forms: dict[tuple[str, ...], tuple[str, bool]] = {}
        for spelling, name in spellings.items():
            plurals = possible_plurals(" ".join(words(spelling)))
            self._forms |= {tuple(plural.split()): (name, True) for plural in plurals}
        self._forms |= {words(spelling): (name, False) for spelling, name in spellings.items()}
        self._longest: dict[str, int] = {}
        for form in filter(None, self._forms):
            self._longest[form[0]] = max(len(form), self._longest.get(form[0], 0))

    def find(self, text: str) -> list[Mention]:
        spans = list(_WORD.finditer(text))
        folded = tuple(span[0].casefold() for span in spans)
        found = []
        at = 0
        while at < len(folded):
            end = min(at + self._longest.get(folded[at], 0), len(folded))
            while end > at and folded[at:end] not in self._forms:
                end -= 1
            if end > at:
                name, plural = self._forms[folded[at:end]]
                found.append(Mention(spans[at].start(), spans[end - 1].end(), name, plural))
            at = max(end, at + 1)
        for other in self._others.find(text) if found and self._others else ():
            found = [it for it in found if not _is_within(it, other)]
        return found

    def whole(self, text: str) -> str:
        """Return the key of the name that is the whole text, or "" if it is none."""
        return self._forms.get(words(text), ("", False))[0]


def _is_within(inner: Mention, outer: Mention) -> bool:
    return outer.start <= inner.start and inner.end <= outer.end and inner[:2] != outer[:2]
