"""A training from start to end. Each stage begins from the last one's checkpoint on disk, so one
that is resumed goes as if it had never stopped.
"""

import platform
import random
import shutil
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean

import numpy as np
import torch

from rag_agent.policies.network import checkpoint
from rag_agent.policies.network.checkpoint import Checkpoint, Label
from rag_agent.runner.job import Job
from rag_agent.runner.manifest import fingerprints
from rag_agent.runner.resources import Resources
from rag_agent.runner.resources.policies import policy_of
from rag_agent.runner.workers import cores
from rag_agent.training import curriculum, lessons, ppo
from rag_agent.training.actors import Play, Progress
from rag_agent.training.apprentice import Lead
from rag_agent.training.cloning import clone
from rag_agent.training.config import TrainingConfig
from rag_agent.training.learn_reading import comprehension, learn_reading
from rag_agent.training.log import FILE, Stage, TrainingLog, resumed, write_log
from rag_agent.training.optimizer import Metrics
from rag_base.atomic import replacing
from rag_base.errors import UserError
from rag_base.lock import locked
from wiki_index.models import resolve_device

READING, CLONING, DAGGER, PPO = "reading", "cloning", "dagger", "ppo"
_RECORDER = "player"  # the checkpoint that lies beside its decisions
Show = Callable[[str], AbstractContextManager[Progress]]  # the progress of a named task


def train(
    recipe: TrainingConfig, resources: Resources, folder: Path, play: Play, show: Show
) -> Iterator[Stage]:
    """Gives each stage as it ends. The best checkpoint so far is always at `best_path`."""
    folder = folder.absolute()
    if folder.is_file() or (not (folder / FILE).exists() and any(folder.glob("[!.]*"))):
        raise UserError(f"{folder} is in use for something else. Give --out a new folder.")
    if not (names := _stage_names(recipe)):
        raise UserError("With `start` and no other stage, there is nothing to train.")
    first = _first_reader(recipe, resources)
    parts = fingerprints([Job(seed=0, policy="random")], resources)
    parts |= {"start": checkpoint.load(recipe.start).label.digest} if recipe.start else {}
    if empty := [str(it) for it in recipe.decisions if not _recorded(it)]:
        raise UserError(f"No decisions are in {empty[0]}. Give a training's `decisions` folder.")
    machine = f"{platform.machine()}, {cores()} cores, {resolve_device(resources.arguments[1])}"
    fresh = TrainingLog(recipe=recipe.model_dump(mode="json"), parts=parts, machine=machine)
    with locked(folder):
        journal = resumed(folder, fresh)
        yield from journal.stages
        for name in names[len(journal.stages) :]:
            started, last = time.perf_counter(), journal.stages[-1:]
            reader = checkpoint.load(folder / f"{last[0].name}.safetensors") if last else first
            standing = last[0].standing if last else curriculum.OUTSET
            work = _Work(name, recipe, resources, folder, play, show, reader, standing)
            curve, validation = work.learn(), work.validate()
            seconds = round(time.perf_counter() - started, 1)
            stage = Stage(
                name=name,
                seconds=seconds,
                curve=curve,
                validation=validation,
                standing=work.standing,
            )
            journal = journal.model_copy(update={"stages": [*journal.stages, stage]})
            with replacing(best_path(recipe, folder)) as draft:
                shutil.copyfile(folder / f"{best_stage(journal).name}.safetensors", draft)
            write_log(folder, journal)
            yield stage


def best_path(recipe: TrainingConfig, folder: Path) -> Path:
    return folder / f"{policy_of(recipe.network)}.safetensors"


def best_stage(journal: TrainingLog) -> Stage:
    """After the reading stage the second half of the network is still untrained."""
    trained = [stage for stage in journal.stages if stage.name != READING]
    return max(trained or journal.stages, key=lambda stage: stage.merit)


def _stage_names(recipe: TrainingConfig) -> list[str]:
    rounds = ((DAGGER, recipe.dagger.rounds), (PPO, recipe.ppo.rounds))
    once = [READING] * (not recipe.start) + [CLONING] * bool(recipe.cloning.steps)
    return [*once, *(f"{kind}-{at + 1}" for kind, n in rounds for at in range(n))]


def _first_reader(recipe: TrainingConfig, resources: Resources) -> Checkpoint:
    embedder = resources.open_index().embedder
    torch.manual_seed(recipe.seed)
    reader = Checkpoint(
        Label(
            shape=recipe.network,
            embedder=embedder.name,
            embedder_fingerprint=embedder.fingerprint,
            vector_size=embedder.queries(["any"]).shape[1],
        )
    )
    if not recipe.start:
        return reader
    start = checkpoint.load(recipe.start)
    start.reader(resources.open_index())  # which refuses one of another embedder
    untrained = start.label.stage == READING and start.label.shape.reads == recipe.network.reads
    if untrained:
        reader.reading = start.reading
    elif start.label.shape != recipe.network:
        raise UserError(
            f"{recipe.start} has another network: {start.label.shape}. Set `[network]` to match, "
            "or start from a reading.safetensors."
        )
    return reader if untrained else start


def _recorded(folder: Path) -> list[Path]:
    return sorted(folder.rglob("[!.]*.npz"))


def _check_recorder(folder: Path, reader: Checkpoint) -> None:
    """Decisions hold what a first half made of the lines, and no other half would make the same."""
    recorder = checkpoint.load(folder / f"{_RECORDER}.safetensors")
    if recorder.label.vocabulary != checkpoint.VOCABULARY:  # they hold each verb by its number
        raise UserError(
            f"The decisions in {folder} were recorded with other skills. Leave them out."
        )
    theirs = recorder.reading.parameters()
    if not all(map(torch.equal, theirs, (it.cpu() for it in reader.reading.parameters()))):
        raise UserError(
            f"The decisions in {folder} were recorded with another reading stage. "
            "Set `start` to that training's reading.safetensors, or leave them out."
        )


@dataclass
class _Work:
    """One stage."""

    name: str
    recipe: TrainingConfig
    resources: Resources
    folder: Path
    play: Play
    show: Show
    reader: Checkpoint
    standing: curriculum.Standing

    def learn(self) -> list[Metrics]:
        self._dice = random.Random(f"{self.recipe.seed} {self.name}")
        torch.manual_seed(self._dice.getrandbits(32))
        self.reader.to(resolve_device(self.resources.arguments[1]))
        learn = {READING: self._read, CLONING: self._clone, DAGGER: self._clone, PPO: self._refine}
        curve = learn[self.name.partition("-")[0]]()
        self.reader.cpu().eval()
        return curve

    def validate(self) -> Metrics:
        jobs = lessons.validation(self._player(self.folder, self.name), self.recipe.validation)
        with self.show(f"{self.name}: validating") as progress:
            results = self.play(jobs, self.folder / "validation" / self.name, progress)
        figures = {"success": fmean(bool(it.success) for it in results if it.scenario)}
        if games := [it.progression for it in results if not it.scenario]:
            figures["progression"] = fmean(games)
        if self.name == READING:
            index = self.resources.open_index() if self.recipe.network.reads else None
            figures |= comprehension(self.reader.reader(index), index)
        return figures

    def _read(self) -> list[Metrics]:
        reads, resources = self.recipe.network.reads, self.resources
        with self.show("reading: learning") as progress:
            indexes = [resources.open_index(), resources.open_guide()] if reads else []
            seed = self._dice.getrandbits(32)
            return learn_reading(self.reader.reading, indexes, self.recipe.reading, seed, progress)

    def _clone(self) -> list[Metrics]:
        recipe, own = self.recipe, self.folder / "decisions"
        stage, lead = (
            (recipe.cloning, Lead.ORACLE) if self.name == CLONING else (recipe.dagger, Lead.READER)
        )
        player = self._player(own / self.name, _RECORDER)
        with self.show(f"{self.name}: playing") as progress:
            jobs = lessons.lessons(player, lead, self._dice, stage.games, stage.trials)
            self.play(jobs, own / self.name, progress)
        found = [it for folder in (*recipe.decisions, own) for it in _recorded(folder)]
        for folder in dict.fromkeys(it.parent for it in found):
            _check_recorder(folder, self.reader)
        files = [it for it in found if random.Random(it.name).random() < recipe.cloning.share]
        if not files:
            raise UserError("There is nothing to learn from. Raise `games`, `trials` or `share`.")
        with self.show(f"{self.name}: learning") as progress:
            network = self.reader.policy
            return clone(
                network, files, stage.steps, stage.learning_rate, self._numbers(), progress
            )

    def _refine(self) -> list[Metrics]:
        stage, network, curve = self.recipe.ppo, self.reader.policy, []
        optimizer = torch.optim.Adam(network.parameters(), stage.learning_rate)
        scratch = self.folder / "rollouts"
        with self.show(f"{self.name}: playing and learning") as progress:
            for done in range(1, stage.updates + 1):
                progress(done - 1, stage.updates)
                shutil.rmtree(scratch, ignore_errors=True)
                player = self._player(scratch, f"{self.name}-{done}")
                jobs = lessons.lessons(
                    player,
                    Lead.CHANCE,
                    self._dice,
                    stage.stretches,
                    stage.trials,
                    self.standing if stage.adaptive else None,
                )
                limit = {"max_steps": stage.stretch_steps}
                jobs = [job if job.scenario else job.model_copy(update=limit) for job in jobs]
                results = self.play(jobs, scratch, lambda done, total: None)
                self.standing = curriculum.revised(self.standing, results)
                if files := sorted(scratch.glob("*.npz")):
                    figures = ppo.update(
                        network, optimizer, files, stage.cloning_weight, self._numbers()
                    )
                    passed = [bool(it.success) for it in results if it.scenario]
                    curve.append(
                        {"step": done, **figures} | ({"success": fmean(passed)} if passed else {})
                    )
            progress(stage.updates, stage.updates)
        shutil.rmtree(scratch, ignore_errors=True)
        return curve

    def _player(self, folder: Path, name: str) -> Job:
        """A worker keeps what it has loaded, so new weights need a new path."""
        checkpoint.save(self.reader, path := folder / f"{name}.safetensors", self.name)
        return lessons.player_of(
            policy_of(self.recipe.network), path, self.recipe.network.reads, self.recipe.max_steps
        )

    def _numbers(self) -> np.random.Generator:
        return np.random.default_rng(self._dice.getrandbits(32))
