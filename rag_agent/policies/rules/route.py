"""The route through the dungeon: which part to take on at which strength, and the way there."""

from collections.abc import Callable
from typing import NamedTuple

from rag_agent.memory.dungeon import TOWNS
from rag_agent.memory.memory import PRIZE_LEVEL
from rag_agent.memory.situation import Situation
from rag_agent.observation.glyphs import Category, Terrain
from rag_agent.observation.hero import Branch, Place
from rag_agent.policies.beliefs import endgame
from rag_agent.policies.beliefs.items import ItemBeliefs
from rag_agent.policies.beliefs.ways import (
    BOTTOM,
    LEAST_MINES,
    MOST_MINES,
    has_prize,
    is_castle,
    late_step,
    way_into,
)
from rag_agent.policies.goals import Goal

# The depth at which to grow, for each experience level from 1. Beyond the last, growing is over.
PACE = (1, 1, 2, 3, 4, 5, 6, 8, 10, 11, 13)
DEEPER_WITH = -4  # the armor class with which the hero grows a level deeper
MOST_AHEAD = 3  # levels deeper than that, to which hunger or idleness may drive the hero
DIVE_FROM = 8  # the experience level from which a hero who cannot win makes for the bottom
STURDY, STRONG_BLOW = 7, 8  # hit points for each level, and mean damage, that the route calls for
TOO_FAR_BACK = 14  # the depth from which a branch that was passed over is left alone
GIVE_UP_AFTER = 400  # turns of searching for the way on
HOPELESS_AFTER = 100  # turns in Sokoban with no plan
LOST_AFTER = 1200  # turns with no new square, after which the way is taken to be shut


class Stage(NamedTuple):
    """A visit to a branch. `destination` gives None once it is done, or cannot be."""

    name: str
    goal: Goal
    branch: Branch
    xp_level: int  # from which it is taken on
    destination: Callable[[Situation], Place | None]


def _upper_mines(situation: Situation) -> Place | None:
    """Give the last level above the town, for a hero who lacks the armor that miners wear."""
    last = Branch.MINES, TOWNS[0][1] - 1
    done = situation.hero.place == last and situation.unexplored is None
    return None if done or situation.hero.armor_class < 0 else last


def _minetown(situation: Situation) -> Place | None:
    town, last = situation.dungeon.town(), situation.dungeon.get(TOWNS[-1])
    return None if town or (last and last.explored) else TOWNS[-1]


def _mines_end(situation: Situation) -> Place | None:
    branch, number = situation.hero.place
    at_the_end = number >= LEAST_MINES and not situation.level.has(Terrain.STAIRS_DOWN)
    done = branch == Branch.MINES and at_the_end and situation.unexplored is None
    return None if done else (Branch.MINES, MOST_MINES)


def _lower_sokoban(situation: Situation) -> Place | None:
    """Give the last level before the zoo, which waits until the hero is stronger."""
    last = Branch.SOKOBAN, PRIZE_LEVEL[1] + 1
    solved = situation.hero.place == last and situation.level.puzzle.solved
    done = situation.hero.place == PRIZE_LEVEL or (solved and situation.unexplored is None)
    return None if done or _spoilt(situation) else last


def _prize(situation: Situation) -> Place | None:
    barred = any(
        it.puzzle.impassable and it is not situation.level for it in situation.dungeon.values()
    )
    return None if has_prize(situation) or barred or _spoilt(situation) else PRIZE_LEVEL


def _spoilt(situation: Situation) -> bool:
    return situation.level.puzzle.impassable and situation.since_progress > HOPELESS_AFTER


MINES_END = Stage("Mines' End", Goal.MINES, Branch.MINES, 10, _mines_end)
STAGES = (
    Stage("the upper Mines", Goal.MINES, Branch.MINES, 7, _upper_mines),
    Stage("Minetown", Goal.MINES, Branch.MINES, 8, _minetown),
    Stage("Sokoban", Goal.SOKOBAN, Branch.SOKOBAN, 8, _lower_sokoban),
    Stage("Sokoban's prize", Goal.SOKOBAN, Branch.SOKOBAN, 10, _prize),
    MINES_END,
    # What blocked a boulder may have gone, or the hero may have found more to throw at it.
    Stage("Sokoban's prize again", Goal.SOKOBAN, Branch.SOKOBAN, 11, _prize),
)


class Leg(NamedTuple):
    goal: Goal = Goal.GROW
    destination: Place = (Branch.MAIN, 1)
    finished: frozenset[str] = frozenset()  # the stages that are done or given up
    passed: frozenset[Place] = frozenset()  # the levels that it has led through
    since: int = 0  # the turn on which the hero came to the last of those

    def stuck_for(self, situation: Situation) -> int:
        """Count the turns with no new square and no new level of this leg."""
        return min(situation.since_progress, situation.hero.turn - self.since)


def next_leg(situation: Situation, earlier: Leg, deepest: int, items: ItemBeliefs) -> Leg:
    """Take on the first stage that the hero is ready for, or else grow, or at last descend."""
    hero, leg = situation.hero, _choose_leg(situation, earlier, deepest, items)
    same = (leg.goal, leg.finished) == (earlier.goal, earlier.finished)
    staged = leg.goal in (Goal.GROW, *endgame.LATE_GOALS)  # each destination is a new start
    same = same and (not staged or leg.destination == earlier.destination)
    passed = earlier.passed if same else frozenset()
    since = earlier.since if hero.place in passed else hero.turn
    return leg._replace(passed=passed | {hero.place}, since=since)


def _choose_leg(situation: Situation, earlier: Leg, deepest: int, items: ItemBeliefs) -> Leg:
    hero, finished = situation.hero, earlier.finished
    if endgame.has_begun(situation, items):
        return Leg(*late_step(situation, items))
    committed = earlier.goal is Goal.DESCEND and hero.depth >= TOO_FAR_BACK
    dives = committed or _cannot_win(situation, items)
    if items.digger and (dives or hero.xp_level >= MINES_END.xp_level):
        finished |= {MINES_END.name}  # its traps are worth braving only for something to dig with
    stages = [MINES_END] if dives else [it for it in STAGES if hero.xp_level >= it.xp_level]
    ready = [it for it in stages if it.name not in finished and hero.depth < TOO_FAR_BACK]
    for stage in sorted(ready, key=lambda it: it.branch != hero.place[0]):
        place = stage.destination(situation)
        under_way = (earlier.goal, earlier.finished) == (stage.goal, finished)
        lost = under_way and earlier.stuck_for(situation) > 2 * LOST_AFTER
        if place and not lost and (way := way_into(place, situation)):
            return Leg(stage.goal, way, finished)
        finished |= {stage.name}
    if is_castle(situation):
        return Leg(Goal.CASTLE, hero.place, finished)
    if dives or hero.xp_level > len(PACE):
        return Leg(Goal.DESCEND, (Branch.MAIN, BOTTOM), finished)
    depth = PACE[hero.xp_level - 1] + (hero.armor_class <= DEEPER_WITH)
    return Leg(Goal.GROW, (Branch.MAIN, min(max(depth, deepest), depth + MOST_AHEAD)), finished)


def _cannot_win(situation: Situation, items: ItemBeliefs) -> bool:
    """Say whether the hero is too frail or ill armed for the route, or has neither god nor food."""
    hero = situation.hero
    if hero.xp_level < DIVE_FROM or hero.polymorphed:
        return False
    forsaken = situation.attributes.god_angry and not items.meals
    if forsaken or hero.max_hit_points < STURDY * hero.xp_level:
        return True
    weapons = (it for it in situation.pack if it.category is Category.WEAPON)
    return not any(items.wielded_damage(it) > STRONG_BLOW or items.promising(it) for it in weapons)
