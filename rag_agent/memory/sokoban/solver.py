"""Plans the pushes that fill the holes of a Sokoban level.

A boulder that can roll into a hole while the others stay put is delivered at once, since its
going only makes room. The search is over the pushes that prepare the next delivery. It is best
first, and favours a push that it has seldom tried, so that no dead end can hold it for long.
"""

from collections import Counter
from collections.abc import Iterator
from heapq import heappop, heappush
from itertools import count
from math import inf
from typing import NamedTuple

from rag_agent.memory.sokoban.board import Board, Move, Squares, each
from rag_agent.memory.sokoban.deadlocks import Deadlocks
from rag_agent.observation.geometry import Position, towards

# The work for one plan, in `Board.walk`s. It is counted, not timed, so that games replay exactly.
MAX_WALKS = 300_000
# A push waits by how often it has been tried, over the floor that is cleared, times these:
PER_NEARER_BOULDER = 1.3  # for each boulder nearer the holes that could be pushed instead
NOTHING_NEW = 10  # if every boulder stands where one stood in some earlier try of this push
JAMMED = 1000  # if more boulders seem to be lost than can be spared


class Push(NamedTuple):
    boulder: Position
    direction: str  # one of "hjkl"


class _State(NamedTuple):
    boulders: Squares
    holes: Squares
    hero: Squares
    moves: tuple[Move, ...] = ()

    def after(self, moves: tuple[Move, ...]) -> "_State":
        """Return the state after some pushes of one boulder."""
        origin, (hero, end) = moves[0][0], moves[-1]
        boulders = self.boulders ^ origin | end & ~self.holes
        return _State(boulders, self.holes & ~end, hero, self.moves + moves)


def plan_pushes(
    floor: frozenset[Position],
    boulders: frozenset[Position],
    holes: frozenset[Position],
    hero: Position,
) -> tuple[Push, ...]:
    """Return pushes that fill every hole, or else as many as the search can find a way to.

    The hero can walk to each push without squeezing between boulders or crossing a hole.
    """
    board = Board(floor | boulders | holes | {hero})
    start = best = _State(board.pack(boulders), board.pack(holes), board.pack([hero]))
    for unfilled in range(len(holes)):
        if best.holes.bit_count() <= unfilled:
            break
        # Each aim may take half of the work that is left.
        limit = (board.walks + MAX_WALKS) // 2
        for state in _Search(board, start, unfilled).states():
            if state.holes.bit_count() < best.holes.bit_count():
                best = state
            if best.holes.bit_count() <= unfilled or board.walks > limit:
                break
    steps = (map(board.position, move) for move in best.moves)
    return tuple(Push(at, towards(at, to)) for at, to in steps)


class _Search:
    """A search for a way to fill all but `unfilled` of the holes."""

    def __init__(self, board: Board, start: _State, unfilled: int) -> None:
        self._board, self._start, self._unfilled = board, start, unfilled
        self._deadlocks = Deadlocks(board)
        self._seen: set[tuple[Squares, Squares, Squares]] = set()
        self._tries: Counter[object] = Counter()
        self._tried_among: dict[object, Squares] = {}
        self._distances: dict[Squares, int] = {}  # from the nearest hole
        ring = near = start.holes
        while ring := board.beside(ring) & board.floor & ~near:
            self._distances |= dict.fromkeys(each(ring), len(self._distances))
            near |= ring

    def states(self) -> Iterator[_State]:
        """Yield the states that pushes lead to, the most promising first."""
        queue: list[tuple[float, int, _State, tuple[Move, ...]]] = []
        state, order = self._start, count()
        while True:
            for wait, moves in self._continuations(state):
                heappush(queue, (wait, next(order), state, moves))
            if not queue:
                return
            _, _, state, moves = heappop(queue)
            yield (state := state.after(moves))

    def _continuations(self, state: _State) -> Iterator[tuple[float, tuple[Move, ...]]]:
        """Yield what to try next with how long it should wait, or nothing in a dead end."""
        board, deadlocks, (boulders, holes, hero, _) = self._board, self._deadlocks, state
        reach = board.walk(hero, boulders, holes)
        if (boulders, holes, reach) in self._seen:
            return
        self._seen.add((boulders, holes, reach))
        usable = deadlocks.usable(boulders, holes, reach)
        spare = (boulders & usable).bit_count() - holes.bit_count() + self._unfilled
        # At least one of these is lost, and often all.
        jammed = (deadlocks.stuck(boulders, reach, usable) & usable).bit_count()
        if spare < min(jammed, 1) or deadlocks.has_sealed_pocket(boulders, holes, reach, spare):
            return
        pushes = [
            (at, to)
            for at, to in board.pushes(boulders, reach, board.floor & ~boulders)
            if spare or to & usable or not at & usable
        ]
        if delivery := board.delivery(boulders, holes, reach):
            yield 0, delivery
            # The boulder may yet prove to be the only one that can reach some other hole.
            yield from ((inf, (move,)) for move in pushes)
            return
        cleared = board.cleared(boulders, holes).bit_count()
        wait = (JAMMED if jammed > spare else 1) / (1 + cleared)
        nearest = sorted({at for at, _ in pushes}, key=lambda at: (self._distances.get(at, 0), at))
        for move in pushes:
            staleness = self._note_try((holes, spare, jammed > spare, move), boulders)
            yield wait * staleness * PER_NEARER_BOULDER ** nearest.index(move[0]), (move,)

    def _note_try(self, push: object, boulders: Squares) -> int:
        """Count a try of a push among these boulders, and return how stale it is."""
        among = self._tried_among.get(push, 0)
        if not boulders & ~among:
            return self._tries[push] * NOTHING_NEW
        self._tried_among[push] = among | boulders
        self._tries[push] += 1
        return self._tries[push]
