"""Training, with settings that take seconds."""

import json
import random
import shutil
from contextlib import contextmanager

import numpy as np
import pytest
import torch

from rag_agent.facts.catalogue import DAMAGE
from rag_agent.facts.fact import Answer, Query
from rag_agent.facts.facts import Facts
from rag_agent.facts.knowledge import NoKnowledge
from rag_agent.facts.readers.exact import CorrectedReader, ExactReader
from rag_agent.facts.readers.reader import Reader
from rag_agent.policies.network import checkpoint
from rag_agent.policies.network.architecture import Architecture
from rag_agent.policies.network.inputs import VERBS
from rag_agent.policies.network.model import PolicyNetwork
from rag_agent.policies.rules.policy import RulesPolicy
from rag_agent.runner.job import Job
from rag_agent.runner.one_game import lost_game
from rag_agent.runner.resources import Resources
from rag_agent.runner.resources.policies import SHIPPED
from rag_agent.spoilers import splits
from rag_agent.spoilers.truth import true_values
from rag_agent.training import cloning, curriculum, ppo
from rag_agent.training.augmentation import draw_knowledge
from rag_agent.training.batches import Batches
from rag_agent.training.config import Validation, read_config
from rag_agent.training.dataset import read_dataset, write_dataset
from rag_agent.training.held_out import is_held_out
from rag_agent.training.jobs import training_jobs, validation_jobs
from rag_agent.training.labelling import Actor, LabellingPolicy
from rag_agent.training.log import read_log
from rag_agent.training.optimizer import fit
from rag_agent.training.rollouts import rollout_workers
from rag_agent.training.train import train
from rag_base.errors import UserError

# A memorizer, which needs no index of the field guide.
CONFIG = """
max_steps = 150
network = { reads = false, width = 16 }
reading = { steps = 25 }
cloning = { games = 2, trials = 6, steps = 25 }
dagger = { rounds = 1, games = 1, trials = 4, steps = 5 }
ppo = { rounds = 1, updates = 2, trials = 4, stretches = 1, stretch_steps = 50 }
validation = { pairs = 1, games = 1 }
"""
STAGES = ["reading", "cloning", "dagger-1", "ppo-1"]


@contextmanager
def unshown(title):
    yield lambda done, total: None


@pytest.fixture(scope="module")
def resources(small_guide):
    return Resources(small_guide)


@pytest.fixture(scope="module")
def workers(resources):
    with rollout_workers(resources, 1) as play:
        yield play


@pytest.fixture(scope="module")
def trained(cli, small_guide, tmp_path_factory):
    folder = tmp_path_factory.mktemp("training")
    (folder / "config.toml").write_text(CONFIG)
    done = cli(
        *("train", folder / "config.toml", "--index", small_guide, "--out", folder / "out"),
        *("--workers", 1, "--json"),
        forking=True,
    )
    assert done.returncode == 0, done.stderr
    return folder, [json.loads(line) for line in done.stdout.splitlines()]


def interrupted(trained, target, stages):
    """A copy, as it was after so many stages."""
    shutil.copytree(trained[0] / "out", target)
    log = json.loads((target / "training.json").read_text())
    (target / "training.json").write_text(json.dumps(log | {"stages": log["stages"][:stages]}))
    for name in STAGES[stages:]:
        (target / f"{name}.safetensors").unlink()
    return read_config(trained[0] / "config.toml")


def test_the_command_trains_every_stage_and_draws_its_curves(trained, resources):
    folder, lines = trained
    assert [line["stage"] for line in lines] == STAGES
    reading = read_log(folder / "out").stages[0].curve
    assert reading[-1]["loss"] < reading[0]["loss"]
    drawn = (folder / "out/curves.svg").read_text()
    assert "<!-- PPO -->" in drawn and "<!-- validation -->" in drawn
    best = max(lines[1:], key=lambda line: line["success"] + line["progression"])
    assert checkpoint.load(folder / "out/memorizer.safetensors").label.stage == best["stage"]


def test_a_training_that_was_stopped_ends_with_the_same_weights(
    trained, resources, workers, tmp_path
):
    config = interrupted(trained, tmp_path / "out", 2)
    shutil.rmtree(tmp_path / "out/decisions/dagger-1")
    assert [
        it.name for it in train(config, resources, tmp_path / "out", workers, unshown)
    ] == STAGES
    whole, resumed = (
        checkpoint.load(folder / "out/ppo-1.safetensors").state_dict()
        for folder in (trained[0], tmp_path)
    )
    torch.testing.assert_close(whole, resumed)


def test_a_loss_that_turns_nan_stops_it_and_keeps_the_last_good_checkpoint(
    trained, resources, workers, tmp_path, monkeypatch
):
    config = interrupted(trained, tmp_path / "out", 2)
    before = {it: it.read_bytes() for it in (tmp_path / "out").glob("*.safetensors")}
    monkeypatch.setattr(cloning, "GOAL_WEIGHT", float("nan"))
    with pytest.raises(UserError, match=r"NaN.*learning_rate"):
        list(train(config, resources, tmp_path / "out", workers, unshown))
    assert {it: it.read_bytes() for it in (tmp_path / "out").glob("*.safetensors")} == before


def test_a_folder_of_another_config_or_of_other_files_is_refused(trained, resources, workers):
    config = read_config(trained[0] / "config.toml")
    with pytest.raises(UserError, match="differs in: seed"):
        next(
            train(
                config.model_copy(update={"seed": 1}),
                resources,
                trained[0] / "out",
                workers,
                unshown,
            )
        )
    with pytest.raises(UserError, match="in use for something else"):
        next(train(config, resources, trained[0], workers, unshown))


def test_a_crashed_game_is_reported_and_most_crashing_stops_the_training(workers, tmp_path, caplog):
    jobs = [
        Job(seed=2_000_000 + at, policy="scripted", knowledge="off", max_steps=5) for at in (0, 1)
    ]
    (tmp_path / f"{jobs[0].name}.json").write_text(lost_game(jobs[0], "a fault").model_dump_json())
    results = workers(jobs, tmp_path, lambda done, total: None)
    assert [it.ending for it in results] == ["crashed", "step_limit"]
    assert f"1 of 2 games in {tmp_path} crashed: a fault" in caplog.text
    with pytest.raises(UserError, match=r"1 of 1 games .* crashed: a fault"):
        workers(jobs[:1], tmp_path, lambda done, total: None)


def test_a_misspelt_key_is_refused_with_the_nearest_one(tmp_path):
    (path := tmp_path / "config.toml").write_text("[network]\nrecurent = true\n")
    with pytest.raises(UserError, match=r"line 2.*recurrent"):
        read_config(path)


def test_training_and_validation_keep_to_their_own_seeds():
    player = Job(seed=0)
    taught = training_jobs(player, Actor.TEACHER, random.Random(0), 4, 40)
    assert {splits.of_seed(job.seed) for job in taught} == {splits.Split.TRAINING}
    checked = validation_jobs(player, Validation())
    assert {splits.of_seed(job.seed) for job in checked} == {splits.Split.VALIDATION}


EXACT = ExactReader(true_values)
# Format 1 of the dataset, with the shape of a row.
STORED_ARRAYS = {
    "format": (),
    "things": (169,),
    "hero": (55,),
    "monsters": (8, 22),
    "species": (8,),
    "pack": (53,),
    "options": (16, 14),
    "targets": (16, 3),
    "counsel": (20,),
    "ratings": (16, 4),
    "recent": (4, 6),
    "lasting": (16, 3),
    "best": (16,),
    "goal": (),
    "deeds": (8,),
    "taken": (),
    "logits": (16,),
    "advantage": (),
    "value": (),
}


@pytest.fixture
def labelled(level, play, resources):
    def label(contents, actor=Actor.TEACHER, network=None):
        reader = resources.checkpoint(path := str(SHIPPED / "reader.safetensors"))
        facts = resources.facts(Job(seed=0, checkpoint=path))
        teacher = Facts(facts.knowledge, CorrectedReader(facts.reader, EXACT))
        labelling = LabellingPolicy(network or reader.policy, teacher, actor, 0)
        played = play(level(contents), 40, labelling, facts)
        return played, labelling.dataset(1.0)

    return label


def test_decisions_are_stored_with_the_oracles_option(labelled, tmp_path):
    played, decisions = labelled('MONSTER: "jackal", (5,2), hostile')
    write_dataset(path := tmp_path / "game-1.npz", decisions)
    stored = read_dataset(path)
    at = np.arange(len(stored["taken"])), stored["taken"]
    assert stored["targets"][at][:, 0].tolist() == [VERBS[verb] for verb in played.verbs]
    assert stored["best"][at].all()
    with np.load(path) as file:
        assert {name: file[name].shape[1:] for name in file} == STORED_ARRAYS
    path.write_bytes(path.read_bytes()[:200])
    with pytest.raises(UserError, match="damaged"):
        read_dataset(path)


def test_the_teacher_knows_the_truth_only_where_its_pupil_believes_something(level, play):
    class Mistaken(Reader):
        def answer(self, name, fact, lines):
            return Answer(0.0)

    def verbs(reader):
        contents = 'MONSTER: "jackal", (7,1), hostile, paralyzed: 127'
        return play(level(contents), 20, RulesPolicy(), Facts(NoKnowledge(), reader)).verbs

    ignorant, knowing = (verbs(it) for it in (Reader(), EXACT))
    assert ignorant != knowing
    assert verbs(CorrectedReader(Reader(), EXACT)) == ignorant
    assert verbs(CorrectedReader(Mistaken(), EXACT)) == knowing


def test_decisions_in_view_of_a_held_out_species_are_dropped(labelled):
    assert is_held_out("brown mold") and not is_held_out("floating eye")
    assert labelled('MONSTER: "floating eye", (7,1), hostile, paralyzed: 127')[1]["goal"].size > 2
    assert labelled('MONSTER: "brown mold", (7,1), hostile')[1] is None


def test_cloning_teaches_a_network_that_is_shown_no_advice(labelled, tmp_path):
    write_dataset(path := tmp_path / "game-1.npz", labelled('MONSTER: "jackal", (5,2), hostile')[1])
    torch.manual_seed(0)
    network = PolicyNetwork(Architecture(advice=False, width=16))
    batches = Batches(network, [path], 0)
    curve = fit(
        network,
        lambda: cloning.cloning_loss(batches.draw(), network.architecture),
        60,
        1e-2,
        lambda *done: None,
    )
    assert curve[0]["options"] < 0.8 < 0.9 < curve[-1]["options"]


def test_ppo_makes_what_turned_out_well_likelier_and_the_rest_less_so(labelled, tmp_path):
    torch.manual_seed(0)
    network = PolicyNetwork(Architecture(advice=False, width=16)).eval()
    _, decisions = labelled('MONSTER: "jackal", (5,2), hostile', Actor.SAMPLED, network)
    everyone = np.arange(decisions["goal"].size)
    decisions["advantage"][:] = luck = everyone % 2 * 2 - 1
    write_dataset(path := tmp_path / "game-1.npz", decisions)
    batches = Batches(network, [path], 0)

    def chances():
        _, outputs, labels = batches.run(everyone)
        return outputs.options.log_softmax(-1)[everyone, labels.taken].detach().numpy()

    before, optimizer = chances(), torch.optim.Adam(network.parameters(), 3e-3)
    for _ in range(10):
        ppo.update(network, optimizer, batches, 0)
    gains = chances() - before
    assert gains[luck > 0].mean() > 0 > gains[luck < 0].mean()


def test_a_swapped_page_has_a_teacher_to_match_and_ppo_has_none(resources):
    indexes = dict.fromkeys(("wiki", "guide"), resources.open_index)
    query, swapped = Query("long sword", DAMAGE), 0
    for seed in range(60):
        honest = draw_knowledge(seed, indexes, may_swap=False).truth
        assert honest.answer(query.name, DAMAGE, ()).value == true_values(DAMAGE)[query.name]
        mixed = draw_knowledge(seed, indexes, may_swap=True)
        for line in mixed.knowledge.lines(query)[:1]:
            truth = true_values(DAMAGE)[line.title.lower()]
            assert mixed.truth.answer(query.name, DAMAGE, ()).value == truth
            swapped += line.title.lower() != query.name
    assert swapped


def test_a_scenario_grows_harder_when_it_is_passed_and_easier_when_it_is_not():
    def after(state, difficulty, success):
        result = lost_game(Job(seed=2_000_000, scenario="eat", stratum=difficulty))
        outcomes = [result.model_copy(update={"success": success})] * curriculum.RECENT
        return curriculum.adapt(state, outcomes)

    harder = after(curriculum.EASIEST, "easy", True)
    assert (harder["eat"][0], harder["touch"][0]) == (1, 0)
    assert after(harder, "hard", True) == harder
    assert after(harder, "normal", False)["eat"][0] == 0


def test_decisions_recorded_with_other_skills_are_refused(trained, resources, workers, tmp_path):
    out = trained[0] / "out"
    decisions = shutil.copytree(out / "decisions", tmp_path / "decisions")
    for player in decisions.rglob("player.safetensors"):
        player.write_bytes(player.read_bytes().replace(b"melee", b"brawl"))
    config = read_config(trained[0] / "config.toml").model_copy(
        update={"start": out / "reading.safetensors", "decisions": (decisions,)}
    )
    with pytest.raises(UserError, match="other skills"):
        next(train(config, resources, tmp_path / "out", workers, unshown))


def test_decisions_of_another_reading_stage_and_a_changed_start_are_refused(
    trained, resources, workers, tmp_path
):
    out, start = trained[0] / "out", tmp_path / "start.safetensors"
    config = read_config(trained[0] / "config.toml").model_copy(
        update={"start": start, "decisions": (out / "decisions",)}
    )
    reader = checkpoint.load(out / "reading.safetensors")
    reader.reading.part.weight.data += 1
    checkpoint.save(reader, start, "reading")
    with pytest.raises(UserError, match="another reading stage"):
        next(train(config, resources, tmp_path / "out", workers, unshown))
    shutil.copyfile(out / "reading.safetensors", start)
    with pytest.raises(UserError, match="differs in: start"):
        next(train(config, resources, tmp_path / "out", workers, unshown))
    assert next(train(config, resources, tmp_path / "new", workers, unshown)).name == "cloning"
