"""Getting at what lies in a box."""

from collections.abc import Iterable

from rag_agent.memory.memory import Memory
from rag_agent.memory.situation import Situation
from rag_agent.memory.surroundings import LOOT
from rag_agent.observation.dialogue import Command
from rag_agent.observation.geometry import Position, neighbours, towards
from rag_agent.observation.glyphs import Category
from rag_agent.skills.commands import AT_SELF, KICK, LOOK, TIP, use_item
from rag_agent.skills.option import Commands, Option
from rag_agent.skills.skill import SiteSkill, Skill
from rag_agent.skills.walking import TRIES, walk


class Loot(Skill):
    """Try to open a tool that lies on the floor and, if it is a container, tip it out."""

    verb = "loot"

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
    verb = "unlock the box with"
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
