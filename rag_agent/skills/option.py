"""An option is a skill with a target: one of the things that a policy chooses between."""

from collections.abc import Generator
from typing import NamedTuple

from rag_agent.memory.attributes import Spell
from rag_agent.memory.dungeon import Exit
from rag_agent.observation.dialogue import Command, Reply
from rag_agent.observation.geometry import Position
from rag_agent.observation.hero import place_name
from rag_agent.observation.things import Item, Monster

# What a running skill yields. Memory has taken in each reply before the skill receives it.
Commands = Generator[Command, Reply, None]


class Option(NamedTuple):
    verb: str
    monster: Monster | None = None
    item: Item | None = None
    position: Position | None = None  # where the hero must go for it
    cost: int = 0  # of getting there, in turns
    age: int | None = None  # of a corpse, if known
    spell: Spell | None = None
    exit: Exit | None = None

    def __str__(self) -> str:
        if self.exit and self.exit.leads_to:
            return f"{self.verb} to {place_name(self.exit.leads_to)}"
        means = self.item.text if self.item else self.spell.name if self.spell else ""
        if means and self.monster:
            return f"{self.verb} {means} at {self.monster}"
        return f"{self.verb} {means or self.monster or ''}".rstrip()
