"""Counts the games of each arm that reached each milestone, and what ended them after it.

Milestones come in any order, so each is counted by itself. A game's ending is counted once, under
the milestone that it reached last.
"""

from collections.abc import Sequence
from statistics import median
from typing import NamedTuple

from rag_agent.game.milestones import Milestone
from rag_agent.runner.job import GameResult
from rag_eval.analysis.comparison import grouped, readable
from rag_eval.analysis.losses import Cause, kind_of_ending, ranked
from rag_eval.stats.means import Estimate, proportion


class Stage(NamedTuple):
    milestone: Milestone | None  # None for the start
    reached: int
    share: Estimate  # of the funnel's games
    turn: float | None  # the median, among the games that reached it
    endings: list[Cause]  # by kind, of the games whose last milestone it was


class Funnel(NamedTuple):
    arm: str
    stratum: str
    games: int  # whose milestones were recorded
    unrecorded: int
    stages: list[Stage]  # the start, and each milestone up to the one after the farthest reached
    beyond: list[Milestone]  # the rest, which no game reached


def funnels(results: Sequence[GameResult]) -> list[Funnel]:
    """Make a funnel of the full games of each arm, and of each character if there are several."""
    arms = grouped((it for it in results if not it.scenario), lambda it: (it.arm, it.stratum))
    return [_funnel(*key, games) for key, games in arms.items()]


def _funnel(arm: str, stratum: str, played: Sequence[GameResult]) -> Funnel:
    games = [game for game in played if game.milestone_turns is not None]
    if not games:
        return Funnel(arm, stratum, 0, len(played), [], [])
    ended = grouped(games, _last_milestone)

    def stage(milestone: Milestone | None) -> Stage:
        turns = turns_of(milestone, games) if milestone else []
        reached = len(turns) if milestone else len(games)
        share = readable(proportion(reached, len(games)), games)
        endings = ranked(ended.get(milestone, []), kind_of_ending, games)
        return Stage(milestone, reached, share, median(turns) if turns else None, endings)

    stages = [stage(it) for it in (None, *Milestone)]
    shown = max(at for at, it in enumerate(stages) if it.reached) + 1
    beyond = list(Milestone)[shown:]
    return Funnel(arm, stratum, len(games), len(played) - len(games), stages[: shown + 1], beyond)


def turns_of(milestone: Milestone, games: Sequence[GameResult]) -> list[int]:
    """List the turn on which it was reached, for each game that reached it."""
    return [turns[milestone] for it in games if milestone in (turns := it.milestone_turns or {})]


def _last_milestone(game: GameResult) -> Milestone | None:
    # A wish can be had on the first level, so it says nothing of where a game ended.
    return next(
        (it for it in reversed(game.milestone_turns or {}) if it is not Milestone.WISH), None
    )
