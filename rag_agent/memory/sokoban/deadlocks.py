"""Finds the boulders that can no longer reach a hole. Every test takes holes for floor."""

from rag_agent.memory.sokoban.board import Board, Squares

# A pocket is tried on its own if it has this few boulders round it, for this many positions.
MAX_FENCE, MAX_POSITIONS = 4, 40


class Deadlocks:
    def __init__(self, board: Board) -> None:
        self._board = board
        self._opened: dict[tuple[Squares, Squares, Squares, int], bool] = {}

    def usable(self, boulders: Squares, holes: Squares, reach: Squares) -> Squares:
        """Return the squares from which a boulder can roll to a hole, past the frozen ones."""
        return self._board.live(holes, self.stuck(boulders, reach, self._board.floor))

    def stuck(self, boulders: Squares, reach: Squares, within: Squares) -> Squares:
        """Take away each boulder that can be pushed without leaving `within`. Return the rest."""
        board = self._board
        while boulders:
            free = board.floor & ~boulders
            loose = board.pushable(reach, free & within) | board.pushable(reach, free) & ~within
            if loose := loose & boulders:
                boulders ^= loose
                reach |= loose
            elif reach == (reach := board.walk(reach, boulders)):
                break
        return boulders

    def has_sealed_pocket(
        self, boulders: Squares, holes: Squares, reach: Squares, spare: int
    ) -> bool:
        """Tell whether some floor is fenced off by boulders, of which over `spare` must be lost."""
        board = self._board
        shut = board.floor & ~boulders & ~board.walk(reach, boulders)
        while shut:
            pocket = board.walk(shut & -shut, boulders)
            shut ^= pocket
            fence = board.beside(pocket) & boulders
            if spare < fence.bit_count() <= MAX_FENCE:
                key = fence, holes, board.beside(fence) & reach, spare
                if key not in self._opened:
                    self._opened[key] = self._may_open(fence, holes, reach, spare)
                if not self._opened[key]:
                    return True
        return False

    def _may_open(self, fence: Squares, holes: Squares, hero: Squares, spare: int) -> bool:
        """Search the pushes of a fence on an empty level, taking away each boulder that is free."""
        board, live = self._board, self._board.live(holes)
        may_lose = spare + (fence & ~live).bit_count()
        stack, seen = [(fence, hero)], set[tuple[Squares, Squares]]()
        while stack and len(seen) < MAX_POSITIONS:
            fence, hero = stack.pop()
            reach = board.walk(hero, fence)
            if (fence, reach) in seen:
                continue
            seen.add((fence, reach))
            lost = fence & ~self.usable(fence, holes, reach)
            if lost.bit_count() > may_lose:
                continue
            fence &= lost | board.beside(board.floor & ~reach)
            if fence.bit_count() <= may_lose:
                return True
            pushes = board.pushes(fence, board.walk(reach, fence), board.floor & ~fence)
            stack += ((fence ^ at | to & ~holes, at) for at, to in pushes)
        return bool(stack)
