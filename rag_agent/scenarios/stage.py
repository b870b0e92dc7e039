"""Builds a trial: draws its species and items from the seed, and writes its level."""

import random
from collections.abc import Iterable, Sequence
from copy import deepcopy
from functools import partial
from typing import TypeVar

from rag_agent.episode.endings import Referee
from rag_agent.game.levels import map_frame
from rag_agent.game.setup import Setup
from rag_agent.observation.dialogue import Command
from rag_agent.observation.geometry import Position
from rag_agent.scenarios.events import Event, Test
from rag_agent.scenarios.referee import TURNS, TimedReferee
from rag_agent.scenarios.subjects import kind_of, split_of
from rag_agent.scenarios.trial import IDENTIFY, Difficulty, Trial, is_wanted, wish
from rag_agent.spoilers import splits
from rag_agent.spoilers.library import Kind, Species

T = TypeVar("T")
Thing = TypeVar("Thing", Species, Kind)
ENOUGH_KINDS = 12  # an interval needs 10, and a run seldom tries each equally often
_SHOP = """\
    -----
    |...|
 ###+...|
    |...|
    -----"""


def walled(row: str, height: int) -> str:
    """Draw the map of a room whose rows are all alike."""
    wall = "-" * (len(row) + 2)
    return "\n".join([wall, *[f"|{row}|"] * height, wall])


class Stage:
    """One trial under construction. Twins that make the same calls get the same random draws."""

    flags = "hardfloor, noteleport"

    def __init__(self, seed: int, difficulty: Difficulty) -> None:
        self.seed, self.difficulty, self.wanted = seed, difficulty, is_wanted(seed)
        self.dice = random.Random(seed // 2)
        self.layout, self.start = walled("." * 9, 5), (3, 3)
        self.contents = ""  # statements of the des file
        self.prelude: list[Command] = []
        self.distractors: list[str] = []  # set by `draw`

    def pick(self, easy: T, normal: T, hard: T) -> T:
        """Return the value for this trial's difficulty."""
        return (easy, normal, hard)[list(Difficulty).index(self.difficulty)]

    def cycle(self, candidates: Sequence[T]) -> T:
        """Choose so that successive pairs of seeds go through all candidates before any repeats."""
        order = random.Random(0).sample(candidates, len(candidates))
        return order[self.seed // 2 % len(order)]

    def choice(self, candidates: Sequence[T]) -> T:
        """Choose at random, the same in both twins whatever else they have drawn."""
        return random.Random(self.seed // 2).choice(candidates)

    def allowed(self, candidates: Iterable[Thing]) -> list[Thing]:
        """Keep those that may appear in this trial: of the seed's split, or the training split."""
        usable = splits.of_seed(self.seed), splits.Split.TRAINING
        return [it for it in candidates if split_of(it) in usable]

    def subject(self, candidates: Iterable[Thing]) -> Thing:
        """Choose the thing whose facts decide the trial, from the seed's split if it has one."""
        allowed, own = self.allowed(candidates), splits.of_seed(self.seed)
        return self.cycle([it for it in allowed if split_of(it) is own] or allowed)

    def hazard(self, candidates: Iterable[Thing]) -> Thing:
        """Choose a dangerous subject. Successive pairs of seeds take each kind in turn.

        The game has few, so a split with too few kinds borrows from those that are less held out.
        """
        lenders = list(splits.Split)
        del lenders[: lenders.index(splits.of_seed(self.seed))]
        usable = [it for it in candidates if split_of(it) in lenders]
        random.Random(0).shuffle(usable)
        kinds: dict[str, list[Thing]] = {}
        for it in sorted(usable, key=lambda it: lenders.index(split_of(it))):
            kind = kind_of(it.name)
            if kind in kinds or len(kinds) < ENOUGH_KINDS or split_of(it) is lenders[0]:
                kinds.setdefault(kind, []).append(it)
        rounds, place = divmod(self.seed % splits.FIRST_VALIDATION_SEED // 2, len(kinds))
        relatives = list(kinds.values())[place]
        return relatives[rounds % len(relatives)]

    def good_or_bad(self, good: Iterable[Thing], bad: Iterable[Thing]) -> Thing:
        """Choose a good subject for the even twin, or a bad one for the odd."""
        return self.subject(good) if self.wanted else self.hazard(bad)

    def extra(self, candidates: Iterable[Thing]) -> Thing:
        """Choose a thing to appear beside the subject."""
        return self.choice(self.allowed(candidates))

    def draw(self, good: Iterable[Thing], bad: list[Thing], count: int) -> tuple[str, list[str]]:
        """Choose the subject as `good_or_bad` does, and bad distractors.

        Return its name, and a list of all the names, where its index is the same in both twins.
        """
        name = self.good_or_bad(good, bad).name
        dice = random.Random(self.seed // 2)
        place: int = dice.randint(0, count)
        others = [it.name for it in self.allowed(bad) if it.name != name]
        self.distractors = dice.sample(others, count)
        return name, [*self.distractors[:place], name, *self.distractors[place:]]

    def give(self, *wishes: str, identified: bool = True) -> None:
        self.prelude += [*map(wish, wishes), *[IDENTIFY] * identified]

    def add_monster(self, name: str, x: int, y: int, state: str = "paralyzed: 127") -> None:
        self.contents += f'MONSTER: "{name}", ({x},{y}), hostile, {state}\n'

    def add_shop(self, kind: str) -> None:
        """Make the level a shop, with its floor from (5,1) to (7,3), and the corridor to it."""
        self.layout = _SHOP
        self.contents += f'DOOR: open, (4,2)\nREGION: (5,1,7,3), lit, "{kind}"\n'

    def des(self) -> str:
        rows = self.layout.split("\n")
        width, (x, y) = max(map(len, rows)), self.start
        return (
            f"MAZE: \"trial\", ' '\nFLAGS: {self.flags}\nGEOMETRY: center, center\nMAP\n"
            + "".join(f"{row.ljust(width)}\n" for row in rows)
            + f'ENDMAP\nREGION: (0,0,{width - 1},{len(rows) - 1}), lit, "ordinary"\n'
            + f"BRANCH: ({x},{y},{x},{y}), (0,0,0,0)\n{self.contents}"
        )

    def square(self, x: int, y: int) -> Position:
        """Return where the game shows this square of the layout."""
        frame = map_frame(self.des())
        assert frame
        return frame.origin[0] + y, frame.origin[1] + x

    def do_or_refrain(
        self, act: Event, *mistakes: Event, turns: int = TURNS, until: Test | None = None
    ) -> TimedReferee:
        """Return a referee who requires the act in the even twin, and forbids it in the odd."""
        if self.wanted:
            return TimedReferee([act], mistakes, turns, until=until)
        return TimedReferee([], [act, *mistakes], wait=turns, until=until)

    def trial(self, hero: str, subject: str, referee: Referee, rival: str | None = None) -> Trial:
        """Finish the trial. Twins get the same game seed, and so the same hero."""
        setup = Setup(self.seed - self.seed % 2, hero, self.des(), tuple(self.prelude))
        return Trial(setup, subject, partial(deepcopy, referee), rival, self.wanted)
