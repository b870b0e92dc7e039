"""Monsters and items, by the names that the game shows."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import lru_cache
from typing import NamedTuple

from rag_agent.observation.geometry import Position
from rag_agent.observation.glyphs import SHUFFLED, Category, Slot, shape_of
from rag_agent.observation.relics import CATEGORY_OF, RELICS, Relic
from wiki_index.names import GameName, parse_name

RINGS = 2  # that can be worn
_TRUE_NAME = re.compile(" of | versus ")
_LAYERS = (Slot.CLOAK, Slot.SUIT, Slot.SHIRT)  # outermost first
_CANDLES = re.compile(r"\((\d) candle")
_PRICE = re.compile(r"\((?:for sale|unpaid), (\d+) ")


class Attitude(StrEnum):
    HOSTILE = "hostile"
    PEACEFUL = "peaceful"
    TAME = "tame"


class Monster(NamedTuple):
    species: str  # empty if the hero cannot tell: it is unseen, or the hero hallucinates
    position: Position
    attitude: Attitude
    human: bool = False  # its symbol is @

    def __str__(self) -> str:
        attitude = "" if self.attitude is Attitude.HOSTILE else f"{self.attitude} "
        return attitude + (self.species or "something")


@dataclass(frozen=True, slots=True)
class Item:
    text: str
    name: GameName
    category: Category
    slot: Slot | None
    letter: str  # empty unless it is in the pack
    is_corpse: bool  # or a glob, which rots too. Globs merge, so their age is never known
    worn: bool
    wielded: bool
    quivered: bool
    for_sale: bool  # or picked up and not yet paid for
    price: int | None  # of the whole stack
    unidentified: bool  # known only by an appearance that each game shuffles
    relic: Relic | None

    def __str__(self) -> str:
        return self.text

    @property
    def short_name(self) -> str:
        """Its name with no count or notes: "dagger", "newt corpse"."""
        return f"{self.name.base} {self.name.form}".strip() or self.text

    @property
    def candles(self) -> int:
        """The number that are attached, if it is the Candelabrum."""
        found = _CANDLES.search(self.text) if self.relic else None
        return int(found[1]) if found else 0

    @property
    def lit(self) -> bool:
        return any(note.rpartition(" ")[2] == "lit" for note in self.name.notes)


@lru_cache(maxsize=4096)
def item(text: str, glyph: int | None = None, letter: str = "") -> Item:
    """Parse an item from the game's words for it."""
    name = parse_name(text)
    category, slot = shape_of(name.base, glyph)
    if name.form:
        category = Category.OTHER if name.form in ("statue", "figurine") else Category.FOOD
        slot = None
    elif name.base in RELICS:
        category = CATEGORY_OF[RELICS[name.base]]

    def noted(*beginnings: str) -> bool:
        return any(note.startswith(beginnings) for note in name.notes)

    price = _PRICE.search(text)
    return Item(
        text,
        name,
        category,
        slot,
        letter,
        is_corpse=name.form == "corpse" or name.base.startswith("glob of "),
        worn=noted("being worn", "embedded in", "on left", "on right"),
        wielded=noted("weapon in", "tethered weapon in", "wielded"),
        quivered=noted("in quiver", "at the ready"),
        for_sale=noted("for sale", "unpaid", "no charge", "contents,"),
        price=int(price[1]) if price else None,
        unidentified=category in SHUFFLED and not _TRUE_NAME.search(name.base),
        relic=None if name.form else RELICS.get(name.base),
    )


def relics_in(pack: Iterable[Item]) -> dict[Relic, Item]:
    return {it.relic: it for it in pack if it.relic}


def worn_in(pack: Iterable[Item], slot: Slot | None) -> Item | None:
    return next((piece for piece in pack if piece.worn and piece.slot is slot), None)


def worn_over(pack: Sequence[Item], slot: Slot | None) -> list[Item]:
    """List what must come off, and in which order, to get at a slot."""
    covers = _LAYERS[: _LAYERS.index(slot)] if slot in _LAYERS else ()
    return [piece for cover in covers if (piece := worn_in(pack, cover))]
