"""The settings that determine a game, apart from the keys pressed."""

from dataclasses import dataclass

from rag_agent.observation.dialogue import Command


@dataclass(frozen=True, slots=True)
class Setup:
    seed: int
    character: str = "@"
    des: str = ""  # a first level, in the language of des files
    # Typed in wizard mode before the agent's first move.
    prelude: tuple[Command, ...] = ()
    crowded: bool = False  # monsters spawn as usual, although there is a prelude
