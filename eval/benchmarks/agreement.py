"""Count how often several checkpoints choose as `oracle` did, in one pass over its games."""

import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from rag_agent import defaults
from rag_agent.episode.replay import replay_options
from rag_agent.game.characters import RANDOM
from rag_agent.policies.policy import tell_taken
from rag_agent.runner.job import Job
from rag_agent.runner.resources import Resources
from rag_agent.runner.resources.policies import READER
from rag_agent.runner.run import Run
from rag_agent.spoilers.splits import FIRST_VALIDATION_SEED

GAMES, MAX_STEPS = 10, 6000


@dataclass(frozen=True, slots=True)
class Tally:
    decisions: int = 0
    agreed: int = 0
    milliseconds: float = 0.0

    def __add__(self, other: "Tally") -> "Tally":
        return Tally(
            self.decisions + other.decisions,
            self.agreed + other.agreed,
            self.milliseconds + other.milliseconds,
        )


def oracle_games(resources: Resources, folder: Path, games: int = GAMES) -> list[Path]:
    """Play `oracle`, as a random character in every other game, and return the records."""
    jobs = [
        Job(
            seed=FIRST_VALIDATION_SEED + at,
            policy="oracle",
            knowledge="off",
            character=RANDOM if at % 2 else defaults.CHARACTER,
            max_steps=MAX_STEPS,
        )
        for at in range(games)
    ]
    results = Run.create(jobs, resources, folder / "oracle").play(jobs, resources)
    return [Path(result.record) for result in results if result.record]


def tallies(
    records: Sequence[Path], checkpoints: Sequence[Path], resources: Resources
) -> dict[Path, list[Tally]]:
    """Tally each checkpoint on each game, under the arm `on`."""
    found: dict[Path, list[Tally]] = {path: [] for path in checkpoints}
    for record in records:
        jobs = {it: Job(seed=0, policy=READER, checkpoint=str(it)) for it in checkpoints}
        policies = {path: resources.policy(job) for path, job in jobs.items()}
        facts = {path: resources.facts(job) for path, job in jobs.items()}
        counts = dict.fromkeys(checkpoints, Tally())
        for recorded, situation, options, _ in replay_options(record):
            # The first to decide fills the situation's caches for the rest, so they take turns.
            first = next(iter(policies))
            policies[first] = policies.pop(first)
            for path, policy in policies.items():
                evidence, started = facts[path].about(situation), time.perf_counter()
                choice = policy.choose(situation, options, evidence)
                agrees = recorded.scores[choice.index] == max(recorded.scores)
                counts[path] += Tally(1, agrees, 1000 * (time.perf_counter() - started))
                tell_taken(policy, options[recorded.choice_index], situation)
        for path, count in counts.items():
            found[path].append(count)
    return found
