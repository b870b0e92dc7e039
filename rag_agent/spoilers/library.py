"""Read the tables of species and objects out of NLE's copy of NetHack 3.6.7."""

import ctypes as c
from dataclasses import dataclass, replace
from functools import cache

from nle import nethack
from nle.nethack.nethack import DLPATH

from rag_agent.observation.glyphs import CATEGORIES, Category


class _Attack(c.Structure):
    _fields_ = [(name, c.c_ubyte) for name in ("how", "effect", "dice", "sides")]


class _Species(c.Structure):
    _fields_ = (
        ("name", c.c_char_p),
        *((name, c.c_byte) for name in ("group", "level", "speed", "ac", "mr", "alignment")),
        ("generation", c.c_ushort),
        ("attacks", _Attack * 6),
        *((name, c.c_ushort) for name in ("weight", "nutrition")),
        *((name, c.c_ubyte) for name in ("sound", "size", "resists", "conveys")),
        *((name, c.c_ulong) for name in ("body", "nature")),
        ("wants", c.c_ushort),
        *((name, c.c_ubyte) for name in ("difficulty", "color")),
    )


class _Object(c.Structure):
    _fields_ = (
        *((name, c.c_short) for name in ("name", "appearance")),
        ("called", c.c_char_p),
        *((name, c.c_uint, bits) for name, bits in (("known", 4), ("magic", 1), ("rare", 3))),
        *((name, c.c_uint, bits) for name, bits in (("big", 1), ("aim", 3), ("material", 5))),
        ("rest", c.c_uint, 15),  # its top byte is the skill, or the armor's slot
        *((name, c.c_byte) for name in ("property", "group", "delay", "color")),
        *((name, c.c_short) for name in ("chance", "weight", "cost")),
        *((name, c.c_byte) for name in ("small", "large", "first", "second")),
        ("nutrition", c.c_ushort),
    )


@dataclass(frozen=True, slots=True)
class Attack:
    how: int  # the game's AT_ constants
    effect: int  # its AD_ constants
    dice: int
    sides: int


@dataclass(frozen=True, slots=True)
class Species:
    name: str
    symbol: str  # of its class
    level: int
    difficulty: int
    speed: int
    armor_class: int
    magic_resistance: int
    weight: int
    nutrition: int
    size: int
    attacks: tuple[Attack, ...]
    resists: int  # the game's MR_ flags
    conveys: int
    generation: int  # G_ flags
    body: int  # M1_ flags
    nature: int  # M2_ flags
    human_form: "Species | None" = None  # of a werecreature


@dataclass(frozen=True, slots=True)
class Kind:
    """A kind of item."""

    number: int
    name: str  # as the game prints it once identified: "potion of healing"
    appearance: str  # only if it is the same in every game and no other kind shares it
    looks: tuple[str, ...]  # all that it may be shown as, unless its whole class is shuffled
    group: str  # the game's word for its class: "weapon", "gem", "chain", ...
    category: Category  # the agent's, which has "stone" for a gem and "other" for a chain
    subtype: int  # a weapon's skill, negative for missiles; a piece of armor's slot
    material: int
    magic: bool
    two_handed: bool
    weight: int
    cost: int
    abundance: float  # in per cent of its class
    nutrition: int
    protection: int
    damage_dice: tuple[int, int]  # sides, against small and large monsters


_GROUPS = {number: str(category) for number, category in CATEGORIES.items()} | {
    nethack.COIN_CLASS: "coin",
    nethack.GEM_CLASS: "gem",
    nethack.ROCK_CLASS: "boulder",
    nethack.BALL_CLASS: "ball",
    nethack.CHAIN_CLASS: "chain",
}
_NAMED_BY_GROUP = ("ring", "potion", "scroll", "spellbook", "wand")
# The object numbers of the helmets, cloaks, gloves and boots whose looks each game shuffles.
_SHUFFLED_ARMOR = (range(78, 82), range(125, 129), range(136, 140), range(143, 150))
_MINERAL = 21  # a material


@cache
def all_species() -> tuple[Species, ...]:
    """List the species, one for each name: a werecreature is listed in its animal form."""
    found: dict[str, Species] = {}
    for raw in (_Species * nethack.NUMMONS).in_dll(c.CDLL(DLPATH), "mons"):
        attacks = (Attack(a.how, a.effect, a.dice, a.sides) for a in raw.attacks)
        species = Species(
            name=raw.name.decode(),
            symbol=nethack.class_sym.from_mlet(chr(raw.group)).sym,
            level=raw.level,
            difficulty=raw.difficulty,
            speed=raw.speed,
            armor_class=raw.ac,
            magic_resistance=raw.mr,
            weight=raw.weight,
            nutrition=raw.nutrition,
            size=raw.size,
            attacks=tuple(attack for attack in attacks if attack != Attack(0, 0, 0, 0)),
            resists=raw.resists,
            conveys=raw.conveys,
            generation=raw.generation,
            body=raw.body,
            nature=raw.nature,
        )
        animal = found.get(species.name)
        found[species.name] = replace(animal, human_form=species) if animal else species
    return tuple(found.values())


@cache
def all_kinds() -> tuple[Kind, ...]:
    table = (_Object * nethack.NUM_OBJECTS).in_dll(c.CDLL(DLPATH), "objects")
    words = [nethack.objdescr.from_idx(number) for number in range(nethack.NUM_OBJECTS)]
    looks = [entry.oc_descr or "" for entry in words]
    rings = sum(raw.group == nethack.RING_CLASS for raw in table)
    kinds = []
    for number, (raw, entry) in enumerate(zip(table, words, strict=True)):
        group, name = _GROUPS.get(raw.group), entry.oc_name
        if group is None or not name:
            continue
        peers = next((each for each in _SHUFFLED_ARMOR if number in each), (number,))
        fixed = group in ("weapon", "armor", "tool") and len(peers) == 1
        titled = group in _NAMED_BY_GROUP and name.islower() and name != "novel"
        kinds.append(
            Kind(
                number=number,
                name=f"{group} of {name}" if titled else name,
                appearance=looks[number] if fixed and looks.count(looks[number]) == 1 else "",
                looks=tuple(filter(None, (_shown(looks[peer], group, raw) for peer in peers))),
                group=group,
                category=CATEGORIES.get(raw.group, Category.OTHER),
                subtype=c.c_byte(raw.rest >> 7).value,
                material=raw.material,
                magic=bool(raw.magic),
                two_handed=group == "weapon" and bool(raw.big),
                weight=raw.weight,
                cost=raw.cost,
                # The game makes rings equally likely when it starts.
                abundance=100 / rings if group == "ring" else raw.chance / 10,
                nutrition=raw.nutrition,
                protection=raw.first if group == "armor" else 0,
                damage_dice=(raw.small, raw.large),
            )
        )
    return tuple(kinds)


def _shown(look: str, group: str, raw: _Object) -> str:
    """Give the name of an unidentified item with this look, or "" if its class is shuffled."""
    if not look or group in ("weapon", "armor", "tool"):
        return look
    if group == "gem":
        return f"{look} {'stone' if raw.material == _MINERAL else 'gem'}"
    if look in ("clear", "unlabeled", "plain", "papyrus"):
        return f"{look} {group}"
    return {"paperback": "paperback book", "Amulet of Yendor": look}.get(look, "")
