"""Measure what each part of the policy network is worth.

Every variant has the shipped reader's adapter, and clones one recording of the
teacher's games. All is measured on validation seeds. It can be resumed, and further arguments
choose among the tables: `advised`, `unadvised` and `ppo`.
"""

import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any

import torch
from matplotlib.figure import Figure
from typer import Argument

from benchmarks.agreement import Tally, oracle_games, tallies
from rag_agent.policies.network import checkpoint
from rag_agent.policies.network.architecture import Architecture
from rag_agent.runner.job import GameResult
from rag_agent.runner.resources import Resources
from rag_agent.runner.resources.policies import READER, SHIPPED
from rag_agent.training.config import CLONING, READING, TrainingConfig, Validation
from rag_agent.training.jobs import base_job, validation_jobs
from rag_agent.training.optimizer import Progress
from rag_agent.training.rollouts import Play, rollout_workers
from rag_agent.training.train import best_path, train
from rag_base.atomic import write
from rag_base.settings import known
from rag_eval.analysis.comparison import SUCCESS, compare
from rag_eval.analysis.wording import PLAIN, SHARE, figure
from rag_eval.report.drawing import BLUE, STYLE, WIDTH, svg
from rag_eval.stats.means import Estimate, ratio

STEPS, UPDATES = 800, 4  # of cloning, and of PPO
PAIRS = 8
SEEDS = 3  # of training, for PPO
WHOLE = "whole"
# With the rules' advice a network has little left to learn, so each change is tried without it too.
_CHANGES: dict[str, dict[str, Any]] = {
    WHOLE: {},
    "no hierarchy": {"hierarchy": False},
    "no memory": {"memory": False},
    "one stream": {"streams": False},
    "recurrent": {"recurrent": True},
    "width 32": {"width": 32},
    "width 128": {"width": 128},
    "1/4 of the data": {"share": 1 / 4},
    "1/16 of the data": {"share": 1 / 16},
}
_CURVES = {
    "width": {"32": "width 32", "64": WHOLE, "128": "width 128"},
    "share of the data": {"1/16": "1/16 of the data", "1/4": "1/4 of the data", "all": WHOLE},
}
_WHOLE = Architecture(hierarchy=True, memory=True, streams=True, recurrent=False)


class _Bench:
    def __init__(self, resources: Resources, out: Path, play: Play) -> None:
        self._resources, self._out, self._play = resources, out, play
        self._start = reading_stage(out / f"{READING}.safetensors")
        self._agreement: dict[str, Estimate] = {}  # of the last table's rows

    @cached_property
    def _decisions(self) -> Path:
        recording = self._trained("recording", 0, start=self._start, cloning={"steps": 1})
        return recording.parent / "decisions" / CLONING

    def parts(self, advice: bool) -> Iterator[str]:
        prefix = "advised" if advice else "unadvised"
        trained = {
            name: self._cloned(f"{prefix} {name}", advice=advice, **change)
            for name, change in _CHANGES.items()
        }
        if advice:
            trained["rules alone"] = self._start
        yield from self._table(prefix, {name: [it] for name, it in trained.items()})
        write(self._out / f"{prefix}.svg", _scaling(self._agreement, prefix))

    def ppo(self) -> Iterator[str]:
        cloned = [self._cloned(f"advised {WHOLE}", seed) for seed in range(SEEDS)]
        trained = {"cloning alone": cloned}
        for name, adaptive in (("PPO, adaptive", True), ("PPO, fixed mix", False)):
            trained[name] = [
                self._trained(
                    name,
                    seed,
                    start=it,
                    ppo={"rounds": 1, "updates": UPDATES, "adaptive": adaptive},
                )
                for seed, it in enumerate(cloned)
            ]
        yield from self._table("fine-tuning", trained)

    def _cloned(self, name: str, seed: int = 0, share: float = 1.0, **shape: Any) -> Path:
        return self._trained(
            name,
            seed,
            start=self._start,
            decisions=[self._decisions],
            network=_WHOLE.model_copy(update=shape),
            cloning={"games": 0, "trials": 0, "steps": STEPS, "share": share},
        )

    def _trained(self, name: str, seed: int, **settings: Any) -> Path:
        stages = {"cloning": {"steps": 0}, "dagger": {"rounds": 0}, "ppo": {"rounds": 0}}
        checked = {"seed": seed, "network": _WHOLE, "validation": Validation(pairs=PAIRS, games=0)}
        config = TrainingConfig.model_validate(stages | checked | settings, context=Path())
        folder = self._out / f"{name.replace('/', ' in ')}, seed {seed}"
        print(folder.name, file=sys.stderr)
        list(train(config, self._resources, folder, self._play, _unshown))
        return best_path(config, folder)

    def _table(self, title: str, rows: Mapping[str, Sequence[Path]]) -> Iterator[str]:
        """Pool each row's checkpoints, and compare each row with the first."""
        first = next(iter(rows))
        passed = {
            row.arm: row
            for row in compare([it for row in rows.items() for it in self._trials(*row)], first)
            if row.metric == SUCCESS
        }
        everyone = [path for paths in rows.values() for path in paths]
        counted = tallies(oracle_games(self._resources, self._out), everyone, self._resources)
        pooled = {
            name: [sum(game, Tally()) for game in zip(*map(counted.get, paths), strict=True)]
            for name, paths in rows.items()
        }
        sizes = [game.decisions for game in pooled[first]]
        trials = f"{passed[first].n} trials ({passed[first].clusters} kinds)"
        yield f"\n{trials}, {sum(sizes):,} decisions\n"
        yield f"| {title} | Trials passed | Difference | Agreement | Difference | ms |"
        yield "|---" * 6 + "|"
        for name, games in pooled.items():
            gaps = [it.agreed - base.agreed for it, base in zip(games, pooled[first], strict=True)]
            gap = passed[name].difference
            self._agreement[name] = ratio([it.agreed for it in games], sizes, (0, 1))
            cells = (
                name,
                figure(passed[name].value, SUCCESS),
                figure(gap, SHARE, signed=True) if gap and name != first else "",
                figure(self._agreement[name], SHARE),
                figure(ratio(gaps, sizes), SHARE, signed=True) if name != first else "",
                figure(ratio([it.milliseconds for it in games], sizes), PLAIN).split()[0],
            )
            yield f"| {' | '.join(cells)} |"

    def _trials(self, name: str, checkpoints: Sequence[Path]) -> Iterator[GameResult]:
        """Play the validation trials, or read them if the checkpoint's training played them."""
        for at, path in enumerate(checkpoints):
            jobs = validation_jobs(
                base_job(path, TrainingConfig()), Validation(pairs=PAIRS, games=0)
            )
            folder = path.parent / "validation" / self._resources.checkpoint(str(path)).label.stage
            for result in self._play(jobs, folder, lambda done, total: None):
                yield result.model_copy(update={"arm": name, "stratum": str(at)})


def reading_stage(path: Path) -> Path:
    """Save the shipped reader with an untrained policy network, which follows the rules' advice."""
    shipped = checkpoint.load(SHIPPED / f"{READER}.safetensors")
    torch.manual_seed(0)
    start = checkpoint.Checkpoint(shipped.label)
    start.reading = shipped.reading
    checkpoint.save(start, path, READING)
    return path


@STYLE
def _scaling(agreement: Mapping[str, Estimate], title: str) -> str:
    plot = Figure(figsize=(WIDTH, 2.6))
    for axes, (label, points) in zip(
        plot.subplots(1, 2, sharey=True), _CURVES.items(), strict=True
    ):
        found = [agreement[name] for name in points.values()]
        axes.plot(list(points), [100 * it.mean for it in found], "o-", color=BLUE)
        lows, highs = [100 * (it.low or 0) for it in found], [100 * (it.high or 1) for it in found]
        axes.vlines(list(points), lows, highs, BLUE)
        axes.set(title=title, xlabel=label, ylabel="agreement with oracle, %")
    return svg(plot)


@contextmanager
def _unshown(task: str) -> Iterator[Progress]:
    yield lambda done, total: None


def main(index: Path, out: Path, tables: Annotated[list[str] | None, Argument()] = None) -> None:
    """Train and compare variants of the reader. TABLES are advised, unadvised and ppo."""
    torch.set_num_threads(1)
    resources = Resources(index, "cpu")
    with rollout_workers(resources, 1) as play:
        bench = _Bench(resources, out.absolute(), play)
        made = {"advised": bench.parts(True), "unadvised": bench.parts(False), "ppo": bench.ppo()}
        for table in tables or made:
            print(*made[known("table", table, made)], sep="\n", flush=True)
