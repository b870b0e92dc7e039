"""Exploring, searching for hidden doors, and leaving the level by stairs, a hole or a portal."""

from collections.abc import Iterable
from functools import partial

import numpy as np
from scipy import ndimage

from rag_agent.memory.dungeon import Exit
from rag_agent.memory.level import Level
from rag_agent.memory.memory import Memory
from rag_agent.memory.routes import FORBIDDEN_COST, TRAP_COST, Routes
from rag_agent.memory.situation import Situation
from rag_agent.observation.dialogue import Command
from rag_agent.observation.geometry import COLUMNS, Position, neighbours, towards
from rag_agent.observation.glyphs import Category, Terrain
from rag_agent.observation.relics import Relic
from rag_agent.observation.things import Attitude, relics_in
from rag_agent.skills.commands import LOOK, use_item
from rag_agent.skills.option import Commands, Option
from rag_agent.skills.skill import SiteSkill, Skill
from rag_agent.skills.walking import walk

ATTRIBUTES, SPELLS = Command("\x18"), Command("+", follows=True)
SEARCH_TURNS, SEARCHES = 10, 4
NEARBY = 10  # turns of walking
IN_SIGHT = 5, 11  # rows and columns, which a patrol takes to be seen from their middle
LONG_AWAY = 400  # turns


class Look(Skill):
    """Read the hero's role, race and spells, and look underfoot. None of this takes a turn."""

    verb = "look"

    def offer(self, situation: Situation) -> Iterable[Option]:
        hero, read_at = situation.hero, situation.attributes.spells_read_at
        changed = situation.attributes.spells and read_at != (hero.xp_level, hero.armor_class)
        if changed or read_at is None or situation.level.unlisted == hero.position:
            yield Option(self.verb)

    def act(self, option: Option, memory: Memory) -> Commands:
        if memory.level.unlisted == memory.seen.hero.position:
            yield Command(",")  # its menu has pages, and nothing is picked from it
            return
        if not memory.attributes.identity.role:
            yield ATTRIBUTES
            yield LOOK
        yield SPELLS


class Explore(Skill):
    verb = "explore"

    def offer(self, situation: Situation) -> Iterable[Option]:
        return self.at(situation, situation.unexplored)

    def run(self, option: Option, memory: Memory) -> Commands:
        goal = option.position
        while goal and (yield from walk(memory, goal, partial(_explored, memory.level, goal))):
            # Go on while the unknown is right ahead; a longer way is for the policy to weigh.
            goal = memory.unexplored()
            if goal and not 0 < memory.routes().cost(goal) < NEARBY:
                return


def _explored(level: Level, at: Position) -> bool:
    return level.shop[at] or not (at in level.piles or level.borders_unknown(at))


class Search(Skill):
    """Search where the chance of a hidden door or passage is highest for each turn spent."""

    verb = "search"
    command: Command = Command(f"{SEARCH_TURNS}s")

    def offer(self, situation: Situation) -> Iterable[Option]:
        return self.at(situation, _best_search(situation.level, situation.routes))

    def run(self, option: Option, memory: Memory) -> Commands:
        site, known = option.position, memory.level.terrain.tobytes()
        # With nothing in view and nothing found, there is nothing new for the policy to weigh.
        for _ in range(SEARCHES):
            if not (site and (yield from walk(memory, site))):
                return
            yield self.command
            if memory.seen.monsters or memory.level.terrain.tobytes() != known:
                return
            site = _best_search(memory.level, memory.routes())


def _best_search(level: Level, routes: Routes) -> Position | None:
    rates = level.search_prospects() / (routes.costs + 2 * SEARCH_TURNS)
    rates[level.shop | (routes.costs >= FORBIDDEN_COST)] = 0
    best = divmod(int(rates.argmax()), COLUMNS)
    return best if rates[best] else None


class Patrol(Skill):
    """Walk to the part of the level that the hero has been away from for longest."""

    verb = "patrol"

    def offer(self, situation: Situation) -> Iterable[Option]:
        return [] if situation.engulfed else [Option(self.verb)]

    def run(self, option: Option, memory: Memory) -> Commands:
        level, costs, start = memory.level, memory.routes().costs, memory.seen.hero
        away = start.turn - ndimage.maximum_filter(level.stood_on, IN_SIGHT)
        rooms = (level.terrain == Terrain.FLOOR.value) & ~level.shop & (costs < TRAP_COST)
        rates = np.where(rooms, np.minimum(away, LONG_AWAY) / (costs + 2 * NEARBY), 0)
        if rates.any():
            yield from walk(memory, divmod(int(rates.argmax()), COLUMNS))
        if memory.seen.hero.position == start.position:
            yield Search.command


class Unlock(SiteSkill):
    """Try a tool on the nearest locked door. Walking kicks such a door instead."""

    verb = "unlock with"
    from_pack = (Category.TOOL,)

    def site(self, situation: Situation) -> Position | None:
        door = _locked_door(situation.level, situation.hero.position)
        return door and situation.routes.beside(door)

    def run(self, option: Option, memory: Memory) -> Commands:
        assert option.item
        door = _locked_door(memory.level, memory.seen.hero.position)
        if door and (yield from walk(memory, option.position)):
            yield use_item(option.item, towards(memory.seen.hero.position, door))


def _locked_door(level: Level, here: Position) -> Position | None:
    doors = level.locked_doors()
    return min(doors, key=lambda at: abs(at[0] - here[0]) + abs(at[1] - here[1]), default=None)


class Follow(Skill):
    """Keep up with the guard who has come to lead the hero out of a vault."""

    verb = "follow"

    def offer(self, situation: Situation) -> Iterable[Option]:
        for monster in situation.monsters if situation.escorted else ():
            if monster.attitude is Attitude.PEACEFUL:
                yield from self.at(situation, situation.routes.beside(monster.position), monster)

    def act(self, option: Option, memory: Memory) -> Commands:
        if not option.cost:
            yield Command("s")


class _Leave(Skill):
    grounds: tuple[Terrain, ...]

    def offer(self, situation: Situation) -> Iterable[Option]:
        for ground in self.grounds:
            for at in situation.level.squares(ground):
                way = Exit(at, ground, situation.level.links.get(at))
                yield from (option._replace(exit=way) for option in self.at(situation, at))


class Descend(_Leave):
    verb, on_foot = "descend", True
    grounds = (Terrain.STAIRS_DOWN, Terrain.HOLE)
    command = Command(">", (("want to enter?", "y"),))


class Ascend(_Leave):
    verb = "ascend"
    grounds = (Terrain.STAIRS_UP,)
    command = Command("<", (("Still climb?", "y"),))

    def offer(self, situation: Situation) -> Iterable[Option]:
        # Without the Amulet, the stairs out of the dungeon would end the game.
        stays = situation.hero.depth > 1 or Relic.AMULET in relics_in(situation.pack)
        return super().offer(situation) if stays else []


class TakePortal(_Leave):
    verb = "take the portal"
    grounds = (Terrain.PORTAL,)

    def run(self, option: Option, memory: Memory) -> Commands:
        assert option.position
        if memory.seen.hero.position == option.position:  # it works only when it is stepped on
            yield from walk(memory, min(neighbours(option.position), key=memory.routes().cost))
        yield from walk(memory, option.position)
