"""Decodes NLE's glyphs, revealing no more than a player could see on the screen."""

import re
from enum import IntEnum, StrEnum
from functools import cache

import numpy as np
from nle import nethack


class Terrain(IntEnum):
    UNKNOWN = 0
    ROCK = 1
    WALL = 2
    OBSTACLE = 3  # bars, a tree
    PORTCULLIS = 4  # of a raised drawbridge
    LIQUID = 5  # water or lava
    CLOSED_DOOR = 6  # this and all that follow can be walked into
    OPEN_DOOR = 7
    DOORWAY = 8
    CORRIDOR = 9
    FLOOR = 10
    ALTAR = 11
    FOUNTAIN = 12
    STAIRS_UP = 13
    STAIRS_DOWN = 14
    MILD_TRAP = 15
    TRAP = 16
    HOLE = 17  # or a trap door
    PORTAL = 18


class Category(StrEnum):
    """An item's class, as its symbol on the map shows it."""

    WEAPON = "weapon"
    ARMOR = "armor"
    FOOD = "food"
    COINS = "coins"
    STONE = "stone"
    TOOL = "tool"
    POTION = "potion"
    SCROLL = "scroll"
    WAND = "wand"
    RING = "ring"
    AMULET = "amulet"
    SPELLBOOK = "spellbook"
    OTHER = "other"


# The classes whose appearances each game shuffles. The class is always a word of the name.
SHUFFLED = (
    *(Category.POTION, Category.SCROLL, Category.WAND),
    *(Category.RING, Category.AMULET, Category.SPELLBOOK),
)


class Slot(StrEnum):
    """Where on the body a piece of armor goes."""

    HEAD = "head"
    SUIT = "suit"
    SHIRT = "shirt"
    CLOAK = "cloak"
    SHIELD = "shield"
    HANDS = "hands"
    FEET = "feet"


_MAP_SYMBOLS = {
    Terrain.WALL: range(1, 12),
    Terrain.DOORWAY: [12],
    Terrain.OPEN_DOOR: [13, 14],
    Terrain.CLOSED_DOOR: [15, 16],
    Terrain.OBSTACLE: [17, 18],
    Terrain.PORTCULLIS: [37, 38],
    Terrain.LIQUID: [32, 34, 41],
    Terrain.FLOOR: [19, 20, 28, 29, 30, 33, 35, 36, 39, 40, 64],
    Terrain.CORRIDOR: [21, 22],
    Terrain.ALTAR: [27],
    Terrain.FOUNTAIN: [31],
    Terrain.STAIRS_UP: [23, 25],
    Terrain.STAIRS_DOWN: [24, 26],
    Terrain.MILD_TRAP: [42, 43, 44, 45, 52, 56, 59, 62],
    Terrain.TRAP: [46, 47, 48, 49, 50, 51, 53, 57, 60, 61, 63],
    Terrain.HOLE: [54, 55],
    Terrain.PORTAL: [58],
}
# Indexed by glyph. UNKNOWN wherever the ground is blank or covered.
TERRAIN = np.zeros(nethack.MAX_GLYPH + 1, np.uint8)
for _terrain, _symbols in _MAP_SYMBOLS.items():
    TERRAIN[nethack.GLYPH_CMAP_OFF + np.array(_symbols)] = _terrain

BOULDER = nethack.GLYPH_OBJ_OFF + 447
VIBRATING_SQUARE = nethack.GLYPH_CMAP_OFF + 64
MONSTER, ITEM, NEITHER = range(3)
# Indexed by glyph.
_ALL = np.arange(nethack.MAX_GLYPH + 1)
GLYPH_TYPES = np.full(len(_ALL), NEITHER, np.uint8)
GLYPH_TYPES[(_ALL < nethack.GLYPH_BODY_OFF) | nethack.glyph_is_ridden_monster(_ALL)] = MONSTER
GLYPH_TYPES[nethack.glyph_is_object(_ALL) & (_ALL != BOULDER)] = ITEM

CATEGORIES = {
    nethack.WEAPON_CLASS: Category.WEAPON,
    nethack.ARMOR_CLASS: Category.ARMOR,
    nethack.FOOD_CLASS: Category.FOOD,
    nethack.COIN_CLASS: Category.COINS,
    nethack.GEM_CLASS: Category.STONE,
    nethack.TOOL_CLASS: Category.TOOL,
    nethack.POTION_CLASS: Category.POTION,
    nethack.SCROLL_CLASS: Category.SCROLL,
    nethack.WAND_CLASS: Category.WAND,
    nethack.RING_CLASS: Category.RING,
    nethack.AMULET_CLASS: Category.AMULET,
    nethack.SPBOOK_CLASS: Category.SPELLBOOK,
}
# The first object number of each slot. Appearances are shuffled only within a slot.
_SLOT_STARTS = dict(zip((71, 82, 115, 117, 129, 136, 140), Slot, strict=True))


def _class_and_slot(number: int) -> tuple[Category, Slot | None]:
    category = CATEGORIES.get(ord(nethack.objclass(number).oc_class), Category.OTHER)
    if category is not Category.ARMOR:
        return category, None
    return category, _SLOT_STARTS[max(start for start in _SLOT_STARTS if start <= number)]


_CLASSES = [_class_and_slot(number) for number in range(nethack.NUM_OBJECTS)]
# An item in a pile has no glyph, so its class and slot are looked up by its name or appearance.
_CLASS_BY_NAME = {
    words: shape
    for number, shape in enumerate(_CLASSES)
    for words in (
        nethack.OBJ_NAME(nethack.objclass(number)),
        nethack.OBJ_DESCR(nethack.objclass(number)),
    )
    if words and shape[0] not in (Category.OTHER, *SHUFFLED)
}
# A Samurai sees some things under their Japanese names.
_CLASS_BY_NAME |= {
    **dict.fromkeys(
        ("wakizashi", "ninja-to", "nunchaku", "naginata", "shito"), (Category.WEAPON, None)
    ),
    "tanko": (Category.ARMOR, Slot.SUIT),
    "kabuto": (Category.ARMOR, Slot.HEAD),
    "yugake": (Category.ARMOR, Slot.HANDS),
    "gunyoki": (Category.FOOD, None),
    "osaku": (Category.TOOL, None),
    "koto": (Category.TOOL, None),
}
_CLASS_WORD = re.compile(rf"\b({'|'.join(SHUFFLED)})\b")


def shape_of(words: str, glyph: int | None) -> tuple[Category, Slot | None]:
    """Return an item's class and armor slot, from its glyph or else from its name."""
    if glyph is not None and nethack.glyph_is_normal_object(glyph):
        return _CLASSES[glyph - nethack.GLYPH_OBJ_OFF]  # type: ignore[no-any-return]
    if words in _CLASS_BY_NAME:
        return _CLASS_BY_NAME[words]
    if named := _CLASS_WORD.search(words):
        return Category(named[1]), None
    if words.endswith((" gem", " stone")):
        return Category.STONE, None
    if words[:1].isupper():  # an artifact, and most of those are weapons
        return Category.WEAPON, None
    return _CLASS_BY_NAME.get(words.partition(" of ")[0], (Category.OTHER, None))


@cache
def species_of(glyph: int) -> str:
    """Return the species that a glyph shows, or "" for the mark of an unseen monster."""
    if glyph == nethack.GLYPH_INVISIBLE:
        return ""
    if nethack.glyph_is_swallow(glyph):
        glyph = (glyph - nethack.GLYPH_SWALLOW_OFF) // 8  # eight pictures a species
    return str(nethack.permonst(nethack.glyph_to_mon(glyph)).mname)


@cache
def is_human(glyph: int) -> bool:
    """Tell whether a monster's symbol is `@`."""
    if glyph == nethack.GLYPH_INVISIBLE:
        return False
    group = nethack.permonst(nethack.glyph_to_mon(glyph)).mlet
    return bool(nethack.class_sym.from_mlet(group).sym == "@")
