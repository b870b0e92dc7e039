"""Picking items up and dropping them."""

from collections.abc import Iterable

from rag_agent.memory.memory import Memory
from rag_agent.memory.situation import Situation
from rag_agent.observation.glyphs import Category
from rag_agent.observation.things import Item
from rag_agent.skills.commands import LOOK, drop
from rag_agent.skills.option import Commands, Option
from rag_agent.skills.skill import ItemSkill


class PickUp(ItemSkill):
    verb = "pick up"

    def offer(self, situation: Situation) -> Iterable[Option]:
        return self.on_floor(situation, situation.floor)


class Drop(ItemSkill):
    """Drop an item. In a shop, this sells it."""

    verb = "drop"
    from_pack = tuple(Category)

    def use(self, item: Item, memory: Memory) -> Commands:
        yield drop(item)
        yield LOOK
