"""Quaffing, reading, applying, and trying a wand on the floor."""

from collections.abc import Iterator

from rag_agent.memory.memory import Memory
from rag_agent.memory.situation import Situation
from rag_agent.observation.glyphs import Category
from rag_agent.skills.commands import LOOK, UP, use
from rag_agent.skills.evasion import write
from rag_agent.skills.option import Commands, Option
from rag_agent.skills.things import in_pack

# If the game asks what to identify: first what lasts, and is dangerous to try.
_WORTH_KNOWING = (Category.AMULET, Category.WAND, Category.RING, Category.POTION, Category.SCROLL)


class Use:
    """Use an item on the hero, in the way of its class."""

    def __init__(self, verb: str, *categories: Category) -> None:
        self.verb, self._categories = verb, categories

    def offer(self, situation: Situation) -> Iterator[Option]:
        return in_pack(self.verb, situation, *self._categories)

    def run(self, option: Option, memory: Memory) -> Commands:
        assert option.item
        others = [it for it in memory.seen.pack if it.unidentified and it != option.item]
        wanted = (it.text for kind in _WORTH_KNOWING for it in others if it.category is kind)
        reading = option.item.category is Category.SCROLL
        # A tool that asks for a direction is pointed where it can hurt no one.
        yield use(option.item, UP, pick=next(wanted, " ") if reading else "")


QUAFF = Use("quaff", Category.POTION)
READ = Use("read", Category.SCROLL, Category.SPELLBOOK)
APPLY = Use("apply", Category.TOOL)
PUT_ON = Use("put on", Category.RING, Category.AMULET)


class EngraveWith:
    """Most wands give themselves away by what they do to writing in the dust."""

    verb = "engrave with"

    def offer(self, situation: Situation) -> Iterator[Option]:
        return in_pack(self.verb, situation, Category.WAND)

    def run(self, option: Option, memory: Memory) -> Commands:
        assert option.item
        yield write("-", "x")
        yield write(option.item.letter, "x", add=True)
        yield LOOK
