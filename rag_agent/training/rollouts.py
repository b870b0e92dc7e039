"""Play training's games on the runner's workers, and save each one's labelled decisions."""

import logging
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from rag_agent.agent import Agent
from rag_agent.episode.endings import Ending
from rag_agent.episode.episode import Spectator
from rag_agent.facts.facts import Facts
from rag_agent.facts.readers.exact import CorrectedReader
from rag_agent.runner.job import GameResult, Job
from rag_agent.runner.one_game import Explain, play_job
from rag_agent.runner.resources import Resources
from rag_agent.runner.resources.policies import READER, checkpoint_of
from rag_agent.runner.workers import distribute, hang_limit, start_workers
from rag_agent.runner.workers.process import WorkerSetup
from rag_agent.training.augmentation import draw_knowledge
from rag_agent.training.dataset import write_dataset
from rag_agent.training.labelling import Actor, LabellingPolicy
from rag_agent.training.optimizer import Progress
from rag_base.atomic import write
from rag_base.errors import UserError

DEATH_REWARD = -1.0  # in a full game, where passing a trial is worth 1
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


def _play_in_worker(job: Job, resources: Resources, path: Path, spectator: Spectator) -> GameResult:
    """Play one game. A job whose arm is an `Actor` is labelled, and any other is for validation."""

    def play(make_agent: Callable[..., Agent]) -> GameResult:
        record = path.with_suffix(".jsonl")
        result = play_job(job, resources, record, spectator, make_agent, Explain.NEVER)
        record.unlink()
        return result.model_copy(update={"record": None})

    if job.arm not in list(Actor):
        return play(Agent)
    policy, facts = _labelling_policy(job, resources)
    result = play(lambda *_: Agent(policy, facts))
    if result.ending is Ending.CRASHED:
        return result
    if job.scenario:
        dataset = policy.dataset(float(bool(result.success)))
    else:
        reward = DEATH_REWARD * (result.ending is Ending.DIED)
        dataset = policy.dataset(reward, shaped=True, truncated=result.ending is Ending.STEP_LIMIT)
    if dataset:
        write_dataset(path.with_suffix(".npz"), dataset)
    return result


def _labelling_policy(job: Job, resources: Resources) -> tuple[LabellingPolicy, Facts]:
    checkpoint, actor = checkpoint_of(job), Actor(job.arm)
    indexes = {"wiki": partial(resources.open_index), "guide": partial(resources.open_guide)}
    # PPO's rewards come from the true game, so there a page must not lie.
    knowledge, index, truth = draw_knowledge(
        job.seed, indexes if job.policy == READER else {}, may_swap=actor is not Actor.SAMPLED
    )
    by_text = resources.checkpoint(checkpoint).label.pretrained
    reader = resources.trained_reader(checkpoint, None if by_text else index)
    teacher = Facts(knowledge, CorrectedReader(reader, truth))
    policy = LabellingPolicy(resources.checkpoint(checkpoint).policy, teacher, actor, job.seed)
    return policy, Facts(knowledge, reader)
