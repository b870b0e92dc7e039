"""Choose the games whose replays are written with the report, and write them."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

from rag_agent.episode.endings import Ending
from rag_agent.runner.job import GameResult
from rag_base.errors import UserError
from rag_eval.analysis.comparison import BASELINE, FAULTS
from rag_eval.replay.page import write_replay
from rag_eval.replay.twins import Twins, start_of

# In seconds on one core. A replay is made by playing a game's keys again, and its twin's.
BUDGET, SMALL_BUDGET = 180, 5  # the second, if not even all the trials would fit in the first
A_GAME, A_STEP = 0.05, 0.0002
AN_EXPLAINED_STEP = 0.002  # of a full game, whose decisions are first made again with less to read


def planned_replays(results: Sequence[GameResult]) -> list[GameResult]:
    """Choose all games, or as many as the budget allows: faults, trials, full games."""
    rest = sorted(results, key=lambda it: (it.ending not in FAULTS, not it.scenario, start_of(it)))
    left: float = BUDGET if A_GAME * len(results) <= BUDGET else SMALL_BUDGET
    planned = []
    for game in (it for it in rest if it.record):
        explained = game.scenario or game.knowledge == BASELINE
        cost = A_GAME + game.steps * (A_STEP if explained else AN_EXPLAINED_STEP)
        # A crash with no traceback killed its worker, and could kill this process too.
        if cost <= left and (game.ending is not Ending.CRASHED or game.traceback):
            left -= cost
            planned.append(game)
    return planned


def write_replays(
    games: Sequence[GameResult],
    twins: Twins,
    folder: Path,
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> None:
    for done, game in enumerate(games, 1):
        with suppress(UserError):  # it then has no page, and `replay` says why
            write_replay(game, folder, twins.of(game))
        progress(done, len(games))
