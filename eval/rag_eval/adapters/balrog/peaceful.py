"""Find out which monsters are peaceful, in a game that has no look command."""

import re
from collections.abc import Generator

from rag_agent.observation.dialogue import ESCAPE
from rag_agent.observation.geometry import Position, distance
from rag_agent.observation.hero import Condition
from rag_agent.observation.things import Attitude, Monster
from rag_agent.observation.view import Observation
from rag_eval.adapters.balrog.screens import Screen, top_line

MAX_MOVE = 2  # a monster this near to where one of its species stood is taken for the same
MAX_ASKED = 24  # the nearest, so that a crowd cannot use up the 150 steps of one turn

# The cursor of "name a monster" says what it is on, and "m" moves it to the next monster.
_NAME, _A_MONSTER, _NEXT = "C", "m", "m"
_ATTITUDE_CHANGED = re.compile(r"angry|arrest|[Tt]hief|Really attack|calms? down|pacified")


class PeacefulTracker:
    """Follows monsters from step to step, and asks the game whether a new one is peaceful."""

    def __init__(self) -> None:
        self._known: list[Monster] = []
        self._last: Observation | None = None

    def read_message(self, message: str) -> None:
        if _ATTITUDE_CHANGED.search(message):
            self._known = []

    def update(self, seen: Observation) -> Generator[str, Screen, None]:
        """Ask about new monsters, which takes no game time. Call it only between commands."""
        last, self._last = self._last, seen
        if seen.engulfed or seen.hero.has(Condition.HALLUCINATING):
            self._known = []
            return
        if last is None or last.hero.place != seen.hero.place:
            self._known = []
        elif seen.hero.hit_points < last.hero.hit_points:  # one of them may have turned
            self._known = [it for it in self._known if it.attitude is Attitude.HOSTILE]
        if last and seen.hero.experience > last.hero.experience:
            self._known = []  # or a newcomer could be taken for the monster that was killed
        wild = [it for it in seen.monsters if it.species and it.attitude is not Attitude.TAME]
        found = {monster.position: self._match(monster) for monster in wild}
        if unknown := {at for at, attitude in found.items() if attitude is None}:
            found |= yield from _ask(unknown, seen.hero.position)
        self._known = [it._replace(attitude=found[it.position] or Attitude.HOSTILE) for it in wild]

    def annotate(self, seen: Observation) -> Observation:
        known = {(it.species, it.position): it for it in self._known}
        return seen._replace(
            monsters=tuple(
                it if it.attitude is Attitude.TAME else known.get((it.species, it.position), it)
                for it in seen.monsters
            )
        )

    def _match(self, monster: Monster) -> Attitude | None:
        """Return the attitude of the known monster that this one must be, and use that one up."""
        near = [
            it
            for it in self._known
            if it.species == monster.species and distance(it.position, monster.position) <= MAX_MOVE
        ]
        if len({it.attitude for it in near}) != 1:
            # Whichever this one was, the rest can no longer be told apart either.
            self._known = [it for it in self._known if it not in near]
            return None
        same = min(near, key=lambda it: distance(it.position, monster.position))
        self._known.remove(same)
        return same.attitude


def _ask(wanted: set[Position], hero: Position) -> Generator[str, Screen, dict[Position, Attitude]]:
    found: dict[Position, Attitude] = {}
    if not (yield _NAME).seen.prompt:
        return found
    if not (yield _A_MONSTER).seen.prompt:
        return found
    for _ in range(MAX_ASKED):
        screen = yield _NEXT
        if screen.cursor == hero:
            break
        peaceful = "peaceful " in top_line(screen.seen)
        found[screen.cursor] = Attitude.PEACEFUL if peaceful else Attitude.HOSTILE
        if wanted <= found.keys():
            break
    yield ESCAPE
    return found
