"""Checks that exact facts or a written solution pass a scenario, and that no fixed habit does."""

import tempfile
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from rag_agent import defaults
from rag_agent.agent import Agent
from rag_agent.episode.endings import Ending
from rag_agent.runner.job import GameResult, Job
from rag_agent.runner.one_game import play_job
from rag_agent.runner.plan import plan_games
from rag_agent.runner.resources import Resources
from rag_agent.runner.run import Run
from rag_agent.scenarios.catalogue import BUILT_IN
from rag_agent.scenarios.custom import read_scenario
from rag_agent.scenarios.instructions.baselines import RandomTaskPolicy, SolutionPolicy
from rag_agent.scenarios.trial import Difficulty
from rag_base.errors import UserError
from rag_base.settings import within
from rag_eval.analysis.comparison import by_arm, grouped
from rag_eval.stats.means import Estimate, proportion

CEILING_AT_LEAST, FLOOR_AT_MOST = 0.9, 0.6
RULE = (
    f"Valid: oracle, or a task's written solution, passes at least {CEILING_AT_LEAST:.0%}, and "
    f"each of the others at most {FLOOR_AT_MOST:.0%}. Brackets are 95% intervals."
)
ORACLE, SOLUTION = _CEILINGS = "oracle", "solution"
# Each player's policy. `oracle` cannot read a task, so there a written solution takes its place.
_POLICIES = {
    ORACLE: "oracle",
    SOLUTION: f"{SolutionPolicy.__module__}:{SolutionPolicy.__name__}",
    "scripted": "scripted",
    "random": f"{RandomTaskPolicy.__module__}:{RandomTaskPolicy.__name__}",
    "done": f"{SolutionPolicy.__module__}:{SolutionPolicy.__name__}",  # with no moves, ends at once
}


@dataclass(frozen=True, slots=True)
class Listing:
    """One scenario at one difficulty. A user's own has neither family nor difficulty."""

    name: str
    source: str  # its name, or the path of its file
    about: str
    family: str | None = None
    difficulty: str | None = None
    subjects: int | None = None  # the number of species or items in the seed's split
    needs_guide: bool | None = None


@dataclass(frozen=True, slots=True)
class Validity:
    n: int  # trials for each player
    shares: Mapping[str, Estimate]  # passed, by player
    crashed: int  # trials, of all the players
    failures: list[GameResult]  # of the player that should pass

    @property
    def faults(self) -> list[str]:
        """List why the scenario is not valid. A crash counts, since it could hide a pass."""
        faults = []
        for player, share in self.shares.items():
            if player in _CEILINGS and share.mean < CEILING_AT_LEAST:
                faults.append(f"{player} passes under {CEILING_AT_LEAST:.0%}")
            elif player not in _CEILINGS and share.mean > FLOOR_AT_MOST:
                faults.append(f"{player} passes over {FLOOR_AT_MOST:.0%}")
        return faults + [f"{self.crashed} trials crashed"] * bool(self.crashed)

    def fields(self) -> dict[str, object]:
        fields: dict[str, object] = {"n": self.n, "crashed": self.crashed, "valid": not self.faults}
        for name, it in self.shares.items():
            fields |= {name: it.mean, f"{name}_low": it.low, f"{name}_high": it.high}
        return fields


def listings(
    sources: Sequence[str], difficulties: Sequence[Difficulty], seed: int
) -> list[Listing]:
    """Describe each scenario at each difficulty, without repeats."""
    within("seed", seed, 0, defaults.MAX_SEED)
    found: dict[tuple[str, str | None], Listing] = {}
    for source in sources:
        if it := BUILT_IN.get(source):
            for level in difficulties:
                subjects = len(it.subjects(seed, level))
                found[source, level] = Listing(
                    source, source, it.about, it.family, level, subjects, it.needs_guide
                )
        else:
            own = read_scenario(Path(source))
            listing = Listing(own.name, source, own.about)
            if found.setdefault((own.name, None), listing) != listing:
                raise UserError(f"Two scenarios are called {own.name}. Give one another `name`.")
    return list(found.values())


def check(
    listed: Sequence[Listing],
    seed: int,
    pairs: int,
    workers: int = 1,
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> list[Validity]:
    """Play the same trials with each player. Nothing is kept on disk."""
    players = [(entry, player) for entry in listed for player in _players(entry, seed)]
    if (total := len(players) * 2 * pairs) > defaults.MAX_GAMES:
        raise UserError(
            f"That is {total:,} trials, over the limit of {defaults.MAX_GAMES:,}. Lower --pairs."
        )
    jobs = [job for entry, player in players for job in _jobs(entry, player, seed, pairs)]
    solved = [job for job in jobs if job.arm == SOLUTION]
    others = [job for job in jobs if job.arm != SOLUTION]
    with tempfile.TemporaryDirectory() as folder:
        resources = Resources(Path(folder, "no index"))
        run = Run.create(others, resources, Path(folder, "run"))
        results = [_solve(job, resources, Path(folder, "solved.jsonl")) for job in solved]
        results += run.play(others, resources, workers, progress=progress, apart=True)
    played = grouped(results, lambda it: (it.scenario, it.stratum))
    return [_validity(played[entry.name, entry.difficulty or ""]) for entry in listed]


def _validity(results: Sequence[GameResult]) -> Validity:
    passes = {arm: [bool(it.success) for it in games] for arm, games in by_arm(results).items()}
    return Validity(
        max(map(len, passes.values())),
        {player: proportion(sum(games), len(games)) for player, games in passes.items()},
        sum(it.ending is Ending.CRASHED for it in results),
        [it for it in results if it.arm in _CEILINGS and not it.success],
    )


def _players(entry: Listing, seed: int) -> list[str]:
    trial = _jobs(entry, "scripted", seed, 1)[0].trial()
    if not (trial and trial.task):
        return [ORACLE, "scripted"]
    return [*[SOLUTION] * bool(trial.solution), "scripted", "random", "done"]


def _solve(job: Job, resources: Resources, record: Path) -> GameResult:
    """Play a written solution in this process, since a worker's policy cannot see its trial."""
    trial = job.trial()
    assert trial
    solver = SolutionPolicy(trial.solution)
    return play_job(job, resources, record, make_agent=lambda _, known: Agent(solver, known))


def _jobs(entry: Listing, player: str, seed: int, pairs: int) -> list[Job]:
    jobs = plan_games(
        seed=seed - seed % 2,
        games=2 * pairs,
        policy=_POLICIES[player],
        knowledge="off",
        arm=player,
        scenario=entry.source,
        difficulty=entry.difficulty or Difficulty.NORMAL,
    )
    return [job.model_copy(update={"stratum": entry.difficulty or ""}) for job in jobs]
