"""The game's words for a death, reduced to what deaths of one kind have in common."""

import re
from dataclasses import dataclass

# In order. The game's log writes a comma in a killer's name as a semicolon.
_KILLER = tuple(
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        (r" (?:called|named) .*", ""),
        (r"\b(?:invisible|hallucinogen-distorted) ", ""),
        (r"(?<= by ).*[;,] the shopkeeper.*", "shopkeeper"),
        (r"\b(by|on) (?:an?|the) ", r"\1 "),
        (r"\bpriestess\b", "priest"),
        (r"\b(ghost|priest|wrath|Aleax|Angel|Archon|couatl|ki-rin) of .*", r"\1"),
        (r" (?:imitating|disguised as) .*| in \S+(?: \S+)? form$", ""),
        (r"\brotted .*corpse$", "rotted corpse"),
        (r"\b(?:him|her)self\b", "self"),
        (r"\b(?:his|her) own\b", "own"),
        (r"^(?:killed by|died of) ", ""),
    )
)
_CIRCUMSTANCES = {
    "fainted": "fainted",
    "frozen": "frozen",
    "paralyzed": "frozen",
    "sleeping": "sleeping",
}


@dataclass(frozen=True, slots=True)
class Death:
    killer: str  # with the manner, unless that is just "killed by"
    circumstance: str | None  # why the hero could not act


def read_death(cause: str) -> Death:
    """`killed by a gnome lord, while praying` gives `Death("gnome lord", "praying")`."""
    killer, _, circumstance = cause.partition(", while ")
    for pattern, replacement in _KILLER:
        killer = pattern.sub(replacement, killer)
    circumstance = _CIRCUMSTANCES.get(circumstance.partition(" ")[0], circumstance)
    return Death(killer or "unknown", circumstance or None)
