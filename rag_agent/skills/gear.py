"""Wearing armor and wielding a weapon, from the pack or off the floor, and training with it."""

from collections.abc import Iterator

from rag_agent.memory.memory import Memory
from rag_agent.memory.situation import Situation
from rag_agent.observation.dialogue import Command
from rag_agent.observation.glyphs import Category, Slot
from rag_agent.observation.things import worn_in
from rag_agent.skills.commands import LOOK, drop, take_off, use, with_item
from rag_agent.skills.option import Commands, Option
from rag_agent.skills.things import fetch, in_pack, in_reach

ENHANCE = "\xe5"  # Meta-e
_LAYERS = (Slot.CLOAK, Slot.SUIT, Slot.SHIRT)  # outermost first


class Wear:
    """Put a piece on, in place of the one in its slot, which is left behind."""

    verb = "wear"

    def offer(self, situation: Situation) -> Iterator[Option]:
        return in_reach(self.verb, situation, Category.ARMOR)

    def run(self, option: Option, memory: Memory) -> Commands:
        piece = yield from fetch(option, memory)
        if piece is None:
            return
        covers = _LAYERS[: _LAYERS.index(piece.slot)] if piece.slot in _LAYERS else ()
        over = [item for slot in covers if (item := worn_in(memory.seen.pack, slot))]
        old = worn_in(memory.seen.pack, piece.slot)
        for item in (*over, old) if old else over:
            yield take_off(item)
        for item in (piece, *reversed(over)):
            yield use(item)
        now = worn_in(memory.seen.pack, piece.slot)
        if old and now and now.letter == piece.letter:
            yield drop(old)
            yield LOOK


class TakeOff:
    verb = "take off"

    def offer(self, situation: Situation) -> Iterator[Option]:
        return (Option(self.verb, None, item) for item in situation.pack if item.worn)

    def run(self, option: Option, memory: Memory) -> Commands:
        assert option.item
        yield take_off(option.item)


class Wield:
    verb = "wield"

    def offer(self, situation: Situation) -> Iterator[Option]:
        options = (
            *in_reach(self.verb, situation, Category.WEAPON),
            *in_pack(self.verb, situation, Category.TOOL),
        )
        return (it for it in options if it.item and not it.item.wielded)

    def run(self, option: Option, memory: Memory) -> Commands:
        if weapon := (yield from fetch(option, memory)):
            yield with_item("w", weapon, ("Wield ", "y"))


class Enhance:
    """Advance the first skill that the game allows: it is one that the hero has been using."""

    verb = "enhance a skill"

    def offer(self, situation: Situation) -> Iterator[Option]:
        if situation.body.may_enhance:
            yield Option(self.verb)

    def run(self, option: Option, memory: Memory) -> Commands:
        yield Command(ENHANCE, pick=" ")
