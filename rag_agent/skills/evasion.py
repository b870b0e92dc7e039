"""Keeping monsters off: a step back, a corridor, flight, and Elbereth."""

from collections.abc import Iterator

import numpy as np

from rag_agent.memory.grids import Weights, count_beside
from rag_agent.memory.memory import Memory
from rag_agent.memory.situation import Situation
from rag_agent.memory.surroundings import WARD
from rag_agent.observation.dialogue import Command
from rag_agent.observation.geometry import (
    COLUMNS,
    ROWS,
    Position,
    distance,
    line_of_fire,
    neighbours,
)
from rag_agent.observation.glyphs import Terrain
from rag_agent.observation.hero import Condition
from rag_agent.observation.things import Attitude
from rag_agent.skills.combat import targets
from rag_agent.skills.commands import LOOK
from rag_agent.skills.option import Commands, Option
from rag_agent.skills.walking import going, step, walk

KEEP_AWAY_WITHIN = 3
PRESSED_WITHIN = 6  # squares of a hostile monster, flight and a corridor are on offer
FLIGHT = 15  # turns of running that a flight looks ahead
_ROWS, _COLUMNS = np.indices((ROWS, COLUMNS))
_HALLOWED = (Terrain.ALTAR, Terrain.FOUNTAIN)  # one takes offence at writing, the other shows none


def _pressing(situation: Situation) -> list[Position]:
    here = situation.hero.position
    hostile = (m.position for m in targets(situation) if m.attitude is Attitude.HOSTILE)
    return [at for at in hostile if distance(at, here) <= PRESSED_WITHIN]


def _gaps(foes: list[Position]) -> Weights:
    """For each square, the distance to the nearest foe."""
    gaps = [np.maximum(abs(_ROWS - row), abs(_COLUMNS - column)) for row, column in foes]
    nearest: Weights = np.minimum.reduce(gaps)
    return nearest


def _one_step(option: Option, memory: Memory) -> Commands:
    assert option.position
    if path := memory.routes().path(option.position):
        yield from step(memory, path[0])
    else:
        yield Command("s")


class KeepAway:
    """Take one step that widens the gap."""

    verb = "keep away from"

    def offer(self, situation: Situation) -> Iterator[Option]:
        here = situation.hero.position
        near = [m for m in targets(situation) if distance(here, m.position) <= KEEP_AWAY_WITHIN]
        if not near or situation.engulfed:
            return
        taken = {monster.position for monster in situation.monsters}
        free = [at for at in neighbours(here) if situation.routes.cost(at) < 2 and at not in taken]
        for monster in near:
            gap = distance(here, monster.position)
            if further := [at for at in free if distance(at, monster.position) > gap]:
                # Staying lined up leaves a throw open.
                lined_up = (at for at in further if line_of_fire(at, monster.position) is not None)
                yield Option(self.verb, monster, position=next(lined_up, further[0]), cost=1)

    def run(self, option: Option, memory: Memory) -> Commands:
        return _one_step(option, memory)


class HoldCorridor:
    """Before a group, step towards a square that only two can reach at once, or wait on it."""

    verb = "hold a corridor"

    def offer(self, situation: Situation) -> Iterator[Option]:
        if len(foes := _pressing(situation)) > 1:
            routes = situation.routes
            open_sides = count_beside(situation.level.terrain > Terrain.CLOSED_DOOR.value, 8)
            narrow = (open_sides <= 2) & (routes.costs <= _gaps(foes) + 0.5)
            yield from going(self.verb, situation, routes.nearest(narrow))

    def run(self, option: Option, memory: Memory) -> Commands:
        return _one_step(option, memory)


class Flee:
    """Take one step towards the furthest square that the hero can reach before any foe."""

    verb = "flee"

    def offer(self, situation: Situation) -> Iterator[Option]:
        if foes := _pressing(situation):
            gaps, costs = _gaps(foes), situation.routes.costs
            refuge = np.where((costs < FLIGHT) & (costs < gaps), gaps, 0)
            best = divmod(int(refuge.argmax()), COLUMNS)
            if refuge[best] > gaps[situation.hero.position]:
                yield from going(self.verb, situation, best)

    def run(self, option: Option, memory: Memory) -> Commands:
        return _one_step(option, memory)


class Ward:
    """Write Elbereth in the dust, here or on the next square, and read it back."""

    verb = "write Elbereth"

    def offer(self, situation: Situation) -> Iterator[Option]:
        level, routes, here = situation.level, situation.routes, situation.hero.position
        for at in () if situation.warded else (here, *neighbours(here)):
            writable = level.terrain.item(at) not in _HALLOWED and at not in level.unwritable
            if writable and routes.cost(at) < 2:
                return going(self.verb, situation, at)
        return iter(())

    def run(self, option: Option, memory: Memory) -> Commands:
        if (yield from walk(memory, option.position)):
            yield write("-", WARD)
            yield from read_back(memory)


def read_back(memory: Memory) -> Commands:
    """A blind hero would spend a turn on it, and feel nothing in the dust."""
    if not memory.seen.hero.has(Condition.BLIND):
        yield LOOK


def write(letter: str, words: str, add: bool = False) -> Command:
    """`letter` is that of an item, or a dash for a finger."""
    answers = ("write with", letter), ("add to the current", "y" if add else "n")
    return Command("E", (*answers, ("you wish", ""), (" here?", words)), follows=add)
