"""Leaving the level by stairs, a hole or a portal."""

from collections.abc import Iterator

from rag_agent.memory.memory import Memory
from rag_agent.memory.situation import Situation
from rag_agent.observation.dialogue import Command
from rag_agent.observation.geometry import neighbours
from rag_agent.observation.glyphs import Terrain
from rag_agent.skills.option import Commands, Option
from rag_agent.skills.walking import going, walk


def _exits(verb: str, situation: Situation, *grounds: Terrain) -> Iterator[Option]:
    for ground in grounds:
        for way in situation.dungeon.exits(situation.hero.place, ground):
            for option in going(verb, situation, way.position):
                yield option._replace(exit=way)


class Descend:
    verb = "descend"

    def offer(self, situation: Situation) -> Iterator[Option]:
        return _exits(self.verb, situation, Terrain.STAIRS_DOWN, Terrain.HOLE)

    def run(self, option: Option, memory: Memory) -> Commands:
        if (yield from walk(memory, option.position)):
            yield Command(">")


class Ascend:
    """The stairs out of the dungeon are not offered: they end the game."""

    verb = "ascend"

    def offer(self, situation: Situation) -> Iterator[Option]:
        if situation.hero.depth > 1:
            yield from _exits(self.verb, situation, Terrain.STAIRS_UP)

    def run(self, option: Option, memory: Memory) -> Commands:
        if (yield from walk(memory, option.position)):
            yield Command("<")


class TakePortal:
    verb = "take the portal"

    def offer(self, situation: Situation) -> Iterator[Option]:
        return _exits(self.verb, situation, Terrain.PORTAL)

    def run(self, option: Option, memory: Memory) -> Commands:
        assert option.position
        if memory.seen.hero.position == option.position:  # it works only when it is stepped on
            yield from walk(memory, min(neighbours(option.position), key=memory.routes().cost))
        yield from walk(memory, option.position)
