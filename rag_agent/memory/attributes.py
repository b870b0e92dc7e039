"""What the status lines do not show of the hero: role, intrinsics, spells and prayers."""

import re
from collections import Counter
from enum import StrEnum
from math import inf
from typing import NamedTuple

from rag_agent.observation.dialogue import Reply, find_phrases
from rag_agent.observation.hero import Branch, Condition, Hunger

ABOUT_TO_FAINT = 30  # turns of weakness; the first faint comes after 50, and sooner in a fight
# Points of alignment: lost for an attack from Elbereth, for killing a friend, and for each other
# whom that angers. A kill of a foe wins up to five, but none if it shares the hero's alignment.
HYPOCRISY, TREACHERY, WITNESS, VICTORY = 5, 13, 4, 2
FIRST_LIMIT, TURNS_A_POINT = 10, 200  # the most alignment that a hero can have grows with time
LUCK_RETURNS_IN = 600  # turns, for each point
SLIPS = "slips from your hand", "slip from your hand"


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


# Phrases of the messages for gaining each intrinsic, and then for losing it. Some are shown only
# to a hallucinating hero, and some reveal an intrinsic that the hero had from the start.
_PHRASES = {
    Intrinsic.FIRE_RESISTANCE: ("momentary chill|be chillin'|You feel cool!", "You feel warmer"),
    Intrinsic.COLD_RESISTANCE: ("full of hot air|You feel warm!", "You feel cooler"),
    Intrinsic.SLEEP_RESISTANCE: ("You feel wide awake|You feel awake", "You feel tired!"),
    Intrinsic.SHOCK_RESISTANCE: (
        "feels amplified|grounded in reality|You feel insulated",
        "You feel conductive",
    ),
    Intrinsic.POISON_RESISTANCE: (
        "You feel especially healthy|You feel healthy|You feel hardy|unaffected by the poison"
        "|poison doesn't seem to affect you",
        "You feel a little sick",
    ),
    Intrinsic.DISINTEGRATION_RESISTANCE: ("You feel very firm|totally together, man",),
    Intrinsic.TELEPORTITIS: ("You feel very jumpy|You feel diffuse", "You feel less jumpy"),
    Intrinsic.TELEPORT_CONTROL: (
        "in control of yourself|centered in your personal space|You feel controlled",
        "You feel uncontrolled",
    ),
    Intrinsic.TELEPATHY: ("strange mental acuity|in touch with the cosmos", "Your senses fail"),
    Intrinsic.SPEED: (
        "You feel quick!|You seem faster|You speed up",
        "You feel slower|You feel slow!|You seem slower|You slow down.",
    ),
    Intrinsic.STEALTH: ("You feel stealthy", "You feel clumsy"),
    Intrinsic.LYCANTHROPY: ("You feel feverish", "You feel purified"),
}
_CHANGES = {
    phrase: (intrinsic, gained)
    for intrinsic, pair in _PHRASES.items()
    for gained, phrases in zip((True, False), pair, strict=False)
    for phrase in phrases.split("|")
}
_IDENTITY = re.compile(r"a level \d+ (?:(?:fe)?male )?(\w+) (\w+)\.")
_ALIGNMENT = re.compile(r"(\w+), on a mission for")
_SPELL = re.compile(r"[a-zA-Z] - (.+?) +(\d) +(\w+) +(\d+)% +(\S+)")
_DRAINED = re.compile(
    r"You feel weaker|muscles won't obey|brain is eaten|been poisonous!(?!  You seem)"
)
_HELPED, _CURSED = "someone is helping you", ("malignant aura", "glow surrounding you")
_ANSWERED = re.compile(r"You feel that .+ is (?:well-pleased|pleased|satisfied|ticklish|full)")


class Identity(NamedTuple):
    role: str = ""  # "Valkyrie"; empty until the hero has looked
    race: str = ""  # "dwarven"
    alignment: str = ""  # "lawful"


class Spell(NamedTuple):
    name: str
    energy: int
    school: str
    failure: float  # the chance, from 0 to 1


class Attributes:
    def __init__(self) -> None:
        self.identity = Identity()
        self.intrinsics: set[Intrinsic] = set()
        self.spells: tuple[Spell, ...] = ()
        self.spells_read_at: tuple[int, int] | None = None  # the experience level and armor class
        self.last_prayer: int | None = None
        self.god_angry = False
        self.drained = False  # poison has taken some of an attribute
        self.in_vain_on = -inf  # the last turn on which a tool had nothing to cure
        self.idle_uses: Counter[str] = Counter()  # of each tool, since it last acted on the hero
        self._conditions = 0
        self.alignment = 0  # a cautious estimate. Below zero, no prayer is answered
        self.unlucky_until = 0  # the turn by which bad luck will have worn off
        self.fed_until = 0  # the last turn on which the hero was not weak from hunger
        self.sighted_until = 0  # the last turn on which the hero was not blind
        self.slipped_on = -inf  # the last turn on which greasy fingers dropped a weapon
        self.purged = False  # curses were removed, and none has been cast since
        self.may_enhance = False
        self.bulky = False  # the pack is too full to squeeze between two corners
        self.squeezed_on = 0  # the turn on which that was last tried

    def note_reply(self, reply: Reply) -> None:
        hero = reply.observation.hero
        if hero.hunger < Hunger.WEAK:
            self.fed_until = hero.turn
        if not hero.has(Condition.BLIND):
            self.sighted_until = hero.turn
        self._note_tool(reply)
        if reply.keys[0] == "+":
            self.spells_read_at = hero.xp_level, hero.armor_class
            rows = filter(None, map(_SPELL.fullmatch, reply.window))
            self.spells = tuple(
                Spell(row[1], 5 * int(row[2]), row[3], int(row[4]) / 100)
                for row in rows
                if row[5] != "(gone)"
            )
        elif reply.window and (who := _IDENTITY.search(" ".join(reply.window))):
            side = _ALIGNMENT.search(" ".join(reply.window))
            self.identity = Identity(role=who[2], race=who[1], alignment=side[1] if side else "")
            # Luck starts below zero on that day, and does not come back.
            self.god_angry |= any("Friday the 13th" in line for line in reply.window)
        if any("skill to advance" in line or "Current skills" in line for line in reply.window):
            self.may_enhance = reply.says("You are now ")  # there may be another
        if not reply.messages:
            return
        text = "  ".join(reply.messages)
        self.note_intrinsics(text)
        if "You begin praying" in text:
            self.last_prayer, self.god_angry = hero.turn, not _ANSWERED.search(text)
        self.god_angry |= "guilty about losing your pet" in text
        self.drained |= bool(_DRAINED.search(text))
        self.alignment += VICTORY * (text.count("You kill ") + text.count("You destroy "))
        self.alignment = min(self.alignment, FIRST_LIMIT + hero.turn // TURNS_A_POINT)
        self.alignment -= HYPOCRISY * text.count("like a hypocrite")
        self.alignment -= text.count("like an evil coward")
        if angered := text.count("gets angry!"):
            self.alignment -= TREACHERY + WITNESS * (angered - 1)
        if "The boulder falls apart" in text and hero.place[0] == Branch.SOKOBAN:
            self.unlucky_until = max(self.unlucky_until, hero.turn) + LUCK_RETURNS_IN
        for phrase in find_phrases(text, (_HELPED, *_CURSED)):
            self.purged = phrase == _HELPED
        if reply.says(*SLIPS):
            self.slipped_on = hero.turn
        self.may_enhance |= "You feel more confident in your" in text
        if "carrying too much to get through" in text or "You drop " in text:
            self.bulky, self.squeezed_on = "You drop " not in text, hero.turn

    def _note_tool(self, reply: Reply) -> None:
        before, self._conditions = self._conditions, reply.observation.hero.conditions
        if reply.keys[0] != "a":
            return
        felt = before != self._conditions or reply.says("makes you feel", "Nothing happens")
        if tool := reply.observation.in_pack(reply.keys[1:2]):
            self.idle_uses[tool.name.base] = 0 if felt else self.idle_uses[tool.name.base] + 1
        if reply.says("Nothing happens", "makes you feel great"):
            self.drained, self.in_vain_on = False, reply.observation.hero.turn

    def note_intrinsics(self, text: str) -> None:
        for phrase in find_phrases(text, _CHANGES):
            intrinsic, gained = _CHANGES[phrase]
            (self.intrinsics.add if gained else self.intrinsics.discard)(intrinsic)
