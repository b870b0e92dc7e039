"""Walking to a square, which most skills begin with."""

from collections.abc import Callable, Generator

from rag_agent.memory.memory import Memory
from rag_agent.observation.dialogue import Command, Reply
from rag_agent.observation.geometry import Position, towards
from rag_agent.observation.glyphs import Terrain
from rag_agent.observation.things import Attitude
from rag_agent.skills.commands import KICK

TRIES = 20  # at one step, such as kicks at a door, before the policy is asked again

Attempt = Generator[Command, Reply, bool]


def walk(
    memory: Memory, goal: Position | None, done: Callable[[], bool] = lambda: False
) -> Attempt:
    """Follow the cheapest route. Return True on arrival, or as soon as `done` holds."""
    if goal is not None and memory.seen.hero.position != goal:
        for square in memory.routes().path(goal):
            if not (yield from step(memory, square)):
                return False
            if done():
                return True
    return goal in (None, memory.seen.hero.position)


def step(memory: Memory, square: Position) -> Attempt:
    """Move to an adjacent square, opening or kicking a door. Return whether the hero got there."""
    level, direction = memory.level, towards(memory.seen.hero.position, square)
    for _ in range(TRIES):
        # Stepping into a monster would attack it, and that is another option.
        if level.monsters.blocks(square, memory.seen.hero.turn):
            return False
        if _must_wait(memory, square):
            yield Command("s")
            continue
        closed = level.terrain.item(square) == Terrain.CLOSED_DOOR
        if closed and square in level.locked:
            reply = yield Command(KICK, answers=(("direction", direction),))
            if not reply.says("WHAMM", "crashes open", "shatters"):
                return False
        else:
            reply = yield Command(direction)
            if reply.says("bump into a door"):  # one who is blind or clumsy must open it on purpose
                reply = yield Command("o", (("direction", direction),))
            if not (closed and reply.says("The door opens", "The door resists")):
                break
    return memory.seen.hero.position == square


def _must_wait(memory: Memory, square: Position) -> bool:
    # A pet that is swapped onto a trap may die of it, and that angers the hero's god.
    on_trap = memory.level.terrain.item(memory.seen.hero.position) >= Terrain.MILD_TRAP
    there = [monster.attitude for monster in memory.seen.monsters if monster.position == square]
    return Attitude.PEACEFUL in there or (on_trap and Attitude.TAME in there)
