"""Getting past rock and water with an item. The policy must know which item can do it."""

from functools import lru_cache

import numpy as np
from scipy import ndimage

from rag_agent.memory.grids import Mask, count_beside
from rag_agent.memory.level import Level
from rag_agent.memory.memory import Memory
from rag_agent.memory.routes import Routes
from rag_agent.memory.situation import Situation
from rag_agent.observation.dialogue import Command
from rag_agent.observation.geometry import COLUMNS, Position, neighbours, towards
from rag_agent.observation.glyphs import Category, Slot, Terrain
from rag_agent.observation.hero import Condition, Hero
from rag_agent.observation.things import Item, worn_in
from rag_agent.skills.commands import DOWN, take_off, use_item
from rag_agent.skills.evasion import read_back
from rag_agent.skills.option import Commands, Option
from rag_agent.skills.skill import SiteSkill
from rag_agent.skills.walking import walk

DIGGERS = (Category.TOOL, Category.WEAPON, Category.WAND)
_CROSSING_AIDS = (Category.RING, Category.POTION, Category.WAND, Category.TOOL)
SEARCH_FIRST = 150  # turns
_UNKNOWN_ROOM = np.ones((9, 13), bool)
_SOFT = (Terrain.FLOOR, Terrain.CORRIDOR)


def dig(option: Option, direction: str, memory: Memory) -> Commands:
    """Use the option's item in a direction, with the shield off if it takes both hands."""
    assert option.item
    reply = yield use_item(option.item, direction)
    shield = worn_in(memory.seen.pack, Slot.SHIELD)
    if shield and reply.says("two-handed", "while wearing a shield"):
        yield take_off(shield)
        yield use_item(option.item, direction)


def _beyond_reach(level: Level, routes: Routes) -> Mask:
    """Return the stairs to which no way is known, or else such unexplored squares."""
    unreached = np.isinf(routes.costs)
    stairs: Mask = (level.terrain == Terrain.STAIRS_DOWN.value) & unreached
    stairs |= (level.terrain == Terrain.STAIRS_UP.value) & unreached
    unknown = level.frontier() & unreached
    new = stairs & ~level.visited
    return (
        new
        if new.any()
        else unknown
        if unknown.any() and level.has(Terrain.LIQUID)
        else stairs
        if stairs.any()
        else unknown
    )


class DigDown(SiteSkill):
    verb, on_foot = "dig down with", True
    from_pack: tuple[Category, ...] = DIGGERS

    def site(self, situation: Situation) -> Position | None:
        level, here = situation.level, situation.hero.position
        if level.hard_floor:
            return None
        if here == level.dug and here not in level.undiggable:
            return here
        sites = ~level.shop
        for at in level.undiggable:
            sites[at] = False
        wet = level.has(Terrain.LIQUID)
        if not wet and sites[here] and level.terrain.item(here) in _SOFT:
            return here
        sites &= (level.terrain == _SOFT[0].value) | (level.terrain == _SOFT[1].value)
        sites &= np.isfinite(situation.routes.costs)
        if wet and sites.any():  # the more water is beside a hole, the likelier it is to fill
            water = count_beside(level.terrain == Terrain.LIQUID.value, 8)
            sites &= water == water[sites].min()
        return situation.routes.nearest(sites)

    def act(self, option: Option, memory: Memory) -> Commands:
        place, sheltered = memory.seen.hero.place, memory.on_elbereth
        yield from dig(option, DOWN, memory)
        if sheltered and memory.seen.hero.place == place:
            yield from read_back(memory)


class ZapWater(DigDown):
    """Where a hole would best be dug, aim a wand at the water that might flood it."""

    verb = "zap the water with"
    from_pack = (Category.WAND,)

    def site(self, situation: Situation) -> Position | None:
        site = super().site(situation) if situation.level.has(Terrain.LIQUID) else None
        return site if site and _water_beside(site, situation.level) else None

    def act(self, option: Option, memory: Memory) -> Commands:
        assert option.item and option.position
        for water in _water_beside(option.position, memory.level)[:1]:
            yield use_item(option.item, towards(option.position, water))


def _water_beside(at: Position, level: Level) -> list[Position]:
    return [it for it in neighbours(at) if level.terrain.item(it) == Terrain.LIQUID]


class Tunnel(SiteSkill):
    """With nothing left to explore, dig one square towards what is out of reach or unseen."""

    verb = "tunnel with"
    from_pack = DIGGERS

    def site(self, situation: Situation) -> Position | None:
        if situation.unexplored is not None or situation.level.hard_walls:
            return None
        gap = _narrowest_gap(situation.level, situation.routes)
        return gap and gap[0]

    def run(self, option: Option, memory: Memory) -> Commands:
        gap = _narrowest_gap(memory.level, memory.routes())
        if gap and (yield from walk(memory, gap[0])):
            (row, column), (far_row, far_column) = gap
            # Dig straight on, since a full pack does not fit through a diagonal gap.
            upright = abs(far_row - row) > abs(far_column - column)
            aim = towards(gap[0], (far_row, column) if upright else (row, far_column))
            yield from dig(option, aim, memory)


def _narrowest_gap(level: Level, routes: Routes) -> tuple[Position, Position] | None:
    """Return the reachable square and the unreachable one that are closest to each other."""
    wanted = _beyond_reach(level, routes)
    if not wanted.any() and level.search_effort() > SEARCH_FIRST:  # make for the unknown
        wanted = _far_from_the_known((level.terrain == Terrain.UNKNOWN.value).tobytes())
    return _closest((np.isfinite(routes.costs) & ~level.shop).tobytes(), wanted.tobytes())


@lru_cache(maxsize=1)  # a hero who has explored a level may spend many decisions on it
def _far_from_the_known(unknown: bytes) -> Mask:
    inner: Mask = ndimage.binary_erosion(_as_mask(unknown), _UNKNOWN_ROOM)
    return inner


def _as_mask(squares: bytes) -> Mask:
    return np.frombuffer(squares, bool).reshape(-1, COLUMNS)


@lru_cache(maxsize=1)
def _closest(reached: bytes, wanted: bytes) -> tuple[Position, Position] | None:
    near, far = np.argwhere(_as_mask(reached)), np.argwhere(_as_mask(wanted))
    if not (len(near) and len(far)):
        return None
    lengths = np.abs(near[:, None] - far).sum(axis=2)
    start, end = divmod(int(lengths.argmin()), len(far))
    return (near.item(start, 0), near.item(start, 1)), (far.item(end, 0), far.item(end, 1))


class Cross(SiteSkill):
    """With nothing left to explore, use an item beside water or lava, and go over if it works."""

    verb = "cross with"

    def site(self, situation: Situation) -> Position | None:
        if situation.unexplored is not None:
            return None
        return next(iter(_crossing(situation.level, situation.hero, situation.routes)), None)

    def items(self, situation: Situation) -> list[Item]:
        return [
            it for it in situation.pack if it.category in _CROSSING_AIDS or it.slot is Slot.FEET
        ]

    def run(self, option: Option, memory: Memory) -> Commands:
        means, way = option.item, _crossing(memory.level, memory.seen.hero, memory.routes())
        assert means
        if not (way and (yield from walk(memory, way[0]))):
            return
        if means.slot and not means.worn and (old := worn_in(memory.seen.pack, means.slot)):
            yield take_off(old)
        if not means.worn:
            yield use_item(means, towards(way[0], way[1]))
        # The game does not say whether footwear works on water, so the only test is to step on it.
        shod = any(it.letter == means.letter and it.worn and it.slot for it in memory.seen.pack)
        for square in way[1:]:
            hero = memory.seen.hero
            afloat = shod or hero.has(Condition.LEVITATING)
            if memory.level.terrain[square] == Terrain.LIQUID and not afloat:
                return
            if any(monster.position == square for monster in memory.seen.monsters):
                return
            yield Command(towards(hero.position, square), follows=True)
            if memory.seen.hero.position != square:
                return


def _crossing(level: Level, hero: Hero, on_foot: Routes) -> list[Position]:
    """Return the shore, the squares of water or lava and the far bank, or [] if not needed."""
    if not (level.has(Terrain.LIQUID) and (wanted := _beyond_reach(level, on_foot)).any()):
        return []
    afloat = Routes(level, hero, bulky=False, afloat=True)
    goal = afloat.nearest(wanted)
    path = [hero.position, *afloat.path(goal)] if goal else []
    shore = max((n for n, at in enumerate(path) if on_foot.reaches(at)), default=len(path))
    for bank in range(shore + 1, len(path)):
        if level.terrain[path[bank]] != Terrain.LIQUID:
            return path[shore : bank + 1] if bank > shore + 1 else []
    return []
