"""The games of training, played by the runner's own workers."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from rag_agent.episode.endings import Ending
from rag_agent.episode.episode import Spectator
from rag_agent.facts.facts import Facts
from rag_agent.facts.readers.exact import CorrectedReader
from rag_agent.facts.readers.reader import Reader
from rag_agent.policies.policy import Policy
from rag_agent.runner.job import GameResult, Job
from rag_agent.runner.one_game import Explain, play_job
from rag_agent.runner.resources import Resources
from rag_agent.runner.resources.policies import READER, checkpoint_of
from rag_agent.runner.workers import distribute, hang_limit, start_workers
from rag_agent.runner.workers.process import WorkerSetup
from rag_agent.training.apprentice import Apprentice, Lead
from rag_agent.training.decisions import write_decisions
from rag_agent.training.mixture import Mixture, mixture
from rag_base.atomic import replacing
from rag_base.errors import UserError

DEATH = -1.0  # the reward, where passing a trial is worth 1
Progress = Callable[[int, int], None]
# Plays the jobs whose results are not yet in the folder, and gives all the results.
Play = Callable[[Sequence[Job], Path, Progress], list[GameResult]]


class _Classroom(Resources):
    """A job whose arm is a `Lead` is a lesson. Any other is played as usual, for validation."""

    apprentice: Apprentice | None = None

    def policy(self, job: Job) -> Policy:
        self.apprentice = None
        if job.arm not in list(Lead):
            return super().policy(job)
        mixed = self._mixture(job)
        teacher = Facts(mixed.knowledge, CorrectedReader(self._pupil(job, mixed), mixed.teacher))
        network = self.checkpoint(checkpoint_of(job)).policy
        self.apprentice = Apprentice(network, teacher, Lead(job.arm), job.seed)
        return self.apprentice

    def facts(self, job: Job) -> Facts:
        if job.arm not in list(Lead):
            return super().facts(job)
        mixed = self._mixture(job)
        return Facts(mixed.knowledge, self._pupil(job, mixed))

    def _pupil(self, job: Job, mixed: Mixture) -> Reader:
        return self.trained_reader(checkpoint_of(job), mixed.source)

    def _mixture(self, job: Job) -> Mixture:
        indexes = (
            {"wiki": self.open_index, "guide": self.open_guide} if job.policy == READER else {}
        )
        # A reward comes from the true game, so in PPO a page must not lie.
        return mixture(job.seed, indexes, may_swap=job.arm != Lead.CHANCE)


def _attend(job: Job, classroom: _Classroom, path: Path, spectator: Spectator) -> GameResult:
    record = path.with_suffix(".jsonl")
    result = play_job(job, classroom, record, spectator, explain_when=Explain.NEVER)
    record.unlink()
    if classroom.apprentice and result.ending is not Ending.CRASHED:
        reward = (
            float(result.success)
            if result.success is not None
            else DEATH * (result.ending is Ending.DIED)
        )
        game = not job.scenario
        cut_short = game and result.ending is Ending.STEP_LIMIT
        if decisions := classroom.apprentice.decisions(reward, game, cut_short):
            write_decisions(path.with_suffix(".npz"), decisions)
    return result.model_copy(update={"record": None})


@contextmanager
def actors(resources: Resources, workers: int) -> Iterator[Play]:
    """They stay for the whole training, and keep what they have loaded and retrieved."""
    orders = WorkerSetup(partial(_Classroom, *resources.arguments), 1, hang_limit(None), _attend)

    def play(jobs: Sequence[Job], folder: Path, progress: Progress) -> list[GameResult]:
        paths = {job.name: folder / f"{job.name}.json" for job in jobs}
        tasks = [(job, paths[job.name]) for job in jobs if not paths[job.name].exists()]
        for done, (job, result) in enumerate(distribute(tasks, crew), len(jobs) - len(tasks) + 1):
            with replacing(paths[job.name]) as draft:
                draft.write_text(result.model_dump_json(), encoding="utf-8")
            progress(done, len(jobs))
        results = [GameResult.model_validate_json(path.read_bytes()) for path in paths.values()]
        crashed = [result for result in results if result.ending is Ending.CRASHED]
        if 2 * len(crashed) > len(results):
            raise UserError(f"Most games in {folder} crashed: {crashed[0].cause}")
        return results

    with start_workers(orders, workers) as crew:
        yield play
