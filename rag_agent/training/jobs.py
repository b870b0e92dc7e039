"""Plan the games of training and of validation, each on the seeds that are meant for it."""

import random
from pathlib import Path

from rag_agent import defaults
from rag_agent.game.characters import RANDOM
from rag_agent.runner.job import Job
from rag_agent.runner.resources.policies import policy_of
from rag_agent.scenarios.catalogue import SCENARIOS
from rag_agent.spoilers.splits import FIRST_TRAINING_SEED, FIRST_VALIDATION_SEED
from rag_agent.training.config import TrainingConfig, Validation
from rag_agent.training.curriculum import Curriculum, draw_scenario
from rag_agent.training.labelling import Actor

_CHARACTERS = defaults.CHARACTER, RANDOM  # in turn
_SEEDS = 10**9


def base_job(checkpoint: Path, config: TrainingConfig) -> Job:
    """Make the job that plays a checkpoint, of which the others are copies."""
    arm = "on" if config.network.reads else "off"
    return Job(
        seed=0,
        policy=policy_of(config.network),
        checkpoint=str(checkpoint),
        knowledge=arm,
        arm=arm,
        max_steps=config.max_steps,
    )


def training_jobs(
    base: Job,
    actor: Actor,
    rng: random.Random,
    games: int,
    trials: int,
    curriculum: Curriculum | None = None,
) -> list[Job]:
    """Plan labelled games. The long ones come first, so that none is left for the end."""
    base = base.model_copy(update={"arm": str(actor)})
    first = FIRST_TRAINING_SEED + 2 * rng.randrange(_SEEDS)
    jobs = _full_games(base, first, games)
    for seed in range(first, first + trials):
        scenario, difficulty = draw_scenario(curriculum, rng)
        trial = {"scenario": scenario, "difficulty": difficulty, "stratum": str(difficulty)}
        jobs.append(base.model_copy(update={"seed": seed, **trial}))
    return jobs


def validation_jobs(base: Job, settings: Validation) -> list[Job]:
    """Plan a validation. A scenario whose pages the wiki may lack is played on the field guide."""
    jobs = _full_games(base, FIRST_VALIDATION_SEED, settings.games)
    for name, scenario in SCENARIOS.items():
        guided = scenario.needs_guide and base.knowledge == "on"
        trial = {"scenario": name, "knowledge": "perfect" if guided else base.knowledge}
        seeds = range(FIRST_VALIDATION_SEED, FIRST_VALIDATION_SEED + 2 * settings.pairs)
        jobs += [base.model_copy(update={"seed": seed, **trial}) for seed in seeds]
    return jobs


def _full_games(base: Job, first: int, count: int) -> list[Job]:
    return [
        base.model_copy(update={"seed": first + at, "character": _CHARACTERS[at % 2]})
        for at in range(count)
    ]
