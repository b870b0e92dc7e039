"""The field guide: a page for every species and kind of item, written from the game's own data."""

from collections.abc import Iterator, Mapping
from pathlib import Path

from rag_agent.facts.catalogue import (
    ABUNDANCE,
    ARMOR_CLASS,
    BASE_LEVEL,
    DAMAGE,
    LAUNCHER,
    MELEE_DAMAGE,
    MISSILE_DAMAGE,
    NUTRITION,
    PRICE,
    WEIGHT,
)
from rag_agent.facts.fact import FACTS, AnswerType
from rag_agent.spoilers import effects, truth
from rag_agent.spoilers.library import Attack, Kind, Species, all_kinds, all_species
from wiki_crawler.page_file import write_pages
from wiki_crawler.pages import Entry, Infobox, Page, Redirect, Section, Source

SOURCE = Source(name="Field guide", licence="generated from NetHack's data; not wiki text")


def _numbered(words: str, start: int = 0) -> dict[int, str]:
    return dict(enumerate(words.split(", "), start))


_WAYS = (
    _numbered("Passive, Claw, Bite, Kick, Butt, Touch, Sting, Hug")
    | _numbered("Spit, Engulf, Breath, Explode, Explode on death, Gaze, Tentacle", 10)
    | _numbered("Weapon, Spell", 254)
)
_EFFECTS = (
    _numbered(", magic missile, fire, cold, sleep, disintegration, shock, poison, acid")
    | _numbered(
        "blinding, stun, slowing, paralysis, level drain, energy drain, leg wound, stoning, "
        "sticking, gold theft, item theft, seduction, teleportation, rust, confusion, digestion, "
        "healing, drowning, lycanthropy, dexterity poison, constitution poison, brain eating, "
        "disease, rot, seduction, hallucination, death, pestilence, famine, sliming, "
        "disenchantment, corrosion",
        11,
    )
    | _numbered("clerical, arcane, random", 240)
    | _numbered("artifact theft, intrinsic theft", 252)
)
_ELEMENTS = _numbered("fire, cold, sleep, disintegration, shock, poison, acid, stoning")
_SIZES = _numbered("tiny, small, medium, large, huge") | {7: "gigantic"}
_SLOTS = _numbered("suit, shield, helmet, gloves, boots, cloak, shirt")


def write_guide(path: Path) -> int:
    """Write the field guide as a file of pages, and give their number."""
    entries = list(_entries())
    write_pages(path, SOURCE, entries)
    return sum(isinstance(entry, Page) for entry in entries)


def _entries() -> Iterator[Entry]:
    yield from map(_species_page, all_species())
    yield from (_item_page(kind.name, kind) for kind in all_kinds())
    kinds = {kind.name: kind for kind in all_kinds()}
    for look, alike in truth.kinds_by_look().items():
        if len(alike) == 1:
            yield Redirect(title=_title(look), target=_title(alike[0].name))
        elif look not in kinds:
            commonest = max(alike, key=lambda kind: kind.abundance)
            opening = "Several kinds look like this, and the figures are means over them."
            yield _item_page(look, commonest, opening)
    for name, kind in effects.JAPANESE_NAMES.items():
        yield Redirect(title=_title(name), target=_title(kind))
    for kind, names in effects.ARTIFACTS.items():
        opening = "This is an artifact, and the figures leave out its own powers."
        for name in names:
            yield _item_page(name, kinds[kind], opening)


def _title(name: str) -> str:
    return name[0].upper() + name[1:]


def _page(box: Infobox, *paragraphs: str) -> Page:
    return Page(
        title=_title(box.name), url="", sections=(Section(infoboxes=(box,), paragraphs=paragraphs),)
    )


def _attack(attack: Attack) -> str:
    dice = f"{attack.dice or ''}d{attack.sides}" if attack.sides else ""
    return " ".join(filter(None, (_WAYS[attack.how], dice, _EFFECTS[attack.effect])))


def _elements(flags: int) -> str:
    return ", ".join(word for bit, word in _ELEMENTS.items() if flags >> bit & 1) or "none"


def _species_page(species: Species) -> Page:
    answers = _own_values(species)
    fields = {
        "Attacks": ", ".join(map(_attack, species.attacks)) or "none",
        "Mean damage of its attacks": answers[MELEE_DAMAGE],
        "Base level": answers[BASE_LEVEL],
        "Difficulty": species.difficulty,
        "Speed": species.speed,
        "Base AC": species.armor_class,
        "Base MR": species.magic_resistance,
        "Size": _SIZES[species.size],
        "Weight": answers[WEIGHT],
        "Nutritional value": answers[NUTRITION],
        "Resistances": _elements(species.resists),
        "Resistances conveyed": _elements(species.conveys),
    }
    box = Infobox(kind="monster", name=species.name, fields=_as_text(fields))
    return _page(box, _touching(species), _eating(species), *_statements(species.name, answers))


def _touching(species: Species) -> str:
    if any(attack.how == truth.PASSIVE for attack in species.attacks):
        return f"The {species.name} has a passive attack that hurts whoever hits it in melee."
    if any(a.how in (truth.EXPLODES, truth.EXPLODES_AT_DEATH) for a in species.attacks):
        return f"The {species.name} explodes, and hurts whoever is beside it."
    return f"The {species.name} has no passive attack and does not explode."


def _eating(species: Species) -> str:
    if hazards := truth.corpse_hazards(species):
        return f"The {species.name} is not safe to eat: its corpse {' and '.join(hazards)}."
    if species.generation & truth.NO_CORPSE:
        return f"The {species.name} leaves no corpse of its own kind."
    return f"A fresh {species.name} corpse is safe to eat."


def _dice(dice: truth.Dice) -> str:
    return "+".join(f"{count}d{sides}" if sides > 1 else str(count) for count, sides in dice)


def _item_page(name: str, kind: Kind, *opening: str) -> Page:
    """Write an item's page. `kind` is the item, or the commonest that the name may stand for."""
    answers = _own_values(kind) if name == kind.name else _values(name)
    fields: dict[str, object] = {}
    paragraphs = [*opening]
    if kind.group == "armor":
        fields = {"AC": answers[ARMOR_CLASS], "Slot": _SLOTS[kind.subtype]}
    elif truth.made_for_melee(kind) or truth.is_weapon_tool(kind):
        fields = {
            "Damage vs. small": _dice(truth.damage(kind)),
            "Damage vs. large": _dice(truth.damage(kind, large=True)),
            "Hands": 1 + kind.two_handed,
        }
    elif kind.group == "weapon":
        fields = {"Damage in melee": _dice(truth.BASHING)}
    elif kind.group == "food":
        fields = {"Nutrition": kind.nutrition}
        paragraphs.append(_eating_food(kind))
    if DAMAGE in answers or answers[MISSILE_DAMAGE]:
        fields["Mean damage when thrown or fired"] = answers[MISSILE_DAMAGE]
    fields |= {
        "Launcher": answers[LAUNCHER],
        "Base price": f"{_text(answers[PRICE])} zm",
        "Weight": answers[WEIGHT],
        "Abundance": f"{_text(answers[ABUNDANCE])}%",
    }
    box = Infobox(kind=kind.group, name=name, fields=_as_text(fields))
    return _page(box, *paragraphs, *_statements(name, answers))


def _eating_food(kind: Kind) -> str:
    if hazards := truth.food_hazards(kind):
        return f"The {kind.name} is not safe to eat: it {' and '.join(hazards)}."
    return f"The {kind.name} is safe to eat."


def _own_values(thing: Species | Kind) -> truth.Values:
    return {it: value for it in FACTS if (value := truth.true_value(it, thing)) is not None}


def _values(name: str) -> truth.Values:
    return {it: values[name] for it in FACTS if name in (values := truth.true_values(it))}


def _statements(name: str, answers: truth.Values) -> Iterator[str]:
    """State each fact that is so: a denial on every page would be most of the guide."""
    for fact, answer in answers.items():
        if fact.sentence and isinstance(answer, tuple) and answer:
            between = '" or "' if '"' in fact.sentence else " or "
            yield f"{fact.sentence.format(name, between.join(answer))}."
        elif fact.sentence and answer:
            partly = fact.type is AnswerType.CHANCE and answer != 1
            yield (
                fact.sentence.format(name, _text(answer))
                + f", in {answer:.0%} of cases" * partly
                + "."
            )


def _text(value: object) -> str:
    if isinstance(value, tuple):
        return ", ".join(value)
    return f"{round(value, 2):g}" if isinstance(value, float) else str(value)


def _as_text(fields: Mapping[str, object]) -> tuple[tuple[str, str], ...]:
    return tuple((label, _text(value)) for label, value in fields.items() if value != ())
