"""The four things without which the game cannot be won. The code names no other item."""

from enum import StrEnum

from rag_agent.observation.glyphs import Category


class Relic(StrEnum):
    BELL = "Bell of Opening"
    CANDELABRUM = "Candelabrum of Invocation"
    BOOK = "Book of the Dead"
    AMULET = "Amulet of Yendor"


CATEGORY_OF = {
    Relic.BELL: Category.TOOL,
    Relic.CANDELABRUM: Category.TOOL,
    Relic.BOOK: Category.SPELLBOOK,
    Relic.AMULET: Category.AMULET,
}
# By its name, and by its look before it is identified.
RELICS: dict[str, Relic] = {it.value: it for it in Relic} | {
    "silver bell": Relic.BELL,
    "candelabrum": Relic.CANDELABRUM,
    "papyrus spellbook": Relic.BOOK,
}
CANDLES = 7  # that the Candelabrum needs
