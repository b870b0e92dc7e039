"""Walking to a square, which most skills begin with."""

from collections.abc import Callable, Generator
from dataclasses import replace

from rag_agent.memory.memory import Memory
from rag_agent.memory.routes import floats
from rag_agent.observation.dialogue import Command, Reply
from rag_agent.observation.geometry import Position, towards
from rag_agent.observation.glyphs import Terrain
from rag_agent.observation.hero import Plane
from rag_agent.observation.things import RINGS, Attitude
from rag_agent.skills.commands import KICK, LOOK, take_off, use_item
from rag_agent.skills.option import Commands

TRIES = 20  # at one step, such as kicks at a door, before the policy is asked again

ALOFT = Plane.AIR, Plane.FIRE  # where smoke may hide lava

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
    """Move to an adjacent square, past a door, water or a maze's wall. Say whether it worked."""
    level, direction = memory.level, towards(memory.seen.hero.position, square)
    solid = Terrain.ROCK <= level.terrain.item(square) <= Terrain.WALL
    if (solid or level.boulders.item(square)) and (digger := memory.digger()):
        yield use_item(digger, direction)
        if level.terrain.item(square) <= Terrain.WALL or level.boulders.item(square):
            return False
    if (
        level.terrain.item(square) in (Terrain.LIQUID, Terrain.HOLE)
        or memory.seen.hero.place in ALOFT
    ):
        yield from _rise(memory)
        if level.terrain.item(square) == Terrain.LIQUID and not floats(memory.seen.hero):
            return False
    elif level.boulders.item(square) or (
        square in level.locked and level.terrain.item(square) == Terrain.CLOSED_DOOR
    ):
        yield from land(memory)
    littered = square in level.piles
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
    arrived = memory.seen.hero.position == square
    if arrived and littered and floats(memory.seen.hero):  # who is not told what lies there
        yield replace(LOOK, follows=True)
    return arrived


def _rise(memory: Memory) -> Commands:
    """Put on what is known to lift the hero, in place of whatever is in its way."""
    if (floater := memory.floater()) and not floater.worn:
        alike = (
            it
            for it in memory.seen.pack
            if (it.category, it.slot) == (floater.category, floater.slot)
        )
        worn = sorted((it for it in alike if it.worn), key=lambda it: it.name.blessing == "cursed")
        if len(worn) >= (1 if floater.slot else RINGS):
            yield take_off(worn[0])
        yield replace(use_item(floater), follows=True)


def land(memory: Memory) -> Commands:
    """Take off what lifts the hero, if there is ground to land on."""
    floater, hero = memory.floater(), memory.seen.hero
    if floater and floater.worn and memory.level.terrain.item(hero.position) != Terrain.LIQUID:
        yield replace(take_off(floater), follows=True)


def _must_wait(memory: Memory, square: Position) -> bool:
    # A pet that is swapped onto a trap may die of it, and that angers the hero's god.
    on_trap = memory.level.terrain.item(memory.seen.hero.position) >= Terrain.MILD_TRAP
    there = [monster.attitude for monster in memory.seen.monsters if monster.position == square]
    return Attitude.PEACEFUL in there or (on_trap and Attitude.TAME in there)
