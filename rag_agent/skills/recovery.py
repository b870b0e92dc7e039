"""Resting and praying."""

from collections.abc import Iterable

from rag_agent.memory.dungeon import UPWARD
from rag_agent.memory.memory import Memory
from rag_agent.memory.situation import Situation
from rag_agent.observation.dialogue import Command
from rag_agent.observation.geometry import distance
from rag_agent.observation.glyphs import Terrain
from rag_agent.observation.things import Attitude
from rag_agent.skills.evasion import read_back
from rag_agent.skills.option import Commands, Option
from rag_agent.skills.skill import Skill

PRAY = "\xf0"  # Meta-p
RESTED = 0.9  # the share of the hit points at which a rest ends
WATCHFUL_WITHIN = 4  # with a hostile monster this near, a rest lasts one turn
LONG_WAIT = 20  # turns


class Rest(Skill):
    """Search in place, which always moves the clock. On Elbereth, check that the word is whole."""

    verb = "rest"

    def act(self, option: Option, memory: Memory) -> Commands:
        began_on_it = memory.on_elbereth
        while True:
            watchful = _watchful(memory)
            # Dust wears away, and is best written again before a monster at hand has moved.
            yield Command("s" if watchful else "9s")
            if began_on_it:
                yield from read_back(memory)
            exposed = not memory.on_elbereth and (watchful or began_on_it)
            if exposed or memory.seen.hero.health >= RESTED:
                return


class WaitOnStairs(Skill):
    """Let monsters come to the stairs back, from which any fight can be left."""

    verb = "wait on the stairs"

    def offer(self, situation: Situation) -> Iterable[Option]:
        upward = situation.hero.place[0] in UPWARD
        return self.at(
            situation, situation.nearest(Terrain.STAIRS_DOWN if upward else Terrain.STAIRS_UP)
        )

    def act(self, option: Option, memory: Memory) -> Commands:
        while not _watchful(memory):
            yield Command(f"{LONG_WAIT}s")
        yield Command("s")


def _watchful(memory: Memory) -> bool:
    here, bridge = memory.seen.hero.position, memory.level.drawbridge
    if bridge and distance(here, bridge.span) == 1:
        return True
    return any(
        it.attitude is Attitude.HOSTILE and distance(it.position, here) <= WATCHFUL_WITHIN
        for it in memory.seen.monsters
    )


class Pray(Skill):
    verb = "pray"
    command = Command(PRAY, (("sure you want to pray", "y"),))
