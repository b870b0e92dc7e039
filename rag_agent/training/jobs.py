"""Plan the games of training and of validation, each on the seeds that are meant for it."""

import random
from pathlib import Path

from rag_agent import defaults
from rag_agent.game.characters import RANDOM
from rag_agent.runner.job import Job
from rag_agent.runner.resources.policies import policy_of
from rag_agent.scenarios.catalogue import BUILT_IN, PREPARED, SCENARIOS
from rag_agent.scenarios.trial import Difficulty
from rag_agent.spoilers.splits import FIRST_TRAINING_SEED, FIRST_VALIDATION_SEED
from rag_agent.training.config import TrainingConfig, Validation
from rag_agent.training.labelling import Actor

# Each arm's share of the games, so that the network has met missing and wrong pages.
ARMS = {"on": 34, "perfect": 26, "off": 14, "shuffled": 8, "partial:0.5": 6}
ARMS |= dict.fromkeys(("monsters", "items", "infobox", "prose"), 3)
# No saved reading serves this arm, whose lines are new each time, so a full game takes minutes.
TRIAL_ARMS = ARMS | {"irrelevant": 1}
# Few games get far, so the later stages are met in the openings of prepared starts.
GAMES_TO_A_STAGE, STAGE_STEPS = 5, 2500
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
    base: Job, actor: Actor, rng: random.Random, games: int, trials: int
) -> list[Job]:
    """Plan labelled games. The long ones come first, so that none is left for the end."""
    first = FIRST_TRAINING_SEED + 2 * rng.randrange(_SEEDS)
    jobs = _full_games(base, first, games)
    for seed in range(first, first + games // GAMES_TO_A_STAGE):
        stage = {"scenario": rng.choice([*PREPARED]), "max_steps": min(base.max_steps, STAGE_STEPS)}
        jobs.append(base.model_copy(update={"seed": seed, **stage}))
    for seed in range(first, first + trials):
        trial = {"scenario": rng.choice([*SCENARIOS]), "difficulty": rng.choice([*Difficulty])}
        jobs.append(base.model_copy(update={"seed": seed, **trial}))
    return [it.model_copy(update={"arm": str(actor), "knowledge": _arm(it, rng)}) for it in jobs]


def relay_jobs(base: Job, rng: random.Random, games: int) -> list[Job]:
    """Plan games that the student takes over late. Only a Valkyrie who reads often gets so far."""
    first = FIRST_TRAINING_SEED + rng.randrange(_SEEDS)
    arms = ("off",) if base.knowledge == "off" else ("on", "on", "perfect")
    relay = {"arm": str(Actor.RELAY), "character": defaults.CHARACTER}
    return [
        base.model_copy(update={"seed": first + at, "knowledge": arms[at % len(arms)], **relay})
        for at in range(games)
    ]


def validation_jobs(base: Job, settings: Validation) -> list[Job]:
    """Plan a validation. A scenario whose pages the wiki may lack is played on the field guide."""
    jobs = _full_games(base, FIRST_VALIDATION_SEED, settings.games)
    for name, scenario in SCENARIOS.items():
        guided = scenario.needs_guide and base.knowledge == "on"
        trial = {"scenario": name, "knowledge": "perfect" if guided else base.knowledge}
        seeds = range(FIRST_VALIDATION_SEED, FIRST_VALIDATION_SEED + 2 * settings.pairs)
        jobs += [base.model_copy(update={"seed": seed, **trial}) for seed in seeds]
    return jobs


def _arm(job: Job, rng: random.Random) -> str:
    if job.knowledge == "off":  # `memorizer` reads nothing
        return job.knowledge
    shares = TRIAL_ARMS if job.scenario in SCENARIOS else ARMS
    [arm] = rng.choices([*shares], [*shares.values()])
    return "perfect" if arm == "on" and job.scenario and BUILT_IN[job.scenario].needs_guide else arm


def _full_games(base: Job, first: int, count: int) -> list[Job]:
    return [
        base.model_copy(update={"seed": first + at, "character": _CHARACTERS[at % 2]})
        for at in range(count)
    ]
