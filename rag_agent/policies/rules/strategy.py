"""Choosing the goal, and the level to make for."""

from typing import NamedTuple

from rag_agent.memory.dungeon import Exit
from rag_agent.memory.situation import Situation
from rag_agent.observation.glyphs import Terrain
from rag_agent.observation.hero import Branch, Condition, Hunger, Place
from rag_agent.policies.goals import Goal
from rag_agent.policies.rules import prayer
from rag_agent.policies.rules.danger import Danger
from rag_agent.policies.rules.errands import Agenda, errands
from rag_agent.policies.rules.kit import Kit
from rag_agent.skills.recovery import RESTED

REST_BELOW = 0.65  # of the hit points
# The depth at which to grow, for each experience level from 1. Beyond the last, growing is over.
PACE = (1, 1, 2, 3, 4, 5, 6)
DIG_FROM = 8  # the experience level from which a hero who can dig does so
IDLE_AFTER = 600  # turns with no new square and no kill, when a level has nothing more to give
FORKS = [(Branch.MAIN, number) for number in (2, 3, 4)]  # where the Mines may branch off
LEAST_MINES = 8  # levels
GIVE_UP_AFTER = 400  # turns of searching for the way on
LOST_AFTER = 1200  # turns with no new square, after which the way is taken to be shut
DETOUR_TURNS = 2000
BLIND_FOR = 500  # turns, the longest that blindness is waited out
BOTTOM = 99  # a destination deeper than any level


class Plan(NamedTuple):
    goal: Goal
    destination: Place
    mines_done: bool = False
    deepest: int = 1  # the level to which hunger, idleness or a thief has driven the hero
    agenda: Agenda = Agenda()
    detour: Place = (Branch.MAIN, 1)  # where to grow for a while, when there is no way down
    detour_until: int = 0

    @property
    def diving(self) -> bool:
        return self.destination[1] == BOTTOM


OPENING = Plan(Goal.GROW, (Branch.MAIN, 1))


def revised(plan: Plan, situation: Situation, danger: Danger, kit: Kit) -> Plan:
    hero = situation.hero
    starving = hero.hunger >= Hunger.HUNGRY and not (kit.meals or prayer.in_time(situation))
    done = plan.mines_done or (plan.goal is Goal.MINES and _mines_exhausted(situation))
    goal, destination = _ambition(situation, kit, done, plan.deepest)
    deepest = plan.deepest
    if goal is Goal.DESCEND:
        plan = _on_detour(plan, situation)
        if hero.turn < plan.detour_until:
            goal, destination = Goal.GROW, plan.detour
    turns_back = goal is not Goal.DESCEND or starving
    agenda = plan.agenda.revised(errands(situation, kit, starving), hero, turns_back)
    if agenda.errand:
        goal, destination = agenda.errand
    elif starving:
        # New levels hold food, and monsters that have not yet been eaten.
        if hero.place[0] == Branch.MAIN and goal is not Goal.MINES:
            deepest = max(deepest, hero.place[1])
            destination = Branch.MAIN, hero.place[1] + 1
        goal = Goal.FIND_FOOD
    elif goal is Goal.GROW and destination == hero.place and _used_up(situation):
        deepest = hero.place[1] + 1
    hurt = hero.health < (RESTED if plan.goal is Goal.RECOVER else REST_BELOW)
    if danger.grave or _unfit(situation) or (hurt and not starving):
        goal = Goal.RECOVER
    return Plan(goal, destination, done, deepest, agenda, plan.detour, plan.detour_until)


def _on_detour(plan: Plan, situation: Situation) -> Plan:
    """The levels above were left in haste, and may hold the means to get on."""
    hero = situation.hero
    if hero.turn < plan.detour_until:
        stuck = plan.detour == hero.place and _used_up(situation)
    else:
        stuck = situation.since_progress > LOST_AFTER
    if not stuck or hero.place[0] != Branch.MAIN or hero.depth == 1:
        return plan
    above = Branch.MAIN, hero.place[1] - 1
    return plan._replace(detour=above, detour_until=hero.turn + DETOUR_TURNS)


def _used_up(situation: Situation) -> bool:
    return situation.level.robbed or situation.idle_for > IDLE_AFTER  # a thief keeps coming back


def _unfit(situation: Situation) -> bool:
    """In another shape the hero stays with the gear that fell off, until the shape wears off."""
    hero = situation.hero
    blinded = hero.has(Condition.BLIND) and hero.turn - situation.body.sighted_until < BLIND_FOR
    return blinded or hero.has(Condition.DIZZY) or hero.polymorphed


def _ambition(situation: Situation, kit: Kit, mines_done: bool, deepest: int) -> tuple[Goal, Place]:
    hero = situation.hero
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
