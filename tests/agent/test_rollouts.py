"""Trials that are cut from a death, and played with other dice."""

import os
from functools import partial

import numpy as np
import pytest

from rag_agent.episode.endings import Ending
from rag_agent.facts.facts import Facts
from rag_agent.facts.knowledge import NoKnowledge
from rag_agent.facts.readers.exact import ExactReader
from rag_agent.game.branching import in_branch
from rag_agent.observation.dialogue import Command
from rag_agent.policies.rules.policy import RulesPolicy
from rag_agent.runner.job import Job
from rag_agent.runner.one_game import play_job
from rag_agent.runner.resources import Resources
from rag_agent.runner.resources.policies import checkpoint_of
from rag_agent.spoilers.truth import true_values
from rag_agent.training import exploring
from rag_agent.training.deaths import Death, KeyKeepingAgent
from rag_agent.training.exploring import CURIOSITY, try_options
from rag_agent.training.fights import positions

AMBUSH = """MAZE: "test", ' '
GEOMETRY: center, center
MAP
-----------------------
|.....................|
|.....................|
-----------------------
ENDMAP
REGION: (0,0,22,3), lit, "ordinary"
BRANCH: (1,1,1,1), (0,0,0,0)
MONSTER: "dingo", (21,1), hostile
MONSTER: "gnome lord", (21,2), hostile
"""
SHORT_LIFE = Job(seed=2_000_006, policy="oracle", knowledge="off", character="tou", des=AMBUSH)


@pytest.fixture(scope="module")
def resources(tmp_path_factory):
    return Resources(tmp_path_factory.mktemp("no-index"))


@pytest.fixture(scope="module")
def death(resources, tmp_path_factory):
    agent = KeyKeepingAgent(RulesPolicy(), resources.facts(SHORT_LIFE))
    result = play_job(SHORT_LIFE, resources, None, None, lambda *_: agent)
    assert result.ending is Ending.DIED
    agent.save(path := tmp_path_factory.mktemp("deaths") / "one.death", SHORT_LIFE, result.cause)
    return Death.model_validate_json(path.read_bytes())


@pytest.fixture
def exact():
    return Facts(NoKnowledge(), ExactReader(true_values))


def survived(game):
    """Wait for death, and give its turn."""
    while not game.over:
        game.step("\r" if game.observation.prompt else "s")
    return game.observation.hero.turn


def test_a_branch_follows_its_own_dice_and_leaves_the_game_as_it_was(level):
    games = [level('MONSTER: "soldier ant", (2,2), hostile') for _ in range(2)]

    turns = [in_branch(games[0], dice, lambda: survived(games[0])) for dice in (*range(8), 0)]
    assert len(set(turns)) > 1 and turns[0] == turns[-1]
    assert survived(games[0]) == survived(games[1]) and games[0].over.cause == games[1].over.cause


def test_a_death_in_a_branch_does_not_delete_the_levels_that_were_left(level):
    game = level("STAIR: (1,1), down")
    for keys in "k", ">":
        game.perform(Command(keys))
    assert game.observation.hero.depth == 2

    def die():
        game.perform(Command("#wizgenesis\r", (("Create what", "hostile minotaur"),)))
        return survived(game)

    assert in_branch(game, 0, die) > 0
    game.perform(Command("<"))
    assert not game.over and game.observation.hero.depth == 1


def test_a_branch_leaves_each_open_file_at_its_place(level, tmp_path):
    (tmp_path / "rumors").write_bytes(b"first second")
    with (tmp_path / "rumors").open("rb", buffering=0) as file:
        assert in_branch(level(), 0, partial(file.read, 5)) == file.read(5) == b"first"


def test_a_branch_that_crashes_has_no_outcome(level):
    assert in_branch(level(), 0, lambda: os._exit(1)) is None


def test_the_nearer_to_a_death_a_trial_begins_the_harder_it_is(death, exact):
    lived, policy, starts = [], RulesPolicy(), (0, len(death.keys) - 1)
    for position in positions(death, exact, starts):
        if position.number in starts:
            trial = partial(position.play_on, policy)
            lived.append(sum(position.with_dice(dice, trial) > 0 for dice in range(8)))
        position.show(policy)
    assert lived[0] > lived[1]


def test_a_crisis_is_a_death_or_a_fall_from_good_health_to_bad():
    health = [1, 0.3, 0.5, 0.2, 0.9, 0.5, 0.4, *[1] * 20, 0.3, 0.1]
    death = Death(job=SHORT_LIFE, cause="", keys=[["s"]] * len(health), health=health)
    assert death.crises() == [3, 8, len(health)]


def test_rollouts_take_other_options_as_often_as_their_stored_chances_say(
    death, exact, resources, monkeypatch
):
    monkeypatch.setattr(exploring, "PROBES", 10)  # so that some live and some die
    monkeypatch.setattr(exploring, "LEADS", range(1, 5))
    runtime = resources.checkpoint(checkpoint_of(Job(seed=0))).runtime
    tried = try_options(death.model_copy(update={"dice": [*range(0, 4800, 100)]}), exact, runtime)
    chances, taken = tried["chances"], tried["taken"]
    assert chances[np.arange(len(taken)), taken].all()
    assert chances.sum(1) == pytest.approx(1, abs=0.01)
    assert (taken != chances.argmax(1)).mean() == pytest.approx(CURIOSITY, abs=0.11)
    assert set(tried["death"]) == {0, 1} and not tried["outcome"][tried["death"] == 1].any()
