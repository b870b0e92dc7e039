"""List every goal with the levels at which it could be pursued, wise or not."""

from collections.abc import Iterator
from enum import StrEnum
from typing import NamedTuple

from rag_agent.memory.dungeon import ENTRANCES, TOWNS
from rag_agent.memory.memory import PRIZE_LEVEL
from rag_agent.memory.situation import Situation
from rag_agent.observation.glyphs import Category, Terrain
from rag_agent.observation.hero import Branch, Place
from rag_agent.policies.beliefs import endgame, ways
from rag_agent.policies.beliefs.items import ItemBeliefs
from rag_agent.policies.goals import Goal
from rag_agent.skills.places import untested_on_altar

IN_REACH = 3  # levels, within which a shop, an altar or lost gear is offered
FOUNTAINS = 3  # the nearest levels that have one


class Purpose(StrEnum):
    GROW = "grow"
    UPPER_MINES = "the upper Mines"
    MINETOWN = "Minetown"
    MINES_END = "Mines' End"
    SOKOBAN = "Sokoban"
    PRIZE = "Sokoban's prize"
    BOTTOM = "the bottom"
    CASTLE = "the Castle"
    ENDGAME = "the next relic"
    # Side trips.
    LOST_GEAR = "lost gear"
    FOUNTAIN = "a fountain"
    TEMPLE = "a temple"
    ARMOR = "armor for sale"
    FOOD = "food for sale"
    ALTAR = "an altar"


TRIPS = frozenset(tuple(Purpose)[tuple(Purpose).index(Purpose.LOST_GEAR) :])
_BRANCHES = (
    (Purpose.UPPER_MINES, Goal.MINES, (Branch.MINES, TOWNS[0][1] - 1)),
    (Purpose.MINETOWN, Goal.MINES, TOWNS[-1]),
    (Purpose.MINES_END, Goal.MINES, (Branch.MINES, ways.MOST_MINES)),
    (Purpose.SOKOBAN, Goal.SOKOBAN, (Branch.SOKOBAN, PRIZE_LEVEL[1] + 1)),
    (Purpose.PRIZE, Goal.SOKOBAN, PRIZE_LEVEL),
)


class Aim(NamedTuple):
    """A goal, with the level at which it is to be pursued."""

    purpose: Purpose
    goal: Goal
    target: Place
    destination: Place  # the target or, until its branch is found, the level on which to look
    worth: float = 0  # what is there: points of armor, items to test, fountains or lost things


def offer_aims(situation: Situation, items: ItemBeliefs) -> list[Aim]:
    if endgame.has_begun(situation, items):  # from here on, the game allows only one order
        goal, place = ways.late_step(situation, items)
        return [Aim(Purpose.ENDGAME, goal, place, place), *_trips(situation, items)]
    (branch, number), here = situation.hero.place, situation.hero.place
    if branch == Branch.MAIN:
        depths = list(range(max(number - 1, 1), number + 2))
    else:
        way_in = branch in ENTRANCES and situation.dungeon.entrance(Branch(branch))
        depths = [way_in[1] if way_in else situation.hero.depth]
    places: list[Place] = [(Branch.MAIN, depth) for depth in depths]
    aims = [Aim(Purpose.GROW, Goal.GROW, place, place) for place in places]
    for purpose, goal, target in _BRANCHES:
        if way := ways.way_into(target, situation):
            aims.append(Aim(purpose, goal, target, way))
    if ways.is_castle(situation):
        aims.append(Aim(Purpose.CASTLE, Goal.CASTLE, here, here))
    bottom = Branch.MAIN, ways.BOTTOM
    return [*aims, Aim(Purpose.BOTTOM, Goal.DESCEND, bottom, bottom), *_trips(situation, items)]


def _trips(situation: Situation, items: ItemBeliefs) -> Iterator[Aim]:
    branch, number = situation.hero.place
    fountains: list[Place] = []
    for place, level in situation.dungeon.items():
        if level.temple:
            yield Aim(Purpose.TEMPLE, Goal.EQUIP, place, place)
        if level.fountains and place[0] == Branch.MAIN:
            squares = level.squares(Terrain.FOUNTAIN)
            fountains += [place for at in squares if ways.within_reach(place, at, situation)]
        if place[0] != branch or abs(place[1] - number) > IN_REACH:
            continue
        if level.lost:
            used = sum(it.worn or it.wielded or items.digs(it) for it in level.lost.values())
            yield Aim(Purpose.LOST_GEAR, Goal.EQUIP, place, place, used)
        wares = list(ways.affordable(place, level, situation))
        if gains := [items.armor_gain(it) for it in wares if it.category is Category.ARMOR]:
            yield Aim(Purpose.ARMOR, Goal.EQUIP, place, place, max(gains))
        if food := [it for it in wares if it.category is Category.FOOD]:
            yield Aim(
                Purpose.FOOD, Goal.FIND_FOOD, place, place, any(map(items.is_cheap_meal, food))
            )
        if any(ways.within_reach(place, at, situation) for at in level.squares(Terrain.ALTAR)):
            unknown = untested_on_altar(situation.pack, situation.clues.altar_tested)
            yield Aim(Purpose.ALTAR, Goal.IDENTIFY, place, place, len(unknown))
    for place in sorted(set(fountains), key=lambda it: (abs(it[1] - number), it))[:FOUNTAINS]:
        yield Aim(Purpose.FOUNTAIN, Goal.EQUIP, place, place, len(fountains))
