"""Play training's games on the runner's workers, and save each one's labelled decisions."""

import logging
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from rag_agent.agent import Agent
from rag_agent.episode.endings import Ending
from rag_agent.episode.episode import Spectator
from rag_agent.runner.job import GameResult, Job
from rag_agent.runner.one_game import Explain, lost_game, play_job
from rag_agent.runner.resources import Resources
from rag_agent.runner.resources.policies import checkpoint_of
from rag_agent.runner.workers import distribute, hang_limit, start_workers
from rag_agent.runner.workers.process import WorkerSetup
from rag_agent.scenarios.catalogue import SCENARIOS
from rag_agent.training import deaths
from rag_agent.training.config import FIGHTS
from rag_agent.training.dataset import write_dataset
from rag_agent.training.deaths import Death, KeyKeepingAgent
from rag_agent.training.exploring import try_options
from rag_agent.training.labelling import Actor
from rag_agent.training.optimizer import Progress
from rag_agent.training.varying import VaryingPolicy
from rag_base.atomic import write
from rag_base.errors import UserError

TRIAL_VARIATIONS = 6  # of each decision. Trials are short, and hold what games seldom do
# Plays the jobs whose results are not yet in the folder, and gives all the results.
Play = Callable[[Sequence[Job], Path, Progress], list[GameResult]]
_log = logging.getLogger(__name__)


@contextmanager
def rollout_workers(resources: Resources, count: int) -> Iterator[Play]:
    """Start workers for a whole training, so that they keep what they have loaded and retrieved."""

    def play(jobs: Sequence[Job], folder: Path, progress: Progress) -> list[GameResult]:
        paths = {job.name: folder / f"{job.name}.json" for job in jobs}
        tasks = [(job, paths[job.name]) for job in jobs if not paths[job.name].exists()]
        for done, (job, result) in enumerate(distribute(tasks, workers), len(jobs) - len(tasks)):
            write(paths[job.name], result.model_dump_json())
            progress(done + 1, len(jobs))
        results = [GameResult.model_validate_json(path.read_bytes()) for path in paths.values()]
        if crashed := [result for result in results if result.ending is Ending.CRASHED]:
            message = f"{len(crashed)} of {len(jobs)} games in {folder} crashed: {crashed[0].cause}"
            if 2 * len(crashed) > len(jobs):
                raise UserError(message)
            _log.warning(message)
        return results

    setup = WorkerSetup(resources.for_worker(), 1, hang_limit(None), _play_in_worker)
    with start_workers(setup, count) as workers:
        yield play


def cut_from(death_file: Path, base: Job, folder: Path, dice: list[int]) -> Job:
    """Make the job that tries options before a death, and put the death where it will look."""
    death = Death.model_validate_json(death_file.read_bytes())
    job = death.job.model_copy(update={"checkpoint": base.checkpoint, "arm": FIGHTS})
    trials = death.model_copy(update={"job": job, "dice": dice})
    write(folder / f"{job.name}{deaths.SUFFIX}", trials.model_dump_json())
    return job


def _fight_in_worker(job: Job, resources: Resources, path: Path) -> GameResult:
    death = Death.model_validate_json(path.with_suffix(deaths.SUFFIX).read_bytes())
    facts, runtime = resources.facts(job), resources.checkpoint(checkpoint_of(job)).runtime
    if dataset := try_options(death, facts, runtime):
        write_dataset(path.with_suffix(".npz"), dataset)
    return lost_game(job, death.cause).model_copy(update={"ending": Ending.DIED})


def _play_in_worker(job: Job, resources: Resources, path: Path, spectator: Spectator) -> GameResult:
    """Play one game, or the fights of one death. It is labelled if its arm is an `Actor`."""
    if job.arm == FIGHTS:
        return _fight_in_worker(job, resources, path)
    if job.arm not in list(Actor):
        return play_job(job, resources, None, spectator, Agent, Explain.NEVER)
    facts, runtime = resources.facts(job), resources.checkpoint(checkpoint_of(job)).runtime
    variations = TRIAL_VARIATIONS if job.scenario in SCENARIOS else 1
    policy = VaryingPolicy(runtime, facts, Actor(job.arm), job.seed, variations)
    agent = KeyKeepingAgent(policy, facts)
    result = play_job(job, resources, None, spectator, lambda *_: agent, Explain.NEVER)
    died = result.ending is Ending.DIED
    if died and not job.scenario:
        agent.save(path.with_suffix(deaths.SUFFIX), job, result.cause)
    if result.ending is not Ending.CRASHED and (
        dataset := policy.dataset(result.turns if died else None)
    ):
        write_dataset(path.with_suffix(".npz"), dataset)
    return result
