"""Parses and checks a character. NetHack would silently replace an impossible one at random."""

import re

from rag_base.errors import UserError

RANDOM = "@"
_ANY = ("lawful", "neutral", "chaotic")
ROLES = {
    "archeologist": (("human", "dwarf", "gnome"), _ANY[:2]),
    "barbarian": (("human", "orc"), _ANY[1:]),
    "caveman": (("human", "dwarf", "gnome"), _ANY[:2]),
    "healer": (("human", "gnome"), ("neutral",)),
    "knight": (("human",), ("lawful",)),
    "monk": (("human",), _ANY),
    "priest": (("human", "elf"), _ANY),
    "ranger": (("human", "elf", "gnome", "orc"), _ANY[1:]),
    "rogue": (("human", "orc"), ("chaotic",)),
    "samurai": (("human",), ("lawful",)),
    "tourist": (("human",), ("neutral",)),
    "valkyrie": (("human", "dwarf"), _ANY[:2]),
    "wizard": (("human", "elf", "gnome", "orc"), _ANY[1:]),
}
_RACES = {"human": _ANY, "dwarf": _ANY[:1], "gnome": _ANY[1:2], "elf": _ANY[2:], "orc": _ANY[2:]}
FACETS = {"role": tuple(ROLES), "race": tuple(_RACES), "align": _ANY, "gender": ("male", "female")}
_SPELLINGS = {
    "archaeologist": "archeologist",
    "cavewoman": "caveman",
    "priestess": "priest",
    "dwarven": "dwarf",
    "gnomish": "gnome",
    "elven": "elf",
    "orcish": "orc",
}
_POSSIBLE = [
    {role, race, alignment, gender}
    for role, (races, alignments) in ROLES.items()
    for race in races
    for alignment in set(alignments) & set(_RACES[race])
    for gender in (("female",) if role == "valkyrie" else FACETS["gender"])
]
_HINT = "Give a role and any of race, alignment and gender, as in val-dwa-law-fem, or @ for any."


def facets_of(spec: str) -> dict[str, str]:
    """Parse `Val-dwa` as `{"role": "valkyrie", "race": "dwarf"}`. What is left out is random."""
    words = re.split(r"[-\s]+", spec.strip().lower())
    chosen = {_full_word(word, spec) for word in words if word != RANDOM}
    if not any(chosen <= possible for possible in _POSSIBLE):
        raise UserError(f"NetHack has no character {spec!r}: those do not go together. {_HINT}")
    return {facet: word for facet, words_ in FACETS.items() for word in words_ if word in chosen}


def short_form(spec: str) -> str:
    return "-".join(word[:3] for word in facets_of(spec).values()) or RANDOM


def _full_word(word: str, spec: str) -> str:
    for full in (full for words in FACETS.values() for full in words):
        if len(word) >= 3 and full.startswith(_SPELLINGS.get(word, word)):
            return full
    roles = ", ".join(role[:3] for role in ROLES)
    raise UserError(
        f"Unknown character {spec!r}: {word!r} is no role, race, alignment or gender. "
        f"{_HINT} Roles: {roles}."
    )
