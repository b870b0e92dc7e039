"""Which species and items a seed may draw, and in what order."""

import random
from collections.abc import Iterable, Sequence
from functools import cache
from typing import TypeVar

from rag_agent.facts.fact import Fact
from rag_agent.spoilers import effects, splits, truth
from rag_agent.spoilers.library import Kind, Species, all_kinds, all_species

T = TypeVar("T")
Subject = TypeVar("Subject", Species, Kind)
STURDIEST_FOE = 8  # the highest level that the hero reliably beats in the time given
_HIDES_OR_TELEPORTS = 0x100 | truth.TELEPORTS  # of the body
_CHANGES_SHAPE = 0x4 | 0x4000  # of the nature
_ELUSIVE_CLASSES = " ;~E"  # ghosts, eels, worm tails, and a class with an invisible member
_BLOWS = (1, 2, 3, 4, 5, 6, 254)  # claw, bite, kick, butt, touch, sting and weapon


def drawn(candidates: Sequence[T], seed: int) -> T:
    """Successive pairs of seeds go through all the candidates before any comes again."""
    order = random.Random(0).sample(candidates, len(candidates))
    return order[seed // 2 % len(order)]


def split_of(thing: Species | Kind) -> splits.Split:
    return splits.of_species(thing) if isinstance(thing, Species) else splits.of_kind(thing)


def subject(candidates: Iterable[Subject], seed: int) -> Subject:
    """One of the seed's split. Only if that has none, one of the training split."""
    allowed = props(candidates, seed)
    return drawn([it for it in allowed if split_of(it) is splits.of_seed(seed)] or allowed, seed)


def props(candidates: Iterable[Subject], seed: int) -> list[Subject]:
    """What may stand beside the subject: things of its split, and of the training split."""
    allowed = splits.of_seed(seed), splits.Split.TRAINING
    return [it for it in candidates if split_of(it) in allowed]


def prop(candidates: Iterable[Subject], seed: int) -> Subject:
    """The same in both twins."""
    return random.Random(seed // 2).choice(props(candidates, seed))


def among_others(name: str, others: Iterable[Subject], count: int, seed: int) -> list[str]:
    """The subject and so many distractors. It has the same place among them in both twins."""
    spare = [it.name for it in props(others, seed) if it.name != name]
    dice = random.Random(seed // 2)
    place: int = dice.randint(0, count)
    names: list[str] = dice.sample(spare, count)
    return [*names[:place], name, *names[place:]]


@cache
def ordinary() -> Sequence[Species]:
    """Humans are left out: eating one is cannibalism, and many have a post to keep."""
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


def fair_game(species: Species) -> bool:
    return (
        all(attack.how != truth.EXPLODES for attack in species.attacks)
        and not truth.touch_hazards(species)
        and species.level <= STURDIEST_FOE
        and stays_in_sight(species)
    )


@cache
def brawlers() -> Sequence[Species]:
    """Those that come straight at the hero, and only wound. A unicorn keeps its distance."""
    return [
        it
        for it in ordinary()
        if fair_game(it)
        and it.attacks
        and all(attack.how in _BLOWS and attack.effect == 0 for attack in it.attacks)
        and not it.name.endswith("unicorn")
    ]


def kinds_that(fact: Fact, *groups: str) -> list[Kind]:
    names = effects.ITEM_EFFECTS[fact.name]
    return [kind for kind in all_kinds() if kind.group in groups and kind.name in names]
