"""Using shops, temples, altars and fountains."""

from collections.abc import Iterable

from rag_agent.memory.memory import Memory
from rag_agent.memory.situation import Situation
from rag_agent.memory.surroundings import CHAT, priest_at
from rag_agent.observation.dialogue import Command
from rag_agent.observation.geometry import Position, distance, towards
from rag_agent.observation.glyphs import SHUFFLED, Category, Terrain
from rag_agent.observation.things import Item
from rag_agent.skills.commands import LOOK, drop
from rag_agent.skills.option import Commands, Option
from rag_agent.skills.skill import ItemSkill, SiteSkill, Skill

DIP = "\xe4"  # Meta-d
_CURSE_MATTERS = {*SHUFFLED, Category.TOOL} - {Category.WAND}
PROTECTION_PRICE = 400  # gold for each experience level


class Browse(Skill):
    """Step on the goods of a shop, to learn their prices."""

    verb = "browse"

    def offer(self, situation: Situation) -> Iterable[Option]:
        level = situation.level
        if level.shop.any() and not level.shop_barred:
            wanted = level.littered & level.shop & ~level.visited
            yield from self.at(situation, situation.routes.nearest(wanted))


class Buy(ItemSkill):
    verb = "buy"

    def offer(self, situation: Situation) -> Iterable[Option]:
        gold = 0 if situation.level.shop_barred else situation.hero.gold
        affordable = (it for it in situation.goods if (it.item.price or 0) <= gold)
        return self.on_floor(situation, affordable)

    def use(self, item: Item, memory: Memory) -> Commands:
        yield Command("p", (("Itemized", "n"), ("Pay?", "y")), follows=True)


def untested_on_altar(pack: tuple[Item, ...], altar_tested: set[tuple[str, str]]) -> list[Item]:
    """Return the items for which a curse would matter, and whose blessing is not yet known."""
    return [
        item
        for item in pack
        if (item.slot or item.category in _CURSE_MATTERS)
        and not (
            item.name.blessing
            or item.worn
            or item.wielded
            or (item.letter, item.name.base) in altar_tested
        )
    ]


class LayOnAltar(SiteSkill):
    """Lay an item on an altar, which shows whether it is blessed or cursed, and take it back."""

    verb = "lay on the altar"

    def site(self, situation: Situation) -> Position | None:
        return next(iter(situation.level.squares(Terrain.ALTAR)), None)

    def items(self, situation: Situation) -> list[Item]:
        return untested_on_altar(situation.pack, situation.clues.altar_tested)

    def act(self, option: Option, memory: Memory) -> Commands:
        assert option.item and option.position
        yield drop(option.item)
        yield LOOK
        dropped = all(held.letter != option.item.letter for held in memory.seen.pack)
        if dropped and (pile := memory.level.piles.get(option.position)):
            yield Command(",", (("Continue", "y"),), pick=pile[0].text, follows=True)
            yield LOOK


class Donate(Skill):
    """Give the priest of a temple the sum that buys divine protection."""

    verb = "donate"

    def offer(self, situation: Situation) -> Iterable[Option]:
        hero, level = situation.hero, situation.level
        if level.temple and hero.gold >= PROTECTION_PRICE * hero.xp_level:
            altar = situation.nearest(Terrain.ALTAR)
            priest = altar and priest_at(altar, situation.monsters)
            yield from self.at(situation, situation.routes.beside(priest) if priest else altar)

    def act(self, option: Option, memory: Memory) -> Commands:
        hero = memory.seen.hero
        altar = min(memory.level.squares(Terrain.ALTAR), key=memory.routes().cost, default=None)
        priest = altar and priest_at(altar, memory.seen.monsters)
        if priest and distance(priest, hero.position) == 1:
            gift = ("How much", str(PROTECTION_PRICE * hero.xp_level))
            yield Command(CHAT, (("direction", towards(hero.position, priest)), gift))
        else:
            yield Command("s")


class Dip(SiteSkill):
    verb = "dip in the fountain"
    from_pack = (Category.WEAPON,)
    ground = Terrain.FOUNTAIN

    def act(self, option: Option, memory: Memory) -> Commands:
        assert option.item
        yield Command(DIP, (("into the fountain", "y"), ("want to dip?", option.item.letter)))
