"""The base classes of the skills: most walk to a square, and then type a command or use an item."""

from collections.abc import Iterable, Iterator
from math import inf
from operator import attrgetter

from rag_agent.memory.memory import Memory
from rag_agent.memory.situation import FloorItem, Situation
from rag_agent.observation.dialogue import Command
from rag_agent.observation.geometry import Position
from rag_agent.observation.glyphs import Category, Terrain
from rag_agent.observation.things import Item, Monster
from rag_agent.skills.commands import LOOK
from rag_agent.skills.option import Commands, Option
from rag_agent.skills.walking import land, walk


class Skill:
    """Offers the options of one verb, and carries out the one that the policy chooses."""

    verb: str
    on_foot = False  # it cannot be done while floating
    command: Command | None = None  # typed on arrival, unless `act` is overridden

    def offer(self, situation: Situation) -> Iterable[Option]:
        """List an option for every target that the verb applies to, wise or not."""
        return [Option(self.verb)]

    def run(self, option: Option, memory: Memory) -> Commands:
        """Yield the option's commands. The agent may stop this between any two of them."""
        if (yield from walk(memory, option.position)):
            if self.on_foot and option.position:
                yield from land(memory)
            yield from self.act(option, memory)

    def act(self, option: Option, memory: Memory) -> Commands:
        """Yield the commands to type once the hero is at the option's position."""
        if self.command:
            yield self.command

    def at(
        self, situation: Situation, site: Position | None, monster: Monster | None = None
    ) -> list[Option]:
        """Return the option of acting at `site`, or no option if the hero cannot get there."""
        if site is None or situation.engulfed or not situation.routes.reaches(site):
            return []
        return [Option(self.verb, monster, None, site, int(situation.routes.cost(site)))]

    def on_floor(self, situation: Situation, items: Iterable[FloorItem]) -> Iterator[Option]:
        """Yield an option for each of these items that the hero can get to."""
        for item, position, cost, age in () if situation.engulfed else items:
            if cost < inf:
                yield Option(self.verb, None, item, position, int(cost), age)


class ItemSkill(Skill):
    """Uses an item that is in the pack and not worn, or that lies on the floor."""

    from_pack: tuple[Category, ...] = ()  # the classes of item that it is offered for
    from_floor: Category | None = None
    on_foot = True
    # The pack seldom changes between decisions, and its options are most of those on offer.
    _cached: tuple[tuple[Item, ...], list[Option]] = (), []

    def offer(self, situation: Situation) -> Iterable[Option]:
        pack, options = self._cached
        if pack is not situation.pack:
            loose = (it for it in situation.pack if it.category in self.from_pack and not it.worn)
            options = [Option(self.verb, None, item) for item in loose]
            self._cached = situation.pack, options
        if not self.from_floor:
            return options
        lying = (it for it in situation.floor if it.item.category is self.from_floor)
        return [*options, *self.on_floor(situation, lying)]

    def act(self, option: Option, memory: Memory) -> Commands:
        assert option.item
        if option.position is None:
            yield from self.use(option.item, memory)
        elif lying := _find(option.item, memory.level.piles.get(option.position, ())):
            yield from self.use_from_floor(lying, memory)

    def use(self, item: Item, memory: Memory) -> Commands:
        """Yield the commands that use an item of the pack."""
        yield from ()

    def use_from_floor(self, item: Item, memory: Memory) -> Commands:
        """Pick up an item underfoot and use it. If it is a burden, something can be dropped."""
        before = {(it.letter, it.name.count) for it in memory.seen.pack}
        yield Command(",", (("a little trouble", "y"),), pick=item.text)
        yield LOOK
        gained = (it for it in memory.seen.pack if (it.letter, it.name.count) not in before)
        if lifted := next(gained, None):
            yield from self.use(lifted, memory)


def _find(wanted: Item, pile: tuple[Item, ...]) -> Item | None:
    """Find an item that was seen from afar in its pile, unless it proves a shop's, or named."""
    looks = attrgetter("name.base", "name.form", "name.nickname", "for_sale")
    return next((it for it in pile if looks(it) == looks(wanted)), None)


class SiteSkill(Skill):
    """Takes an item of the pack to one square, such as an altar or a door, and uses it there."""

    from_pack: tuple[Category, ...] = ()
    ground: Terrain  # the site is the nearest square of this kind, unless `site` is overridden

    def site(self, situation: Situation) -> Position | None:
        return situation.nearest(self.ground)

    def items(self, situation: Situation) -> list[Item]:
        return [item for item in situation.pack if item.category in self.from_pack]

    def offer(self, situation: Situation) -> Iterable[Option]:
        for there in self.at(situation, self.site(situation)):
            for item in self.items(situation):
                yield Option(self.verb, None, item, there.position, there.cost)
