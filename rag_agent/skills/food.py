"""Eating, from the pack or off the floor."""

from rag_agent.memory.memory import Memory
from rag_agent.observation.dialogue import Command
from rag_agent.observation.glyphs import Category
from rag_agent.observation.things import Item
from rag_agent.skills.commands import LOOK
from rag_agent.skills.option import Commands
from rag_agent.skills.skill import ItemSkill

# The game offers each food underfoot in turn before it asks for one from the pack.
_ANSWERS = (" here; eat ", "n"), ("Eat it?", "y")


class Eat(ItemSkill):
    verb = "eat"
    from_pack = (Category.FOOD,)
    from_floor = Category.FOOD

    def use(self, item: Item, memory: Memory) -> Commands:
        yield Command("e", (*_ANSWERS, ("want to eat", item.letter)))

    def use_from_floor(self, item: Item, memory: Memory) -> Commands:
        yield Command("e", ((f" {item.text} here; eat ", "y"), *_ANSWERS))
        yield LOOK
