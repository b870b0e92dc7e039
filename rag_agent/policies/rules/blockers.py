"""Judge whether a monster bars the way, and has done so for long enough to act."""

from rag_agent.observation.things import Monster
from rag_agent.policies.beliefs.ways import bars_the_way
from rag_agent.policies.rules.assessment import Assessment

# When the hero has been stuck for this long, what bars the way is fought even if striking it
# hurts, even by a hurt hero, and at last even if it paralyses or is peaceful.
PATIENCE, LONG_PATIENCE, DESPAIR = 30, 800, 2500


def must_get_past(monster: Monster, patience: int, now: Assessment) -> bool:
    """Say whether the monster bars the way, and the hero has been stuck for `patience` turns."""
    if now.recovering or (patience >= LONG_PATIENCE and now.arrived):
        return False
    return now.stuck_for >= patience and bars_the_way(monster, now.situation)


def may_scare_off(now: Assessment) -> bool:
    """Say whether one that must not be struck bars the way, and would flee from Elbereth."""
    beside = (it for it in now.danger.foes.values() if it.gap == 1 and it.speed and not it.fearless)
    return any(it.avoided and must_get_past(it.monster, PATIENCE, now) for it in beside)
