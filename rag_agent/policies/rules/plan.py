"""Choose the goal and the level to make for, and find the way there."""

from typing import NamedTuple

from rag_agent.memory.dungeon import Exit
from rag_agent.memory.situation import Situation
from rag_agent.observation.glyphs import Terrain
from rag_agent.observation.hero import Branch, Condition, Hunger, Place
from rag_agent.policies.goals import Goal
from rag_agent.policies.rules import prayer
from rag_agent.policies.rules.danger import Danger
from rag_agent.policies.rules.items import ItemBeliefs
from rag_agent.policies.rules.trips import Trips, wanted_trips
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


class Detour(NamedTuple):
    place: Place  # where to grow for a while, when there is no way down
    until: int  # a turn


class Plan(NamedTuple):
    """All that the rules carry from one decision to the next."""

    goal: Goal
    destination: Place
    mines_done: bool = False
    deepest: int = 1  # the level to which hunger, idleness or a thief has driven the hero
    trips: Trips = Trips()
    readied: tuple[str, str] | None = None  # the first alternate weapon, and the first ammunition
    detour: Detour = Detour((Branch.MAIN, 1), until=0)


OPENING = Plan(Goal.GROW, (Branch.MAIN, 1))


def update_plan(plan: Plan, situation: Situation, danger: Danger, items: ItemBeliefs) -> Plan:
    """Pursue the long-term goal, unless a side trip, hunger or the need to recover comes first."""
    hero, deepest, detour = situation.hero, plan.deepest, plan.detour
    starving = hero.hunger >= Hunger.HUNGRY and not (items.meals or prayer.in_time(situation))
    done = plan.mines_done or (plan.goal is Goal.MINES and _mines_exhausted(situation))
    digs = hero.xp_level >= DIG_FROM and bool(items.digger)
    goal, destination = _long_term(situation, digs, done, deepest)
    if goal is Goal.DESCEND:
        detour = _update_detour(detour, situation)
        if hero.turn < detour.until:
            goal, destination = Goal.GROW, detour.place
    turns_back = goal is not Goal.DESCEND or starving
    trips = plan.trips.updated(wanted_trips(situation, items, starving), hero, turns_back)
    if trips.current:
        goal, destination = trips.current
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
    return Plan(goal, destination, done, deepest, trips, items.readied, detour)


def _update_detour(detour: Detour, situation: Situation) -> Detour:
    """Go back up a level when stuck: it was left in haste, and may hold the means to get on."""
    hero = situation.hero
    if hero.turn < detour.until:
        stuck = detour.place == hero.place and _used_up(situation)
    else:
        stuck = situation.since_progress > LOST_AFTER
    if not stuck or hero.place[0] != Branch.MAIN or hero.depth == 1:
        return detour
    return Detour((Branch.MAIN, hero.place[1] - 1), hero.turn + DETOUR_TURNS)


def _used_up(situation: Situation) -> bool:
    return situation.level.robbed or situation.idle_for > IDLE_AFTER  # a thief keeps coming back


def _unfit(situation: Situation) -> bool:
    """Say whether to wait an ailment out. A polymorphed hero stays by the gear that fell off."""
    hero = situation.hero
    blind_for = hero.turn - situation.attributes.sighted_until
    blinded = hero.has(Condition.BLIND) and blind_for < BLIND_FOR
    return blinded or hero.has(Condition.DIZZY) or hero.polymorphed


def _long_term(situation: Situation, digs: bool, mined: bool, deepest: int) -> tuple[Goal, Place]:
    """Give the route through the dungeon: grow, then clear the Mines, then dive."""
    hero = situation.hero
    if digs:
        return Goal.DESCEND, (Branch.MAIN, BOTTOM)
    if hero.xp_level <= len(PACE):
        return Goal.GROW, (Branch.MAIN, max(PACE[hero.xp_level - 1], deepest))
    # The Mines are passed over if their entrance was not found, or lies far behind.
    branch, number = hero.place
    near = branch == Branch.MINES or (situation.dungeon.fork() and number < LEAST_MINES + 2)
    if near and not mined:
        return Goal.MINES, (Branch.MINES, BOTTOM)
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


def leads_towards(way: Exit, destination: Place, situation: Situation) -> bool:
    """Say whether an exit is on the way: out of a wrong branch, then to the fork or the level."""
    branch, number = situation.hero.place
    if branch == destination[0]:
        wanted = destination
    elif branch != Branch.MAIN:
        back = Terrain.STAIRS_DOWN if branch == Branch.SOKOBAN else Terrain.STAIRS_UP
        return way.ground is back or (way.leads_to is not None and way.leads_to[0] == Branch.MAIN)
    elif (wanted := situation.dungeon.fork() or destination) == situation.hero.place:
        return way.ground is Terrain.STAIRS_DOWN and (way.leads_to or destination)[0] != branch
    if way.leads_to and way.leads_to[0] != branch:
        return False
    if way.ground is Terrain.HOLE:
        return wanted[1] == BOTTOM
    if way.ground is Terrain.STAIRS_UP:
        return wanted[1] < number
    return way.ground is Terrain.STAIRS_DOWN and wanted[1] > number
