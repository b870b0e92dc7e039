"""An option is a skill with a target. A skill offers options and carries one out."""

from collections.abc import Generator, Iterable
from typing import NamedTuple, Protocol

from rag_agent.memory.body import Spell
from rag_agent.memory.dungeon import Exit
from rag_agent.memory.memory import Memory
from rag_agent.memory.situation import Situation
from rag_agent.observation.dialogue import Command, Reply
from rag_agent.observation.geometry import Position
from rag_agent.observation.hero import place_name
from rag_agent.observation.things import Item, Monster

# Memory has taken in each reply by the time that the skill receives it.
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
        means = self.item.text if self.item else self.spell.name if self.spell else ""
        if self.monster:
            return (
                f"{self.verb} {means} at {self.monster}" if means else f"{self.verb} {self.monster}"
            )
        if self.exit and self.exit.leads_to:
            return f"{self.verb} to {place_name(self.exit.leads_to)}"
        return f"{self.verb} {means}" if means else self.verb


class Skill(Protocol):
    verb: str

    def offer(self, situation: Situation) -> Iterable[Option]:
        """Every target that the verb applies to, wise or not."""

    def run(self, option: Option, memory: Memory) -> Commands:
        """May be dropped between any two commands, when something interrupts it."""
