"""Picking things up and dropping them, and what the skills that fetch a thing have in common."""

from collections.abc import Generator, Iterable, Iterator

from rag_agent.memory.memory import Memory
from rag_agent.memory.situation import FloorItem, Situation
from rag_agent.observation.dialogue import Command, Reply
from rag_agent.observation.glyphs import Category
from rag_agent.observation.things import Item
from rag_agent.skills.commands import LOOK, drop
from rag_agent.skills.option import Commands, Option
from rag_agent.skills.walking import walk

Fetching = Generator[Command, Reply, Item | None]


# The pack seldom changes between decisions, and its options are most of those on offer.
_offered: dict[tuple[str, tuple[Category, ...]], tuple[tuple[Item, ...], list[Option]]] = {}


def in_pack(verb: str, situation: Situation, *categories: Category) -> Iterator[Option]:
    """Each item of these classes, or else of any, that is not being worn."""
    pack, options = _offered.get((verb, categories), (None, []))
    if pack is not situation.pack:
        loose = (item for item in situation.pack if not item.worn)
        options = [
            Option(verb, None, it) for it in loose if it.category in categories or not categories
        ]
        _offered[verb, categories] = situation.pack, options
    return iter(options)


def on_floor(verb: str, situation: Situation, things: Iterable[FloorItem]) -> Iterator[Option]:
    for item, position, cost, age in () if situation.engulfed else things:
        if cost < float("inf"):
            yield Option(verb, None, item, position, int(cost), age)


def in_reach(verb: str, situation: Situation, category: Category) -> Iterator[Option]:
    yield from in_pack(verb, situation, category)
    yield from on_floor(
        verb, situation, (it for it in situation.floor if it.item.category is category)
    )


def reach(option: Option, memory: Memory) -> Fetching:
    """Walk to an item and give it as it looks from there, unless it turns out to be a shop's."""
    wanted = option.item
    assert wanted and option.position
    if not (yield from walk(memory, option.position)):
        return None
    return next(
        (it for it in memory.level.piles.get(option.position, ()) if _alike(it, wanted)), None
    )


def fetch(option: Option, memory: Memory) -> Fetching:
    """Get the option's item into the pack, and give it as it is there."""
    if option.position is None:
        return option.item
    lying = yield from reach(option, memory)
    return (yield from lift(lying, memory)) if lying else None


def lift(lying: Item, memory: Memory) -> Fetching:
    """The game asks before the load becomes a burden, and is told no."""
    before = {(item.letter, item.name.count) for item in memory.seen.pack}
    yield Command(",", pick=lying.text)
    yield LOOK
    return next((it for it in memory.seen.pack if (it.letter, it.name.count) not in before), None)


def _alike(a: Item, b: Item) -> bool:
    return (a.name.base, a.name.form, a.for_sale) == (b.name.base, b.name.form, b.for_sale)


class PickUp:
    verb = "pick up"

    def offer(self, situation: Situation) -> Iterator[Option]:
        return on_floor(self.verb, situation, situation.floor)

    def run(self, option: Option, memory: Memory) -> Commands:
        yield from fetch(option, memory)


class Drop:
    """In a shop, this sells."""

    verb = "drop"

    def offer(self, situation: Situation) -> Iterator[Option]:
        return in_pack(self.verb, situation)

    def run(self, option: Option, memory: Memory) -> Commands:
        assert option.item
        yield drop(option.item)
        yield LOOK
