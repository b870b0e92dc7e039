"""Leaving the level by stairs, a hole or a portal."""

from collections.abc import Iterable

from rag_agent.memory.dungeon import Exit
from rag_agent.memory.memory import Memory
from rag_agent.memory.situation import Situation
from rag_agent.observation.dialogue import Command
from rag_agent.observation.geometry import neighbours
from rag_agent.observation.glyphs import Terrain
from rag_agent.skills.option import Commands, Option
from rag_agent.skills.skill import Skill
from rag_agent.skills.walking import walk


class _Leave(Skill):
    grounds: tuple[Terrain, ...]

    def offer(self, situation: Situation) -> Iterable[Option]:
        for ground in self.grounds:
            for at in situation.level.squares(ground):
                way = Exit(at, ground, situation.level.links.get(at))
                yield from (option._replace(exit=way) for option in self.at(situation, at))


class Descend(_Leave):
    verb = "descend"
    grounds = (Terrain.STAIRS_DOWN, Terrain.HOLE)
    command = Command(">")


class Ascend(_Leave):
    verb = "ascend"
    grounds = (Terrain.STAIRS_UP,)
    command = Command("<")

    def offer(self, situation: Situation) -> Iterable[Option]:
        # The stairs out of the dungeon would end the game.
        return super().offer(situation) if situation.hero.depth > 1 else []


class TakePortal(_Leave):
    verb = "take the portal"
    grounds = (Terrain.PORTAL,)

    def run(self, option: Option, memory: Memory) -> Commands:
        assert option.position
        if memory.seen.hero.position == option.position:  # it works only when it is stepped on
            yield from walk(memory, min(neighbours(option.position), key=memory.routes().cost))
        yield from walk(memory, option.position)
