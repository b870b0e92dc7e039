"""Choose the goal and the level to make for."""

from typing import NamedTuple

from rag_agent.memory.situation import Situation
from rag_agent.observation.hero import Branch, Condition, Hunger, Place
from rag_agent.policies.beliefs.endgame import LATE_GOALS, Quarry
from rag_agent.policies.beliefs.items import ItemBeliefs
from rag_agent.policies.beliefs.ways import medusa_above
from rag_agent.policies.goals import Goal
from rag_agent.policies.rules import prayer
from rag_agent.policies.rules.danger import Danger
from rag_agent.policies.rules.route import LOST_AFTER, Leg, next_leg
from rag_agent.policies.rules.trips import Trips, wanted_trips
from rag_agent.skills.recovery import RESTED

REST_BELOW = 0.65  # of the hit points
IDLE_AFTER = 600  # turns with no new square and no kill, when a level has nothing more to give
RESERVE = 800  # nutrition
FED_BY_PREY = 5  # the experience level from which the usual depth has enough corpses
DETOUR_TURNS = 2000
BLIND_FOR = 500  # turns, the longest that blindness is waited out


class Detour(NamedTuple):
    place: Place  # where to grow for a while, when there is no way down
    until: int  # a turn


class Plan(NamedTuple):
    """All that the rules carry from one decision to the next."""

    goal: Goal
    destination: Place
    leg: Leg = Leg()  # of the route
    deepest: int = 1  # the level to which hunger or idleness has driven the hero
    trips: Trips = Trips()
    readied: tuple[str, str] | None = None  # the first alternate weapon, and the first ammunition
    detour: Detour = Detour((Branch.MAIN, 1), until=0)
    quarry: Quarry | None = None


OPENING = Plan(Goal.GROW, (Branch.MAIN, 1))


def update_plan(plan: Plan, situation: Situation, danger: Danger, items: ItemBeliefs) -> Plan:
    """Pursue the long-term goal, unless a side trip, hunger or the need to recover comes first."""
    hero, deepest, detour = situation.hero, plan.deepest, plan.detour
    starving = hero.hunger >= Hunger.HUNGRY and not (items.meals or prayer.in_time(situation))
    leg = next_leg(situation, plan.leg, deepest, items)
    goal, destination = leg.goal, leg.destination
    if goal is not Goal.GROW or destination != hero.place or hero.turn < detour.until:
        detour = _update_detour(detour, leg, situation, items)
        if hero.turn < detour.until:
            goal, destination = Goal.GROW, detour.place
    met = (
        Quarry(it.monster.species, hero.place, hero.turn) for it in danger.bearers if it.gap == 1
    )
    quarry = next(met, plan.quarry)
    destination = (quarry and quarry.where_to_look(situation)) or destination
    turns_back = goal not in (Goal.DESCEND, Goal.CASTLE, *LATE_GOALS) or starving
    trips = plan.trips.updated(wanted_trips(situation, items, starving), hero, turns_back)
    if trips.current:
        goal, destination, _ = trips.current
    elif starving:
        # New levels hold food, and monsters that have not yet been eaten.
        if hero.place[0] == Branch.MAIN and goal in (Goal.GROW, Goal.DESCEND):
            deepest = max(deepest, hero.place[1])
            destination = Branch.MAIN, hero.place[1] + 1
        goal = Goal.FIND_FOOD
    elif goal is Goal.GROW and destination == hero.place:
        # To wait costs food, and a hero who lives on prayers will have one refused.
        early = hero.depth < hero.xp_level < FED_BY_PREY or situation.attributes.god_angry
        lean = early and situation.unexplored is None and items.provisions < RESERVE
        deepest = hero.place[1] + 1 if lean or _used_up(situation) else deepest
    hurt = hero.health < (RESTED if plan.goal is Goal.RECOVER else REST_BELOW)
    if danger.grave or _unfit(situation) or (hurt and not starving):
        goal = Goal.RECOVER
    return Plan(goal, destination, leg, deepest, trips, items.readied, detour, quarry)


def _update_detour(detour: Detour, leg: Leg, situation: Situation, items: ItemBeliefs) -> Detour:
    """Go back up a level when stuck: it was left in haste, and may hold the means to get on."""
    hero = situation.hero
    if hero.turn < detour.until:
        stuck = detour.place == hero.place and _used_up(situation)
    else:
        stuck = leg.stuck_for(situation) > LOST_AFTER
    if not stuck or hero.place[0] != Branch.MAIN or hero.depth == 1:
        return detour
    if medusa_above(situation, items):
        return detour
    return Detour((Branch.MAIN, hero.place[1] - 1), hero.turn + DETOUR_TURNS)


def _used_up(situation: Situation) -> bool:
    return situation.idle_for > IDLE_AFTER


def _unfit(situation: Situation) -> bool:
    """Say whether to wait an ailment out. A polymorphed hero stays by the gear that fell off."""
    hero = situation.hero
    blind_for = hero.turn - situation.attributes.sighted_until
    blinded = hero.has(Condition.BLIND) and blind_for < BLIND_FOR
    # Where boulders cannot be told from other things, a step may spoil the puzzle.
    lost = hero.has(Condition.HALLUCINATING) and hero.place[0] == Branch.SOKOBAN
    return blinded or lost or hero.has(Condition.DIZZY) or hero.polymorphed
