"""Checks that a scenario measures something: exact facts or a solution pass, and no habit does."""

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
from rag_agent.scenarios.instructions.stand_ins import Guesser, Solver
from rag_agent.scenarios.trial import Difficulty
from rag_base.errors import UserError
from rag_eval.analysis.comparison import by_arm, grouped
from rag_eval.stats.means import Estimate, proportion

CEILING_AT_LEAST, FLOOR_AT_MOST = 0.9, 0.6
RULE = (
    f"Valid: oracle, or a task's written solution, passes at least {CEILING_AT_LEAST:.0%}, and "
    f"each of the others at most {FLOOR_AT_MOST:.0%}. Brackets are 95% intervals."
)
ORACLE, SOLUTION = _CEILINGS = "oracle", "solution"
# The policy that each player is. `oracle` reads no task, so it is no ceiling where there is one.
_POLICIES = {
    ORACLE: "oracle",
    SOLUTION: f"{Solver.__module__}:{Solver.__name__}",
    "scripted": "scripted",
    "random": f"{Guesser.__module__}:{Guesser.__name__}",
    "done": f"{Solver.__module__}:{Solver.__name__}",  # with no moves, it hands in at once
}


@dataclass(frozen=True, slots=True)
class Entry:
    """One scenario at one difficulty. A user's own has neither family nor difficulty."""

    name: str
    family: str | None
    difficulty: str | None
    about: str
    subjects: int | None  # in the split of the seed
    needs_guide: bool | None
    source: str  # its name, or the path of its file


@dataclass(frozen=True, slots=True)
class Validity:
    n: int  # trials for each player
    shares: Mapping[str, Estimate]  # passed, by player
    crashed: int  # trials, of all the players
    lost: tuple[GameResult, ...]  # by the one that should pass

    @property
    def faults(self) -> list[str]:
        """Why the scenario is not valid, if it is not. A crash must not pass for a failure."""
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


def entries(sources: Sequence[str], difficulties: Sequence[Difficulty], seed: int) -> list[Entry]:
    found: dict[tuple[str, str | None], Entry] = {}
    for source in sources:
        [job] = plan_games(seed=seed, scenario=source, policy="scripted", knowledge="off")
        if own := job.custom:
            entry = Entry(own.name, None, None, own.about, None, None, source)
            if found.setdefault((own.name, None), entry) != entry:
                raise UserError(f"Two scenarios are called {own.name}. Give one another `name`.")
            continue
        scenario = BUILT_IN[source]
        for level in difficulties:
            subjects = len(scenario.subjects(seed, level))
            found[source, level] = Entry(
                source,
                scenario.family,
                level,
                scenario.about,
                subjects,
                scenario.needs_guide,
                source,
            )
    return list(found.values())


def check(
    listed: Sequence[Entry],
    seed: int,
    pairs: int,
    workers: int = 1,
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> list[Validity]:
    """Play the same twins with each player. Nothing is kept on disk."""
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
        tuple(it for it in results if it.arm in _CEILINGS and not it.success),
    )


def _players(entry: Entry, seed: int) -> list[str]:
    trial = _jobs(entry, "scripted", seed, 1)[0].trial()
    if not (trial and trial.task):
        return [ORACLE, "scripted"]
    return [*[SOLUTION] * bool(trial.solution), "scripted", "random", "done"]


def _solve(job: Job, resources: Resources, record: Path) -> GameResult:
    """Play a written solution here, since the runner does not show a policy its trial."""
    trial = job.trial()
    assert trial
    solver = Solver(trial.solution)
    return play_job(job, resources, record, make_agent=lambda _, known: Agent(solver, known))


def _jobs(entry: Entry, player: str, seed: int, pairs: int) -> list[Job]:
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
