"""Plays the games of the benchmark of play. Each character's games are an ordinary run."""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from benchmarks import play_tables
from rag_agent import defaults
from rag_agent.game.characters import RANDOM
from rag_agent.runner.job import GameResult, Job
from rag_agent.runner.plan import plan_games
from rag_agent.runner.resources import Resources
from rag_agent.runner.run import Run
from rag_agent.runner.workers import cores
from rag_base.settings import known
from rag_cli.terminal import progress, say

PARTS = STRENGTH, ROBUSTNESS, SPEED = "strength", "robustness", "speed"
_FOLDERS = {defaults.CHARACTER: "valkyrie", RANDOM: "random"}


@dataclass(frozen=True, slots=True)
class PlayBenchmark:
    folder: Path
    seed: int
    games: int  # for each character and policy
    robustness_games: int
    speed_games: int
    max_steps: int
    workers: int
    progress: Callable[[int, int], None]

    def sections(self, parts: Collection[str]) -> Iterator[str]:
        """Yield Markdown for the parts that are named, or else for all."""
        wanted = {known("part", part, PARTS) for part in parts} or PARTS
        for part, measure in zip(
            PARTS, (self._strength, self._robustness, self._speed), strict=True
        ):
            if part in wanted:
                yield measure()

    def _strength(self) -> str:
        played = {
            character: self._play(
                _FOLDERS[character], self._plan(character), self._paired(character)
            )
            for character in _FOLDERS
        }
        return f"{play_tables.strength(played, self.max_steps)}\n{play_tables.milestones(played)}"

    def _robustness(self) -> str:
        jobs = self._jobs("oracle", RANDOM, self.robustness_games)
        return play_tables.robustness(self._play(_FOLDERS[RANDOM], self._plan(RANDOM), jobs))

    def _speed(self) -> str:
        jobs = self._jobs("oracle", RANDOM, self.speed_games)
        return play_tables.speed(self._play(SPEED, jobs, jobs, alone=True))

    def _plan(self, character: str) -> list[Job]:
        """Plan the same games whichever parts are asked for, so that the parts share them."""
        more = self._jobs("oracle", RANDOM, self.robustness_games) if character == RANDOM else []
        return list(dict.fromkeys(self._paired(character) + more))

    def _paired(self, character: str) -> list[Job]:
        return [
            job
            for policy in play_tables.POLICIES
            for job in self._jobs(policy, character, self.games)
        ]

    def _jobs(self, policy: str, character: str, games: int) -> list[Job]:
        return plan_games(
            seed=self.seed,
            games=games,
            policy=policy,
            knowledge="off",
            arm=policy,
            character=character,
            max_steps=self.max_steps,
        )

    def _play(
        self, name: str, plan: Sequence[Job], jobs: Sequence[Job], alone: bool = False
    ) -> list[GameResult]:
        resources = Resources(index=Path())  # never opened
        run = Run.create(plan, resources, self.folder / name)
        workers = 1 if alone else self.workers
        return list(run.play(jobs, resources, workers, progress=self.progress, apart=True))


def main(
    out: Annotated[Path, Argument(help="A folder for its runs. Give it again to resume.")],
    part: Annotated[
        list[str] | None,
        Option(help="Only this one: strength, robustness or speed. May be repeated."),
    ] = None,
    seed: Annotated[int, Option(help="The first seed. When tuning, give 1000000.")] = 0,
    games: Annotated[int, Option(min=1, help="For each character and policy, in strength.")] = 100,
    robustness_games: Annotated[int, Option(min=1, help="Over all roles.")] = 500,
    speed_games: Annotated[int, Option(min=1, help="In one worker.")] = 30,
    max_steps: Annotated[int, Option(help="End a game after this many keys.")] = defaults.MAX_STEPS,
    workers: Annotated[
        int | None, Option(min=1, max=defaults.MAX_WORKERS, show_default="one a core")
    ] = None,
) -> None:
    """Measure how well, how reliably and how fast oracle and scripted play. Prints Markdown."""
    with progress("Playing") as advance:
        benchmark = PlayBenchmark(
            out, seed, games, robustness_games, speed_games, max_steps, workers or cores(), advance
        )
        sections = list(benchmark.sections(part or ()))
    for section in sections:
        say(section)
