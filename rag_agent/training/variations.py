"""Vary a situation at random, for the teacher to label as well as the real one.

A game has few moments of real danger, and much in it stays the same for thousands of turns. From
games alone, the network would learn too little of the first and lean on the second.
"""

import random
from copy import copy
from dataclasses import replace

import numpy as np

from rag_agent.memory.attributes import Attributes, Intrinsic
from rag_agent.memory.situation import FloorItem, Situation
from rag_agent.observation.geometry import COLUMNS
from rag_agent.observation.glyphs import Category
from rag_agent.observation.hero import Burden, Condition, Hero, Hunger
from rag_agent.observation.things import Attitude, Item, item
from rag_agent.policies.network.course import URGES, Course
from rag_agent.training.held_out import is_held_out
from rag_agent.training.inventions import Inventor

_AILMENTS = (
    *(Condition.BLIND, Condition.CONFUSED, Condition.STUNNED, Condition.HALLUCINATING) * 3,
    *(Condition.STONING, Condition.FOOD_POISONED, Condition.STRANGLED, Condition.LEVITATING),
)
_HUNGERS = *Hunger, Hunger.NOT_HUNGRY, Hunger.HUNGRY, Hunger.WEAK
_SPARE_LETTERS = "VWXYZ"
_BLESSINGS = "", "", "", "uncursed ", "blessed ", "cursed "
_UNIDENTIFIED = "odd potion", "odd wand", "odd ring", "odd amulet", "scroll labeled ODD"


def vary(
    situation: Situation, course: Course, rng: random.Random, inventor: Inventor
) -> tuple[Situation, Course]:
    """Change some of the hero's state, items, foes and sense of time. The map stays as it is."""

    def sometimes(chance: float) -> bool:
        return rng.random() < chance

    hero, turn = _other_hero(situation.hero, rng), situation.hero.turn
    varied = replace(situation, hero=hero, attributes=_other_past(situation.attributes, hero, rng))
    if sometimes(0.25):
        stuck = int(4000 ** rng.random())
        varied = replace(varied, since_progress=stuck, idle_for=int(stuck * rng.random() ** 0.3))
        course = course._replace(since=turn - stuck, began=min(course.began, turn - stuck))
    if sometimes(0.1):
        varied = replace(varied, on_elbereth=not situation.on_elbereth)
    if sometimes(0.5):
        varied = replace(varied, pack=_other_pack(situation.pack, rng, inventor))
    if sometimes(0.4):
        varied = replace(varied, floor=_other_floor(situation, rng, inventor))
    if sometimes(0.02):
        varied = replace(varied, escorted=True)
    if sometimes(0.3):
        course = course._replace(urge=rng.choice(URGES))
    if sometimes(0.15):
        course = course._replace(reviewed=(), passed=course.passed | {hero.place})
    return _other_foes(varied, rng, inventor), course


def vary_progress(
    situation: Situation, course: Course, rng: random.Random, inventor: Inventor
) -> tuple[Situation, Course]:
    """Change much of what an aim depends on: the hero's strength, means and time on the level."""
    hero, level = situation.hero, rng.choice([rng.randint(1, 13), rng.randint(6, 12)])
    most = int(level * rng.uniform(6, 12)) + 3
    hero = hero._replace(
        xp_level=level,
        hit_points=most,
        max_hit_points=most,
        armor_class=rng.randint(-7, 8),
        hunger=rng.choice([Hunger.NOT_HUNGRY, Hunger.NOT_HUNGRY, Hunger.HUNGRY]),
        gold=rng.choice([hero.gold, int(8000 ** rng.random())]),
    )
    pack = _other_pack(situation.pack, rng, inventor) if rng.random() < 0.5 else situation.pack
    if rng.random() < 0.4:
        pack = tuple(inventor.like(it) if it.wielded else it for it in pack)
    idle = min(int(1500 ** rng.random()), 1100)
    varied = replace(situation, hero=hero, pack=pack, idle_for=idle, since_progress=idle)
    varied = replace(varied, attributes=_other_past(situation.attributes, hero, rng))
    return varied, course._replace(deepest=max(hero.depth + rng.randint(-3, 1), 1))


def _other_hero(hero: Hero, rng: random.Random) -> Hero:
    if rng.random() < 0.2:
        level = rng.randint(max(hero.xp_level - 3, 1), min(max(hero.xp_level + 3, 12), 30))
        most = int(level * rng.uniform(5.5, 11)) + 6
        armor = hero.armor_class + rng.randint(-5, 4)
        points = max(round(hero.health * most), 1)
        hero = hero._replace(
            xp_level=level, hit_points=points, max_hit_points=most, armor_class=armor
        )
    if rng.random() < 0.5:
        hero = hero._replace(hit_points=1 + int(hero.max_hit_points * rng.random() ** 1.3))
    elif rng.random() < 0.3:
        hero = hero._replace(hit_points=hero.max_hit_points)
    if rng.random() < 0.3:
        hero = hero._replace(hunger=rng.choice(_HUNGERS))
    if rng.random() < 0.08:
        hero = hero._replace(conditions=rng.choice(_AILMENTS))
    if rng.random() < 0.06:
        hero = hero._replace(burden=rng.choice([*Burden, Burden.BURDENED]))
    if rng.random() < 0.1:
        hero = hero._replace(gold=int(6000 ** rng.random()))
    return hero


def _other_past(attributes: Attributes, hero: Hero, rng: random.Random) -> Attributes:
    other = copy(attributes)
    if hero.hunger < Hunger.WEAK:
        other.fed_until = hero.turn
    elif attributes.fed_until == hero.turn:
        other.fed_until -= rng.randint(1, 50) + 50 * (hero.hunger is Hunger.FAINTING)
    if rng.random() < 0.5:
        other.last_prayer = hero.turn - int(2600 * rng.random() ** 1.3)
        other.god_angry = rng.random() < 0.08
    if rng.random() < 0.06:
        changed = rng.choice([Intrinsic.POISON_RESISTANCE, Intrinsic.SPEED, Intrinsic.LYCANTHROPY])
        other.intrinsics = attributes.intrinsics ^ {changed}
    return other


def _other_pack(pack: tuple[Item, ...], rng: random.Random, inventor: Inventor) -> tuple[Item, ...]:
    """Take away the food, or else replace, lose and add things that are not in use."""
    if rng.random() < 0.2:
        return tuple(it for it in pack if it.category is not Category.FOOD)
    kept = [it for it in pack if it.worn or it.wielded]
    for loose in (it for it in pack if not (it.worn or it.wielded) and rng.random() < 0.85):
        replaced = is_held_out(loose.name.base) or rng.random() < 4 / len(pack)
        moved = replaced and not is_held_out(loose.name.base) and rng.random() < 0.6
        kept.append(
            inventor.transplanted(loose) if moved else inventor.like(loose) if replaced else loose
        )
    for letter in _SPARE_LETTERS[: rng.randint(0, len(_SPARE_LETTERS))]:
        kept.append(_some_item(rng, inventor, letter))
    return tuple(kept)


def _other_floor(
    situation: Situation, rng: random.Random, inventor: Inventor
) -> tuple[FloorItem, ...]:
    """Put an item or a corpse within the hero's reach, and take away some of what lay about."""
    costs = situation.routes.costs
    at = divmod(rng.choice(np.flatnonzero(costs <= 90 ** rng.random() - 1).tolist()), COLUMNS)
    if rng.random() < 0.4:
        thing, age = (
            inventor.corpse(situation.hero.depth + 2),
            rng.choice([None, rng.randrange(60), 1]),
        )
    else:
        thing, age = _some_item(rng, inventor), None
    rest = (it for it in situation.floor if rng.random() < 0.5)
    return (FloorItem(thing, at, costs.item(at), age), *rest)


def _some_item(rng: random.Random, inventor: Inventor, letter: str = "") -> Item:
    count, blessing = rng.choice(["a", "a", "a", "2", "7"]), rng.choice(_BLESSINGS)
    name = rng.choice(_UNIDENTIFIED) if rng.random() < 0.25 else inventor.any_kind()
    unpaid = " (unpaid, 9 zorkmids)" * (bool(letter) and rng.random() < 0.02)
    return inventor.like(item(f"{count} {blessing}{name}{unpaid}", None, letter))


def _other_foes(situation: Situation, rng: random.Random, inventor: Inventor) -> Situation:
    """Put an invented species in the place of each held-out foe, and of some others."""
    hero, names = situation.hero, (it.species for it in situation.monsters)
    swapped = (it for it in dict.fromkeys(names) if it and (is_held_out(it) or rng.random() < 0.25))
    others = {name: inventor.species((hero.depth + hero.xp_level) // 2 + 2) for name in swapped}
    monsters = tuple(
        it._replace(species=others.get(it.species, it.species))
        if it.attitude is Attitude.HOSTILE
        else it
        for it in situation.monsters
    )
    attackers = frozenset(others.get(it, it) for it in situation.attackers)
    return replace(situation, monsters=monsters, attackers=attackers)
