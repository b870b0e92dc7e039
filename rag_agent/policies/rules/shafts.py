"""Get below a level of islands without digging on it.

A hole beside water floods at least half of the time, which rusts armor, blanks scrolls and wears
the island away. But one fall in four through a hole that is already there goes two levels or more.
So the hero climbs back up, digs there, and jumps in until it has passed the water.
"""

from rag_agent.memory.grids import count_beside
from rag_agent.memory.level import Level
from rag_agent.memory.routes import TRAP_COST
from rag_agent.observation.glyphs import Category, Terrain
from rag_agent.observation.hero import Branch
from rag_agent.policies.rules.assessment import Assessment
from rag_agent.policies.rules.route import LOST_AFTER


def turns_back(now: Assessment) -> bool:
    """Say whether a hero who is bound downwards has no dry square to dig on, and can go back up."""
    level, routes, (branch, number) = now.level, now.situation.routes, now.hero.place
    if not (_falls_by_choice(now) and level.has(Terrain.LIQUID)) or level.hard_floor:
        return False
    dry = count_beside(level.terrain == Terrain.LIQUID.value, 8) == 0
    if (dry & (level.terrain == Terrain.FLOOR.value) & (routes.costs < TRAP_COST)).any():
        return False
    stairs = now.situation.nearest(Terrain.STAIRS_UP)
    way_up = (stairs and routes.cost(stairs) < TRAP_COST) or now.situation.unexplored
    return bool(way_up) and _can_drop(now.situation.dungeon.get((branch, number - 1)), now)


def came_back(now: Assessment) -> bool:
    """Say whether the hero has climbed up here from the water, and has a hole to leave by."""
    branch, number = now.hero.place
    below = now.situation.dungeon.get((branch, number + 1))
    wet = below is not None and below.has(Terrain.LIQUID)
    return wet and _falls_by_choice(now) and _can_drop(now.level, now)


def _falls_by_choice(now: Assessment) -> bool:
    free = now.diving and not now.situation.floater and now.stuck_for < LOST_AFTER
    return free and now.hero.place[0] == Branch.MAIN


def _can_drop(level: Level | None, now: Assessment) -> bool:
    items = now.items
    wands = (it for it in now.situation.pack if it.category is Category.WAND)
    digs = items.digger or any(items.digs(it) and not items.spent(it) for it in wands)
    return bool(digs or (level and level.has(Terrain.HOLE)))
