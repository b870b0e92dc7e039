"""Judge whether a monster bars the way, and has done so for long enough to act."""

from math import inf

from rag_agent.memory.routes import TRAP_COST
from rag_agent.observation.geometry import neighbours
from rag_agent.observation.glyphs import Terrain
from rag_agent.observation.things import Monster
from rag_agent.policies.rules.assessment import Assessment

# When the hero has been stuck for this long, what bars the way is fought even if striking it
# hurts, even by a hurt hero, and at last even if it paralyses or is peaceful.
PATIENCE, LONG_PATIENCE, DESPAIR = 30, 800, 2500


def must_get_past(monster: Monster, patience: int, now: Assessment) -> bool:
    """Say whether the monster bars the way, and the hero has been stuck for `patience` turns."""
    if now.recovering or (patience >= LONG_PATIENCE and now.arrived):
        return False
    return now.stuck_for >= patience and bars_the_way(monster, now)


def bars_the_way(monster: Monster, now: Assessment) -> bool:
    terrain, routes = now.level.terrain, now.situation.routes
    if terrain.item(monster.position) in (Terrain.STAIRS_UP, Terrain.STAIRS_DOWN):
        return True
    if monster.position in now.level.puzzle.needed():
        return True
    # A square that another monster holds is cut off only if the hero cannot get beside it.
    blocked = set(now.level.monsters.blocked(now.hero.turn))
    held = set(filter(routes.beside, blocked.intersection(neighbours(monster.position))))
    stand = routes.beside(monster.position)
    too_far = routes.cost(stand) + TRAP_COST if stand else inf  # a way round over a trap is none
    return any(
        terrain.item(at) == Terrain.UNKNOWN
        or (
            terrain.item(at) >= Terrain.CLOSED_DOOR
            and routes.cost(at) >= too_far
            and at not in held
        )
        for at in neighbours(monster.position)
    )


def may_scare_off(now: Assessment) -> bool:
    """Say whether one that must not be struck bars the way, and would flee from Elbereth."""
    beside = (it for it in now.danger.foes.values() if it.gap == 1 and it.speed and not it.fearless)
    return any(it.avoided and must_get_past(it.monster, PATIENCE, now) for it in beside)
