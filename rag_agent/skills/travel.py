"""Looking about, exploring, and searching for hidden ways."""

from collections.abc import Iterator
from functools import partial

from rag_agent.memory.grids import best_value, search_prospects
from rag_agent.memory.level import Level
from rag_agent.memory.memory import Memory
from rag_agent.memory.routes import FORBIDDEN_COST
from rag_agent.memory.situation import Situation
from rag_agent.observation.dialogue import Command
from rag_agent.observation.geometry import COLUMNS, Position, towards
from rag_agent.observation.glyphs import Category
from rag_agent.observation.things import Attitude
from rag_agent.skills.commands import LOOK, use
from rag_agent.skills.option import Commands, Option
from rag_agent.skills.walking import going, walk

ATTRIBUTES, SPELLS = Command("\x18"), Command("+", follows=True)
SEARCH_TURNS = 10
NEARBY = 10  # turns of walking


class Look:
    """Learn who the hero is, how well spells would work, and what lies underfoot. It is free."""

    verb = "look"

    def offer(self, situation: Situation) -> Iterator[Option]:
        hero, body = situation.hero, situation.body
        changed = body.spells and body.spells_read_at != (hero.xp_level, hero.armor_class)
        if changed or body.spells_read_at is None:
            yield Option(self.verb)

    def run(self, option: Option, memory: Memory) -> Commands:
        if not memory.identity.role:
            yield ATTRIBUTES
            yield LOOK
        yield SPELLS


class Explore:
    verb = "explore"

    def offer(self, situation: Situation) -> Iterator[Option]:
        return going(self.verb, situation, situation.unexplored)

    def run(self, option: Option, memory: Memory) -> Commands:
        goal = option.position
        while goal is not None:
            if not (yield from walk(memory, goal, partial(_seen, memory.level, goal))):
                return
            # Go on while the unknown is right ahead; a longer way is for the policy to weigh.
            routes = memory.routes()
            goal = routes.nearest(memory.level.frontier())
            if goal is not None and not 0 < routes.cost(goal) < NEARBY:
                return


def _seen(level: Level, at: Position) -> bool:
    return level.shop[at] or not (at in level.piles or level.borders_unknown(at))


class Search:
    """Search where a hidden door or passage is likeliest for the turns that it takes."""

    verb = "search"

    def offer(self, situation: Situation) -> Iterator[Option]:
        level, costs = situation.level, situation.routes.costs
        prospects = search_prospects(level.terrain, level.searches)
        best = best_value(prospects, costs, 2.0 * SEARCH_TURNS, level.shop, FORBIDDEN_COST)
        return going(self.verb, situation, divmod(best, COLUMNS) if best >= 0 else None)

    def run(self, option: Option, memory: Memory) -> Commands:
        if (yield from walk(memory, option.position)):
            yield Command(f"{SEARCH_TURNS}s")


class Unlock:
    """Try a tool on the nearest locked door. Walking kicks such a door instead."""

    verb = "unlock with"

    def offer(self, situation: Situation) -> Iterator[Option]:
        if door := _locked_door(situation.level, situation.hero.position):
            for tool in situation.pack:
                if tool.category is Category.TOOL:
                    yield from going(self.verb, situation, situation.routes.beside(door), tool)

    def run(self, option: Option, memory: Memory) -> Commands:
        assert option.item
        door = _locked_door(memory.level, memory.seen.hero.position)
        if door and (yield from walk(memory, option.position)):
            yield use(option.item, towards(memory.seen.hero.position, door))


def _locked_door(level: Level, here: Position) -> Position | None:
    doors = level.locked_doors()
    return min(doors, key=lambda at: abs(at[0] - here[0]) + abs(at[1] - here[1]), default=None)


class Follow:
    """Keep up with whoever has come to lead the hero out of a vault."""

    verb = "follow"

    def offer(self, situation: Situation) -> Iterator[Option]:
        for monster in situation.monsters if situation.escorted else ():
            if monster.attitude is Attitude.PEACEFUL:
                for option in going(
                    self.verb, situation, situation.routes.beside(monster.position)
                ):
                    yield option._replace(monster=monster)

    def run(self, option: Option, memory: Memory) -> Commands:
        if option.cost:
            yield from walk(memory, option.position)
        else:
            yield Command("s")
