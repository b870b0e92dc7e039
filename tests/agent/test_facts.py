"""The facts layer: declaring a fact, the log of what was read, and working out its effect."""

import json
from copy import copy
from pathlib import Path

import pytest

from rag_agent.episode.record import Start, read_record, read_start, recorded, write_record
from rag_agent.facts.catalogue import ARMOR_CLASS, PASSIVE_ATTACK, SPEED
from rag_agent.facts.fact import FACTS, declare
from rag_agent.facts.facts import Facts
from rag_agent.facts.patterns import row
from rag_agent.game.setup import Setup
from rag_agent.policies import checkpoint
from rag_agent.policies.rules.policy import RULES
from rag_agent.runner.explaining import explain
from rag_agent.runner.job import Job
from rag_agent.runner.one_game import Explain, play_job
from rag_agent.runner.resources import Resources
from rag_agent.runner.resources.policies import SHIPPED
from rag_agent.spoilers.guide import write_guide
from rag_base.errors import UserError

SEED = 1_000_000
BUSY = (
    'MONSTER: "floating eye", (3,1), hostile, paralyzed: 127\nMONSTER: "newt", (5,3), hostile\n'
    'OBJECT: "ring mail", (1,2)\nOBJECT: "mace", (6,1)\nOBJECT: "orcish helm", (2,3)'
)
MANUAL = Path(__file__).parents[2] / "docs" / "extending.md"


def facts_of(resources, policy, knowledge="on"):
    return resources.facts(Job(seed=SEED, policy=policy, knowledge=knowledge))


@pytest.fixture
def own_facts():
    """Forget the facts that a test declares."""
    shipped = len(FACTS)
    yield
    del FACTS[shipped:]


def test_one_declaration_serves_every_reader_and_the_field_guide(resources, own_facts, tmp_path):
    resistance = declare(
        "magic_resistance",
        "What is its base MR?",
        "number",
        "monster",
        parse=row("Base MR"),
    )
    for policy in ("oracle", "parser", "rules", "reader"):  # the last two with the shipped weights
        assert facts_of(resources, policy).answer("floating eye", resistance).value == 10, policy
    [line] = facts_of(resources, "rules").answer("floating eye", resistance).grounds
    assert line.text == "Base MR: 10"
    assert facts_of(resources, "rules", "off").answer("floating eye", resistance).value is None
    assert facts_of(resources, "scripted").answer("floating eye", resistance).value is None

    flying = 0x1
    declare(
        "flies",
        "Can it fly?",
        "chance",
        "monster",
        truth=lambda species: species.body & flying,
        sentence="The {} goes by air",
    )
    write_guide(tmp_path / "guide.jsonl")
    guide = (tmp_path / "guide.jsonl").read_text()
    assert "The floating eye goes by air" in guide
    assert "The newt goes by air" not in guide


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("speed", "How fast is it?", "number", "monster"), "already a fact named speed"),
        (("price", "What does it cost?", "number", "wand"), "already a fact named price"),
        (("flies", "Can it fly?", "boolean", "monster"), "Give chance, number, phrases"),
        (("shines", "Does it shine?", "chance", "wands"), "wands"),
    ],
)
def test_a_wrong_declaration_is_refused(own_facts, arguments, message):
    with pytest.raises(UserError, match=message):
        declare(*arguments)


def test_the_manuals_fact_is_read_in_play_and_by_the_command(
    cli, small_guide, tmp_path, monkeypatch
):
    [code] = [it for it in MANUAL.read_text().split("```") if "declare(" in it]
    (tmp_path / "wary.py").write_text(code.removeprefix("python"))
    monkeypatch.chdir(tmp_path)
    common = "--index", small_guide, "--policy", "wary:Wary", "--json"

    shown = cli("facts", "floating eye", *common)
    rows = {it["fact"]: it for it in map(json.loads, shown.stdout.splitlines())}
    assert rows["magic_resistance"]["value"] == 10, shown.stderr

    played = cli("play", "--scenario", "touch", "--seed", SEED, *common, forking=True)
    assert played.returncode == 0, played.stderr
    game = json.loads(played.stdout)
    answers = {
        (it.name, it.fact): it
        for decision in read_record(Path(game["record"]))
        for it in decision.answers
    }
    answer = answers[game["subject"], "magic_resistance"]
    assert f"Base MR: {answer.value:g}" in [it.text for it in answer.passages if it.cited]


def test_a_reader_that_was_given_nothing_says_unknown_and_not_no(resources):
    for policy in ("rules", "parser"):
        facts = facts_of(resources, policy)
        assert facts.answer("floating eye", PASSIVE_ATTACK).value > 0.5
        assert facts.answer("newt", PASSIVE_ATTACK).value < 0.5
        assert facts.answer("newt", SPEED).value == 6
        assert facts.answer("ring mail", ARMOR_CLASS).value == 3
        assert facts.answer("Medusa", PASSIVE_ATTACK).value is None  # not in this index


class Watched:
    """A source of knowledge that notes each passage that it gives out."""

    def __init__(self, knowledge):
        self.knowledge, self.kinds, self.given = knowledge, knowledge.kinds, set()

    def lines(self, query):
        lines = self.knowledge.lines(query)
        self.given |= {(query.name, query.question.name, line.id) for line in lines}
        return lines


class Witness:
    """Makes each decision once more with empty caches, to see all that it takes to make it."""

    def __init__(self, policy, facts):
        self.policy, self.facts, self.read = policy, facts, []

    def choose(self, situation, options, evidence):
        watched = Watched(self.facts.knowledge)
        copy(self.policy).choose(
            situation, options, Facts(watched, self.facts.reader).about(situation)
        )
        self.read.append(watched.given)
        return self.policy.choose(situation, options, evidence)


@pytest.mark.parametrize("policy", ["reader", "rules", "parser"])
def test_the_record_of_a_decision_holds_every_passage_read_for_it(
    level, play, resources, tmp_path, policy
):
    job = Job(seed=SEED, policy=policy)
    witness = Witness(resources.policy(job), resources.facts(job))
    played = play(level(BUSY), 40, witness, resources.facts(job))
    start = Start(setup=Setup(SEED, "val-hum"), settings={})
    write_record(tmp_path / "game.jsonl", recorded(start, played.decisions))

    decisions = list(read_record(tmp_path / "game.jsonl"))
    assert len(decisions) > 5
    for decision, read in zip(decisions, witness.read, strict=True):
        assert {(it.name, it.question, it.id) for it in decision.passages_read()} == read
    # Far more is read than the main passages on what is in view.
    assert len(witness.read[1]) > 2 * len(decisions[1].passages) > 0


def test_the_rules_score_each_option_once_in_play(level, play, resources, monkeypatch):
    looks, rule = [], RULES["explore"]
    monkeypatch.setitem(RULES, "explore", lambda *it: looks.append(it) or rule(*it))
    job = Job(seed=SEED, policy="rules")
    played = play(level(BUSY), 40, resources.policy(job), resources.facts(job))
    offered = [it for decision in played.decisions for it in decision.options]
    assert len(looks) == [it.verb for it in offered].count("explore") > 0


@pytest.mark.parametrize("policy", ["reader", "rules"])
def test_what_the_passages_changed_is_the_same_worked_out_later(resources, tmp_path, policy):
    job = Job(seed=SEED, policy=policy, max_steps=800)
    later, at_once = tmp_path / "later.jsonl", tmp_path / "at-once.jsonl"
    play_job(job, resources, later)
    play_job(job, resources, at_once, explain_when=Explain.AT_ONCE)
    assert read_start(later).unexplained
    assert not any(it.instead_of for it in read_record(later))

    assert explain(later)  # with no index
    ours, theirs = (
        [(it.instead_of, it.explanation, [at.id for at in it.passages if at.cited]) for it in game]
        for game in map(read_record, (later, at_once))
    )
    assert ours == theirs
    assert not read_start(later).unexplained


def test_a_game_is_not_explained_by_weights_that_did_not_play_it(small_guide, tmp_path, caplog):
    path, record = tmp_path / "reader.safetensors", tmp_path / "game.jsonl"
    weights = checkpoint.load(SHIPPED / path.name)
    checkpoint.save(weights, path, "")
    play_job(Job(seed=SEED, checkpoint=str(path), max_steps=50), Resources(small_guide), record)
    played = record.read_bytes()
    next(weights.policy.parameters()).data.zero_()
    checkpoint.save(weights, path, "")

    assert not explain(record)
    assert record.read_bytes() == played
    assert "no longer holds the weights that played it" in caplog.text
