"""Train both networks, stage by stage: reading, behaviour cloning, DAgger and fights.

Each stage begins from the last one's checkpoint on disk and has a seed of its own, so a training
that is resumed goes as if it had never stopped.
"""

import platform
import random
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean

import torch

from rag_agent.facts.readers.passage_model import PassageModel
from rag_agent.facts.readers.small.network import SmallNetwork
from rag_agent.policies import checkpoint
from rag_agent.policies.checkpoint import Checkpoint, Label
from rag_agent.policies.network.model import PolicyNetwork
from rag_agent.runner.job import Job
from rag_agent.runner.resources import Resources
from rag_agent.runner.resources.fingerprints import fingerprints
from rag_agent.runner.resources.policies import policy_of
from rag_agent.runner.workers import cores
from rag_agent.training import deaths
from rag_agent.training.batches import Batches
from rag_agent.training.cloning import Cloning
from rag_agent.training.config import CLONING, DAGGER, FIGHTS, READING, TrainingConfig
from rag_agent.training.critic import Critic
from rag_agent.training.jobs import base_job, relay_jobs, training_jobs, validation_jobs
from rag_agent.training.labelling import Actor
from rag_agent.training.log import Stage, TrainingLog, check_folder, open_log, write_log
from rag_agent.training.marking import validation_accuracy
from rag_agent.training.memorizing import memorize
from rag_agent.training.optimizer import Metrics, Progress
from rag_agent.training.reading import train_reading
from rag_agent.training.rollouts import Play, cut_from
from rag_base.atomic import write
from rag_base.errors import UserError
from rag_base.lock import locked
from wiki_index.models import model_name, resolve_device

_PLAYER = "player.safetensors"  # the checkpoint that lies beside the decisions that it made
Show = Callable[[str], AbstractContextManager[Progress]]  # the progress of a named task


def train(
    config: TrainingConfig, resources: Resources, folder: Path, play: Play, show: Show
) -> Iterator[Stage]:
    """Run each stage, and yield it as it ends. The latest checkpoint is at `result_path`."""
    check_folder(folder := folder.absolute())
    if not config.stages:
        raise UserError("With `start` and no other stage, there is nothing to train.")
    if empty := [it for it in config.decisions if not _files(it, ".npz")]:
        raise UserError(f"No decisions are in {empty[0]}. Give a training's `decisions` folder.")
    model = _initial_model(config, resources)
    parts = fingerprints([Job(seed=0, policy="random")], resources)
    parts |= {"start": checkpoint.load(config.start).label.digest} if config.start else {}
    device = resolve_device(resources.device)
    machine = f"{platform.machine()}, {cores()} cores, {device}"
    new_log = TrainingLog(recipe=config.model_dump(mode="json"), parts=parts, machine=machine)

    with locked(folder):
        log = open_log(folder, new_log)
        yield from log.stages
        for name in config.stages[len(log.stages) :]:
            if log.stages:
                model = checkpoint.load(folder / f"{log.stages[-1].name}.safetensors")
            rng = random.Random(f"{config.seed} {name}")
            run = _StageRun(name, config, resources, folder, play, show, model, rng)
            log.stages.append(run.run(device))
            write(result_path(config, folder), (folder / f"{name}.safetensors").read_bytes())
            write_log(folder, log)
            yield log.stages[-1]


def result_path(config: TrainingConfig, folder: Path) -> Path:
    return folder / f"{policy_of(config.network)}.safetensors"


def _initial_model(config: TrainingConfig, resources: Resources) -> Checkpoint:
    """Make new weights, or load `start`. Of a reading stage or format 2, keep only the reader."""
    torch.manual_seed(config.seed)
    if not config.start:
        if not config.network.reads:
            return Checkpoint(Label(shape=config.network))
        name = model_name(config.reading.model)
        base = PassageModel(name, "cpu")
        label = Label(
            shape=config.network, pretrained=name, pretrained_fingerprint=base.fingerprint
        )
        return Checkpoint(label, base.new_adapter())
    start = checkpoint.load(config.start)
    if config.network.reads:
        start.reader(resources.open_index())  # which refuses a small network of another embedder
    untrained = start.label.stage == READING or start.label.format < 3
    if untrained and start.label.shape.reads == config.network.reads:
        model = Checkpoint(start.label.model_copy(update={"shape": config.network}))
        model.reading = start.reading
        return model
    if start.label.shape != config.network:
        raise UserError(
            f"{config.start} has another network: {start.label.shape}. Set `[network]` to match, "
            "or start from a reading.safetensors."
        )
    return start


@dataclass
class _StageRun:
    name: str
    config: TrainingConfig
    resources: Resources
    folder: Path
    play: Play
    show: Show
    model: Checkpoint
    rng: random.Random

    def run(self, device: str) -> Stage:
        started = time.perf_counter()
        torch.manual_seed(self._seed())
        self.model.to(device)
        learn = {
            READING: self._read,
            CLONING: self._clone,
            DAGGER: self._clone,
            FIGHTS: self._fight,
        }
        curve = learn[self.name.partition("-")[0]]()
        self.model.cpu().eval()
        return Stage(
            name=self.name,
            curve=curve,
            validation=self._validate(),
            seconds=round(time.perf_counter() - started, 1),
        )

    def _read(self) -> list[Metrics]:
        """Train the adapter on passages, or else the small network on names."""
        weights, stage, resources = self.model.reading, self.config.reading, self.resources
        with self.show("reading: learning") as progress:
            if isinstance(weights, SmallNetwork):
                return memorize(weights, stage, self._seed(), progress)
            base = PassageModel(self.model.label.pretrained, resolve_device(resources.device))
            indexes = [resources.open_index(), resources.open_guide()]
            return train_reading(base, weights, indexes, stage, self._seed(), progress)

    def _clone(self) -> list[Metrics]:
        """Play, and then clone the teacher on all the games so far. In DAgger the network plays."""
        stage = self.config.cloning if self.name == CLONING else self.config.dagger
        actor = Actor.TEACHER if self.name == CLONING else Actor.STUDENT
        base = self._save(self._decisions / _PLAYER)
        with self.show(f"{self.name}: playing") as progress:
            jobs = training_jobs(base, actor, self.rng, stage.games, stage.trials)
            if actor is Actor.STUDENT:
                jobs = relay_jobs(base, self.rng, self.config.dagger.relays) + jobs
            self.play(jobs, self._decisions, progress)
        return self._learn(stage.steps, stage.learning_rate)

    def _fight(self) -> list[Metrics]:
        """Try other options in the crises of each lost game, and learn from the outcomes."""
        stage, base = self.config.fights, self._save(self._decisions / _PLAYER)
        earlier = [it for it in self._stored(deaths.SUFFIX) if it.parent.name != FIGHTS]
        with self.show(f"{self.name}: playing") as progress:
            jobs = [
                cut_from(it, base, self._decisions, [self._seed() for _ in range(stage.rollouts)])
                for it in earlier[::-1][: stage.deaths]
            ]
            self.play(jobs, self._decisions, progress)
        tried = [it for it in self._stored(".npz") if it.parent.name == FIGHTS]
        return self._learn(stage.steps, stage.learning_rate, tried)

    def _learn(self, steps: int, rate: float, tried: Sequence[Path] = ()) -> list[Metrics]:
        """Clone all the decisions so far, as corrected by the rollouts that were `tried`."""
        found, network = self._stored(".npz"), self.model.policy
        for folder in dict.fromkeys(it.parent for it in found):
            _check_player(folder, self.model)
        files = [it for it in found if random.Random(it.name).random() < self.config.cloning.share]
        if not files:
            raise UserError("There is nothing to learn from. Raise `games`, `trials` or `share`.")
        assert isinstance(network, PolicyNetwork)
        with self.show(f"{self.name}: learning") as progress:
            batches = Batches(network, files, self._seed())
            if tried:
                Critic(Batches(network.eval(), tried, 0)).overrule(batches)
            return Cloning(network, batches).fit(steps, rate, progress)

    @property
    def _decisions(self) -> Path:
        return self.folder / "decisions" / self.name

    def _stored(self, suffix: str) -> list[Path]:
        folders = *self.config.decisions, self._decisions.parent
        return [it for folder in folders for it in _files(folder, suffix)]

    def _validate(self) -> Metrics:
        """Save the stage's checkpoint, and play it on validation seeds."""
        base = self._save(self.folder / f"{self.name}.safetensors")
        with self.show(f"{self.name}: validating") as progress:
            jobs = validation_jobs(base, self.config.validation)
            results = self.play(jobs, self.folder / "validation" / self.name, progress)
        metrics = {"success": fmean(bool(it.success) for it in results if it.scenario)}
        if games := [it.progression for it in results if not it.scenario]:
            metrics["progression"] = fmean(games)
        if self.name == READING and self.config.network.reads:
            metrics |= validation_accuracy(self.resources.facts(base).reader)
        return metrics

    def _save(self, path: Path) -> Job:
        """Save the weights, and make a job that plays them. Workers cache them by their path."""
        checkpoint.save(self.model, path, self.name)
        return base_job(path, self.config)

    def _seed(self) -> int:
        return self.rng.getrandbits(32)


def _files(folder: Path, suffix: str) -> list[Path]:
    return sorted(folder.rglob(f"[!.]*{suffix}"))


def _check_player(folder: Path, model: Checkpoint) -> None:
    """Refuse foreign decisions: they hold a reader's answers, and verbs by number."""
    player = checkpoint.load(folder / _PLAYER)
    if player.label.vocabulary != checkpoint.VOCABULARY:
        raise UserError(
            f"The decisions in {folder} were recorded with other skills. Leave them out."
        )
    ours, theirs = model.reading.state_dict(), player.reading.state_dict()
    if ours.keys() != theirs.keys() or not all(ours[it].cpu().equal(theirs[it]) for it in ours):
        raise UserError(
            f"The decisions in {folder} were recorded with another reading stage. "
            "Set `start` to that training's reading.safetensors, or leave them out."
        )
