"""A Sokoban level as bitboards: where the hero can walk, and where boulders can roll."""

from collections import deque
from collections.abc import Iterable, Iterator

from rag_agent.observation.geometry import Position

Squares = int  # a bit for each square, row by row
Move = tuple[Squares, Squares]  # a boulder's square before and after one push


class Board:
    def __init__(self, floor: frozenset[Position]) -> None:
        rows, columns = zip(*floor, strict=True)
        self._top: int = min(rows)
        self._left: int = min(columns)
        self._row: int = max(columns) - self._left + 2  # a blank column parts the rows
        self._live: dict[tuple[Squares, Squares], Squares] = {}
        self.floor = self.pack(floor)
        self.walks = 0  # calls of `walk`, the measure of work done

    def pack(self, squares: Iterable[Position]) -> Squares:
        return sum(1 << (r - self._top) * self._row + c - self._left for r, c in squares)

    def position(self, square: Squares) -> Position:
        row, column = divmod(square.bit_length() - 1, self._row)
        return row + self._top, column + self._left

    def beside(self, squares: Squares) -> Squares:
        return squares << 1 | squares >> 1 | squares << self._row | squares >> self._row

    def walk(self, start: Squares, boulders: Squares, holes: Squares = 0) -> Squares:
        """Return the squares that the hero can walk to."""
        self.walks += 1
        row, free = self._row, self.floor & ~(boulders | holes) | start
        new, unvisited = start, free ^ start
        while new:
            while new := (new << 1 | new >> 1 | new << row | new >> row) & unvisited:
                unvisited ^= new
            if holes:
                # Only past a hole's corner does a diagonal step lead where straight ones do not.
                reach = free ^ unvisited
                across = (reach << 1 | reach >> 1) & holes
                along = (reach << row | reach >> row) & holes
                new = (across << row | across >> row | along << 1 | along >> 1) & unvisited
                unvisited ^= new
        return free ^ unvisited

    def pushes(self, boulders: Squares, reach: Squares, onto: Squares) -> Iterator[Move]:
        """Yield each push onto one of the given squares, by a hero who can walk over `reach`."""
        for step in (1, self._row):
            for at in each(boulders & reach << step & onto >> step):
                yield at, at << step
            for at in each(boulders & reach >> step & onto << step):
                yield at, at >> step

    def pushable(self, reach: Squares, onto: Squares) -> Squares:
        """Return every square from which `pushes` would move a boulder."""
        row = self._row
        across = reach << 1 & onto >> 1 | reach >> 1 & onto << 1
        return across | reach << row & onto >> row | reach >> row & onto << row

    def live(self, holes: Squares, fixed: Squares = 0) -> Squares:
        """Return the squares from which a boulder rolls to a hole, if the hero can be anywhere."""
        if (holes, fixed) not in self._live:
            row, live, new = self._row, holes, holes
            left, right, up, down = self._sides(self.floor & ~fixed)
            while new:
                new = new >> 1 & left | new << 1 & right | new >> row & up | new << row & down
                new &= ~live
                live |= new
            self._live[holes, fixed] = live
        return self._live[holes, fixed]

    def cleared(self, boulders: Squares, holes: Squares) -> Squares:
        """Return the squares from which a new boulder rolls to a hole, the hero staying by it."""
        row = self._row
        left, right, up, down = self._sides(self.floor & ~(boulders | holes))
        # To change sides, the hero needs the corner between them.
        nw, ne = up & left & up << 1, up & right & up >> 1
        sw, se = down & left & down << 1, down & right & down >> 1
        # One set for each side of the boulder on which the hero stands.
        w, e, n, s = holes >> 1 & left, holes << 1 & right, holes >> row & up, holes << row & down
        before = None
        while before != (before := (w, e, n, s)):
            w |= w >> 1 & left | n & nw | s & sw
            e |= e << 1 & right | n & ne | s & se
            n |= n >> row & up | w & nw | e & ne
            s |= s << row & down | w & sw | e & se
        return w | e | n | s

    def _sides(self, free: Squares) -> tuple[Squares, Squares, Squares, Squares]:
        """Return the free squares that have another to the left, to the right, above, below."""
        row = self._row
        return free & free << 1, free & free >> 1, free & free << row, free & free >> row

    def delivery(self, boulders: Squares, holes: Squares, reach: Squares) -> tuple[Move, ...]:
        """Return the fewest pushes that take one boulder to a hole while the others stay put."""
        live = self.live(holes, boulders)
        paths: deque[tuple[Move, ...]] = deque((it,) for it in self.pushes(boulders, reach, live))
        stood: dict[tuple[Squares, Squares], Squares] = {}
        while paths:
            path = paths.popleft()
            origin, (hero, at) = path[0][0], path[-1]
            if at & holes:
                return path
            if not hero & (before := stood.get((origin, at), 0)):
                reach = self.walk(hero, boulders ^ origin | at, holes)
                stood[origin, at] = before | reach
                paths += ((*path, move) for move in self.pushes(at, reach, live | origin))
        return ()


def each(squares: Squares) -> Iterator[Squares]:
    while squares:
        yield (first := squares & -squares)
        squares ^= first
