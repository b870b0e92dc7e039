"""Choosing the goal, and the level to make for."""

from typing import NamedTuple

from rag_agent.memory.dungeon import Exit
from rag_agent.memory.situation import Situation
from rag_agent.observation.glyphs import Terrain
from rag_agent.observation.hero import Branch, Condition, Hunger, Place
from rag_agent.policies.goals import Goal
from rag_agent.policies.rules import prayer
from rag_agent.policies.rules.danger import Danger
from rag_agent.policies.rules.kit import Kit
from rag_agent.skills.places import unappraised
from rag_agent.skills.recovery import RESTED

REST_BELOW = 0.65  # of the hit points
# The depth at which to grow, for each experience level from 1. Beyond the last, growing is over.
PACE = (1, 2, 3, 4, 5, 6, 7)
DIG_FROM = 8  # the experience level from which a hero who can dig does so
IDLE_AFTER = 600  # turns with no new square and no kill, when a level has nothing more to give
FORKS = [(Branch.MAIN, number) for number in (2, 3, 4)]  # where the Mines may branch off
LEAST_MINES = 8  # levels
GIVE_UP_AFTER = 400  # turns of searching for the way on
LOST_AFTER = 1200  # turns with no new square, on the way back to a known place
DIP_FROM = 6  # a fountain rewards a lawful hero from level 5, and may also let loose monsters
BOTTOM = 99  # a destination deeper than any level


class Plan(NamedTuple):
    goal: Goal
    destination: Place
    mines_done: bool = False
    deepest: int = 1  # the level to which hunger, idleness or a thief has driven the hero

    @property
    def diving(self) -> bool:
        return self.destination[1] == BOTTOM


OPENING = Plan(Goal.GROW, (Branch.MAIN, 1))


def revised(plan: Plan, situation: Situation, danger: Danger, kit: Kit) -> Plan:
    hero = situation.hero
    done = plan.mines_done or (plan.goal is Goal.MINES and _mines_exhausted(situation))
    goal, destination = _ambition(situation, kit, done, plan.deepest)
    deepest = plan.deepest
    spent = situation.level.robbed or situation.idle_for > IDLE_AFTER  # a thief keeps coming back
    if goal is Goal.GROW and spent and destination == hero.place:
        deepest = hero.place[1] + 1
    hurt = hero.health < (RESTED if plan.goal is Goal.RECOVER else REST_BELOW)
    starving = hero.hunger >= Hunger.HUNGRY and not (kit.meals or prayer.in_time(situation))
    # In another shape the hero stays with the gear that fell off, until the shape wears off.
    unfit = hero.has(Condition.DIZZY) or hero.has(Condition.BLIND) or hero.polymorphed
    if danger.grave or unfit or (hurt and not starving):
        goal = Goal.RECOVER
    elif starving:
        # New levels hold food, and monsters that have not yet been eaten.
        if hero.place[0] == Branch.MAIN and goal is not Goal.MINES:
            deepest = max(deepest, hero.place[1])
            destination = Branch.MAIN, hero.place[1] + 1
        goal = Goal.FIND_FOOD
    return Plan(goal, destination, done, deepest)


def _ambition(situation: Situation, kit: Kit, mines_done: bool, deepest: int) -> tuple[Goal, Place]:
    hero = situation.hero
    if fountain := _fountain_level(situation, kit):
        return Goal.EQUIP, fountain
    if _altar_of_use(situation):
        return Goal.IDENTIFY, hero.place
    if kit.digger and hero.xp_level >= DIG_FROM:
        return Goal.DESCEND, (Branch.MAIN, BOTTOM)
    if hero.xp_level <= len(PACE):
        return Goal.GROW, (Branch.MAIN, max(PACE[hero.xp_level - 1], deepest))
    if not mines_done and (way := _way_to_mines(situation)):
        return Goal.MINES, way
    return Goal.DESCEND, (Branch.MAIN, BOTTOM)


def _mines_exhausted(situation: Situation) -> bool:
    branch, number = situation.hero.place
    if branch != Branch.MINES:
        return situation.since_progress > LOST_AFTER
    if any(map(situation.routes.reaches, situation.level.squares(Terrain.STAIRS_DOWN))):
        return False
    if number > LEAST_MINES or (number == LEAST_MINES and situation.unexplored is None):
        return True
    return situation.since_progress > GIVE_UP_AFTER


def may_hold_the_fork(situation: Situation) -> bool:
    return situation.hero.place in FORKS and situation.dungeon.fork() is None


def _way_to_mines(situation: Situation) -> Place | None:
    """None if the entrance was not found where it must be, or lies far behind."""
    branch, number = situation.hero.place
    if branch == Branch.MINES or (situation.dungeon.fork() and number < LEAST_MINES + 2):
        return Branch.MINES, BOTTOM
    return None


def _fountain_level(situation: Situation, kit: Kit) -> Place | None:
    hero, blade = situation.hero, kit.dippable
    if not (blade and hero.lawful and hero.xp_level >= DIP_FROM) or hero.place[0] != Branch.MAIN:
        return None
    # The watch of the Mines' town guards its fountains.
    fountains = [
        place
        for place, level in situation.dungeon.items()
        if place[0] == Branch.MAIN
        for at in level.squares(Terrain.FOUNTAIN)
        if place != hero.place or situation.routes.reaches(at)
    ]
    # Each dip rusts the blade and may dry the fountain up, so one fountain is a poor bet.
    if len(fountains) < (1 if blade.name.erosion else 2) or situation.since_progress > LOST_AFTER:
        return None
    return min(fountains, key=lambda place: abs(place[1] - hero.place[1]))


def _altar_of_use(situation: Situation) -> bool:
    hero = situation.hero
    return (
        any(map(situation.routes.reaches, situation.level.squares(Terrain.ALTAR)))
        and bool(unappraised(situation.pack, situation.clues.appraised))
        and not (hero.has(Condition.UNSEEING) or hero.polymorphed)
    )


def leads_towards(way: Exit, destination: Place, situation: Situation) -> bool:
    """The dungeon is a tree: leave a wrong branch first, then make for the fork or the level."""
    branch, number = situation.hero.place
    if branch == destination[0]:
        wanted = destination
    elif branch != Branch.MAIN:
        if way.leads_to and way.leads_to[0] == Branch.MAIN:
            return True
        return way.ground is (
            Terrain.STAIRS_DOWN if branch == Branch.SOKOBAN else Terrain.STAIRS_UP
        )
    elif (wanted := situation.dungeon.fork() or destination) == situation.hero.place:
        return way.ground is Terrain.STAIRS_DOWN and (way.leads_to or destination)[0] != branch
    if way.leads_to and way.leads_to[0] != branch:
        return False
    if way.ground is Terrain.HOLE:
        return wanted[1] == BOTTOM
    if way.ground is Terrain.STAIRS_UP:
        return wanted[1] < number
    return way.ground is Terrain.STAIRS_DOWN and wanted[1] > number
