"""Trials that are cut from a death, and played with other dice."""

import math
import os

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
from rag_agent.training.deaths import Death, KeyKeepingAgent
from rag_agent.training.fights import positions, try_options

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


def test_a_branch_that_crashes_has_no_outcome(level):
    assert math.isnan(in_branch(level(), 0, lambda: os._exit(1)))


def test_the_nearer_to_a_death_a_trial_begins_the_harder_it_is(death, exact):
    lived, policy = {}, RulesPolicy()
    for position in positions(death, exact):
        if not lived or position.lead == 1:
            lived[position.lead] = sum(position.rollout(policy, dice) > 0 for dice in range(8))
        position.show(policy)
    assert lived[max(lived)] > lived[1]


def test_other_options_are_tried_only_where_the_networks_own_has_failed(death, exact, resources):
    runtime = resources.checkpoint(checkpoint_of(Job(seed=0))).runtime
    tried = try_options(death, exact, runtime, rollouts=1)
    several = np.isfinite(tried["outcomes"]).sum(1) > 1
    assert several.any() and not several.all()
    assert several.tolist() == (tried["death"] > 0).tolist()
