"""Chooses the trials whose passages the report shows, and the games that get a replay."""

from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import suppress
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from rag_agent.episode.endings import Ending
from rag_agent.episode.record import Passage, read_record
from rag_agent.runner.job import GameResult
from rag_base.errors import UserError
from rag_eval.analysis.comparison import BASELINE, FAULTS, leading_arms
from rag_eval.analysis.page_effects import changed_trials
from rag_eval.replay.page import write_replay

EXAMPLES = 2  # for each scenario, of reading that helped and of reading that hurt
REPLAYED_STEPS = 80_000  # in all: a replay is made by playing the game's keys again
START_STEPS = 1000  # starting a game takes as long as this many steps
EXPLAINING = 4  # times as long for a full game, which is first compared with reading nothing
GAME_STEPS, LEAST_STEPS = 7, 10_000  # each game lowers the budget, to leave time for the figures


class Example(NamedTuple):
    """A trial that was passed in one arm and failed in the other."""

    on: GameResult
    off: GameResult
    passages: list[Passage] | None  # None if the record is missing or damaged


def examples(results: Sequence[GameResult]) -> list[Example]:
    """Return the first few trials of each scenario that reading helped, and that it hurt."""
    shown: Counter[tuple[str | None, bool | None]] = Counter()
    found = []
    leading = leading_arms(results)
    for on, off in changed_trials(results, leading[0].arm) if leading else ():
        shown[on.scenario, on.success] += 1
        if shown[on.scenario, on.success] <= EXAMPLES:
            found.append(Example(on, off, _cited(on)))
    return found


def _cited(result: GameResult) -> list[Passage] | None:
    try:
        decisions = list(read_record(Path(result.record or "")))
    except (UserError, OSError):
        return None  # the figures do not depend on it, so the page says so and goes on
    cited = (it for decision in decisions for it in decision.passages if it.cited)
    return list({(it.url, it.text): it for it in cited}.values())  # one may answer two questions


def write_first_replays(
    results: Sequence[GameResult], shown: Iterable[Example], folder: Path
) -> None:
    """Write replays while the budget lasts: examples, then faults, then games seed by seed."""
    rest = sorted(results, key=lambda it: (it.ending not in FAULTS, bool(it.scenario), it.seed))
    wanted = {it.record: it for it in chain((it.on for it in shown), rest) if it.record}
    left = max(REPLAYED_STEPS - GAME_STEPS * len(results), LEAST_STEPS)
    for game in wanted.values():
        weight = 1 if game.scenario or game.knowledge == BASELINE else EXPLAINING
        cost = START_STEPS + weight * game.steps
        # A crash with no traceback killed its worker, and could kill this process too.
        if cost <= left and (game.ending is not Ending.CRASHED or game.traceback):
            left -= cost
            with suppress(UserError):  # it then has no link, and `replay` says why
                write_replay(game, folder)
