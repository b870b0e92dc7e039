"""Measure what each part of the policy network is worth.

Every variant clones the decisions of one finished training, for the same number of steps. It then
plays the validation trials, and answers decisions that were labelled in validation games.
"""

import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any

import numpy as np
from typer import Argument, Option

from benchmarks.figures import markdown
from rag_agent.policies import checkpoint
from rag_agent.policies.network.architecture import Architecture
from rag_agent.policies.network.model import PolicyNetwork
from rag_agent.runner.resources import Resources
from rag_agent.training.batches import Batches
from rag_agent.training.config import CLONING, READING, TrainingConfig, Validation
from rag_agent.training.jobs import base_job, validation_jobs
from rag_agent.training.labelling import Actor
from rag_agent.training.optimizer import Progress
from rag_agent.training.rollouts import Play, rollout_workers
from rag_agent.training.train import result_path, train
from rag_base.settings import known
from rag_eval.analysis.comparison import SUCCESS, compare
from rag_eval.analysis.wording import SHARE, figure
from rag_eval.stats.means import ratio

STEPS, GAMES, MAX_STEPS = 600, 10, 8000
DEFAULT = "default"
VARIANTS: dict[str, dict[str, Any]] = {
    DEFAULT: {},
    "no-passages": {"passages": False},
    "short-memory": {"memory": "short"},
    "long-memory": {"memory": "long"},
    "no-hierarchy": {"hierarchy": False},
    "one-stream": {"streams": False},
    "recurrent": {"recurrent": True},
    "width-32": {"width": 32},
    "width-128": {"width": 128},
}


def mistakes(network: PolicyNetwork, game: Path) -> tuple[int, int]:
    """Count a game's decisions at which the network misses the teacher's priority, and all of them.

    The variations of a decision are left out, since no game leads up to them.
    """
    batches, missed = Batches(network.eval(), [game], 0), 0
    rows = np.flatnonzero(~np.isnan(batches.dataset["death"]))
    for batch in batches.judge(rows):
        ranks = batch.ranks.floor()
        wrong = ranks.gather(1, batch.outputs.options.argmax(-1, True))[:, 0] > ranks.amin(-1)
        missed += int(wrong.sum())
    return missed, len(rows)


def _trained(
    name: str, training: Path, resources: Resources, out: Path, play: Play, steps: int
) -> Path:
    print(name, file=sys.stderr)
    settings = {
        "start": out / f"{READING}.safetensors",
        "decisions": [training / "decisions"],
        "network": Architecture(**VARIANTS[name]),
        "cloning": {"games": 0, "trials": 0, "steps": steps},
        "dagger": {"rounds": 0},
    }
    config = TrainingConfig.model_validate(settings, context=Path())
    list(train(config, resources, out / name, play, _unshown))
    return result_path(config, out / name)


def _table(trained: dict[str, Path], games: Sequence[Path], play: Play) -> str:
    trials, counts, sizes = [], {}, {}
    for name, path in trained.items():
        jobs = validation_jobs(base_job(path, TrainingConfig()), Validation())
        results = play(jobs, path.parent / "validation" / CLONING, lambda done, total: None)
        trials += [it.model_copy(update={"arm": name}) for it in results]
        network = checkpoint.load(path).policy
        assert isinstance(network, PolicyNetwork)
        counts[name], totals = np.array([mistakes(network, game) for game in games]).T
        sizes[name] = sum(it.numel() for it in network.parameters())
    passed = {row.arm: row for row in compare(trials, DEFAULT) if row.metric == SUCCESS}
    rows = []
    for name, missed in counts.items():
        gap, other = passed[name].difference, name != DEFAULT
        more = ratio((missed - counts[DEFAULT]).tolist(), totals.tolist())
        rows.append(
            (
                *(name, f"{sizes[name]:,}", figure(passed[name].value, SUCCESS)),
                figure(gap, SHARE, signed=True) if gap and other else "",
                figure(ratio(missed.tolist(), totals.tolist(), (0, 1)), SHARE),
                figure(more, SHARE, signed=True) if other else "",
            )
        )
    headings = "Variant", "Parameters", "Trials passed", "Difference", "Mistakes", "Difference"
    size = f"{passed[DEFAULT].n} trials, and {totals.sum():,} decisions of {len(games)} games"
    return f"{size}\n\n{markdown(headings, rows)}"


@contextmanager
def _unshown(task: str) -> Iterator[Progress]:
    yield lambda done, total: None


def main(
    index: Path,
    training: Path,
    out: Path,
    variants: Annotated[list[str] | None, Argument()] = None,
    steps: Annotated[int, Option(min=1)] = STEPS,
    games: Annotated[int, Option(min=2)] = GAMES,
) -> None:
    """Train and compare variants, on the decisions in the folder TRAINING. It can be resumed."""
    names = dict.fromkeys(
        [DEFAULT, *(known("variant", it, VARIANTS) for it in variants or VARIANTS)]
    )
    resources, training, out = Resources(index, "cpu"), training.absolute(), out.absolute()
    student = result_path(TrainingConfig(), training)
    checkpoint.save(checkpoint.load(student), out / f"{READING}.safetensors", READING)
    with rollout_workers(resources, 1) as play:
        base = base_job(student, TrainingConfig(max_steps=MAX_STEPS))
        jobs = validation_jobs(base, Validation(games=games))[:games]
        labelled = [it.model_copy(update={"arm": str(Actor.STUDENT)}) for it in jobs]
        play(labelled, out / "games", lambda done, total: None)
        trained = {it: _trained(it, training, resources, out, play, steps) for it in names}
        print(_table(trained, sorted((out / "games").glob("*.npz")), play))
