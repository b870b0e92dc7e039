"""Name an item from its glyph, for a game that gives no `screen_descriptions`."""

from functools import cache

import numpy as np
from nle import nethack
from numpy.typing import NDArray

from rag_agent.observation import glyphs
from rag_agent.observation.glyphs import SHUFFLED, Category


@cache
def item_name(glyph: int) -> str:
    """Return what an item is called until it is identified: "ruby potion", "newt corpse"."""
    if nethack.glyph_is_body(glyph):
        return f"{glyphs.species_of(glyph - nethack.GLYPH_BODY_OFF)} corpse"
    if nethack.glyph_is_statue(glyph):
        return f"statue of a {glyphs.species_of(glyph - nethack.GLYPH_STATUE_OFF)}"
    kind = nethack.objclass(glyph - nethack.GLYPH_OBJ_OFF)
    # Appearances are shuffled in each game, so the name beside one belongs to another item.
    look: str | None = nethack.OBJ_DESCR(kind)
    category, _ = glyphs.shape_of("", glyph)
    if look is None:
        return str(nethack.OBJ_NAME(kind))
    if category is Category.SCROLL and look.isupper():
        return f"scroll labeled {look}"
    if category is Category.STONE:
        return f"{look} {'stone' if look == 'gray' else 'gem'}"
    return f"{look} {category}" if category in SHUFFLED and look.islower() else look


@cache
def _description_table() -> NDArray[np.uint8]:
    table = np.zeros(len(glyphs.GLYPH_TYPES), f"S{nethack.NLE_SCREEN_DESCRIPTION_LENGTH}")
    for glyph in np.flatnonzero(glyphs.GLYPH_TYPES == 1).tolist():
        table[glyph] = item_name(glyph)
    return table.view(np.uint8).reshape(len(table), -1)


def item_descriptions(shown: NDArray[np.int16]) -> NDArray[np.uint8]:
    """Make a `screen_descriptions` array that describes only the items."""
    return _description_table()[shown]
