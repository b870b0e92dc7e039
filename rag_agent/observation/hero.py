"""The hero, as the status lines show them."""

from enum import IntEnum, IntFlag
from functools import cache
from typing import NamedTuple

from nle import nethack

from rag_agent.observation.geometry import Position


class Hunger(IntEnum):
    SATIATED = 0
    NOT_HUNGRY = 1
    HUNGRY = 2
    WEAK = 3
    FAINTING = 4


class Condition(IntFlag):
    STONING = nethack.BL_MASK_STONE
    SLIMING = nethack.BL_MASK_SLIME
    STRANGLED = nethack.BL_MASK_STRNGL
    FOOD_POISONED = nethack.BL_MASK_FOODPOIS
    ILL = nethack.BL_MASK_TERMILL
    BLIND = nethack.BL_MASK_BLIND
    STUNNED = nethack.BL_MASK_STUN
    CONFUSED = nethack.BL_MASK_CONF
    HALLUCINATING = nethack.BL_MASK_HALLU
    LEVITATING = nethack.BL_MASK_LEV

    DYING = STONING | SLIMING | STRANGLED | FOOD_POISONED | ILL
    DIZZY = STUNNED | CONFUSED
    UNSEEING = BLIND | HALLUCINATING
    IMPAIRED = DIZZY | UNSEEING


class Burden(IntEnum):
    NONE = 0
    BURDENED = 1
    STRESSED = 2
    STRAINED = 3  # or worse


class Branch(IntEnum):
    MAIN = 0
    GEHENNOM = 1
    MINES = 2
    QUEST = 3
    SOKOBAN = 4
    LUDIOS = 5
    TOWER = 6  # Vlad's
    PLANES = 7


Place = tuple[int, int]  # the dungeon branch, and the level within it


class Plane:
    """The places of the last five levels, in the order in which they are crossed."""

    EARTH: Place = Branch.PLANES, 5
    AIR: Place = Branch.PLANES, 4
    FIRE: Place = Branch.PLANES, 3
    WATER: Place = Branch.PLANES, 2
    ASTRAL: Place = Branch.PLANES, 1


_BRANCH_NAMES = ("Dungeons", "Gehennom", "Mines", "Quest", "Sokoban", "Ludios", "Tower", "Planes")


def place_name(place: Place) -> str:
    return f"{_BRANCH_NAMES[place[0]]} {place[1]}"


class Hero(NamedTuple):
    position: Position
    hit_points: int
    max_hit_points: int
    armor_class: int
    xp_level: int
    experience: int
    hunger: Hunger
    conditions: Condition
    score: int
    turn: int
    depth: int
    place: Place
    energy: int
    gold: int
    charisma: int
    burden: Burden
    polymorphed: bool
    lawful: bool

    @property
    def health(self) -> float:
        return self.hit_points / max(self.max_hit_points, 1)

    def has(self, conditions: Condition) -> bool:
        """Tell whether any one of the conditions holds."""
        return bool(int.__and__(self.conditions, conditions))  # the flags' own `&` is slow


# The game has more degrees of hunger and burden than matter here.
_HUNGERS = [Hunger(min(degree, Hunger.FAINTING)) for degree in range(7)]
_BURDENS = [Burden(min(degree, Burden.STRAINED)) for degree in range(6)]
_conditions = cache(Condition)


def read_hero(stats: list[int], bottom_line: bytes) -> Hero:
    return Hero(
        position=(stats[nethack.NLE_BL_Y], stats[nethack.NLE_BL_X]),
        hit_points=stats[nethack.NLE_BL_HP],
        max_hit_points=stats[nethack.NLE_BL_HPMAX],
        armor_class=stats[nethack.NLE_BL_AC],
        xp_level=stats[nethack.NLE_BL_XP],
        experience=stats[nethack.NLE_BL_EXP],
        hunger=_HUNGERS[stats[nethack.NLE_BL_HUNGER]],
        conditions=_conditions(stats[nethack.NLE_BL_CONDITION]),
        score=stats[nethack.NLE_BL_SCORE],
        turn=stats[nethack.NLE_BL_TIME],
        depth=stats[nethack.NLE_BL_DEPTH],
        place=(stats[nethack.NLE_BL_DNUM], stats[nethack.NLE_BL_DLEVEL]),
        energy=stats[nethack.NLE_BL_ENE],
        gold=stats[nethack.NLE_BL_GOLD],
        charisma=stats[nethack.NLE_BL_CHA],
        burden=_BURDENS[stats[nethack.NLE_BL_CAP]],
        # NLE gives no hit dice in the hero's own shape, but the weakest shapes have none either.
        polymorphed=stats[nethack.NLE_BL_HD] > 0 or b" HD:" in bottom_line,
        lawful=stats[nethack.NLE_BL_ALIGN] > 0,
    )
