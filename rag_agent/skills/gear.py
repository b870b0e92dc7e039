"""Wearing armor, wielding a weapon, and advancing the skill with it."""

from collections.abc import Iterable

from rag_agent.memory.memory import Memory
from rag_agent.memory.situation import Situation
from rag_agent.observation.dialogue import Command
from rag_agent.observation.glyphs import Category, Slot
from rag_agent.observation.things import Item, worn_in
from rag_agent.skills.commands import LOOK, drop, take_off, use_item, with_item
from rag_agent.skills.option import Commands, Option
from rag_agent.skills.skill import ItemSkill, Skill

ENHANCE = "\xe5"  # Meta-e
_LAYERS = (Slot.CLOAK, Slot.SUIT, Slot.SHIRT)  # outermost first


class Wear(ItemSkill):
    """Put on a piece of armor, and drop the one that it replaces."""

    verb = "wear"
    from_pack = (Category.ARMOR,)
    from_floor = Category.ARMOR

    def use(self, item: Item, memory: Memory) -> Commands:
        covers = _LAYERS[: _LAYERS.index(item.slot)] if item.slot in _LAYERS else ()
        over = [piece for slot in covers if (piece := worn_in(memory.seen.pack, slot))]
        old = worn_in(memory.seen.pack, item.slot)
        for piece in (*over, old) if old else over:
            yield take_off(piece)
        for piece in (item, *reversed(over)):
            yield use_item(piece)
        now = worn_in(memory.seen.pack, item.slot)
        if old and now and now.letter == item.letter:
            yield drop(old)
            yield LOOK


class TakeOff(ItemSkill):
    verb = "take off"

    def offer(self, situation: Situation) -> Iterable[Option]:
        return [Option(self.verb, None, item) for item in situation.pack if item.worn]

    def use(self, item: Item, memory: Memory) -> Commands:
        yield take_off(item)


class Wield(ItemSkill):
    verb = "wield"
    from_pack = (Category.WEAPON, Category.TOOL)
    from_floor = Category.WEAPON

    def offer(self, situation: Situation) -> Iterable[Option]:
        options = [it for it in super().offer(situation) if it.item and not it.item.wielded]
        # Weapons come first, so that ties go to them.
        return sorted(options, key=lambda it: bool(it.item and it.item.category is Category.TOOL))

    def use(self, item: Item, memory: Memory) -> Commands:
        yield with_item("w", item, ("Wield ", "y"))


class Enhance(Skill):
    """Advance the first skill that the game allows: it is one that the hero has been using."""

    verb = "enhance a skill"
    command = Command(ENHANCE, pick=" ")

    def offer(self, situation: Situation) -> Iterable[Option]:
        return [Option(self.verb)] if situation.body.may_enhance else []
