"""Quaffing, reading, applying, putting on, and testing a wand by engraving."""

from rag_agent.memory.memory import Memory
from rag_agent.observation.glyphs import Category
from rag_agent.observation.things import Item
from rag_agent.skills.commands import LOOK, UP, engrave, use_item
from rag_agent.skills.option import Commands
from rag_agent.skills.skill import ItemSkill

# If the game asks what to identify: first what lasts, and is dangerous to try.
_WORTH_KNOWING = (Category.AMULET, Category.WAND, Category.RING, Category.POTION, Category.SCROLL)


class Use(ItemSkill):
    """Use an item on the hero, with the command for its class."""

    def __init__(self, verb: str, *categories: Category) -> None:
        self.verb, self.from_pack = verb, categories

    def use(self, item: Item, memory: Memory) -> Commands:
        others = [it for it in memory.seen.pack if it.unidentified and it != item]
        wanted = (it.text for kind in _WORTH_KNOWING for it in others if it.category is kind)
        # A tool that asks for a direction is pointed where it can hurt no one.
        yield use_item(item, UP, pick=next(wanted, " ") if item.category is Category.SCROLL else "")


QUAFF = Use("quaff", Category.POTION)
READ = Use("read", Category.SCROLL, Category.SPELLBOOK)
APPLY = Use("apply", Category.TOOL)
PUT_ON = Use("put on", Category.RING, Category.AMULET)


class EngraveWith(ItemSkill):
    """Write in the dust and add to it with a wand. Most wands show their kind by the effect."""

    verb = "engrave with"
    from_pack = (Category.WAND,)

    def use(self, item: Item, memory: Memory) -> Commands:
        yield engrave("-", "x")
        yield engrave(item.letter, "x", add=True)
        yield LOOK
