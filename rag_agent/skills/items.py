"""Skills that use an item: wearing, wielding, quaffing, reading, eating and carrying."""

from collections.abc import Iterable
from dataclasses import replace

from rag_agent.memory.memory import Memory
from rag_agent.memory.situation import Situation
from rag_agent.observation.dialogue import Command
from rag_agent.observation.glyphs import Category
from rag_agent.observation.things import Item, worn_in, worn_over
from rag_agent.skills.commands import LOOK, UP, drop, engrave, take_off, use_item, with_item
from rag_agent.skills.option import Commands, Option
from rag_agent.skills.skill import ItemSkill, Skill

ENHANCE = "\xe5"  # Meta-e
_DIVISIBLE = Category.FOOD, Category.WEAPON, Category.STONE
FEW = 3  # a stack of no more is dropped whole
# If the game asks what to identify: first what lasts, and is dangerous to try.
_WORTH_KNOWING = (Category.AMULET, Category.WAND, Category.RING, Category.POTION, Category.SCROLL)
# The game offers each food underfoot in turn before it asks for one from the pack.
_EATING_ANSWERS = (" here; eat ", "n"), ("Eat it?", "y")


class Wear(ItemSkill):
    """Put on a piece of armor, and drop the one that it replaces."""

    verb = "wear"
    from_pack = (Category.ARMOR,)
    from_floor = Category.ARMOR

    def use(self, item: Item, memory: Memory) -> Commands:
        over = worn_over(memory.seen.pack, item.slot)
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
        return [Option(self.verb)] if situation.attributes.may_enhance else []


class Use(ItemSkill):
    """Use an item on the hero, with the command for its class."""

    def __init__(self, verb: str, *categories: Category) -> None:
        self.verb, self.from_pack = verb, categories

    def use(self, item: Item, memory: Memory) -> Commands:
        others = [it for it in memory.seen.pack if it.unidentified and it != item]
        wanted = [it.text for kind in _WORTH_KNOWING for it in others if it.category is kind]
        picks = (*wanted, " ") if item.category is Category.SCROLL else ()
        # A tool that asks for a direction is pointed where it can hurt no one.
        command = use_item(item, UP, *picks)
        wands = (it for it in memory.seen.pack if it.name.base in memory.clues.granting)
        charge = [("want to charge?", it.letter) for it in wands if not memory.clues.recharged]
        yield replace(command, answers=(*charge, *command.answers))


class EngraveWith(ItemSkill):
    """Write in the dust and add to it with a wand. Most wands show their kind by the effect."""

    verb = "engrave with"
    from_pack = (Category.WAND,)

    def use(self, item: Item, memory: Memory) -> Commands:
        yield engrave("-", "x")
        yield engrave(item.letter, "x", add=True)
        yield LOOK


class Eat(ItemSkill):
    verb = "eat"
    from_pack = (Category.FOOD,)
    from_floor = Category.FOOD

    def use(self, item: Item, memory: Memory) -> Commands:
        yield Command("e", (*_EATING_ANSWERS, ("want to eat", item.letter)))

    def use_from_floor(self, item: Item, memory: Memory) -> Commands:
        yield Command("e", ((f" {item.text} here; eat ", "y"), *_EATING_ANSWERS))
        yield LOOK


class PickUp(ItemSkill):
    verb = "pick up"

    def offer(self, situation: Situation) -> Iterable[Option]:
        return self.on_floor(situation, situation.floor)


class Drop(ItemSkill):
    """Drop an item, or if laden half a stack of food or missiles. In a shop, this sells it."""

    verb = "drop"
    from_pack = tuple(Category)

    def use(self, item: Item, memory: Memory) -> Commands:
        divides = item.category in _DIVISIBLE and not item.for_sale
        halve = divides and memory.seen.hero.burden and item.name.count > FEW
        yield drop(item, item.name.count // 2 if halve else None)
        yield LOOK
