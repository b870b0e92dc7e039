"""The plan for a level of Sokoban, which is kept for as long as the map agrees with it."""

from collections.abc import Callable
from functools import lru_cache
from itertools import product

import numpy as np
from scipy import ndimage

from rag_agent.memory.grids import Ground, Mask
from rag_agent.memory.sokoban.solver import Push, plan_pushes
from rag_agent.observation.geometry import COLUMNS, ROWS, STEPS, Position, moved, neighbours
from rag_agent.observation.glyphs import Terrain

_Squares = frozenset[Position]
CLOSET = 2  # squares, with its door


class Puzzle:
    """Follows the boulders and holes of one level, and keeps the pushes that are left to make."""

    def __init__(self) -> None:
        self.seen = False
        self._suspects: _Squares = frozenset()  # were there from the start, and are planned with
        self._strays: _Squares = frozenset()  # have appeared since, and are not
        self._on_holes: _Squares = frozenset()  # where no true boulder could rest
        self._boulders: _Squares = frozenset()  # those that are planned with
        self._holes: _Squares = frozenset()
        self._aside: _Squares = (
            frozenset()
        )  # holes that a monster dug, and that can be walked round
        self._floor: _Squares = frozenset()
        self.possible_holes: _Squares = frozenset()  # which a fall would prove
        self.supposed_holes: _Squares = frozenset()  # under an item, just before the first hole
        self.only_pits = False  # which, unlike holes, the hero can climb through
        self.looked_on = 0  # the turn on which the hero last stood in `last_run`
        self._pushes: list[Push] = []  # the next is last
        self._stale = True  # something has happened that the plan did not foresee

    def see(self, terrain: Ground, boulders: Mask, covered: _Squares) -> None:
        """Follow the map. A monster may stand on a boulder, and so hide it."""
        shown, holes = _squares(boulders), _squares(terrain >= Terrain.MILD_TRAP.value)
        if not self.seen:
            self._boulders, self._holes, self.seen = shown - holes, holes, True
        for dug in holes - self._holes - self._aside - self.possible_holes:
            if not _bars_a_way(dug, terrain):
                self._aside, self._stale = self._aside | {dug}, True
        holes -= self._aside
        self.only_pits = not any(terrain.item(at) == Terrain.HOLE for at in holes)
        if self._pushes and self._pushes[-1].boulder not in shown:
            there = moved(*self._pushes[-1])
            if there in shown or there in self._holes - holes:
                self._boulders = self._boulders - {self._pushes.pop().boulder} | ({there} & shown)
                self._stale |= there in self.supposed_holes | shown & self._holes  # floor or hole?
                self.supposed_holes -= {there}
                self._holes -= {there}
                self._suspects &= self._boulders - {there}
        if not self._boulders <= shown | covered or holes != self._holes:
            self._boulders &= shown | covered
            self._holes, self._stale = holes, True
        self._boulders -= self.possible_holes & self._suspects
        self._strays = shown - self._boulders - holes - self.possible_holes
        self._on_holes = shown & holes

    def suspect_all(self) -> None:
        self._suspects = self._boulders

    @property
    def doubted(self) -> _Squares:
        """The boulders that may be monsters, until a search beside them."""
        return self._strays | self._on_holes | (self._suspects & self._boulders)

    def note_search(self, at: Position, boulders: Mask) -> None:
        """Trust the boulders beside a square, since a search there would have unmasked them."""
        real = {it for it in neighbours(at) if boulders[it]}
        self._suspects -= real
        if found := self._strays & real:
            self._strays, self._boulders = self._strays - found, self._boulders | found
            self._stale = True

    def trust_strays(self) -> None:
        """Plan with the boulders that have appeared where no search can reach them."""
        if self._strays:
            self._strays, self._boulders = frozenset(), self._boulders | self._strays
            self._stale = True

    def last_run(self) -> list[Position]:
        """List the free squares in line with the next hole to be filled, from the hole back."""
        push = next((it for it in reversed(self._pushes) if moved(*it) in self._holes), None)
        run: list[Position] = []
        while push and push.boulder in self._floor and push.boulder not in self._boulders:
            run.append(push.boulder)
            push = push._replace(boulder=stand(push))
        return run

    def next_target(self) -> Position | None:
        return moved(*self._pushes[-1]) if self._pushes and self._holes else None

    def needed(self) -> list[Position]:
        """List the squares that must be free of monsters for the next push."""
        push = self._pushes[-1] if self._pushes and self._holes else None
        return [stand(push), moved(*push), *self.last_run()] if push else []

    def spares(self) -> _Squares:
        """Give the boulders that the plan never moves."""
        return self._boulders - {it.boulder for it in self._pushes} if self._pushes else frozenset()

    def can_spare(self, boulder: Position) -> bool:
        """Say whether the holes can be filled without the boulder that is to be pushed next."""
        if self.only_pits:
            return True
        if not self._pushes or boulder != self._pushes[-1].boulder:
            return not self._pushes or all(it.boulder != boulder for it in self._pushes)
        return _solvable(self._floor, self._boulders - {boulder}, self._holes, boulder)

    @property
    def solved(self) -> bool:
        return self.seen and not self._holes

    @property
    def hopeless(self) -> bool:
        """Whether holes are left that no plan fills."""
        return bool(self._holes) and not (self._pushes or self._stale or self._strays)

    @property
    def impassable(self) -> bool:
        return self.hopeless and not self.only_pits

    def next_push(
        self, terrain: Ground, hero: Position, can_reach: Callable[[Position], bool]
    ) -> Push | None:
        if self._stale or (self._pushes and not can_reach(stand(self._pushes[-1]))):
            self._floor = _squares(terrain >= Terrain.CLOSED_DOOR.value) - self._aside
            self._stale = False
            if not self._still_works(hero):
                # The search is sensitive to where it starts, and is surest from the stairs.
                stairs = _squares(terrain == Terrain.STAIRS_DOWN.value)
                self._plan(*filter(can_reach, stairs), hero)
        return self._pushes[-1] if self._pushes and self._holes else None

    def _plan(self, *starts: Position) -> None:
        # Every level can be solved, so a guess that leaves no solution is wrong.
        sure = self._holes - self.supposed_holes
        aims = dict.fromkeys((self._holes | self.possible_holes, self._holes, sure))
        for holes, start in product(aims, dict.fromkeys(starts)):
            plan = plan_pushes(self._floor, self._boulders - holes, holes, start)
            self._pushes = [*reversed(plan)]
            if holes <= {moved(*push) for push in plan}:
                return

    def _still_works(self, hero: Position) -> bool:
        """Say whether the plan fills every hole. A search may fail to find it a second time."""
        boulders, holes = set(self._boulders), set(self._holes)
        free = np.zeros((ROWS, COLUMNS), bool)
        free[tuple(zip(*self._floor - boulders - holes, hero, strict=True))] = True
        for push in reversed(self._pushes):
            there, parts = moved(*push), ndimage.label(free)[0]
            if (
                push.boulder not in boulders
                or there in boulders
                or parts[stand(push)] != parts[hero]
            ):
                return False
            hero, free[push.boulder], free[there] = push.boulder, True, there in holes
            boulders ^= {push.boulder} | ({there} - holes)
            holes.discard(there)
        return not holes


@lru_cache(maxsize=4)
def _solvable(floor: _Squares, boulders: _Squares, holes: _Squares, hero: Position) -> bool:
    return holes <= {moved(*push) for push in plan_pushes(floor, boulders, holes, hero)}


def stand(push: Push) -> Position:
    """Give the square from which a push is made."""
    rows, columns = STEPS[push.direction]
    return push.boulder[0] - rows, push.boulder[1] - columns


def hidden_holes(terrain: Ground, covered: Mask, hero: Position) -> tuple[Mask, _Squares, _Squares]:
    """Find where a new level may have holes under an item, a monster or a mimic.

    Give those to fill, which of them are a guess, and those beyond the last hole. A boulder is only
    kept back for the last: if it were pushed onto plain floor there, it would block the way.
    """
    holes = (terrain >= Terrain.MILD_TRAP.value) & ~covered
    parts, _ = ndimage.label((terrain >= Terrain.CLOSED_DOOR.value) & ~holes | covered)
    inner, ends = np.zeros_like(holes), np.zeros_like(holes)
    for line in (np.ones((1, 3)), np.ones((3, 1))):
        whole = ndimage.binary_opening(ndimage.binary_closing(holes, line), line)
        inner |= whole & covered
        ends |= ndimage.binary_dilation(whole, line) & covered
    near = ends & (parts == parts[hero])
    return inner | near, _squares(near & ~inner), _squares(ends & ~(inner | near))


def _bars_a_way(at: Position, terrain: Ground) -> bool:
    floor = terrain >= Terrain.CLOSED_DOOR.value
    before = _parts(floor)
    floor[at] = False
    return _parts(floor) > before


def _parts(floor: Mask) -> int:
    """Count the separate parts of the floor, but for closets, which the hero can do without."""
    return int((np.bincount(ndimage.label(floor)[0][floor]) > CLOSET).sum())


def _squares(mask: Mask) -> _Squares:
    rows, columns = np.nonzero(mask)
    return frozenset(zip(rows.tolist(), columns.tolist(), strict=True))
