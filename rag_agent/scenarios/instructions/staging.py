"""Setting the scene for a task: one small room, and a hero who carries only what it needs."""

import random
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cache

from rag_agent.game.setup import Setup
from rag_agent.observation.dialogue import Command
from rag_agent.observation.geometry import Position
from rag_agent.policies.tasks import Instruction
from rag_agent.scenarios.instructions.marking import Scheme
from rag_agent.scenarios.subjects import drawn, stays_in_sight
from rag_agent.scenarios.trial import (
    IDENTIFY,
    Difficulty,
    T,
    Trial,
    in_room,
    is_wanted,
    monster,
    square,
    wish,
)
from rag_agent.spoilers import truth
from rag_agent.spoilers.library import Kind, Species, all_kinds

LIGHT = 80  # a weight at which a handful of things is no burden
# The hero starts in the closet on the right, leaves her own things there, and has the level made
# anew. That puts her in the room, with the closet and its stairs forgotten.
ROOM = """\
---------
|.......|
|.......|
|.......|     .
|.......|
|.......|
---------"""
_CLOSET, CENTRE = (14, 3), (4, 3)
_STRIP = Command("T", (("take off", "c"),)), Command("D", pick="Auto-select")
_ANEW = Command("#wizmakemap\r")
_FEATURES = {
    "altar": "ALTAR: {}, law, altar\n",
    "fountain": "FOUNTAIN: {}\n",
    "stairs down": "STAIR: {}, down\n",
}
FEATURES = tuple(_FEATURES)
PLAIN = 'uncursed, quantity: 1, name: ""'  # a thing with no name given may be made an artifact
_NO_PLAIN_FOOD = "egg", "tin", "slime mold", "tripe ration"
_HIDES_UNDER_THINGS = 0x80  # of the body


@cache
def plain_things() -> Sequence[Kind]:
    """Weapons and food that show their own name from afar."""
    return [
        it
        for it in all_kinds()
        if (truth.made_for_melee(it) or it.group == "food") and it.name not in _NO_PLAIN_FOOD
        if it.abundance and it.weight <= LIGHT and not (it.looks or it.appearance)
    ]


def in_plain_view(candidates: Iterable[Species]) -> list[Species]:
    return [it for it in candidates if stays_in_sight(it) and not it.body & _HIDES_UNDER_THINGS]


def own_first(seed: int, pair: Sequence[str]) -> list[str]:
    """As given for the even twin, and the other way round for the odd one."""
    return list(pair if is_wanted(seed) else reversed(pair))


class Stage:
    """Twins get the same draws, so long as they make the same calls."""

    def __init__(self, seed: int, difficulty: Difficulty, layout: str = ROOM) -> None:
        self.seed, self._difficulty, self._layout = seed, difficulty, layout
        self.dice = random.Random(seed // 2)
        self.contents = ""
        self.start = CENTRE
        self.before: list[Command] = []  # typed in the closet
        self.after: list[Command] = []  # and in the room
        self._named: set[str] = set()
        # No shortest route passes through a corner, so a feature there is never reached by chance.
        self._corners = self.shuffled([(1, 1), (7, 1), (1, 5), (7, 5)])
        self._floor = self.shuffled([(x, y) for x in (2, 3, 5, 6) for y in (1, 2, 4, 5)])

    def shuffled(self, things: Sequence[T]) -> list[T]:
        return self.dice.sample(things, len(things))

    def things(self, count: int, kinds: Sequence[Kind] = ()) -> list[str]:
        """The subject, and then others. No fact about them matters, so they are of any split."""
        first = drawn(kinds or plain_things(), self.seed).name
        self._named.add(first)
        return [first, *self._others(count - 1, kinds or plain_things())]

    def _others(self, count: int, kinds: Sequence[Kind]) -> list[str]:
        spare = [it.name for it in kinds if it.name not in self._named]
        self._named.update(names := self.dice.sample(spare, count))
        return names

    def lay(self, *names: str, at: tuple[int, int] | None = None) -> None:
        for name in names:
            self.contents += f'OBJECT: "{name}", {at or self._floor.pop()}, {PLAIN}\n'

    def litter(self) -> list[str]:
        """Things on the floor that the task does not mention."""
        self.lay(*(names := self._others(self._difficulty.pick(0, 1, 3), plain_things())))
        return names

    def give(self, *wishes: str, identified: bool = True) -> None:
        self.before += [*map(wish, wishes), *[IDENTIFY] * identified]

    def hold(self, species: str, at: tuple[int, int] | None = None) -> None:
        self.contents += monster(species, *(at or self._floor.pop()))

    def build(self, feature: str) -> Position:
        self.contents += _FEATURES[feature].format(at := self._corners.pop())
        return square(self._setup(), *at)

    def _setup(self) -> Setup:
        arrival = "TELEPORT_REGION: ({0},{1},{0},{1}), (0,0,0,0)\n".format(*self.start)
        prelude = *_STRIP, *self.before, _ANEW, *self.after
        setup = in_room(
            self.seed, "val-hum", prelude, arrival + self.contents, self._layout, _CLOSET
        )
        return replace(setup, des=setup.des.replace("hardfloor, ", ""))

    def trial(
        self,
        about: str,
        wordings: Sequence[str],
        scheme: Scheme,
        solution: Iterable[str],
        rival: str | None = None,
    ) -> Trial:
        """The allowance is twice the solution's decisions and two more."""
        moves = "look", *solution
        task = Instruction(self.dice.choice(wordings), decisions=2 * len(moves) + 2)
        return Trial(self._setup(), about, scheme, rival, task=task, solution=moves)
