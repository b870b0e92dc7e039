"""The jobs of training and of validation, each on the seeds that are meant for it."""

import random
from pathlib import Path

from rag_agent import defaults
from rag_agent.game.characters import RANDOM
from rag_agent.runner.job import Job
from rag_agent.scenarios.catalogue import SCENARIOS
from rag_agent.spoilers.splits import FIRST_TRAINING_SEED, FIRST_VALIDATION_SEED
from rag_agent.training import curriculum
from rag_agent.training.apprentice import Lead
from rag_agent.training.config import Validation

_CHARACTERS = defaults.CHARACTER, RANDOM  # in turn
_SEEDS = 10**9


def lessons(
    player: Job,
    lead: Lead,
    dice: random.Random,
    games: int,
    trials: int,
    standing: curriculum.Standing | None = None,
) -> list[Job]:
    """The long games come first, so that no worker is left with one at the end."""
    first = FIRST_TRAINING_SEED + 2 * dice.randrange(_SEEDS)
    jobs = _games(player.model_copy(update={"arm": str(lead)}), first, games)
    for seed in range(first, first + trials):
        scenario, difficulty = curriculum.drawn(standing, dice)
        trial = {"scenario": scenario, "difficulty": difficulty, "stratum": str(difficulty)}
        jobs.append(player.model_copy(update={"seed": seed, "arm": str(lead), **trial}))
    return jobs


def validation(player: Job, settings: Validation) -> list[Job]:
    """A scenario whose pages the wiki may lack is played on the field guide."""
    jobs = _games(player, FIRST_VALIDATION_SEED, settings.games)
    for name, scenario in SCENARIOS.items():
        guided = scenario.needs_guide and player.knowledge == "on"
        trial = {"scenario": name, "knowledge": "perfect" if guided else player.knowledge}
        seeds = range(FIRST_VALIDATION_SEED, FIRST_VALIDATION_SEED + 2 * settings.pairs)
        jobs += [player.model_copy(update={"seed": seed, **trial}) for seed in seeds]
    return jobs


def player_of(policy: str, checkpoint: Path, reads: bool, max_steps: int) -> Job:
    arm = "on" if reads else "off"
    return Job(
        seed=0,
        policy=policy,
        checkpoint=str(checkpoint),
        knowledge=arm,
        arm=arm,
        max_steps=max_steps,
    )


def _games(player: Job, first: int, count: int) -> list[Job]:
    return [
        player.model_copy(update={"seed": first + at, "character": _CHARACTERS[at % 2]})
        for at in range(count)
    ]
