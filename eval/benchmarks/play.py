"""Plays the games of the benchmark of play. Each character's games are an ordinary run."""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from benchmarks import play_tables
from rag_agent import defaults
from rag_agent.game.characters import RANDOM
from rag_agent.runner.job import GameResult, Job
from rag_agent.runner.plan import plan_games
from rag_agent.runner.resources import Resources
from rag_agent.runner.run import Run
from rag_base.settings import known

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
        """Markdown, for the parts that are named, or else for all."""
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
        return play_tables.strength(played, self.max_steps)

    def _robustness(self) -> str:
        jobs = self._jobs("oracle", RANDOM, self.robustness_games)
        return play_tables.robustness(self._play(_FOLDERS[RANDOM], self._plan(RANDOM), jobs))

    def _speed(self) -> str:
        jobs = self._jobs("oracle", RANDOM, self.speed_games)
        return play_tables.speed(self._play(SPEED, jobs, jobs, alone=True))

    def _plan(self, character: str) -> list[Job]:
        """The same whichever parts are asked for, so that they share their games."""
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
