"""How the transformer picks its aims and options, with no rule in the loop."""

import subprocess
import sys
from copy import copy

import numpy as np
import pytest
import torch
from torch.nn.utils.rnn import pad_sequence

from rag_agent.facts.facts import Evidence, Facts
from rag_agent.facts.knowledge import NoKnowledge
from rag_agent.facts.readers.exact import ExactReader
from rag_agent.memory.memory import Memory
from rag_agent.observation.hero import Branch
from rag_agent.policies.beliefs.items import ItemBeliefs
from rag_agent.policies.goals import Goal
from rag_agent.policies.network import history
from rag_agent.policies.network.aims import Purpose, offer_aims
from rag_agent.policies.network.architecture import Architecture
from rag_agent.policies.network.inputs import AimInputs, Inputs
from rag_agent.policies.network.model import PolicyNetwork
from rag_agent.policies.network.passage_vectors import passage_vector
from rag_agent.policies.network.policy import NetworkPolicy
from rag_agent.policies.network.runtime import Runtime
from rag_agent.policies.rules import policy as rules
from rag_agent.runner.job import Job
from rag_agent.runner.resources.policies import checkpoint_of
from rag_agent.spoilers.truth import true_values
from wiki_index.lines import Line

READER = Job(seed=2_000_000, policy="reader")
SCENE = 'MONSTER: "jackal", (6,1), hostile\nOBJECT: "mace", (3,3)\nSTAIR: (7,3), down'


@pytest.fixture(scope="module")
def shipped(resources):
    return resources.checkpoint(checkpoint_of(READER)).runtime


@pytest.fixture
def exact():
    return Facts(NoKnowledge(), ExactReader(true_values))


class Recording(NetworkPolicy):
    """Scores each decision of a game that the rules play."""

    decisions = reviews = ()

    def choose(self, *decision):
        super().choose(*decision)
        return rules.RulesPolicy().choose(*decision)

    def _score(self, inputs, things):
        self.decisions += ((inputs, scores := super()._score(inputs, things)),)
        return scores

    def _pick_aim(self, aims, inputs):
        self.reviews += ((inputs, self._runtime.score_aims(inputs)),)
        return super()._pick_aim(aims, inputs)


def stacked(rows):
    return pad_sequence(list(map(torch.from_numpy, rows)), batch_first=True)


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"width": 16, "memory": True, "recurrent": True}
        | dict.fromkeys(("streams", "hierarchy", "passages"), False),
    ],
)
def test_play_gives_the_scores_of_training(level, play, resources, settings):
    torch.manual_seed(0)
    network = PolicyNetwork(Architecture(**settings)).eval()
    policy = Recording(Runtime(network))
    policy._history = history.History(places=((history.FACT_KINDS - 1, 3, 1),))
    play(level(SCENE), 120, policy, resources.facts(READER))
    decisions, played = zip(*policy.decisions, strict=True)
    assert len(played) > history.RECENT + 1 and len({len(it.monsters) for it in decisions}) > 1

    embedded = network.embed(stacked(policy._pack.things.rows))
    batch = Inputs(*map(stacked, zip(*decisions, strict=True)))
    batch = batch._replace(species=embedded[batch.species], means=embedded[batch.means])
    games = 1 if network.core else len(played)
    whole = network(batch, torch.zeros(games, network.architecture.width))
    for at, one in enumerate(played):
        for ours, theirs in ((one.options, whole.options[at]), (one.urge, whole.urge[at])):
            assert ours == pytest.approx(theirs[: len(ours)].detach().numpy(), abs=1e-3)
    reviews, logits = zip(*policy.reviews, strict=True)
    planned = network.planner(AimInputs(*map(stacked, zip(*reviews, strict=True))))
    for ours, theirs in zip(logits, planned, strict=True):
        assert ours == pytest.approx(theirs[: len(ours)].detach().numpy(), abs=1e-3)


def test_it_plays_with_the_rules_taken_away(level, play, resources, exact, monkeypatch):
    monkeypatch.setattr(rules, "RULES", {})
    played = play(level(SCENE), 40, resources.policy(READER), exact)
    assert "You kill the jackal" in played.messages


@pytest.mark.parametrize(("purpose", "leaves"), [(Purpose.GROW, False), (Purpose.BOTTOM, True)])
def test_the_goal_that_it_picks_is_the_goal_that_it_pursues(
    level, play, shipped, exact, purpose, leaves
):
    class Resolved(NetworkPolicy):
        def _pick_aim(self, aims, inputs):
            return next(it for it in aims if it.purpose is purpose)

    played = play(level("STAIR: (7,3), down"), 30, Resolved(shipped), exact)
    assert ("descend" in played.verbs) == leaves
    assert played.goals[0] == (Goal.DESCEND if leaves else Goal.GROW)


def test_every_aim_is_on_offer_to_a_hero_who_is_ready_for_none(level, exact):
    situation = Memory(level("FOUNTAIN: (4,2)").observation).situation()
    aims = offer_aims(situation, ItemBeliefs(situation, Evidence(exact), ("", "")))
    assert {it.goal for it in aims} == {
        Goal.GROW,
        Goal.MINES,
        Goal.SOKOBAN,
        Goal.DESCEND,
        Goal.EQUIP,
    }
    assert [it.target for it in aims if it.goal is Goal.GROW] == [
        (Branch.MAIN, 1),
        (Branch.MAIN, 2),
    ]


def test_what_is_kept_of_the_pack_gives_the_choices_of_a_fresh_look(
    level, play, shipped, resources
):
    class Forgetful(NetworkPolicy):
        def choose(self, *decision):
            if self._pack:
                self._pack.state = None
            return super().choose(*decision)

    loot = (
        'OBJECT: "chain mail", (2,1)\nOBJECT: "dagger", (2,3)\nOBJECT: (\'/\', "striking"), (4,1)'
    )
    kept, fresh = (
        play(level(f"{SCENE}\n{loot}"), 150, kind(shipped), resources.facts(READER))
        for kind in (NetworkPolicy, Forgetful)
    )
    assert {"pick up", "wear", "engrave with"} <= set(kept.verbs)
    assert [it.choice for it in kept.decisions] == [it.choice for it in fresh.decisions]


def test_the_vector_of_a_passage_holds_its_words_and_not_the_name():
    def vector(text, masked):
        return passage_vector([Line(text, masked, text, "", "", "Test", "", "prose")])

    bites = vector("The newt bites.", "This monster bites.")
    assert np.array_equal(bites, vector("The jackal bites.", "This monster bites."))
    assert not np.array_equal(bites, vector("The newt explodes.", "This monster explodes."))
    assert np.linalg.norm(bites) == pytest.approx(1) and not passage_vector([]).any()


def test_onnx_runtime_is_told_to_send_no_telemetry_before_it_is_loaded():
    check = (
        "import os, sys; os.environ.pop('ORT_DISABLE_TELEMETRY', None)\n"
        "def stop(event, arguments):\n"
        "    if event == 'import' and arguments[0] == 'onnxruntime':\n"
        "        os._exit(7 if os.environ.get('ORT_DISABLE_TELEMETRY') == '1' else 1)\n"
        "sys.addaudithook(stop)\n"
        "import rag_agent.policies.network.runtime"
    )
    assert subprocess.run([sys.executable, "-c", check]).returncode == 7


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
