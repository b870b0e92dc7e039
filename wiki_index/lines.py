"""What the index hands to a policy. This module imports nothing heavy."""

import re
from dataclasses import dataclass

# What stands in `Line.masked` for a name and its article, in the singular and in the plural.
MONSTER_MASK = ("this monster", "these monsters")
ITEM_MASK = ("this item", "these items")
MENTION = "mention"  # the part of a sentence from a page that is about something else
TRAIT = re.compile(r" is an? (\w+)\.$")  # in an infobox: "A soldier is a human."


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
