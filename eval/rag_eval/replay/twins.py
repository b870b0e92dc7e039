"""Pair each game with the same seed's game under another arm, and find where the two part."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import zip_longest
from typing import NamedTuple

from rag_agent.episode.record import read_record
from rag_agent.runner.job import GameResult
from rag_eval.replay.frames import record_of


class Parting(NamedTuple):
    decision: int  # from 0
    step: int


def start_of(game: GameResult) -> tuple[int, str, str]:
    """Give what the games that begin alike have in common."""
    return game.seed, game.scenario or "", game.stratum


class Twins:
    def __init__(self, results: Iterable[GameResult]) -> None:
        self._alike: dict[object, list[GameResult]] = defaultdict(list)
        for game in results:
            if game.record and game.steps:
                self._alike[start_of(game)].append(game)

    def of(self, game: GameResult) -> GameResult | None:
        """Give the game's baseline or, for a baseline, the arm that is compared with it."""

        def rank(other: GameResult) -> tuple[bool, ...]:
            compared = other.baseline == game.arm and other.policy == game.policy
            return other.arm == game.baseline, compared, other.knowledge == "on"

        others = (it for it in self._alike[start_of(game)] if it.arm != game.arm)
        return max(others, key=rank, default=None)


def parting(one: GameResult, other: GameResult) -> Parting | None:
    """Find the first decision at which two games differ, in the choice or the keys typed for it."""
    step = 0
    pairs = zip_longest(read_record(record_of(one)), read_record(record_of(other)))
    for at, (ours, theirs) in enumerate(pairs):
        if not (ours and theirs) or (ours.choice, ours.keys) != (theirs.choice, theirs.keys):
            return Parting(at, step)
        step += sum(map(len, ours.keys))
    return None
