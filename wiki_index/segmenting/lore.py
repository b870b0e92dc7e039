"""Tell text on where a thing comes from, which is true of myth or nature and not of the game."""

import re
from collections.abc import Sequence

ORIGIN = "Origin"  # the heading that is given to lore that stands unmarked

_HEADING = re.compile(
    r"origins?(?: (?:and|of) .+)?|(?:.+ and )?(?:etymology|trivia|mythology|folklore)(?: and .+)?"
    r"|encyclopa?edia(?: entr(?:y|ies))?|myths?|lore|inspirations?|quot(?:es|ations)|humou?r"
    r"|(?:in )?(?:(?:popular|pop) culture|other (?:media|games)|fiction|literature|myth\w+)"
    r"|(?:in )?(?:the )?real[ -](?:life|world)\b.*|cultural references|dudley's dungeon"
    r"|(?:.+ and )?references?(?: and .+)?|external links?|further reading|bibliography",
    re.IGNORECASE,
)
_CUE = re.compile(
    r"\bD&D\b|\bDungeons (?:&|and) Dragons|\bTolkien|\bin (?:reality|nature)\b"
    r"|\b(?i:mytholog|folklore|etymolog|real[ -](?:life|world))"
    r"|^(?:Real [a-z]|In reality|In nature)|\bis (?:Greek|Latin)\b"
)
_THE_GAME = re.compile(r"\b(?:[Ii]n \"?NetHack|in the game|[Uu]nlike|[Dd]espite|you)\b")


def is_lore(headings: Sequence[str]) -> bool:
    """Say whether a section is about where something comes from, and not about the game."""
    return any(_HEADING.fullmatch(heading.rstrip(":")) for heading in headings)


def flags(sentences: Sequence[str]) -> list[bool]:
    """Say which sentences of a paragraph are lore. One that opens with lore goes on with it."""
    found: list[bool] = []
    for text in sentences:
        goes_on = bool(found) and all(found)
        found.append(not _THE_GAME.search(text) and (goes_on or bool(_CUE.search(text))))
    return found
