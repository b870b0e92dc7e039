"""How `reader` reads, remembers and is stored."""

from copy import copy
from pathlib import Path

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from safetensors.torch import load_file, save_file
from torch.nn.utils.rnn import pad_sequence

from rag_agent.facts.catalogue import ARMOR_CLASS, DAMAGE, MELEE_DAMAGE, PASSIVE_ATTACK, SPEED
from rag_agent.facts.fact import FACTS, Query
from rag_agent.facts.facts import Facts
from rag_agent.facts.knowledge import NoKnowledge
from rag_agent.facts.readers.small.network import LineTensors
from rag_agent.facts.readers.small.tokens import BUCKETS, FIGURES, tokens
from rag_agent.policies.goals import Goal
from rag_agent.policies.network import checkpoint, history
from rag_agent.policies.network.architecture import Architecture
from rag_agent.policies.network.inputs import VERBS, Inputs
from rag_agent.policies.network.model import PolicyNetwork
from rag_agent.policies.network.policy import NetworkPolicy
from rag_agent.runner.job import Job
from rag_agent.runner.one_game import play_job
from rag_agent.runner.resources import Resources
from rag_agent.runner.resources.policies import SHIPPED
from rag_base.errors import UserError
from wiki_index.lines import Line

WEIGHTS = SHIPPED / "reader.safetensors"
FORMAT_1 = Path(__file__).parents[1] / "formats/1/shipped-reader.safetensors"
READER = Job(seed=2_000_000, policy="reader")
HELD = "hostile, paralyzed: 127"


@pytest.fixture(scope="module")
def resources(small_guide):
    return Resources(small_guide)


@pytest.fixture(scope="module")
def trained(resources):
    return resources.trained_reader(str(WEIGHTS), resources.open_index())


def line(text, part="infobox"):
    return Line(text, text, "Title", "", "", "Test", "", part)


class Renamed(NoKnowledge):
    """Every monster has the page of this one."""

    def __init__(self, knowledge, name):
        self._knowledge, self._name = knowledge, name

    def lines(self, query):
        monster = self._knowledge.index.is_monster(query.name)
        return self._knowledge.lines(Query(self._name, query.question) if monster else query)


@pytest.mark.parametrize(("arm", "least", "most"), [("on", 22, 24), ("off", 0, 12)])
def test_it_passes_both_twins_only_by_reading(resources, tmp_path, arm, least, most):
    jobs = [
        Job(seed=seed, policy="reader", knowledge=arm, scenario=name)
        for name in ("eat", "touch")
        for seed in range(1_000_000, 1_000_012)
    ]
    passed = sum(play_job(job, resources, tmp_path / "game.jsonl").success for job in jobs)
    assert least <= passed <= most


@pytest.mark.parametrize(("page", "strikes"), [("newt", True), ("floating eye", False)])
def test_it_knows_a_monster_by_its_lines_and_not_by_its_name(level, play, resources, page, strikes):
    facts = Facts(Renamed(resources.knowledge(READER), page), resources.facts(READER).reader)
    one, other = (
        play(level(f'MONSTER: "{name}", (2,2), {HELD}'), 8, resources.policy(READER), facts)
        for name in ("newt", "floating eye")
    )
    choice = one.decisions[1].choice
    assert choice.scores == other.decisions[1].choice.scores
    assert (one.verbs[1] == "melee") == strikes
    assert {it.title.lower() for it in choice.passages} == ({page} if strikes else set())


@pytest.mark.parametrize(
    ("question", "text", "part", "value"),
    [
        (SPEED, "Speed: 37", "infobox", 37),
        (ARMOR_CLASS, "This item: Cost: 81; Weight: 33; AC: 6; Max AC: 11", "table", 6),
        (ARMOR_CLASS, "Name: this item; Cost: 81; AC: 6; Note: rare", "table", 6),
        (SPEED, "Name: this monster; Level: 3; Speed: 37; AC: 4", "table", 37),
        (DAMAGE, "Damage vs. small: 3d5+1", "infobox", 10),
        (MELEE_DAMAGE, "Attacks: Bite 2d9, claw 1d11, passive 3d3 cold", "infobox", 16),
    ],
)
def test_it_reads_a_number_that_no_page_has(trained, question, text, part, value):
    lines = line("Base MR: 20"), line(text, part)
    answer = trained.answer("anything", question, lines)
    assert (answer.value, answer.grounds) == (value, lines[1:])


def test_it_has_no_answer_without_lines(trained):
    assert {trained.answer("floating eye", it, ()).value for it in FACTS} == {None}


@given(st.text() | st.text("Atacks: 0123456789d+,.;()").map("Attacks: ".__add__))
def test_any_text_becomes_tokens_of_one_shape(text):
    found = tokens(text)
    assert [it.shape for it in found] == [it.shape for it in tokens("")]
    assert 0 <= found.words.min() <= found.words.max() < BUCKETS
    assert not np.isinf(found.values).any() and len(found.values) == FIGURES


class Recording(NetworkPolicy):
    seen = ()

    def _run(self, inputs):
        outputs = super()._run(inputs)
        self.seen += ((inputs, outputs, len(inputs.recent)),)
        return outputs


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"recurrent": True, "layers": 2},
        dict.fromkeys(("streams", "hierarchy", "advice", "memory"), False),
    ],
)
def test_play_gives_the_scores_of_training(level, play, resources, settings):
    torch.manual_seed(0)
    network = PolicyNetwork(Architecture(**settings)).eval()
    for weights in network.parameters():
        weights.data += 0.05 * torch.randn_like(weights)
    policy = Recording(network)
    policy._history = history.History(places=((history.FACT_KINDS - 1, 3, 1),))
    game = level('MONSTER: "newt", (6,1), hostile\nOBJECT: "mace", (3,3)')
    play(game, 60, policy, resources.facts(READER))
    decisions, outputs, kept = zip(*policy.seen, strict=True)
    assert len(kept) > history.RECENT + 1 and max(kept) == history.RECENT

    def stacked(rows):
        return pad_sequence(list(map(torch.from_numpy, rows)), batch_first=True)

    embedded = network.thing(stacked(policy._things.rows))
    whole = network(Inputs(*map(stacked, zip(*decisions, strict=True))), embedded, len(decisions))
    for at, one in enumerate(outputs):
        for ours, theirs in ((one.options[0], whole.options[at]), (one.goal[0], whole.goal[at])):
            assert ours.numpy() == pytest.approx(theirs[: len(ours)].detach().numpy(), abs=1e-3)
        assert one.value[0].item() == pytest.approx(whole.value[at].item(), abs=1e-3)


class Doubled:
    """Asks a copy first, as a decision replay does."""

    def __init__(self, policy):
        self._policy = policy

    def choose(self, *decision):
        first, second = copy(self._policy).choose(*decision), self._policy.choose(*decision)
        assert first == second
        return second


def test_asking_a_copy_changes_nothing(level, play, resources):
    plain, doubled = (
        play(level('MONSTER: "newt", (6,1), hostile'), 40, policy, resources.facts(READER))
        for policy in (resources.policy(READER), Doubled(resources.policy(READER)))
    )
    assert [it.choice for it in plain.decisions] == [it.choice for it in doubled.decisions]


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
    assert sum(sizes) <= 5_000_000


@pytest.mark.parametrize(
    ("damage", "said"),
    [
        (lambda whole: whole[: len(whole) // 2], "damaged"),
        (lambda whole: b"", "damaged"),
        (lambda whole: whole[:-9] + bytes([whole[-9] ^ 1]) + whole[-8:], "not those that were"),
        (lambda whole: whole.replace(b'"format\\":2', b'"format\\":3'), "newer"),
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
    table = weights["deciding.verb.weight"]
    weights["deciding.verb.weight"] = table[[0, 3, 1, *range(4, len(table))]]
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
    reader.policy.trust.data.fill_(float("nan"))
    with pytest.raises(UserError, match="no longer finite"):
        checkpoint.save(reader, path, "bad")
    assert checkpoint.load(path).label.stage == "good"
