"""Pressing on towards a way that has not been seen yet: a portal, an altar or a hidden room."""

from collections.abc import Iterable

from rag_agent.memory.grids import Weights
from rag_agent.memory.level import Level
from rag_agent.memory.memory import Memory
from rag_agent.memory.routes import ForcedRoutes
from rag_agent.memory.situation import Situation
from rag_agent.observation.dialogue import Command
from rag_agent.observation.geometry import COLUMNS, Position, towards
from rag_agent.observation.glyphs import Terrain
from rag_agent.observation.hero import Hero
from rag_agent.observation.things import Attitude
from rag_agent.skills.combat import strike
from rag_agent.skills.commands import LOOK
from rag_agent.skills.obstacles import DIGGERS, dig
from rag_agent.skills.option import Commands, Option
from rag_agent.skills.skill import Skill
from rag_agent.skills.walking import step

FAR = 20  # turns added to every way, so that a far square wins if it is much the likelier


def _way(level: Level, hero: Hero, leads: Weights, afloat: bool, digging: bool) -> list[Position]:
    """List the squares up to the lead that is likeliest for the turns that it takes."""
    routes = ForcedRoutes(level, hero, afloat, digging)
    rates = leads / (routes.costs + FAR)
    return routes.path(divmod(int(rates.argmax()), COLUMNS)) if rates.any() else []


class PressOn(Skill):
    """Make for the likeliest lead through the unknown, and with an item through rock and walls.

    The option's monster is one that stands on the next square. It is struck, or if peaceful waited
    for. To dig at a wall that is too hard also shows that it hides no door.
    """

    verb = "press on"

    def offer(self, situation: Situation) -> Iterable[Option]:
        if situation.leads is None or situation.engulfed:
            return
        level, hero, afloat = situation.level, situation.hero, situation.floater is not None
        tools = [it for it in situation.pack if it.category in DIGGERS]
        for digging, items in ((False, [None]), (True, tools)):
            if way := _way(level, hero, situation.leads, afloat, digging):
                blocker = next((it for it in situation.monsters if it.position == way[0]), None)
                yield from (Option(self.verb, blocker, it, way[-1], len(way)) for it in items)

    def run(self, option: Option, memory: Memory) -> Commands:
        if (blocker := option.monster) and blocker.attitude is not Attitude.TAME:
            aim = towards(memory.seen.hero.position, blocker.position)
            hostile = blocker.attitude is Attitude.HOSTILE
            yield strike(f"F{aim}", blocker.attitude) if hostile else Command("s")
            return
        level, afloat = memory.level, memory.floater() is not None
        while (leads := memory.leads()) is not None and level is memory.level:
            hero = memory.seen.hero
            if not (way := _way(level, hero, leads, afloat, option.item is not None)):
                return
            ground = level.terrain.item(way[0])
            if option.item and (Terrain.ROCK <= ground <= Terrain.WALL or level.boulders[way[0]]):
                yield from dig(option, towards(hero.position, way[0]), memory)
                return
            if ground == Terrain.LIQUID and not afloat:
                yield Command("s")  # for the next bubble of air
            elif not (yield from step(memory, way[0])):
                return
            elif ground == Terrain.ALTAR or (len(way) == 1 and leads[way[0]] == leads.sum()):
                yield LOOK
