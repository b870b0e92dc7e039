"""Builds a trial with a task: one small room, and a hero who carries only what the task needs."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from rag_agent.observation.dialogue import Command
from rag_agent.observation.geometry import Position
from rag_agent.policies.tasks import Instruction
from rag_agent.scenarios.referee import TaskReferee
from rag_agent.scenarios.stage import Stage, T, walled
from rag_agent.scenarios.subjects import plain_things
from rag_agent.scenarios.trial import Difficulty, Trial
from rag_agent.spoilers.library import Kind

# The hero starts in a closet beside the room, leaves her own things there, and has the level made
# anew. That puts her in the room, with the closet and its stairs forgotten.
_CLOSET, CENTRE = (14, 3), (4, 3)
_STRIP = Command("T", (("take off", "c"),)), Command("D", pick="Auto-select")
_REMAKE_LEVEL = Command("#wizmakemap\r")
FEATURES = {
    "altar": "ALTAR: {}, law, altar\n",
    "fountain": "FOUNTAIN: {}\n",
    "stairs down": "STAIR: {}, down\n",
}
PLAIN = 'uncursed, quantity: 1, name: ""'  # a thing with no name given may be made an artifact


def _with_closet(layout: str) -> str:
    rows, (x, y) = layout.split("\n"), _CLOSET
    rows[y] = rows[y].ljust(x) + "."
    return "\n".join(rows)


class TaskStage(Stage):
    flags = "noteleport"

    def __init__(self, seed: int, difficulty: Difficulty) -> None:
        super().__init__(seed, difficulty)
        self.layout, self.start = _with_closet(walled("." * 7, 5)), _CLOSET
        self.arrival = CENTRE
        self.prelude += _STRIP
        self.in_room: list[Command] = []  # typed on arrival, whereas `prelude` is in the closet
        self._named: set[str] = set()
        # No shortest route passes through a corner, so a feature there is never reached by chance.
        self._corners = self.shuffled([(1, 1), (7, 1), (1, 5), (7, 5)])
        self._floor = self.shuffled([(x, y) for x in (2, 3, 5, 6) for y in (1, 2, 4, 5)])

    def shuffled(self, things: Sequence[T]) -> list[T]:
        return self.dice.sample(things, len(things))

    def by_twin(self, things: Sequence[T]) -> list[T]:
        """Return them in the given order for the even twin, and reversed for the odd one."""
        return list(things if self.wanted else reversed(things))

    def things(self, count: int, kinds: Sequence[Kind] = ()) -> list[str]:
        """Choose the subject and others. No fact about them matters, so any split will do."""
        first = self.cycle(kinds or plain_things()).name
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
        """Lay things on the floor that the task does not mention, and return their names."""
        self.lay(*(names := self._others(self.pick(0, 1, 3), plain_things())))
        return names

    def add_paralysed(self, species: str) -> None:
        self.add_monster(species, *self._floor.pop())

    def add_feature(self, feature: str) -> Position:
        self.contents += FEATURES[feature].format(at := self._corners.pop())
        return self.square(*at)

    def add_shop(self, kind: str) -> None:
        super().add_shop(kind)
        self.layout = _with_closet(self.layout)

    def task(
        self,
        subject: str,
        wordings: Sequence[str],
        referee: TaskReferee,
        solution: Iterable[str],
        rival: str | None = None,
    ) -> Trial:
        """Finish the trial, allowing twice as many decisions as the solution takes, plus two."""
        region = "TELEPORT_REGION: ({0},{1},{0},{1}), (0,0,0,0)\n".format(*self.arrival)
        self.contents = region + self.contents
        self.prelude += [_REMAKE_LEVEL, *self.in_room]
        moves = "look", *solution
        task = Instruction(self.dice.choice(wordings), decisions=2 * len(moves) + 2)
        return replace(self.trial("val-hum", subject, referee, rival), task=task, solution=moves)
