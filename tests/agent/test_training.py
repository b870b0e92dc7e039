"""Training, on recipes that take seconds."""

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
from rag_agent.facts.readers.reading import CHANCES, NUMBERS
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
from rag_agent.training import cloning, curriculum, lessons, ppo
from rag_agent.training.actors import actors
from rag_agent.training.apprentice import Apprentice, Lead
from rag_agent.training.config import Validation, read_config
from rag_agent.training.decisions import read_decisions, write_decisions
from rag_agent.training.exercises import RANKED, Exercises
from rag_agent.training.held_out import is_held_out
from rag_agent.training.log import read_log
from rag_agent.training.mixture import mixture
from rag_agent.training.pages import pages
from rag_agent.training.train import train
from rag_base.errors import UserError

# A memorizer, which needs no index of the field guide.
RECIPE = """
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
    with actors(resources, 1) as play:
        yield play


@pytest.fixture(scope="module")
def trained(cli, small_guide, tmp_path_factory):
    folder = tmp_path_factory.mktemp("training")
    (folder / "recipe.toml").write_text(RECIPE)
    done = cli(
        *("train", folder / "recipe.toml", "--index", small_guide, "--out", folder / "out"),
        *("--workers", 1, "--json"),
        forking=True,
    )
    assert done.returncode == 0, done.stderr
    return folder, [json.loads(line) for line in done.stdout.splitlines()]


def interrupted(trained, target, stages):
    """A copy, as it was after so many stages."""
    shutil.copytree(trained[0] / "out", target)
    journal = json.loads((target / "training.json").read_text())
    (target / "training.json").write_text(
        json.dumps(journal | {"stages": journal["stages"][:stages]})
    )
    for name in STAGES[stages:]:
        (target / f"{name}.safetensors").unlink()
    return read_config(trained[0] / "recipe.toml")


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
    recipe = interrupted(trained, tmp_path / "out", 2)
    shutil.rmtree(tmp_path / "out/decisions/dagger-1")
    assert [
        it.name for it in train(recipe, resources, tmp_path / "out", workers, unshown)
    ] == STAGES
    whole, resumed = (
        checkpoint.load(folder / "out/ppo-1.safetensors").state_dict()
        for folder in (trained[0], tmp_path)
    )
    torch.testing.assert_close(whole, resumed)


def test_a_loss_that_turns_nan_stops_it_and_keeps_the_last_good_checkpoint(
    trained, resources, workers, tmp_path, monkeypatch
):
    recipe = interrupted(trained, tmp_path / "out", 2)
    before = {it: it.read_bytes() for it in (tmp_path / "out").glob("*.safetensors")}
    monkeypatch.setattr(cloning, "GOAL_WEIGHT", float("nan"))
    with pytest.raises(UserError, match=r"NaN.*learning_rate"):
        list(train(recipe, resources, tmp_path / "out", workers, unshown))
    assert {it: it.read_bytes() for it in (tmp_path / "out").glob("*.safetensors")} == before


def test_a_folder_of_another_recipe_or_of_other_files_is_refused(trained, resources, workers):
    recipe = read_config(trained[0] / "recipe.toml")
    with pytest.raises(UserError, match="differs in: seed"):
        next(
            train(
                recipe.model_copy(update={"seed": 1}),
                resources,
                trained[0] / "out",
                workers,
                unshown,
            )
        )
    with pytest.raises(UserError, match="in use for something else"):
        next(train(recipe, resources, trained[0], workers, unshown))


def test_a_misspelt_key_is_refused_with_the_nearest_one(tmp_path):
    (path := tmp_path / "recipe.toml").write_text("[network]\nrecurent = true\n")
    with pytest.raises(UserError, match=r"line 2.*recurrent"):
        read_config(path)


def test_lessons_and_validation_keep_to_their_own_seeds():
    player = Job(seed=0)
    taught = lessons.lessons(player, Lead.ORACLE, random.Random(0), 4, 40)
    assert {splits.of_seed(job.seed) for job in taught} == {splits.Split.TRAINING}
    checked = lessons.validation(player, Validation())
    assert {splits.of_seed(job.seed) for job in checked} == {splits.Split.VALIDATION}


EXACT = ExactReader(true_values)


@pytest.fixture
def noted(level, play, resources):
    def note(contents, lead=Lead.ORACLE, network=None):
        reader = resources.checkpoint(path := str(SHIPPED / "reader.safetensors"))
        facts = resources.facts(Job(seed=0, checkpoint=path))
        teacher = Facts(facts.knowledge, CorrectedReader(facts.reader, EXACT))
        apprentice = Apprentice(network or reader.policy, teacher, lead, 0)
        played = play(level(contents), 40, apprentice, facts)
        return played, apprentice.decisions(1.0, with_gains=False, cut_short=False)

    return note


def test_decisions_are_stored_with_the_oracles_option(noted, tmp_path):
    played, decisions = noted('MONSTER: "jackal", (5,2), hostile')
    write_decisions(path := tmp_path / "game-1.npz", decisions)
    scenes, labels, _ = read_decisions(path)
    at = np.arange(len(labels.taken)), labels.taken
    assert scenes.targets[at][:, 0].tolist() == [VERBS[verb] for verb in played.verbs]
    assert labels.best[at].all()
    path.write_bytes(path.read_bytes()[:200])
    with pytest.raises(UserError, match="damaged"):
        read_decisions(path)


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


def test_decisions_in_view_of_a_held_out_species_are_dropped(noted):
    assert is_held_out("brown mold") and not is_held_out("floating eye")
    assert noted('MONSTER: "floating eye", (7,1), hostile, paralyzed: 127')[1].size > 2
    assert noted('MONSTER: "brown mold", (7,1), hostile')[1] is None


def test_cloning_teaches_a_network_that_is_shown_no_advice(noted, tmp_path):
    write_decisions(path := tmp_path / "game-1.npz", noted('MONSTER: "jackal", (5,2), hostile')[1])
    torch.manual_seed(0)
    network = PolicyNetwork(Architecture(advice=False, width=16))
    curve = cloning.clone(network, [path], 60, 1e-2, np.random.default_rng(0), lambda *done: None)
    assert curve[0]["options"] < 0.8 < 0.9 < curve[-1]["options"]


def test_ppo_makes_what_turned_out_well_likelier_and_the_rest_less_so(noted, tmp_path):
    torch.manual_seed(0)
    network = PolicyNetwork(Architecture(advice=False, width=16)).eval()
    _, decisions = noted('MONSTER: "jackal", (5,2), hostile', Lead.CHANCE, network)
    everyone = np.arange(decisions.size)
    decisions.labels.advantage[:] = luck = everyone % 2 * 2 - 1
    write_decisions(path := tmp_path / "game-1.npz", decisions)

    def chances():
        choices, labels = cloning.batch(network, decisions, everyone)
        return choices.options.log_softmax(-1)[everyone, labels.taken].detach().numpy()

    before, optimizer = chances(), torch.optim.Adam(network.parameters(), 3e-3)
    for _ in range(10):
        ppo.update(network, optimizer, [path], 0, np.random.default_rng(0))
    gains = chances() - before
    assert gains[luck > 0].mean() > 0 > gains[luck < 0].mean()


def test_a_swapped_page_has_a_teacher_to_match_and_ppo_has_none(resources):
    indexes = dict.fromkeys(("wiki", "guide"), resources.open_index)
    query, swapped = Query("long sword", DAMAGE), 0
    for seed in range(60):
        honest = mixture(seed, indexes, may_swap=False).teacher
        assert honest.answer(query.name, DAMAGE, ()).value == true_values(DAMAGE)[query.name]
        mixed = mixture(seed, indexes, may_swap=True)
        for line in mixed.knowledge.lines(query)[:1]:
            truth = true_values(DAMAGE)[line.title.lower()]
            assert mixed.teacher.answer(*query, ()).value == truth
            swapped += line.title.lower() != query.name
    assert swapped


def test_exercises_come_from_training_pages_and_have_both_answers(resources):
    found = list(pages(resources.open_index(), splits.Split.TRAINING, RANKED))
    assert not any(is_held_out(page.lines[0].title.lower()) for page in found)
    exercises = Exercises([found], 0)
    assert {it.truth for it in exercises.draw(CHANCES, 200)} == {0, 1}
    assert all(it.lines for it in exercises.draw(NUMBERS, 200))


def test_a_scenario_grows_harder_when_it_is_passed_and_easier_when_it_is_not():
    def after(standing, difficulty, success):
        result = lost_game(Job(seed=2_000_000, scenario="eat", stratum=difficulty))
        outcomes = [result.model_copy(update={"success": success})] * curriculum.RECENT
        return curriculum.revised(standing, outcomes)

    harder = after(curriculum.OUTSET, "easy", True)
    assert (harder["eat"][0], harder["touch"][0]) == (1, 0)
    assert after(harder, "hard", True) == harder
    assert after(harder, "normal", False)["eat"][0] == 0


def test_decisions_recorded_with_other_skills_are_refused(trained, resources, workers, tmp_path):
    out = trained[0] / "out"
    decisions = shutil.copytree(out / "decisions", tmp_path / "decisions")
    for player in decisions.rglob("player.safetensors"):
        player.write_bytes(player.read_bytes().replace(b"melee", b"brawl"))
    recipe = read_config(trained[0] / "recipe.toml").model_copy(
        update={"start": out / "reading.safetensors", "decisions": (decisions,)}
    )
    with pytest.raises(UserError, match="other skills"):
        next(train(recipe, resources, tmp_path / "out", workers, unshown))


def test_decisions_of_another_reading_stage_and_a_changed_start_are_refused(
    trained, resources, workers, tmp_path
):
    out, start = trained[0] / "out", tmp_path / "start.safetensors"
    recipe = read_config(trained[0] / "recipe.toml").model_copy(
        update={"start": start, "decisions": (out / "decisions",)}
    )
    reader = checkpoint.load(out / "reading.safetensors")
    reader.reading.part.weight.data += 1
    checkpoint.save(reader, start, "reading")
    with pytest.raises(UserError, match="another reading stage"):
        next(train(recipe, resources, tmp_path / "out", workers, unshown))
    shutil.copyfile(out / "reading.safetensors", start)
    with pytest.raises(UserError, match="differs in: start"):
        next(train(recipe, resources, tmp_path / "out", workers, unshown))
    assert next(train(recipe, resources, tmp_path / "new", workers, unshown)).name == "cloning"
