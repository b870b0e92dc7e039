"""How `reader` reads, and acts on what it has read."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rag_agent.facts.catalogue import ARMOR_CLASS, DAMAGE, MELEE_DAMAGE, SPEED
from rag_agent.facts.fact import FACTS, Query
from rag_agent.facts.facts import Facts
from rag_agent.facts.knowledge import NoKnowledge
from rag_agent.facts.readers.small.tokens import BUCKETS, FIGURES, tokens
from rag_agent.runner.job import Job
from rag_agent.runner.one_game import play_job
from rag_agent.runner.resources.policies import SHIPPED
from wiki_index.lines import Line

WEIGHTS = SHIPPED / "reader.safetensors"
READER = Job(seed=2_000_000, policy="reader")
HELD = "hostile, paralyzed: 127"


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
