"""Name the things that documents describe as the game does: "healing" is "potion of healing"."""

import re
from collections.abc import Iterable, Sequence

from wiki_crawler.plain.grids import Grid

# The classes whose kinds the game calls "CLASS of NAME", each with the words for it in a title.
_CLASSES = {"spell": "spellbook"} | {
    name: name for name in ("potion", "scroll", "wand", "ring", "amulet", "spellbook")
}
_PRICE = re.compile(r"(?:base )?(?:cost|price)", re.IGNORECASE)
_REMARK = re.compile(r" \([^()]*\)$")
_GLYPH = re.compile(r"^\S (?=\S)")


def classes_in(*titles: str) -> list[str]:
    """List the classes of item that titles name, in their order."""
    words = (word.removesuffix("s") for it in titles for word in re.findall(r"[a-z]+", it.lower()))
    return [_CLASSES[word] for word in words if word in _CLASSES]


def price_column(grid: Grid) -> int:
    """Find the column of prices, which marks a table of items. Give 0 if there is none."""
    return next((at for at, label in enumerate(grid.labels) if _PRICE.fullmatch(label)), 0)


def lists_monsters(grid: Grid) -> bool:
    return grid.labels[0].lower().removesuffix("s") in ("specie", "monster")


def monster_names(grid: Grid) -> list[str]:
    """Give each row's species without its glyph, and whole if the column has cut it short."""
    names = [_REMARK.sub("", _GLYPH.sub("", row.cells[0])) for row in grid.rows]
    width = max(map(len, names))
    nouns = sorted({name.rpartition(" ")[2] for name in names if len(name) < width})
    for at, name in enumerate(names):
        if len(name) == width and (last := name.rpartition(" ")[2]):
            names[at] += next((it for it in nouns if it.startswith(last)), "")[len(last) :]
    return names


def item_names(grid: Grid, classes: Sequence[str]) -> list[str]:
    """Give the full name for each row of a table of items. `classes` come from its headings."""
    generic = grid.labels[0].lower() in ("", "name", "item", "type", "kind")
    classes = classes_in(grid.labels[0]) or (classes if generic else ())
    written = [row.cells[0].replace("*", "") for row in grid.rows]
    words = sorted(
        {word for name in written for word in name.split()}, key=lambda it: (len(it), it)
    )

    def in_full(short: re.Match[str]) -> str:
        """Put a word of another row in the place of one without vowels: "clk" is "cloak"."""
        longer = (it for it in words if re.search("[aeiou]", it) and _shortens(short[0], it))
        return next(longer, short[0])

    names = (re.sub(r"\b[b-df-hj-np-tv-xz]{2,}\b(?= of )", in_full, name) for name in written)
    return [_qualified(name, classes[0]) if classes else name for name in names]


class Things:
    """Matches headings and row labels to the items that have a price in some table."""

    def __init__(self, names: Iterable[str]) -> None:
        self._names = {_key(name): _REMARK.sub("", name) for name in names}
        self._unspaced = {key.replace(" ", ""): name for key, name in self._names.items()}
        self._listed = {key.partition(" of ")[0] for key in self._names}

    def named(self, label: str, classes: Sequence[str]) -> list[str]:
        """Find the things that a heading or a row's first cell names, or none if any is unknown."""
        label = _REMARK.sub("", label.rstrip(":").replace("*", ""))
        if whole := self._one(label, classes):
            return [whole]
        found = [self._one(name, classes) for name in re.split(r",? (?:or|and) |, |/", label)]
        if all(found):
            return found
        # With no table of the class to go by, each short heading is taken for one of its kinds.
        if classes and classes[0] not in self._listed and re.fullmatch(r"(?:[a-z]+ ?){1,4}", label):
            return [_qualified(label, classes[0])]
        return []

    def _one(self, name: str, classes: Sequence[str]) -> str:
        keys = [*(_key(_qualified(name.lower(), each)) for each in classes[:2]), _key(name)]
        for key in keys:
            if found := self._unspaced.get(key.replace(" ", "")):
                return found
        short = keys[0].split()
        longer = [
            name
            for key, name in self._names.items()
            if len(short) > 3 and len(key.split()) == len(short)
            if all(map(str.startswith, key.split(), short))
        ]
        return longer[0] if len(longer) == 1 else ""


def _qualified(name: str, item_class: str) -> str:
    """Add the class to a bare name, but not to `meat ring` or to a proper name."""
    if item_class in name.lower().split() or not name[1:].islower():
        return name
    return f"{item_class} of {name.lower()}"


def _key(name: str) -> str:
    return " ".join(re.split(r"[ -]+", _REMARK.sub("", name).casefold())).removeprefix("the ")


def _shortens(short: str, word: str) -> bool:
    letters = iter(word)
    return short[0] == word[0] and all(letter in letters for letter in short)
