"""The squares that monsters block, including those of monsters that have just gone out of view."""

from dataclasses import dataclass

from rag_agent.observation.geometry import Position, distance
from rag_agent.observation.things import Attitude, Monster
from rag_agent.observation.view import Observation

# A monster that stood still is assumed to stay as long again, within these bounds. Otherwise one
# that blocks a dark corridor would be forgotten, and walked up to, every other step.
STAYS_AT_LEAST, STAYS_AT_MOST = 25, 200
FORGOTTEN_AFTER = 300  # turns
# A peaceful monster is expected to make way, until it has been waited for this many times.
WAITS = 3


@dataclass(slots=True)
class _Sighting:
    monster: Monster
    first: int  # the first and the last turn on which it was seen there
    last: int
    waits: int = 0
    last_wait: int = 0

    def blocks(self, turn: int) -> bool:
        stood = self.last - self.first
        # A shopkeeper who stands so long is only keeping his post.
        asleep = stood > STAYS_AT_MOST and not self.monster.human
        if self.monster.attitude is Attitude.PEACEFUL and not asleep:
            return self.waits > WAITS and turn - self.last_wait < STAYS_AT_LEAST
        return turn == self.last or turn - self.last < min(STAYS_AT_LEAST + stood, STAYS_AT_MOST)


class Blockers:
    def __init__(self) -> None:
        self._at: dict[Position, _Sighting] = {}
        self._blocked: tuple[int, list[Position]] | None = None  # cached, with its turn

    def see(self, seen: Observation) -> None:
        turn, here = seen.hero.turn, seen.hero.position
        if not (seen.monsters or self._at):
            return
        present = {
            m.position: m for m in seen.nearest_monsters() if m.attitude is not Attitude.TAME
        }
        self._blocked = None
        for at, sighting in list(self._at.items()):
            if present.get(at) != sighting.monster and (
                sighting.first == sighting.last
                or sighting.last <= turn - FORGOTTEN_AFTER
                or at in present
                or distance(at, here) <= 1
            ):
                del self._at[at]
        for at, monster in present.items():
            sighting = self._at.get(at) or self._at.setdefault(at, _Sighting(monster, turn, turn))
            sighting.last = turn
            if distance(at, here) == 1:
                sighting.waits, sighting.last_wait = sighting.waits + 1, turn

    def blocks(self, at: Position, turn: int) -> bool:
        return at in self._at and self._at[at].blocks(turn)

    def met(self, at: Position, turn: int) -> bool:
        """Say whether the hero has lately stood beside the monster on this square."""
        return self._at[at].waits > 0 and turn - self._at[at].last_wait < 2 * STAYS_AT_LEAST

    def blocked(self, turn: int) -> list[Position]:
        if self._blocked is None or self._blocked[0] != turn:
            self._blocked = turn, [at for at, it in self._at.items() if it.blocks(turn)]
        return self._blocked[1]
