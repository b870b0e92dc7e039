"""Working a drawbridge, with a tune or a wand."""

from collections.abc import Iterable

from rag_agent.memory.drawbridge import Drawbridge
from rag_agent.memory.level import Level
from rag_agent.memory.memory import Memory
from rag_agent.memory.situation import Situation
from rag_agent.observation.dialogue import Command
from rag_agent.observation.geometry import neighbours, towards
from rag_agent.observation.glyphs import Category, Terrain
from rag_agent.observation.hero import Branch, Hero
from rag_agent.skills.commands import use_item
from rag_agent.skills.evasion import read_back
from rag_agent.skills.option import Commands, Option
from rag_agent.skills.skill import Skill


def _bridge(level: Level, hero: Hero) -> Drawbridge | None:
    """Give the Castle's drawbridge, or one that shuts in the nemesis of the Quest."""
    gates = level.squares(Terrain.PORTCULLIS) if hero.place[0] == Branch.QUEST else []
    return Drawbridge.at(gates[0], level.terrain) if gates else level.drawbridge


class WorkDrawbridge(Skill):
    """Play a tune beside the drawbridge, or zap it from the bank. Raising it crushes what is on it.

    Each wrong tune gives a clue to the right one.
    """

    verb = "work the drawbridge with"

    def offer(self, situation: Situation) -> Iterable[Option]:
        if not (bridge := _bridge(situation.level, situation.hero)):
            return
        # The squares beside the bank are out of the line of fire through the gate.
        aside = set(neighbours(bridge.bank)) & set(neighbours(bridge.span))
        sites = {
            Category.WAND: bridge.bank,
            Category.TOOL: min(
                [*sorted(aside), bridge.bank],
                key=lambda at: (
                    not situation.routes.reaches(at),
                    at == bridge.bank,
                    situation.routes.cost(at),
                ),
            ),
        }
        for item in situation.pack:
            for there in self.at(situation, sites.get(item.category)):
                yield there._replace(item=item)

    def act(self, option: Option, memory: Memory) -> Commands:
        bridge, item = _bridge(memory.level, memory.seen.hero), option.item
        if not (bridge and item):
            return
        if item.category is Category.WAND:
            yield use_item(item, towards(bridge.bank, bridge.span))
        elif tune := bridge.next_tune():
            playing = ("Improvise", "n"), ("passtune", "y"), ("What tune", tune)
            yield Command("a", (*playing, ("What do you want to", item.letter)))
            yield from read_back(memory)
