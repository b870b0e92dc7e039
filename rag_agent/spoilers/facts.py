"""What the library's numbers mean for the hero, and the true answer to each question."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import cache

from rag_agent.retrieval.questions import Query, Question
from rag_agent.spoilers import effects
from rag_agent.spoilers.library import Attack, Kind, Species, all_kinds, all_species

PASSIVE, EXPLODES, EXPLODES_AT_DEATH, _WEAPON, _SPELL = 0, 13, 14, 254, 255  # ways to attack
_NOT_BLOWS = (PASSIVE, 10, 12, EXPLODES_AT_DEATH, 15)  # with spit, breath and gaze
TELEPORTS, ACIDIC, POISONOUS = 0x0200_0000, 0x0800_0000, 0x1000_0000  # of the body
HUMAN = 0x8  # of the nature
# An orcish hero may eat orcs.
_RACES = {HUMAN: "human", 0x10: "elven", 0x20: "dwarven", 0x40: "gnomish"}
NO_CORPSE, UNIQUE = 0x10, 0x1000  # of the generation
_STUNS, _PARALYSES, _HALLUCINATES, _THEFTS = 12, 14, 36, (21, 22)  # effects of an attack
_PAINLESS = (11, 16, 25, _HALLUCINATES)  # their dice count blindness, energy or confusion
_POLEARM, _LANCE, _LAUNCHERS = 17, 20, {21: "bow", 22: "sling", 23: "crossbow"}  # skills
_THROWN = (1, 2, 18, -21, -23, -24, -25)  # daggers, knives, spears, arrows, bolts, darts, stars
_GEMSTONE = 20  # a material
_TYPICAL_WEAPON = 3.5
_HIGHEST_LEVEL = 49  # in play; the table has greater numbers for the demon lords

Dice = tuple[tuple[int, int], ...]  # each (count, sides)
BASHING: Dice = ((1, 2),)  # with a weapon that is not made for melee
Answer = float | tuple[str, ...]
Answers = dict[Question, Answer]


def touch_hazards(species: Species) -> tuple[Attack, ...]:
    """What it does to whoever strikes it in melee."""
    return tuple(a for a in species.attacks if a.how in (PASSIVE, EXPLODES_AT_DEATH))


def corpse_hazards(species: Species) -> tuple[str, ...]:
    """What eating it fresh does to a hero with no resistances. Cannibalism depends on the hero."""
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
    """The mean damage if every attack hits, in the worse of a werecreature's forms."""
    total = 0.0
    for attack in species.attacks:
        if attack.how == _SPELL:
            # Spells gain a die for every two levels, and about half of them do no damage.
            count = min(species.level, _HIGHEST_LEVEL) // 2 + (attack.dice or 1)
            total += mean(((count, attack.sides or 6),)) / 2
        elif attack.how not in _NOT_BLOWS and attack.effect not in _PAINLESS:
            total += mean(((attack.dice, attack.sides),))
            total += _TYPICAL_WEAPON * (attack.how == _WEAPON and is_armed(species))
    return max(total, round_of_melee(species.human_form) if species.human_form else 0)


def damage(kind: Kind, large: bool = False) -> Dice:
    extra = (dice for dice, names in effects.EXTRA_DAMAGE[large].items() if kind.name in names)
    return (1, kind.damage_dice[large]), *extra


def mean(dice: Dice) -> float:
    return sum(count * (sides + 1) / 2 for count, sides in dice)


def made_for_melee(kind: Kind) -> bool:
    """Missiles, launchers and polearms only bash when they are swung."""
    skill = kind.subtype
    return kind.group == "weapon" and skill > 0 and skill not in (_POLEARM, _LANCE, *_LAUNCHERS)


def is_weapon_tool(kind: Kind) -> bool:
    return kind.group == "tool" and kind.subtype > 0


def is_missile(kind: Kind) -> bool:
    return kind.name in ("rock", "flint") or (kind.group == "weapon" and kind.subtype in _THROWN)


def launcher(kind: Kind) -> tuple[str, ...]:
    """The sort of launcher that it is, or that fires it."""
    concerned = kind.group == "weapon" or is_missile(kind)
    skill = abs(kind.subtype)
    return (_LAUNCHERS[skill],) if concerned and skill in _LAUNCHERS else ()


def about_species(species: Species) -> Answers:
    # A werecreature turns human as it dies, and ignores Elbereth in that form only.
    forms = (species, species.human_form or species)
    fearless = [f.symbol in effects.FEARLESS_CLASSES or f.name in effects.FEARLESS for f in forms]
    return _about_meal(corpse_hazards(species)) | {
        Question.TOUCH: float(bool(touch_hazards(species))),
        Question.PARALYSES: float(any(a.effect == _PARALYSES for a in touch_hazards(species))),
        Question.STEALS: float(any(attack.effect in _THEFTS for attack in species.attacks)),
        Question.FEARLESS: sum(fearless) / len(forms),
        Question.ATTACKS: round_of_melee(species),
        Question.SPEED: species.speed,
        Question.LEVEL: min(species.level, _HIGHEST_LEVEL),
        Question.KEEPS: float(species.name in effects.NEVER_ROT),
        Question.KIN: tuple(race for flag, race in _RACES.items() if forms[1].nature & flag),
        Question.NUTRITION: forms[1].nutrition,
        Question.WEIGHT: forms[1].weight,
    }


def about_kind(kind: Kind) -> Answers:
    answers: Answers = {
        Question.MISSILE: mean(damage(kind)) if is_missile(kind) else 0.0,
        Question.LAUNCHER: launcher(kind),
        Question.WEIGHT: kind.weight,
        Question.PRICE: kind.cost,
        Question.ABUNDANCE: kind.abundance,
        Question.ENGRAVING: _listing(effects.ENGRAVING, kind),
        Question.SIGNS: _listing(effects.SIGNS, kind),
    }
    answers |= {asked: float(kind.name in names) for asked, names in effects.ITEM_EFFECTS.items()}
    if kind.group == "armor":
        answers[Question.PROTECTION] = kind.protection
    elif made_for_melee(kind) or is_weapon_tool(kind):
        answers[Question.DAMAGE] = mean(damage(kind))
    elif kind.group == "weapon":
        answers[Question.DAMAGE] = mean(BASHING)
    elif kind.group == "food":
        answers |= _about_meal(food_hazards(kind))
        answers |= {Question.NUTRITION: kind.nutrition, Question.KIN: ()}
    return answers


def about_artifact(kind: Kind) -> Answers:
    """Those of its kind. Its own powers are left out."""
    return about_kind(kind) | {Question.FOUNTAIN: 0.0, Question.ABUNDANCE: 0.0}


@cache
def true_answers() -> dict[Query, Answer]:
    """For `oracle`, under each name by which the game may show the thing."""
    things = {species.name: about_species(species) for species in all_species()}
    things |= {kind.name: about_kind(kind) for kind in all_kinds()}
    for kind in all_kinds():
        things |= dict.fromkeys(effects.ARTIFACTS.get(kind.name, ()), about_artifact(kind))
        if kind.name == "flint" or (kind.group == "gem" and kind.material == _GEMSTONE):
            things[f"{kind.name} stone"] = things[kind.name]
    things |= {look: about_look(kinds) for look, kinds in kinds_by_look().items()}
    things |= _variants(things)
    return {
        Query(name, question): answer
        for name, answers in things.items()
        for question, answer in answers.items()
    }


def kinds_by_look() -> dict[str, list[Kind]]:
    alike = defaultdict(list)
    for kind in all_kinds():
        for look in kind.looks:
            alike[look].append(kind)
    return dict(alike)


def _variants(things: Mapping[str, Answers]) -> dict[str, Answers]:
    """Other names for a kind. They have no abundance, or the kind would count twice."""
    water, tin = things["potion of water"], things["tin"]
    variants = {name: things[kind] for name, kind in effects.JAPANESE_NAMES.items()} | {
        "potion of holy water": water,
        "potion of unholy water": water | {Question.HARMS: 1.0},
        "tin of spinach": tin | {Question.EAT: 0.0, Question.NUTRITION: 600},
    }
    return {name: answers | {Question.ABUNDANCE: 0.0} for name, answers in variants.items()}


def about_look(kinds: Sequence[Kind]) -> Answers:
    """Over the kinds that share a look: the mean by abundance, and every phrase of any."""
    weights = [kind.abundance for kind in kinds]
    weights = weights if any(weights) else [1] * len(kinds)
    each = [about_kind(kind) for kind in kinds]
    expected: Answers = {}
    for question, first in each[0].items():
        phrases: dict[str, None] = {}
        total = 0.0
        for weight, answers in zip(weights, each, strict=True):
            if isinstance(answer := answers[question], tuple):
                phrases |= dict.fromkeys(answer)
            else:
                total += weight * answer
        mean_value = round(total / sum(weights), 6)  # so that equal values keep their value
        expected[question] = tuple(phrases) if isinstance(first, tuple) else mean_value
    return expected


def _about_meal(hazards: tuple[str, ...]) -> Answers:
    return {
        Question.EAT: float(bool(hazards)),
        Question.POISON: float(hazards == ("is poisonous",)),
        Question.DEADLY: float(any(hazard in effects.DEADLY_CORPSES for hazard in hazards)),
    }


def _listing(table: Mapping[str, tuple[str, ...]], kind: Kind) -> tuple[str, ...]:
    return tuple(phrase for phrase, names in table.items() if kind.name in names)
