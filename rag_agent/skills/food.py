"""Eating, from the pack or off the floor."""

from collections.abc import Iterator

from rag_agent.memory.memory import Memory
from rag_agent.memory.situation import Situation
from rag_agent.observation.dialogue import Command
from rag_agent.observation.glyphs import Category
from rag_agent.skills.commands import LOOK
from rag_agent.skills.option import Commands, Option
from rag_agent.skills.things import in_reach, reach


class Eat:
    verb = "eat"

    def offer(self, situation: Situation) -> Iterator[Option]:
        return in_reach(self.verb, situation, Category.FOOD)

    def run(self, option: Option, memory: Memory) -> Commands:
        assert option.item
        # The game offers each food underfoot in turn before it asks for one from the pack.
        decline, opened_tin = (" here; eat ", "n"), ("Eat it?", "y")
        if option.position is None:
            yield Command("e", (decline, ("want to eat", option.item.letter), opened_tin))
        elif lying := (yield from reach(option, memory)):
            yield Command("e", ((f" {lying.text} here; eat ", "y"), decline, opened_tin))
            yield LOOK
