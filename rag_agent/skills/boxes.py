"""Getting at what lies in a box, and keeping things in a bag."""

from collections.abc import Iterable
from dataclasses import replace

from rag_agent.memory.item_clues import ItemClues
from rag_agent.memory.memory import Memory
from rag_agent.memory.situation import Situation
from rag_agent.memory.surroundings import LOOT
from rag_agent.observation.dialogue import Command
from rag_agent.observation.geometry import Position, neighbours, towards
from rag_agent.observation.glyphs import Category
from rag_agent.observation.things import Item
from rag_agent.skills.commands import AT_SELF, KICK, LOOK, TIP, use_item
from rag_agent.skills.option import Commands, Option
from rag_agent.skills.skill import SiteSkill, Skill
from rag_agent.skills.walking import TRIES, walk

_FRAIL = Category.POTION, Category.SCROLL


class Loot(Skill):
    """Try to open a tool that lies on the floor and, if it is a container, tip it out."""

    verb, on_foot = "loot", True

    def offer(self, situation: Situation) -> Iterable[Option]:
        tools = (it for it in situation.floor if it.item.category is Category.TOOL)
        return self.on_floor(
            situation, (it for it in tools if it.position not in situation.level.boxes)
        )

    def act(self, option: Option, memory: Memory) -> Commands:
        reply = yield Command(LOOT, (("loot it?", "y"),))
        if any("Do what with" in line for line in reply.window):
            yield Command(TIP, (("here, tip it?", "y"),), follows=True)
            yield LOOK


def _locked_box(situation: Situation) -> Position | None:
    level = situation.level
    locked = (at for at, shut in level.boxes.items() if shut and at in level.piles)
    return min(locked, key=situation.routes.cost, default=None)


class UnlockBox(SiteSkill):
    verb, on_foot = "unlock the box with", True
    from_pack = (Category.TOOL,)

    def site(self, situation: Situation) -> Position | None:
        return _locked_box(situation)

    def act(self, option: Option, memory: Memory) -> Commands:
        assert option.item
        yield use_item(option.item, AT_SELF)


class KickBox(Skill):
    """Kick a locked box until the lock breaks. Glass inside it may break too."""

    verb = "kick the box"

    def offer(self, situation: Situation) -> Iterable[Option]:
        return self.at(situation, _locked_box(situation))

    def run(self, option: Option, memory: Memory) -> Commands:
        box, routes = option.position, memory.routes()
        assert box
        if (yield from walk(memory, min(neighbours(box), key=routes.cost))):
            kick = Command(KICK, (("direction", towards(memory.seen.hero.position, box)),))
            for _ in range(TRIES):
                if not (yield kick).says("THUD", "Thump") or not memory.level.boxes.get(box):
                    return


class Stow(Skill):
    """Put a potion or scroll in a bag that the hero has opened before, safe from fire and water."""

    verb = "stow"

    def offer(self, situation: Situation) -> Iterable[Option]:
        if _bag(situation.pack, situation.clues):
            frail = (it for it in situation.pack if it.category in _FRAIL)
            yield from (Option(self.verb, None, it) for it in frail)

    def act(self, option: Option, memory: Memory) -> Commands:
        yield from _rummage(memory, "put something in", option)


class TakeOut(Skill):
    verb = "take out"

    def offer(self, situation: Situation) -> Iterable[Option]:
        if _bag(situation.pack, situation.clues):
            yield from (Option(self.verb, None, it) for it in situation.clues.stowed.values())

    def act(self, option: Option, memory: Memory) -> Commands:
        yield from _rummage(memory, "take something out", option)


def _bag(pack: tuple[Item, ...], clues: ItemClues) -> Item | None:
    return next((it for it in pack if it.name.base in clues.bags), None) if clues.bags else None


def _rummage(memory: Memory, action: str, option: Option) -> Commands:
    if option.item and (bag := _bag(memory.seen.pack, memory.clues)):
        kind = option.item.name.base.partition(" ")[2]  # which is the same in the plural
        alike = [it for it in memory.clues.stowed.values() if it.category is option.item.category]
        if alike == [option.item]:  # amnesia may have changed its name
            kind = option.item.name.base.partition(" ")[0]
        yield replace(use_item(bag), pick=action, also=("All types", kind))
