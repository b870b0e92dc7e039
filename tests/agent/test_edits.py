"""An edit changes what a reader of the page would believe, and touches no other page."""

import re

import pytest

from rag_agent.facts import patterns
from rag_agent.facts.catalogue import ARMOR_CLASS, DAMAGE, HARMFUL_CORPSE, PASSIVE_ATTACK
from rag_agent.facts.fact import Query
from rag_agent.runner.one_game import lost_game
from rag_agent.runner.plan import plan_games
from rag_agent.scenarios.edits import EDITS, edit_for
from rag_base.errors import UserError
from rag_eval.analysis.comparison import compare

SEED = 1_000_000
WARNINGS = {
    "eat": (HARMFUL_CORPSE, "not safe to eat|poisonous to eat"),
    "touch": (PASSIVE_ATTACK, r"has a passive|passive 2d6|Attacks:.*Passive|explodes"),
}


def jobs(scenario, knowledge, seed=SEED):
    return plan_games(seed=seed, games=8, policy="random", scenario=scenario, knowledge=knowledge)


@pytest.mark.parametrize("scenario", WARNINGS)
def test_the_retrieved_lines_warn_of_the_harmless_and_not_of_the_harmful(resources, scenario):
    question, warning = WARNINGS[scenario]
    for job in jobs(scenario, "edited"):
        trial, other = job.trial(), Query("newt", question)
        true, edited = resources.knowledge(jobs(scenario, "on")[0]), resources.knowledge(job)
        warned = [
            any(re.search(warning, line.text) for line in it.lines(Query(trial.subject, question)))
            for it in (true, edited)
        ]
        assert warned == [not trial.wanted, trial.wanted]
        assert edited.lines(other) == true.lines(other) != ()


@pytest.mark.parametrize(
    ("scenario", "question", "label"),
    [("armor", ARMOR_CLASS, "AC"), ("weapon", DAMAGE, "Damage vs. small")],
)
def test_the_worse_item_is_said_to_be_the_better(resources, scenario, question, label):
    for job in jobs(scenario, "edited"):
        trial, orders = job.trial(), []
        for knowledge in map(resources.knowledge, (jobs(scenario, "on")[0], job)):
            subject, rival = (
                patterns.row(label)(knowledge.lines(Query(name, question))).value
                for name in (trial.subject, trial.rival)
            )
            orders.append(subject > rival)
        assert orders[0] != orders[1]


@pytest.mark.parametrize("scenario", EDITS)
def test_evaluation_seeds_have_sentences_of_their_own(scenario):
    def sentences(seed):
        edits = (edit_for(scenario, it.seed, it.trial(), True) for it in jobs(scenario, "on", seed))
        return {re.sub(r"\d+", "", edit.added) for edit in edits}

    assert sentences(0).isdisjoint(sentences(SEED) | sentences(2 * SEED))


def test_only_a_trial_that_was_passed_can_follow_an_edit():
    def played(knowledge, passes):
        return [
            lost_game(job).model_copy(update={"success": passed, "ending": "quit"})
            for job, passed in zip(jobs("eat", knowledge), passes, strict=False)
        ]

    results = played("on", [True, True, True, False]) + played("edited", [False, True, True, False])
    rows = {row.metric: (row.n, row.value.mean) for row in compare(results)}
    assert rows["followed"] == (3, pytest.approx(1 / 3))
    assert (rows["followed:refrain"], rows["followed:act"]) == ((2, 0.5), (1, 0))


def test_a_full_game_has_no_edit():
    with pytest.raises(UserError, match="no edit for full games"):
        plan_games(knowledge="reworded")


def test_an_added_line_is_retrieved_by_the_order_of_the_page_too(resources):
    [job] = plan_games(
        seed=SEED, policy="random", scenario="eat", knowledge="edited", method="first"
    )
    lines = resources.knowledge(job).lines(Query(job.trial().subject, HARMFUL_CORPSE))
    assert "poisonous to eat" in lines[0].text
