"""Training, with settings that take seconds."""

import json
import random
import shutil
from contextlib import contextmanager

import numpy as np
import pytest
import torch

from rag_agent.arms.controls import Shuffled
from rag_agent.facts.facts import Facts
from rag_agent.facts.knowledge import NoKnowledge
from rag_agent.facts.readers.exact import ExactReader
from rag_agent.memory.memory import Memory
from rag_agent.policies import checkpoint
from rag_agent.policies.network.architecture import Architecture
from rag_agent.policies.network.course import Course
from rag_agent.policies.network.inputs import VERBS
from rag_agent.policies.network.model import PolicyNetwork
from rag_agent.policies.rules.priorities import Priority
from rag_agent.runner.job import Job
from rag_agent.runner.one_game import lost_game
from rag_agent.runner.resources.policies import SHIPPED
from rag_agent.spoilers import splits
from rag_agent.spoilers.truth import true_values
from rag_agent.training import cloning, muon
from rag_agent.training.batches import Batches
from rag_agent.training.config import Validation, read_config
from rag_agent.training.critic import Critic
from rag_agent.training.dataset import DECISIONS, read_dataset, write_dataset
from rag_agent.training.held_out import held_out_of, is_held_out, names_of
from rag_agent.training.inventions import Inventor
from rag_agent.training.jobs import relay_jobs, training_jobs, validation_jobs
from rag_agent.training.labelling import Actor, LabellingPolicy
from rag_agent.training.log import read_log
from rag_agent.training.rollouts import rollout_workers
from rag_agent.training.train import train
from rag_agent.training.variations import vary
from rag_agent.training.varying import VaryingPolicy
from rag_agent.training.weighting import weighted
from rag_base.errors import UserError

# A memorizer, which needs no index of the field guide.
CONFIG = """
max_steps = 150
network = { reads = false }  # of the usual shape, whose graph the other tests need too
reading = { steps = 25 }
cloning = { games = 2, trials = 6, steps = 10 }
dagger = { rounds = 1, games = 1, relays = 1, trials = 4, steps = 5 }
fights = { deaths = 1, rollouts = 4, steps = 5 }
validation = { pairs = 1, games = 1 }
"""
STAGES = ["reading", "cloning", "dagger-1", "fights"]


@contextmanager
def unshown(title):
    yield lambda done, total: None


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
    assert "<!-- fights -->" in drawn and "<!-- validation -->" in drawn
    assert checkpoint.load(folder / "out/memorizer.safetensors").label.stage == STAGES[-1]


def test_a_training_that_was_stopped_ends_with_the_same_weights(
    trained, resources, workers, tmp_path
):
    config = interrupted(trained, tmp_path / "out", 2)
    for name in STAGES[2:]:
        shutil.rmtree(tmp_path / "out/decisions" / name)
    assert [
        it.name for it in train(config, resources, tmp_path / "out", workers, unshown)
    ] == STAGES
    whole, resumed = (
        checkpoint.load(folder / "out/fights.safetensors").state_dict()
        for folder in (trained[0], tmp_path)
    )
    torch.testing.assert_close(whole, resumed)


def test_a_loss_that_turns_nan_stops_it_and_keeps_the_last_good_checkpoint(
    trained, resources, workers, tmp_path, monkeypatch
):
    config = interrupted(trained, tmp_path / "out", 2)
    before = {it: it.read_bytes() for it in (tmp_path / "out").glob("*.safetensors")}
    monkeypatch.setattr(cloning, "AIM_WEIGHT", float("nan"))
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
    taught += relay_jobs(player, random.Random(0), 4)
    assert {splits.of_seed(job.seed) for job in taught} == {splits.Split.TRAINING}
    checked = validation_jobs(player, Validation())
    assert {splits.of_seed(job.seed) for job in checked} == {splits.Split.VALIDATION}


def test_training_games_are_played_under_every_arm():
    jobs = training_jobs(Job(seed=0), Actor.STUDENT, random.Random(0), 50, 800)
    assert {job.knowledge.partition(":")[0] for job in jobs} == {
        *("on", "off", "irrelevant", "shuffled", "partial"),
        *("monsters", "items", "infobox", "prose", "perfect"),
    }


# Format 2 of the dataset, with the shape of a row.
STORED_ARRAYS = {
    "format": (),
    "things": (278,),
    "state": (163,),
    "monsters": (8, 53),
    "species": (8,),
    "options": (16, 20),
    **dict.fromkeys(("verbs", "means", "targets", "ranks"), (16,)),
    "recent": (4, 6),
    "lasting": (16, 3),
    "verdicts": (14,),
    **dict.fromkeys(("urge", "mistake", "turn", "death", "wrong_aim"), ()),
    "progress": (51,),
    "aims": (24, 35),
    "right": (24,),
}
JACKAL = 'MONSTER: "jackal", (5,2), hostile'


@pytest.fixture
def labelled(level, play, resources):
    def label(contents, variations=0, died_on=None, actor=Actor.TEACHER):
        runtime = resources.checkpoint(str(SHIPPED / "reader.safetensors")).runtime
        facts = Facts(NoKnowledge(), ExactReader(true_values))
        given = runtime, facts, actor, 0
        labelling = VaryingPolicy(*given, variations) if variations else LabellingPolicy(*given)
        return play(level(contents), 40, labelling, facts), labelling.dataset(died_on)

    return label


def taught(dataset):
    """Give the verb of the teacher's choice at each decision."""
    best = np.where(dataset["ranks"] > 0, dataset["ranks"], np.inf).argmin(1)
    return dataset["verbs"][np.arange(len(best)), best].tolist()


def test_a_relay_is_played_by_the_rules_and_recorded_only_after_the_handover(
    labelled, level, play, monkeypatch
):
    played, decisions = labelled(JACKAL, 1, actor=Actor.RELAY)
    assert decisions is None and played.verbs == play(level(JACKAL), 40).verbs
    monkeypatch.setattr("rag_agent.training.labelling.HANDOVERS", (1,))
    relay, student = (labelled(JACKAL, 1, actor=it)[1] for it in (Actor.RELAY, Actor.STUDENT))
    np.testing.assert_equal(relay, student)


def test_decisions_are_stored_with_the_option_of_the_rules(labelled, level, play, tmp_path):
    _, decisions = labelled(JACKAL)
    write_dataset(path := tmp_path / "game-1.npz", decisions)
    assert taught(read_dataset(path)) == [VERBS[it] for it in play(level(JACKAL), 40).verbs]
    with np.load(path) as file:
        assert {name: file[name].shape[1:] for name in file} == STORED_ARRAYS
    path.write_bytes(path.read_bytes()[:200])
    with pytest.raises(UserError, match="damaged"):
        read_dataset(path)
    np.savez(path, format=1)
    with pytest.raises(UserError, match="another kind of network"):
        read_dataset(path)


def test_variations_add_rare_decisions_and_leave_the_game_as_it_was(labelled):
    (plain, few), (varied, many) = labelled(JACKAL), labelled(JACKAL, variations=20)
    assert plain.choices == varied.choices and taught(many)[: len(few["turn"])] == taught(few)
    assert VERBS["write Elbereth"] in set(taught(many)) - set(taught(few))


def test_a_held_out_foe_is_dropped_at_close_quarters_and_hidden_further_off(labelled):
    assert is_held_out("brown mold") and is_held_out("sewer rat")
    played, decisions = labelled('MONSTER: "brown mold", (7,1), hostile')
    assert len(decisions["turn"]) > 2 and not decisions["monsters"].any()
    played, decisions = labelled('MONSTER: "sewer rat", (3,2), hostile')
    assert "melee" in played.verbs and VERBS["melee"] not in decisions["verbs"]


def test_a_variation_holds_no_held_out_foe_or_new_item(level):
    situation = Memory(level('MONSTER: "sewer rat", (3,2), hostile').observation).situation()
    inventor = Inventor(Facts(NoKnowledge(), ExactReader(true_values)), rng := random.Random(0))
    varied = [vary(situation, Course(), rng, inventor)[0] for _ in range(200)]
    names = {it.species for one in varied for it in one.monsters}
    names |= {it.name.base for one in varied for it in one.pack if it not in situation.pack}
    assert len(names) > 30 and not any(map(is_held_out, names))


def test_a_thing_that_has_a_held_out_things_page_is_held_out(resources):
    on, found = resources.knowledge(Job(seed=0)), set()
    for seed in range(40):
        held = held_out_of(shuffled := Shuffled(on, seed))
        for name in (it for it in names_of(splits.Split.TRAINING) if shuffled.donor(it)):
            if shuffled.donor(name) == "dwarvish mithril coat":  # the game spells it with a hyphen
                found.add(held(name))
    assert found == {True}
    assert not any(map(held_out_of(NoKnowledge()), ("elven mithril-coat", "gold piece")))


def test_rare_decisions_and_those_before_a_death_weigh_more(labelled, tmp_path):
    _, decisions = labelled(JACKAL)
    rows = np.array([0, 1, *[2] * 1000])
    game = {
        name: it if name in ("things", "progress", "aims", "right", "wrong_aim") else it[rows]
        for name, it in decisions.items()
    }
    game["ranks"][1, 0], game["death"][-1] = Priority.QUAFF_HEALING, 1
    write_dataset(path := tmp_path / "game-1.npz", game)
    rare, urgent, common, *_, fatal = weighted(path)["weight"]
    assert (rare, urgent, common, fatal) == pytest.approx((1, 3, 0.2, 0.6), abs=0.01)


def batches_of(dataset, path):
    write_dataset(path, dataset)
    torch.manual_seed(0)
    return Batches(network := PolicyNetwork(Architecture(width=16)).eval(), [path], 0), network


def test_cloning_teaches_the_options_and_the_aims(labelled, tmp_path):
    batches, network = batches_of(labelled(JACKAL)[1], tmp_path / "game-1.npz")
    curve = cloning.Cloning(network, batches).fit(60, 2e-2, lambda *done: None)
    assert curve[0]["options"] < 0.8 < 0.9 < min(curve[-1]["options"], curve[-1]["goals"])


@pytest.mark.parametrize(
    ("gain", "death", "verb"), [(0.3, 0, "rest"), (0, 0, "melee"), (0.3, -9, "melee")]
)
def test_an_option_that_did_better_in_rollouts_overrules_the_teacher_in_danger(
    labelled, tmp_path, gain, death, verb
):
    _, decisions = labelled(JACKAL)
    row, rng = taught(decisions).index(VERBS["melee"]), np.random.default_rng(0)
    struck, other = (list(decisions["verbs"][row]).index(VERBS[it]) for it in ("melee", "rest"))
    tried = {name: decisions[name][[row] * 4000] for name in DECISIONS}
    tried["chances"], tried["usual"] = np.zeros((4000, 16)), np.full(4000, 0.5)
    tried["chances"][:, [struck, other]] = 0.7, 0.3
    tried["taken"] = rng.choice([struck, other], 4000, p=[0.7, 0.3])
    tried["outcome"] = rng.random(4000) < 0.5 + gain * (tried["taken"] == other)
    rollouts, _ = batches_of(decisions | tried, tmp_path / "rollouts.npz")
    games, network = batches_of(decisions, tmp_path / "game.npz")
    network.heads.weight.data[-1], network.heads.bias.data[-1] = 0, death
    Critic(rollouts).overrule(games)
    assert taught(games.dataset)[row] == VERBS[verb]


def test_muon_gives_every_direction_about_the_same_length():
    torch.manual_seed(0)
    uneven = torch.randn(40, 16) * torch.logspace(0, -1.5, 16)
    lengths = torch.linalg.svdvals(muon._orthogonal(uneven))
    assert 0.6 < lengths.min() < lengths.max() < 1.3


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
