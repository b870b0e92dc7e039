"""The sets of species and items from which scenarios draw, and which of them are independent."""

from collections.abc import Iterable, Sequence
from functools import cache

from rag_agent.facts.fact import Fact
from rag_agent.spoilers import effects, splits, truth
from rag_agent.spoilers.library import Kind, Species, all_kinds, all_species

MAX_FOE_LEVEL = 8  # the highest level that the hero reliably beats in the time given
_HIDES_OR_TELEPORTS = 0x100 | truth.TELEPORTS  # flags of `Species.body`
_CHANGES_SHAPE = 0x4 | 0x4000  # flags of `Species.nature`
_HIDES_UNDER_THINGS = 0x80  # a flag of `Species.body`
_ELUSIVE_CLASSES = " ;~E"  # ghosts, eels, worm tails, and a class with an invisible member
_BLOWS = (1, 2, 3, 4, 5, 6, 254)  # claw, bite, kick, butt, touch, sting and weapon
_ODD_FOOD = "egg", "tin", "slime mold", "tripe ration"
MAX_WEIGHT = 80  # so that a handful of things is no burden


def split_of(thing: Species | Kind) -> splits.Split:
    return splits.of_species(thing) if isinstance(thing, Species) else splits.of_kind(thing)


def kind_of(subject: str) -> str:
    """Name the independent fact that a trial on this subject rests on.

    The species of a class share their hazards and often a page, so they count as one.
    """
    thing = _by_name().get(subject)
    return f"class {thing.symbol}" if isinstance(thing, Species) else subject


def is_unseen(subject: str, seed: int) -> bool:
    """Tell whether the subject was held out for this seed's split, and not borrowed."""
    thing = _by_name().get(subject)
    return thing is not None and split_of(thing) is splits.of_seed(seed) != splits.Split.TRAINING


@cache
def _by_name() -> dict[str, Species | Kind]:
    things: list[Species | Kind] = [*all_species(), *all_kinds()]
    return {thing.name: thing for thing in things}


@cache
def ordinary() -> Sequence[Species]:
    """List all species except uniques and humans, which often stand guard and are not food."""
    return [
        species
        for species in all_species()
        if not (species.generation & truth.UNIQUE or species.nature & truth.HUMAN)
        and species.symbol != "@"
    ]


@cache
def edible() -> Sequence[Species]:
    return [it for it in ordinary() if it.nutrition and not it.generation & truth.NO_CORPSE]


def stays_in_sight(species: Species) -> bool:
    elusive = species.body & _HIDES_OR_TELEPORTS or species.nature & _CHANGES_SHAPE
    return not elusive and species.symbol not in _ELUSIVE_CLASSES


def in_plain_view(candidates: Iterable[Species]) -> list[Species]:
    return [it for it in candidates if stays_in_sight(it) and not it.body & _HIDES_UNDER_THINGS]


def safe_to_hit(species: Species) -> bool:
    """Tell whether a species is safe and easy to kill in melee."""
    return (
        all(attack.how != truth.EXPLODES for attack in species.attacks)
        and not truth.touch_hazards(species)
        and species.level <= MAX_FOE_LEVEL
        and stays_in_sight(species)
    )


@cache
def fighters() -> Sequence[Species]:
    """List the species that come straight at the hero, as no unicorn does, and only wound."""
    return [
        it
        for it in ordinary()
        if safe_to_hit(it)
        and it.attacks
        and all(attack.how in _BLOWS and attack.effect == 0 for attack in it.attacks)
        and not it.name.endswith("unicorn")
    ]


@cache
def plain_things() -> Sequence[Kind]:
    """List the weapons and food that show their own name from afar."""
    return [
        it
        for it in all_kinds()
        if (truth.made_for_melee(it) or it.group == "food") and it.name not in _ODD_FOOD
        if it.abundance and it.weight <= MAX_WEIGHT and not (it.looks or it.appearance)
    ]


def kinds_that(fact: Fact, *groups: str) -> list[Kind]:
    names = effects.ITEM_EFFECTS[fact.name]
    return [kind for kind in all_kinds() if kind.group in groups and kind.name in names]
