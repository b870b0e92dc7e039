"""What the game has said about the hero that the status lines do not show."""

import re
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

from rag_agent.observation.dialogue import Reply
from rag_agent.observation.hero import Condition, Hunger

ABOUT_TO_FAINT = 30  # turns of weakness; the first faint comes after 50, and sooner in a fight


class Intrinsic(StrEnum):
    FIRE_RESISTANCE = "fire resistance"
    COLD_RESISTANCE = "cold resistance"
    SLEEP_RESISTANCE = "sleep resistance"
    SHOCK_RESISTANCE = "shock resistance"
    POISON_RESISTANCE = "poison resistance"
    DISINTEGRATION_RESISTANCE = "disintegration resistance"
    TELEPORTITIS = "teleportitis"
    TELEPORT_CONTROL = "teleport control"
    TELEPATHY = "telepathy"
    SPEED = "speed"
    STEALTH = "stealth"
    LYCANTHROPY = "lycanthropy"


# The words that tell of each one's coming, and of its going. The second of a pair is often what a
# hallucinating hero hears, and some only reveal what the hero was born with.
_NEWS = {
    Intrinsic.FIRE_RESISTANCE: (r"momentary chill|be chillin'|You feel cool!", r"You feel warmer"),
    Intrinsic.COLD_RESISTANCE: (r"full of hot air|You feel warm!", r"You feel cooler"),
    Intrinsic.SLEEP_RESISTANCE: (r"You feel (?:wide )?awake", r"You feel tired!"),
    Intrinsic.SHOCK_RESISTANCE: (
        r"feels amplified|grounded in reality|You feel insulated",
        r"You feel conductive",
    ),
    Intrinsic.POISON_RESISTANCE: (
        r"You feel (?:especially )?healthy|You feel hardy|unaffected by the poison"
        r"|poison doesn't seem to affect you",
        r"You feel a little sick",
    ),
    Intrinsic.DISINTEGRATION_RESISTANCE: (r"You feel very firm|totally together, man", None),
    Intrinsic.TELEPORTITIS: (r"You feel very jumpy|You feel diffuse", r"You feel less jumpy"),
    Intrinsic.TELEPORT_CONTROL: (
        r"in control of yourself|centered in your personal space|You feel controlled",
        r"You feel uncontrolled",
    ),
    Intrinsic.TELEPATHY: (r"strange mental acuity|in touch with the cosmos", r"Your senses fail"),
    Intrinsic.SPEED: (
        r"You feel quick!|You seem faster|You speed up",
        r"You feel slow(?:er|!)|You seem slower|You slow down\.",
    ),
    Intrinsic.STEALTH: (r"You feel stealthy", r"You feel clumsy"),
    Intrinsic.LYCANTHROPY: (r"You feel feverish", r"You feel purified"),
}
_CHANGES = [
    (intrinsic, gained, words)
    for intrinsic, pair in _NEWS.items()
    for gained, words in zip((True, False), pair, strict=True)
    if words
]
_CHANGE = re.compile("|".join(f"({words})" for *_, words in _CHANGES))
_IDENTITY = re.compile(r"a level \d+ (?:(?:fe)?male )?(\w+) (\w+)\.")
_SPELL = re.compile(r"[a-zA-Z] - (.+?) +(\d) +(\w+) +(\d+)% +(\S+)")
_HEARD = re.compile(r"You feel that .+ is (?:well-pleased|pleased|satisfied|ticklish|full)")


@dataclass(frozen=True, slots=True)
class Identity:
    role: str = ""  # "Valkyrie"; empty until the hero has looked
    race: str = ""  # "dwarven"


class Spell(NamedTuple):
    name: str
    energy: int
    school: str
    failure: float  # the chance


class Body:
    def __init__(self) -> None:
        self.identity = Identity()
        self.intrinsics: set[Intrinsic] = set()
        self.spells: tuple[Spell, ...] = ()
        self.spells_read_at: tuple[int, int] | None = None  # the experience level and armor class
        self.last_prayer: int | None = None
        self.forsaken = False  # the god is angry, and stays so
        self.fed_until = 0  # the last turn on which the hero was not weak from hunger
        self.sighted_until = 0  # and not blind
        self.may_enhance = False
        self.bulky = False  # the pack is too full to squeeze between two corners
        self.overloaded = False  # something was left lying, lest it be a burden

    def hear(self, reply: Reply) -> None:
        hero = reply.observation.hero
        if hero.hunger < Hunger.WEAK:
            self.fed_until = hero.turn
        if not hero.has(Condition.BLIND):
            self.sighted_until = hero.turn
        if reply.keys[0] == "+":
            self.spells_read_at = hero.xp_level, hero.armor_class
            rows = filter(None, map(_SPELL.fullmatch, reply.window))
            self.spells = tuple(
                Spell(row[1], 5 * int(row[2]), row[3], int(row[4]) / 100)
                for row in rows
                if row[5] != "(gone)"
            )
        elif reply.window and (who := _IDENTITY.search(" ".join(reply.window))):
            self.identity = Identity(role=who[2], race=who[1])
        if any("skill to advance" in line or "Current skills" in line for line in reply.window):
            self.may_enhance = reply.says("You are now ")  # there may be another
        if not reply.messages:
            return
        text = "  ".join(reply.messages)
        self.note_intrinsics(text)
        if "You begin praying" in text:
            self.last_prayer, self.forsaken = hero.turn, not _HEARD.search(text)
        self.forsaken |= "guilty about losing your pet" in text
        self.may_enhance |= "You feel more confident in your" in text
        if "trouble lifting" in text or "You drop " in text:
            self.overloaded = "You drop " not in text
        if "carrying too much to get through" in text or "You drop " in text:
            self.bulky = "You drop " not in text

    def note_intrinsics(self, text: str) -> None:
        for found in _CHANGE.finditer(text):
            intrinsic, gained, _ = _CHANGES[(found.lastindex or 1) - 1]
            (self.intrinsics.add if gained else self.intrinsics.discard)(intrinsic)
