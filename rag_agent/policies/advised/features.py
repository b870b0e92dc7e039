"""The features of each part of a decision. None of them tells a species or a kind of item."""

from collections.abc import Sequence
from math import log1p
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from rag_agent.memory.fight import Behaviour
from rag_agent.memory.item_clues import ItemClues
from rag_agent.memory.situation import Situation
from rag_agent.observation.geometry import distance
from rag_agent.observation.glyphs import Category, Slot, Terrain
from rag_agent.observation.hero import Branch, Condition, Hero, Hunger
from rag_agent.observation.things import Attitude, Item, Monster
from rag_agent.policies.goals import Goal
from rag_agent.policies.policy import NEVER
from rag_agent.policies.rules.assessment import Assessment
from rag_agent.policies.rules.priorities import TOP_SCORE
from rag_agent.skills.option import Option

HERO, MONSTER, ITEM, OPTION = 55, 22, 42, 14  # the number of features of each
GOALS = tuple(Goal)
ADVICE, RATING = len(GOALS) + 8, 4  # and of the rules' advice, on the whole and on one option

_CONDITIONS = (
    *(Condition.DYING, Condition.STRANGLED, Condition.BLIND, Condition.DIZZY),
    *(Condition.HALLUCINATING, Condition.LEVITATING),
)
_ROLE_BITS = 8  # of a hash of its name, which tell the thirteen apart
_HUNGERS, _CATEGORIES, _SLOTS = tuple(Hunger), tuple(Category), tuple(Slot)
_AT_HAND = (0.0,) * OPTION
_UNSEEN = Behaviour()


def scaled(amount: float) -> float:
    """Bring a count of turns, points or coins near 1."""
    return log1p(max(amount, 0)) / 4


def of_hero(situation: Situation) -> list[float]:
    hero, attributes, level = situation.hero, situation.attributes, situation.level
    role, prayed = crc32(situation.identity.role.encode()), situation.since_prayer
    return [
        *(hero.health, hero.health < 0.5, scaled(hero.hit_points), scaled(hero.max_hit_points)),
        *(hero.armor_class / 10, hero.xp_level / 8, hero.depth / 8, scaled(hero.turn) / 2),
        *(min(max(hero.xp_level - hero.depth, -3), 3) / 2, hero.xp_level >= 8),
        *(hero.place[0] == Branch.MAIN, hero.place[0] == Branch.MINES),
        *[hero.hunger is degree for degree in _HUNGERS],
        *[hero.has(condition) for condition in _CONDITIONS],
        *[role >> bit & 1 for bit in range(_ROLE_BITS)],
        *(scaled(hero.energy), scaled(hero.gold), hero.burden / 2, hero.polymorphed, hero.lawful),
        *(situation.engulfed, situation.on_elbereth, situation.escorted, situation.on_solid_ground),
        *(scaled(situation.since_progress), min(situation.idle_for / 600, 2)),
        *(2 if prayed is None else min(prayed / 800, 2), attributes.god_angry),
        *(attributes.bulky, scaled(hero.turn - attributes.fed_until)),
        *(1 / (1 + hero.turn - situation.fight.last_hurt), bool(situation.attackers)),
        *(situation.unexplored is None, level.shop.item(hero.position), level.robbed),
        *(level.terrain.item(hero.position) == Terrain.ALTAR, len(situation.pack) / 26),
        *(situation.weapon is None, scaled(len(situation.monsters))),
    ]


def of_monster(monster: Monster, situation: Situation) -> list[float]:
    hero, fight = situation.hero, situation.fight
    gap, track = distance(monster.position, hero.position), fight.tracks.get(monster.position)
    seen = fight.behaviour.get(monster.species, _UNSEEN)
    rows, columns = (abs(a - b) for a, b in zip(monster.position, hero.position, strict=True))
    return [
        *(gap == 1, gap == 2, scaled(gap), not (rows and columns) or rows == columns),
        *(monster.attitude is Attitude.HOSTILE, monster.attitude is Attitude.TAME),
        *(not monster.species, monster.human, monster.species in situation.attackers),
        *(
            (
                *(track.approaches(hero.turn), scaled(hero.turn - track.still_since)),
                *(scaled(hero.turn - track.first_seen), scaled(track.damage), scaled(track.wounds)),
                len(track.moves) / 4,
            )
            if track
            else (0,) * 6
        ),
        *(scaled(seen.rounds), min(seen.worst / max(hero.hit_points, 1), 2), seen.last_shot > 0),
        *(seen.stole, seen.fearless, seen.hurt_striker, seen.froze_striker),
    ]


def of_clues(item: Item, clues: ItemClues) -> tuple[bool, ...]:
    """Give what the hero has found out about an item in this game."""
    name, clue = item.name.base, clues[item.name.base]
    return (
        *(clue.used is not None, clue.engraved is not None, bool(clue.quotes)),
        *(name in clues.digging, name in clues.wounding, name in clues.lifting),
        *(name in clues.sickening, name in clues.thrown, name == clues.first_weapon),
        (item.letter, name) in clues.empty_wands,
    )


def of_item(item: Item, found: tuple[bool, ...]) -> list[float]:
    name = item.name
    return [
        *[item.category is category for category in _CATEGORIES],
        *[item.slot is slot for slot in _SLOTS],
        *(name.blessing == "cursed", bool(name.blessing), (name.enchantment or 0) / 3),
        *(scaled(name.count - 1), name.erosion / 3, bool(item.letter), item.is_corpse),
        *(item.worn, item.wielded, item.for_sale, scaled(item.price or 0), item.unidentified),
        *found,
    ]


def of_option(option: Option, hero: Hero) -> Sequence[float]:
    if not (option.position or option.cost or option.spell or option.exit) and option.age is None:
        return _AT_HAND
    spell, way = option.spell, option.exit
    end = way.leads_to if way else None
    return [
        *(bool(option.position), option.cost > 0, scaled(option.cost), 1 - 1 / (1 + option.cost)),
        *(option.age is not None, min((option.age or 0) / 40, 3)),
        *((1, spell.failure, spell.school == "attack") if spell else (0, 0, 0)),
        *(bool(way and way.ground is Terrain.HOLE), bool(end)),
        *(
            (end[0] == Branch.MAIN, end[0] == Branch.MINES, end[0] != hero.place[0])
            if end
            else (0, 0, 0)
        ),
    ]


def of_advice(assessment: Assessment) -> list[float]:
    (branch, number), (to_branch, to_number) = assessment.hero.place, assessment.plan.destination
    danger = assessment.danger
    return [
        *[assessment.goal is goal for goal in GOALS],
        *(to_branch != branch, to_number > number, to_number < number, assessment.hurried),
        *(assessment.at_leisure, danger.calm, danger.grave, danger.mortal),
    ]


def of_scores(scores: Sequence[float]) -> NDArray[np.float32]:
    """Give a row for each option from the rules' scores. The first column marks the best."""
    own = np.array(scores, np.float32)
    behind = own.max() - own
    columns = behind == 0, own == NEVER, own / TOP_SCORE, 1 / (1 + behind)
    return np.array(columns, np.float32).T
