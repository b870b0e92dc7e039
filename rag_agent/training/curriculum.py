"""Which scenario is played at which difficulty."""

import random
from collections.abc import Iterable, Mapping

from rag_agent.runner.job import GameResult
from rag_agent.scenarios.catalogue import SCENARIOS
from rag_agent.scenarios.trial import Difficulty

RECENT = 12  # trials of a scenario, by which it is judged
HARDER_ABOVE, EASIER_BELOW = 0.8, 0.5
STRAY = 0.2  # of the trials are at any difficulty, so that none is forgotten
_LEVELS = tuple(Difficulty)

# For each scenario: its place among the difficulties, and the latest outcomes there.
Standing = Mapping[str, tuple[int, tuple[bool, ...]]]
OUTSET: Standing = dict.fromkeys(SCENARIOS, (0, ()))


def drawn(standing: Standing | None, dice: random.Random) -> tuple[str, Difficulty]:
    """Without a standing, from a fixed and even mix."""
    scenario = dice.choice(list(SCENARIOS))
    if standing is None or dice.random() < STRAY:
        return scenario, dice.choice(_LEVELS)
    return scenario, _LEVELS[standing[scenario][0]]


def revised(standing: Standing, results: Iterable[GameResult]) -> Standing:
    """A result's stratum is its difficulty."""
    new = dict(standing)
    for result in results:
        if not result.scenario or result.stratum != _LEVELS[new[result.scenario][0]]:
            continue
        level, outcomes = new[result.scenario]
        outcomes = (*outcomes, bool(result.success))[-RECENT:]
        rate = sum(outcomes) / RECENT
        move = (rate > HARDER_ABOVE) - (rate < EASIER_BELOW) if len(outcomes) == RECENT else 0
        moved = min(max(level + move, 0), len(_LEVELS) - 1)
        new[result.scenario] = moved, outcomes if moved == level else ()
    return new
