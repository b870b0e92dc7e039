"""Decisions of the real game, put to a judge whose reading is known."""

from pathlib import Path

import pytest

from rag_agent.episode.record import read_record
from rag_agent.facts.catalogue import PASSIVE_ATTACK
from rag_agent.facts.fact import UNKNOWN, Answer
from rag_agent.facts.facts import Facts
from rag_agent.facts.knowledge import NoKnowledge
from rag_agent.facts.readers.reader import Reader
from rag_agent.policies.rules.policy import RulesPolicy
from rag_agent.policies.uniform import RandomPolicy
from rag_agent.runner.job import Job
from rag_agent.runner.one_game import play_job
from rag_agent.runner.resources import Resources
from rag_eval.analysis.decision_replay import Effect, replay_record
from wiki_index.lines import Line

SAFE, DANGEROUS = 1_000_000, 1_000_001  # twins of the `touch` scenario


class Trusting(Reader):
    reads = True

    def answer(self, name, fact, lines):
        said = tuple(line for line in lines if "harmless" in line.text)
        return Answer(0.0, lines) if said else UNKNOWN


class Says(NoKnowledge):
    def __init__(self, *texts):
        self._lines = tuple(Line(it, it, "Page", "", "", "Notes", "none", "prose") for it in texts)

    def lines(self, query):
        return self._lines if query.question is PASSIVE_ATTACK else ()


class Reading(Resources):
    def __init__(self, *texts):
        super().__init__(Path())
        self._says = Says(*texts)

    def facts(self, job):
        if job.policy != "reader":
            return super().facts(job)
        return Facts(NoKnowledge() if job.knowledge == "off" else self._says, Trusting())

    def policy(self, job):
        return RulesPolicy() if job.policy == "reader" else super().policy(job)


def recorded(tmp_path, **job):
    played = play_job(Job(knowledge="off", **job), Resources(Path()), tmp_path / "record.jsonl")
    return Path(played.record)


def first_flip(tmp_path, seed, *texts):
    record = recorded(tmp_path, seed=seed, scenario="touch", policy="scripted")
    return next(
        it.flip
        for it in replay_record(record, Job(seed=seed, policy="reader"), Reading(*texts))
        if it.flip
    )


@pytest.mark.parametrize(("seed", "effect"), [(SAFE, Effect.BETTER), (DANGEROUS, Effect.WORSE)])
def test_a_flip_is_judged_by_the_oracle_and_traced_to_its_one_line(tmp_path, seed, effect):
    flip = first_flip(tmp_path, seed, "It is green.", "It is harmless.", "It is old.")
    assert flip.choice.startswith("melee")
    assert flip.effect is effect
    assert [line.text for line in flip.passages] == ["It is harmless."]


def test_no_single_line_is_behind_what_two_lines_say(tmp_path):
    assert first_flip(tmp_path, SAFE, "It is harmless.", "Quite harmless.").passages == []


def test_a_policy_that_is_asked_again_makes_every_choice_of_its_own_long_game(tmp_path):
    job = {"seed": SAFE, "policy": "oracle", "max_steps": 1200}
    record, chosen = recorded(tmp_path, **job), []

    class Watched(Resources):
        def policy(self, job):
            policy, turn = super().policy(job), len(chosen)
            chosen.append([])
            choose = policy.choose

            def noted(situation, options, evidence):
                choice = choose(situation, options, evidence)
                chosen[turn].append(str(options[choice.index]))
                return choice

            policy.choose = noted
            return policy

    found = list(replay_record(record, Job(knowledge="off", **job), Watched(Path())))
    assert len(found) > 100
    assert chosen[0] == [decision.choice for decision in read_record(record)]
    assert not any(answer.flip for answer in found)


def test_a_policy_that_remembers_is_told_what_was_played_and_not_what_it_chose(tmp_path):
    told = []

    class Noting(RandomPolicy):
        def taken(self, option, situation):
            told.append(str(option))

    class Noted(Reading):
        def policy(self, job):
            return Noting(0) if job.policy == "reader" else super().policy(job)

    record = recorded(tmp_path, seed=SAFE, policy="scripted", max_steps=40)
    list(replay_record(record, Job(seed=SAFE, policy="reader"), Noted()))
    assert told[::2] == [it.choice for it in read_record(record)]
