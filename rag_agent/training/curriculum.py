"""The curriculum of PPO: a scenario gets harder as it is passed, and easier as it is failed."""

import random
from collections.abc import Iterable, Mapping

from rag_agent.runner.job import GameResult
from rag_agent.scenarios.catalogue import SCENARIOS
from rag_agent.scenarios.trial import Difficulty

RECENT = 12  # trials of a scenario, by which it is judged
HARDER_ABOVE, EASIER_BELOW = 0.8, 0.5
ANY_DIFFICULTY = 0.2  # the share of trials that ignore the curriculum, so that none is forgotten
_DIFFICULTIES = tuple(Difficulty)

# For each scenario: its place among the difficulties, and the latest outcomes there.
Curriculum = Mapping[str, tuple[int, tuple[bool, ...]]]
EASIEST: Curriculum = dict.fromkeys(SCENARIOS, (0, ()))


def draw_scenario(curriculum: Curriculum | None, rng: random.Random) -> tuple[str, Difficulty]:
    """Draw a scenario and its difficulty. Without a curriculum, each difficulty is as likely."""
    scenario = rng.choice(list(SCENARIOS))
    if curriculum is None or rng.random() < ANY_DIFFICULTY:
        return scenario, rng.choice(_DIFFICULTIES)
    return scenario, _DIFFICULTIES[curriculum[scenario][0]]


def adapt(curriculum: Curriculum, results: Iterable[GameResult]) -> Curriculum:
    """Move each scenario up or down by its results. A result's stratum is its difficulty."""
    new = dict(curriculum)
    for result in results:
        if not result.scenario or result.stratum != _DIFFICULTIES[new[result.scenario][0]]:
            continue
        level, outcomes = new[result.scenario]
        outcomes = (*outcomes, bool(result.success))[-RECENT:]
        rate = sum(outcomes) / RECENT
        move = (rate > HARDER_ABOVE) - (rate < EASIER_BELOW) if len(outcomes) == RECENT else 0
        moved = min(max(level + move, 0), len(_DIFFICULTIES) - 1)
        new[result.scenario] = moved, outcomes if moved == level else ()
    return new
