"""Keeping monsters off: stepping back, holding a corridor, fleeing and writing Elbereth."""

from collections.abc import Iterable

import numpy as np

from rag_agent.memory.fight import ATTACK_REMEMBERED
from rag_agent.memory.grids import Weights, count_beside
from rag_agent.memory.memory import Memory
from rag_agent.memory.situation import Situation
from rag_agent.memory.surroundings import ELBERETH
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
from rag_agent.skills.commands import LOOK, engrave
from rag_agent.skills.option import Commands, Option
from rag_agent.skills.skill import Skill
from rag_agent.skills.walking import step

KEEP_AWAY_WITHIN = 3
THREAT_WITHIN = 6  # with a hostile monster this near, flight and a corridor are on offer
FALL_BACK = 6  # steps to a corridor that a foe may reach first
COVER = 8  # squares, as far as most shots go
FLIGHT = 15  # turns of running that a flight looks ahead
_ROWS, _COLUMNS = np.indices((ROWS, COLUMNS))
# Writing on an altar angers its god, and nothing can be written on a fountain.
_UNWRITABLE = Terrain.ALTAR, Terrain.FOUNTAIN


def _threats(situation: Situation) -> list[Position]:
    here = situation.hero.position
    hostile = (m.position for m in targets(situation) if m.attitude is Attitude.HOSTILE)
    return [at for at in hostile if distance(at, here) <= THREAT_WITHIN]


def _gaps(foes: list[Position]) -> Weights:
    """Return each square's distance to the nearest foe."""
    gaps = [np.maximum(abs(_ROWS - row), abs(_COLUMNS - column)) for row, column in foes]
    nearest: Weights = np.minimum.reduce(gaps)
    return nearest


class _OneStep(Skill):
    """Takes one step towards the option's position, or waits a turn on it."""

    def run(self, option: Option, memory: Memory) -> Commands:
        assert option.position
        if path := memory.routes().path(option.position):
            yield from step(memory, path[0])
        else:
            yield Command("s")


class KeepAway(_OneStep):
    """Take one step away from a monster."""

    verb = "keep away from"

    def offer(self, situation: Situation) -> Iterable[Option]:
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


class HoldCorridor(_OneStep):
    """Against a group, make for a square that only two monsters can reach at once."""

    verb = "hold a corridor"

    def offer(self, situation: Situation) -> Iterable[Option]:
        foes, routes = _threats(situation), situation.routes
        if len(foes) > 1 or len(situation.fight.tracks) > 2:
            open_sides = count_beside(situation.level.terrain > Terrain.CLOSED_DOOR.value, 8)
            narrow = (open_sides <= 2) & (routes.costs < FALL_BACK + 1)
            first = (open_sides <= 2) & (routes.costs <= _gaps(foes) + 0.5) if foes else narrow
            yield from self.at(situation, routes.nearest(first) or routes.nearest(narrow))


class Flee(_OneStep):
    """Make for the furthest square that the hero can reach before any foe."""

    verb = "flee"

    def offer(self, situation: Situation) -> Iterable[Option]:
        if foes := _threats(situation):
            gaps, costs = _gaps(foes), situation.routes.costs
            refuge = np.where((costs < FLIGHT) & (costs < gaps), gaps, 0)
            best = divmod(int(refuge.argmax()), COLUMNS)
            if refuge[best] > gaps[situation.hero.position]:
                yield from self.at(situation, best)


class TakeCover(Skill):
    """Go well away from where a shot or a cloud did harm, and out of line with every known foe."""

    verb = "take cover"

    def offer(self, situation: Situation) -> Iterable[Option]:
        fight, costs = situation.fight, situation.routes.costs
        if situation.hero.turn - fight.wounded_from_afar > ATTACK_REMEMBERED:
            return []
        dangers = [fight.wounded_at, *fight.tracks]
        merit = np.minimum(_gaps(dangers), COVER) - costs / 3
        for row, column in dangers:
            rows, columns = abs(_ROWS - row), abs(_COLUMNS - column)
            merit[(rows == 0) | (columns == 0) | (rows == columns)] -= 2
        merit[(costs < 1) | (costs > FLIGHT) | ~situation.level.visited] = -np.inf
        best = divmod(int(merit.argmax()), COLUMNS)
        return self.at(situation, best if np.isfinite(merit[best]) else None)


class WriteElbereth(Skill):
    """Write Elbereth in the dust, here or on the next square, and read it back."""

    verb = "write Elbereth"

    def offer(self, situation: Situation) -> Iterable[Option]:
        level, routes, here = situation.level, situation.routes, situation.hero.position
        for at in () if situation.on_elbereth else (here, *neighbours(here)):
            writable = level.terrain.item(at) not in _UNWRITABLE and at not in level.unwritable
            if writable and routes.cost(at) < 2:
                return self.at(situation, at)
        return []

    def act(self, option: Option, memory: Memory) -> Commands:
        yield engrave("-", ELBERETH)
        yield from read_back(memory)


def read_back(memory: Memory) -> Commands:
    """Read what is written underfoot, unless blind: that takes a turn, and dust cannot be felt."""
    if not memory.seen.hero.has(Condition.BLIND):
        yield LOOK
