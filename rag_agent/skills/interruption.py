"""Decides when a running skill must stop so that the policy can choose again."""

from rag_agent.memory.attributes import ABOUT_TO_FAINT
from rag_agent.memory.memory import Memory
from rag_agent.memory.routes import VETERAN
from rag_agent.observation.geometry import distance
from rag_agent.observation.things import Attitude, Monster
from rag_agent.observation.view import Observation

CLOSE = 3  # each move of a hostile monster within this many squares interrupts


class InterruptCheck:
    """Notices what changes during one command. Create it before, and call `fired` after."""

    def __init__(self, memory: Memory) -> None:
        self._memory, self._before = memory, memory.seen
        self._piles, self._escorted = len(memory.level.piles), memory.escorted

    def fired(self) -> bool:
        memory = self._memory
        was, hero = self._before.hero, memory.seen.hero
        return (
            hero.hit_points < was.hit_points
            or hero.hunger > was.hunger
            or was.turn < memory.attributes.fed_until + ABOUT_TO_FAINT <= hero.turn
            or hero.conditions != was.conditions
            or hero.polymorphed != was.polymorphed
            or hero.place != was.place
            or memory.escorted > self._escorted
            or len(memory.level.piles) > self._piles
            or memory.level.unlisted == hero.position
            or memory.fight.last_blow > was.turn
            or self._monster_came()
        )

    def _monster_came(self) -> bool:
        now = self._memory.seen
        if not (hostile := _hostile(now)):
            return False
        earlier = _hostile(self._before)
        moved = () if self._memory.on_elbereth else (it for it in hostile if it not in earlier)
        return len(hostile) > len(earlier) or any(
            distance(monster.position, now.hero.position) <= CLOSE for monster in moved
        )


def _hostile(seen: Observation) -> list[Monster]:
    """List the foes in view. A veteran heeds only those that are close."""
    hostile = [monster for monster in seen.monsters if monster.attitude is Attitude.HOSTILE]
    if seen.hero.xp_level < VETERAN:
        return hostile
    return [it for it in hostile if distance(it.position, seen.hero.position) <= CLOSE]
