"""Work out the true value of each fact from the game's tables."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import cache
from statistics import fmean
from typing import Any

from rag_agent.facts.catalogue import (
    ABUNDANCE,
    ARTIFACT_ALIGNMENT,
    BECOMES_ARTIFACT,
    HARMFUL_CORPSE,
    HARMS,
    NUTRITION,
)
from rag_agent.facts.fact import MONSTER, AnswerType, Fact, Value
from rag_agent.spoilers import effects
from rag_agent.spoilers.library import Attack, Kind, Species, all_kinds, all_species

# Ways to attack.
PASSIVE, EXPLODES, EXPLODES_AT_DEATH, _GAZE, _WEAPON, _SPELL = 0, 13, 14, 15, 254, 255
_NOT_MELEE = (PASSIVE, 10, 12, EXPLODES_AT_DEATH, _GAZE)  # with spit and breath
TELEPORTS, ACIDIC, POISONOUS = 0x0200_0000, 0x0800_0000, 0x1000_0000  # of the body
HUMAN, _UNDEAD_OR_DEMON = 0x8, 0x102  # of the nature
# An orcish hero may eat orcs.
_RACES = {HUMAN: "human", 0x10: "elven", 0x20: "dwarven", 0x40: "gnomish"}
NO_CORPSE, UNIQUE = 0x10, 0x1000  # of the generation
_POISON_RESISTANCE = 0x20
# Effects of an attack.
_STUNS, _PARALYSES, _STONES, _HALLUCINATES, _THEFTS = 12, 14, 18, 36, (21, 22)
_INFECTS, _UNDRESSES = 29, 35
_PAINLESS = (11, 16, 25, _HALLUCINATES)  # their dice count blindness, energy or confusion
_POLEARM, _LANCE, _LAUNCHERS = 17, 20, {21: "bow", 22: "sling", 23: "crossbow"}  # skills
_THROWN = (1, 2, 18, -21, -23, -24, -25)  # daggers, knives, spears, arrows, bolts, darts, stars
_GEMSTONE = 20  # a material
_TYPICAL_WEAPON = 3.5
_HIGHEST_LEVEL = 49  # in play; the table has greater numbers for the demon lords

Dice = tuple[tuple[int, int], ...]  # each (count, sides)
BASHING: Dice = ((1, 2),)  # with a weapon that is not made for melee
Values = dict[Fact, Value]


def touch_hazards(species: Species) -> tuple[Attack, ...]:
    """List what it does to whoever strikes it in melee."""
    return tuple(a for a in species.attacks if a.how in (PASSIVE, EXPLODES_AT_DEATH))


def corpse_hazards(species: Species) -> tuple[str, ...]:
    """List what eating it fresh does to a hero with no resistances, leaving out cannibalism."""
    hazards = [words for words, names in effects.CORPSE_EFFECTS.items() if species.name in names]
    if any(attack.effect in (_STUNS, _HALLUCINATES) for attack in species.attacks):
        hazards.append("causes hallucination")
    flags = {POISONOUS: "is poisonous", ACIDIC: "is acidic", TELEPORTS: "may cause teleportitis"}
    return (*(words for flag, words in flags.items() if species.body & flag), *hazards)


def food_hazards(kind: Kind) -> tuple[str, ...]:
    for species in all_species():
        if kind.name == f"glob of {species.name}":
            return corpse_hazards(species)
    return (effects.RISKY_FOOD[kind.name],) if kind.name in effects.RISKY_FOOD else ()


def is_armed(species: Species) -> bool:
    listed = species.symbol in effects.ARMED_CLASSES or species.name in effects.ARMED
    wields = any(attack.how == _WEAPON for attack in species.attacks)
    return wields and listed and species.name not in effects.UNARMED


def round_of_melee(species: Species) -> float:
    """Give the mean damage if every attack hits, in the worse of a werecreature's forms."""
    total = 0.0
    for attack in species.attacks:
        if attack.how == _SPELL:
            # Spells gain a die for every two levels, and about half of them do no damage.
            count = min(species.level, _HIGHEST_LEVEL) // 2 + (attack.dice or 1)
            total += mean(((count, attack.sides or 6),)) / 2
        elif attack.how not in _NOT_MELEE and attack.effect not in _PAINLESS:
            total += mean(((attack.dice, attack.sides),))
            total += _TYPICAL_WEAPON * (attack.how == _WEAPON and is_armed(species))
    return max(total, round_of_melee(species.human_form) if species.human_form else 0)


def damage(kind: Kind, large: bool = False) -> Dice:
    extra = (dice for dice, names in effects.EXTRA_DAMAGE[large].items() if kind.name in names)
    return (1, kind.damage_dice[large]), *extra


def mean(dice: Dice) -> float:
    return sum(count * (sides + 1) / 2 for count, sides in dice)


def made_for_melee(kind: Kind) -> bool:
    """Say whether it is a melee weapon. Missiles, launchers and polearms only bash when swung."""
    skill = kind.subtype
    return kind.group == "weapon" and skill > 0 and skill not in (_POLEARM, _LANCE, *_LAUNCHERS)


def is_weapon_tool(kind: Kind) -> bool:
    return kind.group == "tool" and kind.subtype > 0


def is_missile(kind: Kind) -> bool:
    return kind.name in ("rock", "flint") or (kind.group == "weapon" and kind.subtype in _THROWN)


def launcher(kind: Kind) -> tuple[str, ...]:
    """Name the sort of launcher that it is, or that fires it."""
    concerned = kind.group == "weapon" or is_missile(kind)
    skill = abs(kind.subtype)
    return (_LAUNCHERS[skill],) if concerned and skill in _LAUNCHERS else ()


def _dying_form(species: Species) -> Species:
    return species.human_form or species  # a werecreature turns human as it dies


def _ignores_elbereth(species: Species) -> float:
    forms = species, _dying_form(species)
    return (
        sum(f.symbol in effects.FEARLESS_CLASSES or f.name in effects.FEARLESS for f in forms) / 2
    )


def _hazards(food: Species | Kind) -> tuple[str, ...]:
    return corpse_hazards(food) if isinstance(food, Species) else food_hazards(food)


def _melee_damage(kind: Kind) -> float | None:
    if made_for_melee(kind) or is_weapon_tool(kind):
        return mean(damage(kind))
    return mean(BASHING) if kind.group == "weapon" else None


def _phrases(table: dict[str, tuple[str, ...]], thing: Species | Kind) -> tuple[str, ...]:
    return tuple(phrase for phrase, names in table.items() if thing.name in names)


# The true values that are neither an attribute of `Species` or `Kind` nor in `ITEM_EFFECTS`.
_OF_FOOD: dict[str, Callable[[Species | Kind], Value]] = {
    "harmful_corpse": lambda it: bool(_hazards(it)),
    "remedies": lambda it: _phrases(effects.REMEDIES, it),
    "only_poisonous": lambda it: _hazards(it) == ("is poisonous",),
    "deadly_corpse": lambda it: any(hazard in effects.DEADLY_CORPSES for hazard in _hazards(it)),
}
_OF_SPECIES: dict[str, Callable[[Species], Value]] = {
    **_OF_FOOD,
    "passive_attack": lambda it: bool(touch_hazards(it)),
    "paralyses": lambda it: any(attack.effect == _PARALYSES for attack in touch_hazards(it)),
    "steals": lambda it: any(attack.effect in _THEFTS for attack in it.attacks),
    "petrifies": lambda it: any(attack.effect == _STONES for attack in touch_hazards(it)),
    "deadly_gaze": lambda it: any((a.how, a.effect) == (_GAZE, _STONES) for a in it.attacks),
    "gives_poison_resistance": lambda it: bool(it.conveys & _POISON_RESISTANCE),
    "infects": lambda it: any(attack.effect == _INFECTS for attack in it.attacks),
    "bears_relic": lambda it: it.name in effects.RELIC_BEARERS,
    "unholy": lambda it: bool(it.nature & _UNDEAD_OR_DEMON),
    "undresses": lambda it: any(attack.effect == _UNDRESSES for attack in it.attacks),
    "wears_armor": lambda it: it.name in effects.ARMORED,
    "ignores_elbereth": _ignores_elbereth,
    "melee_damage": round_of_melee,
    "base_level": lambda it: min(it.level, _HIGHEST_LEVEL),
    "never_rots": lambda it: it.name in effects.NEVER_ROT,
    "race": lambda it: tuple(
        race for flag, race in _RACES.items() if _dying_form(it).nature & flag
    ),
    "nutrition": lambda it: _dying_form(it).nutrition,
    "weight": lambda it: _dying_form(it).weight,
}
_OF_KINDS: dict[str, Callable[[Kind], Value | None]] = {
    **_OF_FOOD,
    "race": lambda it: (),
    "damage": _melee_damage,
    "missile_damage": lambda it: mean(damage(it)) if is_missile(it) else 0,
    "launcher": launcher,
    "artifact_alignment": lambda it: _phrases(effects.ARTIFACT_ALIGNMENTS, it),
    "engrave_message": lambda it: _phrases(effects.ENGRAVE_MESSAGES, it),
    "use_message": lambda it: _phrases(effects.USE_MESSAGES, it),
}
# Where a thing differs from the kind that it is a form of.
_OF_ARTIFACTS: Values = {BECOMES_ARTIFACT: 0.0, ARTIFACT_ALIGNMENT: (), ABUNDANCE: 0.0}
_FORMS: dict[str, tuple[str, Values]] = {
    **{name: (kind, {}) for name, kind in effects.JAPANESE_NAMES.items()},
    "potion of holy water": ("potion of water", {}),
    "potion of unholy water": ("potion of water", {HARMS: 1.0}),
    "tin of spinach": ("tin", {HARMFUL_CORPSE: 0.0, NUTRITION: 600.0}),
}


def true_value(fact: Fact, thing: Species | Kind) -> Value | None:
    """Give a fact's value for one species or kind, or None where the fact does not apply."""
    if not fact.applies(MONSTER if isinstance(thing, Species) else thing.category):
        return None
    derived = _OF_SPECIES if isinstance(thing, Species) else _OF_KINDS
    if callable(fact.truth):
        value = fact.truth(thing)
    elif fact.truth in derived:
        value = derived[fact.truth](thing)  # type: ignore[arg-type]
    elif fact.truth in effects.ITEM_EFFECTS:
        value = thing.name in effects.ITEM_EFFECTS[fact.truth]
    else:
        value = getattr(thing, fact.truth, None)
    return value if value is None or isinstance(value, tuple) else float(value)


@cache
def true_values(fact: Fact) -> dict[str, Value]:
    """Give a fact's value under each name by which the game may show a thing."""
    things: list[Species | Kind] = [*all_species(), *all_kinds()]
    values = {thing.name: true_value(fact, thing) for thing in things}
    for kind in all_kinds():
        for artifact in effects.ARTIFACTS.get(kind.name, ()):  # less its own powers
            values[artifact] = _OF_ARTIFACTS.get(fact, values[kind.name])
        if kind.name == "flint" or (kind.group == "gem" and kind.material == _GEMSTONE):
            values[f"{kind.name} stone"] = values[kind.name]
    values |= {look: _expected(fact, kinds) for look, kinds in kinds_by_look().items()}
    for name, (plain, own) in _FORMS.items():
        # With an abundance of its own, the kind would count twice.
        values[name] = 0.0 if fact is ABUNDANCE else own.get(fact, values[plain])
    return {name: value for name, value in values.items() if value is not None}


@cache
def kinds_by_look() -> dict[str, list[Kind]]:
    alike = defaultdict(list)
    for kind in all_kinds():
        for look in kind.looks:
            alike[look].append(kind)
    return dict(alike)


def _expected(fact: Fact, kinds: Sequence[Kind]) -> Value | None:
    """Give the mean by abundance over kinds that share a look, or every phrase of any of them."""
    values: list[Any] = [true_value(fact, kind) for kind in kinds]
    if None in values:
        return None
    if fact.type is AnswerType.PHRASES:
        return tuple(dict.fromkeys(sum(values, ())))
    weights = [kind.abundance for kind in kinds]
    # Rounded, so that equal values keep their value.
    return round(fmean(values, weights if any(weights) else None), 6)
