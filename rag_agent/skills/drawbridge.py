"""Working a drawbridge, with a tune or a wand."""

from collections.abc import Iterable

from rag_agent.memory.memory import Memory
from rag_agent.memory.situation import Situation
from rag_agent.observation.dialogue import Command
from rag_agent.observation.geometry import neighbours, towards
from rag_agent.observation.glyphs import Category
from rag_agent.skills.commands import use_item
from rag_agent.skills.evasion import read_back
from rag_agent.skills.option import Commands, Option
from rag_agent.skills.skill import Skill


class WorkDrawbridge(Skill):
    """Play a tune beside the drawbridge, or zap it from the bank. Raising it crushes what is on it.

    Each wrong tune gives a clue to the right one.
    """

    verb = "work the drawbridge with"

    def offer(self, situation: Situation) -> Iterable[Option]:
        if not (bridge := situation.level.drawbridge):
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
        bridge, item = memory.level.drawbridge, option.item
        assert bridge and item
        if item.category is Category.WAND:
            yield use_item(item, towards(bridge.bank, bridge.span))
        elif tune := bridge.next_tune():
            playing = ("Improvise", "n"), ("passtune", "y"), ("What tune", tune)
            yield Command("a", (*playing, ("What do you want to", item.letter)))
            yield from read_back(memory)
