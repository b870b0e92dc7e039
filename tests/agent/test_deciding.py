"""Which passages decided a choice, on the real game and pages whose reading is known."""

from copy import copy

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rag_agent.episode.counterfactual import Explained
from rag_agent.episode.deciding import _fewest, distinct_words
from rag_agent.episode.record import record_line
from rag_agent.facts.catalogue import PASSIVE_ATTACK, SPEED
from rag_agent.facts.facts import Evidence, Facts
from rag_agent.facts.knowledge import NoKnowledge
from rag_agent.facts.readers.reader import ParsingReader
from rag_agent.memory.memory import Memory
from rag_agent.policies.policy import Choice
from rag_agent.runner.job import Job
from rag_agent.runner.resources import Resources
from rag_agent.skills.catalogue import SkillSet
from rag_agent.skills.option import Option
from rag_eval.replay.explanation import Basis, why
from wiki_index.lines import Line

NEWT = 'MONSTER: "newt", (3,2), hostile, paralyzed: 127'
HARMLESS, HURTS, ALSO_HURTS = "Attacks: Bite 1d2", "Attacks: Passive acid", "Attacks: Explodes"
SLOW, GREEN, SMALL = "Speed: 6", "It is green.", "It is small."
NOTHING = Facts(NoKnowledge(), ParsingReader())


class Page(NoKnowledge):
    def __init__(self, *texts):
        parts = ("infobox" if ": " in it else "prose" for it in texts)
        self._lines = tuple(
            Line(it, it, "Newt", "", "", "Notes", "CC0", part)
            for it, part in zip(texts, parts, strict=True)
        )

    def lines(self, query):
        return self._lines if query.name == "newt" else ()


class Wary:
    """Reads the speed too, but acts only on whether the newt hurts: `unread` if that is unknown."""

    def __init__(self, unread):
        self.unread, self.warned = unread, False

    def choose(self, situation, options, evidence):
        evidence.value("newt", SPEED)
        harm = evidence.value("newt", PASSIVE_ATTACK)
        verb = self.unread if harm is None else "rest" if harm > 0.5 else "melee"
        verb, self.warned = "pray" if self.warned else verb, self.warned or verb == "rest"
        scores = tuple(float(it.verb == verb) for it in options)
        return Choice(scores.index(max(scores)), scores)


@pytest.fixture
def explained(level, play):
    def decide(unread, *texts):
        policy = Explained(Wary(unread), Wary(unread), NOTHING)
        played = play(level(NEWT), 12, policy, Facts(Page(*texts), ParsingReader()))
        return [why(record_line(it), Basis.TESTED) for it in played.decisions]

    return decide


def test_the_one_passage_that_decided_comes_with_its_fact_and_the_other_choice(explained):
    said, *_ = explained("search", SLOW, GREEN, HURTS)
    assert said.did == "rest"
    assert said.concluded == [f"Newt: {PASSIVE_ATTACK.question} Yes."]
    assert (said.source["text"], said.others) == (HURTS, [])
    assert said.otherwise == (
        "Without this passage, it would have chosen: melee newt. "
        "With nothing at all to read: search."
    )


def test_a_policy_that_sees_the_passages_is_asked_again_though_the_answer_stays(level, play):
    class Literal:
        sees_passages = True

        def choose(self, situation, options, evidence):
            texts = [it.text for it in evidence.answer("newt", PASSIVE_ATTACK).grounds]
            verb = "rest" if texts == [HURTS] else "search" if texts else "melee"
            return Choice([it.verb for it in options].index(verb), (0.0,) * len(options))

    facts = Facts(Page(HURTS, ALSO_HURTS), ParsingReader())
    first, *_ = play(level(NEWT), 5, Explained(Literal(), Literal(), NOTHING), facts).decisions
    assert [it.text for it in first.choice.passages] == [HURTS]
    assert first.choice.explanation.without == "search"


def test_passages_that_say_the_same_are_cited_together_and_no_other(explained):
    said, *_ = explained("melee", SLOW, HURTS, GREEN, ALSO_HURTS)
    assert [it["text"] for it in (said.source, *said.others)] == [HURTS, ALSO_HURTS]
    assert said.otherwise == "Without this passage and one other, it would have chosen: melee newt."


def test_a_denial_comes_before_the_silence_that_would_do_as_well(explained):
    said, *_ = explained("search", GREEN, HARMLESS, SMALL)
    assert said.concluded[0].endswith("No.")
    assert [it["text"] for it in (said.source, *said.others)] == [HARMLESS, GREEN, SMALL]


def test_no_sentence_is_given_as_the_source_of_what_was_assumed(explained):
    said, *_ = explained("search", GREEN, SMALL)
    assert said.concluded[0].endswith("No passage says, so it assumed no (a chance of 2%).")
    assert (said.source, len(said.others)) == (None, 2)
    assert "Without the 2 passages that it read" in said.otherwise


def test_it_says_when_no_passage_lies_behind_a_choice(explained):
    same, _, earlier = explained("melee", HARMLESS)[0], *explained("search", HURTS)[:2]
    assert same.otherwise.endswith("it would have done the same.")
    assert (earlier.did, earlier.source) == ("pray", None)
    assert "what was read at earlier decisions" in earlier.otherwise


def test_options_that_read_alike_are_told_apart():
    options = [Option("search", position=it) for it in ((5, 7), (5, 2), None, None)]
    assert distinct_words([*options, Option("rest")], (5, 5)) == [
        *("search (2 steps east)", "search (3 steps west)", "search", "search (no. 2)", "rest")
    ]


@given(st.sets(st.integers(0, 30), min_size=1), st.sets(st.integers(0, 30), min_size=1))
def test_the_fewest_are_enough_and_each_is_needed(one, other):
    def enough(some):
        return one <= set(some) or other <= set(some)

    kept = _fewest(list(range(31)), enough)
    assert enough(kept)
    assert not any(enough([it for it in kept if it != dropped]) for dropped in kept)


def test_asking_a_copy_of_the_network_with_other_facts_leaves_it_no_larger(level, small_guide):
    resources, job = Resources(small_guide), Job(seed=1_000_000, policy="reader")
    situation = Memory(level(NEWT).observation).situation()
    policy, options = resources.policy(job), SkillSet().offer(situation)
    policy.choose(situation, options, Evidence(resources.facts(job)))
    rows = len(policy._pack.things.rows)
    copy(policy).choose(situation, options, Evidence(resources.facts(job)))
    assert len(policy._pack.things.rows) == rows
