"""How weights are stored, and that those of earlier formats still play."""

from pathlib import Path

import numpy as np
import pytest
import torch
from safetensors.torch import load_file, save_file

from rag_agent.episode.record import read_record
from rag_agent.facts.catalogue import PASSIVE_ATTACK
from rag_agent.facts.readers.small.network import LineTensors
from rag_agent.policies import checkpoint
from rag_agent.policies.advised.inputs import Inputs
from rag_agent.policies.goals import Goal
from rag_agent.policies.network.inputs import VERBS
from rag_agent.runner.job import Job
from rag_agent.runner.one_game import play_job
from rag_agent.runner.resources.policies import SHIPPED
from rag_base.errors import UserError
from wiki_index.lines import Line

WEIGHTS = SHIPPED / "reader.safetensors"
FORMAT_1, FORMAT_2 = (
    Path(__file__).parents[1] / f"formats/{it}/shipped-reader.safetensors" for it in "12"
)
READER = Job(seed=2_000_000, policy="reader")


def line(text):
    return Line(text, text, "Title", "", "", "Test", "", "infobox")


def test_a_checkpoint_of_format_2_plays_as_in_the_release_that_wrote_it(resources, tmp_path):
    job = Job(
        seed=2_000_000, policy="reader", knowledge="off", checkpoint=str(FORMAT_2), max_steps=300
    )
    game = play_job(job, resources, record := tmp_path / "game.jsonl")
    assert (game.turns, game.score) == (289, 11)
    assert sum(max(it.scores) for it in read_record(record)) == pytest.approx(22.9997, abs=2e-4)


def test_a_checkpoint_of_format_1_gives_the_outputs_of_the_release_that_wrote_it():
    def wave(*shape):
        return torch.arange(np.prod(shape)).sin().reshape(shape).float()

    model, newer_goals = checkpoint.load(FORMAT_1), torch.zeros(1, len(Goal) - 7)
    inputs = Inputs(
        hero=wave(1, 55),
        advice=torch.cat([wave(1, 15)[:, :7], newer_goals, wave(1, 15)[:, 7:]], 1),
        monsters=wave(1, 2, 22),
        species=torch.tensor([[1, 2]]),
        pack=torch.tensor([[3]]),
        options=wave(1, 2, 14),
        targets=torch.tensor([[[VERBS["melee"], 0, 1], [VERBS["eat"], 3, 0]]]),
        ratings=wave(1, 2, 4),
        recent=torch.tensor([[[VERBS["melee"], 0.5, 0, 1, 0, 1]]]),
        lasting=torch.tensor([[[1, 3, 1]]]),
    )
    options, goal, actions, value, _ = model.policy(inputs, model.policy.thing(wave(4, 169)))
    found = [it.item() for it in (*options[0], goal[0, 0], actions[0, 0, 0], value)]
    assert found == pytest.approx([-38.988, 7.779, 9.380, 2.575, -2.085], abs=1e-3)

    lines = LineTensors.of([line("Speed: 37"), line("Base MR: 20")], (wave(2, 384) / 14).numpy())
    read = model.reading(torch.tensor([0]), lines.rows(None), False)
    assert read.lines[0].tolist() == pytest.approx([-3.855, -3.974], abs=1e-3)


def test_the_shipped_weights_are_small():
    sizes = [(SHIPPED / f"{name}.safetensors").stat().st_size for name in ("reader", "memorizer")]
    assert sum(sizes) <= 6_000_000


@pytest.mark.parametrize(
    ("damage", "said"),
    [
        (lambda whole: whole[: len(whole) // 2], "damaged"),
        (lambda whole: b"", "damaged"),
        (lambda whole: whole[:-9] + bytes([whole[-9] ^ 1]) + whole[-8:], "not those that were"),
        (lambda whole: whole.replace(b'"format\\":3', b'"format\\":4'), "newer"),
        (lambda whole: whole.replace(b"STEALS", b"BORROW"), "other goals, questions"),
    ],
)
def test_a_damaged_checkpoint_is_refused(tmp_path, damage, said):
    (path := tmp_path / "reader.safetensors").write_bytes(damage(WEIGHTS.read_bytes()))
    with pytest.raises(UserError, match=f"{said}.*nethack-rag train"):
        checkpoint.load(path)


def test_a_checkpoint_from_before_a_skill_was_added_or_moved_keeps_what_it_knew_of_each(tmp_path):
    weights, reader = load_file(WEIGHTS), checkpoint.load(WEIGHTS)
    first, second, third, *rest = reader.label.vocabulary
    table = weights["policy.verb.weight"]
    weights["policy.verb.weight"] = table[[0, 3, 1, *range(4, len(table))]]
    earlier = {"vocabulary": (third, first, *rest), "digest": checkpoint._digest(weights)}
    label = reader.label.model_copy(update=earlier).model_dump_json()
    save_file(weights, path := tmp_path / "reader.safetensors", {"label": label})

    old = checkpoint.load(path)
    same = (old.policy.verb.weight == reader.policy.verb.weight).all(1)
    assert [it for it in (first, second, third, *rest[:9]) if not same[VERBS[it]]] == [second]
    checkpoint.save(old, path, "again")
    assert torch.equal(checkpoint.load(path).policy.verb.weight, old.policy.verb.weight)


def test_another_kind_of_model_is_refused(tmp_path):
    save_file(load_file(WEIGHTS), path := tmp_path / "model.safetensors")
    with pytest.raises(UserError, match="no checkpoint of a reader"):
        checkpoint.load(path)


def test_a_memorizer_cannot_be_played_as_a_reader(resources):
    job = READER.model_copy(update={"checkpoint": str(SHIPPED / "memorizer.safetensors")})
    with pytest.raises(UserError, match="--policy memorizer"):
        resources.facts(job)


def test_a_checkpoint_of_format_1_still_reads_and_plays(resources, tmp_path):
    job = READER.model_copy(update={"checkpoint": str(FORMAT_1), "scenario": "touch"})
    assert resources.facts(job).answer("floating eye", PASSIVE_ATTACK).value > 0.9
    seeds = 1_000_000, 1_000_001
    twins = (job.model_copy(update={"seed": seed}) for seed in seeds)
    assert all(play_job(it, resources, tmp_path / "game.jsonl").success for it in twins)


def test_format_1_refuses_an_index_of_another_embedder(resources):
    reader = checkpoint.load(FORMAT_1)
    reader.label = reader.label.model_copy(update={"embedder_fingerprint": "another"})
    with pytest.raises(UserError, match="Leave out --checkpoint"):
        reader.reader(resources.open_index())


def test_weights_that_are_not_finite_never_replace_a_checkpoint(tmp_path):
    reader = checkpoint.load(WEIGHTS)
    checkpoint.save(reader, path := tmp_path / "reader.safetensors", "good")
    reader.policy.score.bias.data.fill_(float("nan"))
    with pytest.raises(UserError, match="no longer finite"):
        checkpoint.save(reader, path, "bad")
    assert checkpoint.load(path).label.stage == "good"
