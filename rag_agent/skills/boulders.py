"""Pushing Sokoban's boulders by a plan, and breaking a boulder that cannot be pushed."""

from collections.abc import Iterable
from functools import partial

from scipy import ndimage

from rag_agent.memory.level import Level
from rag_agent.memory.memory import PRIZE_LEVEL, Memory
from rag_agent.memory.routes import Routes
from rag_agent.memory.situation import Situation
from rag_agent.memory.sokoban.puzzle import stand
from rag_agent.memory.sokoban.solver import Push
from rag_agent.observation.dialogue import Command
from rag_agent.observation.geometry import STEPS, Position, moved, towards
from rag_agent.observation.glyphs import Category, Terrain
from rag_agent.observation.hero import Branch, Condition, Hero
from rag_agent.skills.obstacles import dig
from rag_agent.skills.option import Commands, Option
from rag_agent.skills.skill import SiteSkill, Skill
from rag_agent.skills.walking import walk

LOOK_AGAIN_AFTER = 30  # turns
_WAIT_FOR_MONSTER = Command("3s")


def _unhindered(level: Level, hero: Hero) -> Routes:
    """Give the routes as they would be with the monsters out of the way."""
    return Routes(level, hero, bulky=False, clear=True)


def _can_reach(level: Level, hero: Hero, routes: Routes, at: Position) -> bool:
    return routes.allows(at) or _unhindered(level, hero).allows(at)


def _next_push(level: Level, hero: Hero, routes: Routes) -> Push | None:
    if hero.has(Condition.HALLUCINATING):
        return None

    return level.puzzle.next_push(
        level.terrain, hero.position, partial(_can_reach, level, hero, routes)
    )


def _beside_a_doubt(level: Level, routes: Routes) -> Position | None:
    stands = filter(None, map(routes.beside, sorted(level.puzzle.doubted)))
    return min(filter(routes.allows, stands), key=routes.cost, default=None)


def _shuts_in(push: Push, end: Position, level: Level) -> bool:
    """Say whether a push would leave no way to a square."""
    free = (level.terrain >= Terrain.CLOSED_DOOR.value) & (level.terrain < Terrain.MILD_TRAP.value)
    free &= ~level.boulders
    free[push.boulder], free[moved(*push)] = True, False
    parts, _ = ndimage.label(free)
    return bool(parts[end] != parts[push.boulder])


def _next_step(level: Level, hero: Hero, routes: Routes) -> tuple[Position | None, str]:
    """Give the square to go to, and the key to type there."""
    if site := _beside_a_doubt(level, routes):
        return site, "s"
    if level.puzzle.doubted and _beside_a_doubt(level, _unhindered(level, hero)):
        return None, ""  # a monster is in the way
    if hero.place != PRIZE_LEVEL:  # where they are mimics, which would spoil the plan
        level.puzzle.trust_strays()
    if not (push := _next_push(level, hero, routes)):
        return None, ""
    # A monster that is shut in behind the boulder would stop it for good, so look first.
    run = level.puzzle.last_run()
    fresh = hero.turn - level.puzzle.looked_on <= LOOK_AGAIN_AFTER
    if run and not (fresh and routes.allows(run[0])) and _shuts_in(push, run[0], level):
        is_open = _can_reach(level, hero, routes, run[0])
        if is_open and not routes.allows(run[0]):
            return None, ""
        if is_open:
            return min(run, key=routes.cost), ":"
    return stand(push) if routes.allows(stand(push)) else None, push.direction


class PushBoulders(Skill):
    """Follow the plan until a hole is filled. If a monster is behind the boulder, wait a little."""

    verb = "push boulders"

    def offer(self, situation: Situation) -> Iterable[Option]:
        if situation.hero.place[0] != Branch.SOKOBAN:
            return []
        return self.at(situation, _next_step(situation.level, situation.hero, situation.routes)[0])

    def run(self, option: Option, memory: Memory) -> Commands:
        level = memory.level
        count = level.boulders.sum()
        while level.boulders.sum() == count:
            site, key = _next_step(level, memory.seen.hero, memory.routes())
            if not (site and (yield from walk(memory, site))):
                return
            yield Command(key)
            if key in STEPS and memory.seen.hero.position == site:
                yield _WAIT_FOR_MONSTER
                return


class BreakBoulder(SiteSkill):
    """Use an item on a boulder that would not move. In Sokoban this brings bad luck.

    There, one that the plan does not need may be broken too, for rocks to throw.
    """

    verb = "break the boulder with"
    from_pack = (Category.TOOL, Category.WEAPON, Category.WAND)

    def offer(self, situation: Situation) -> Iterable[Option]:
        for site in _to_break(situation.level, situation.routes):
            for there in self.at(situation, site):
                yield from (there._replace(item=it) for it in self.items(situation))

    def act(self, option: Option, memory: Memory) -> Commands:
        assert option.position
        if boulder := _to_break(memory.level, memory.routes()).get(option.position):
            yield from dig(option, towards(option.position, boulder), memory)


def _to_break(level: Level, routes: Routes) -> dict[Position, Position]:
    """Give the nearest stuck boulder and the nearest spare one, by the square to stand on."""
    stuck = level.stuck_boulders()
    spare = [(routes.beside(it), it) for it in sorted(level.puzzle.spares())] if stuck else []
    choices = [(at, it) for at, it in spare if at and routes.allows(at)], stuck
    return dict(min(it, key=lambda way: routes.cost(way[0])) for it in choices if it)
