"""Ask a policy the recorded decisions of a game again, with and without its passages."""

from collections.abc import Iterator, Sequence
from copy import copy
from dataclasses import replace
from enum import StrEnum
from pathlib import Path
from typing import NamedTuple

from pydantic import BaseModel

from rag_agent.episode.replay import replay_options
from rag_agent.facts.facts import Evidence, FactsWithout
from rag_agent.memory.situation import Situation
from rag_agent.policies.citations import grounds, subjects
from rag_agent.policies.policy import Choice, Policy, tell_taken
from rag_agent.runner.job import Job
from rag_agent.runner.resources import Resources
from rag_agent.skills.option import Option
from rag_base.errors import UserError
from wiki_index.lines import Line


class Effect(StrEnum):
    """Whether retrieval moved a choice to `oracle`'s, away from it, or neither."""

    BETTER = "better"
    WORSE = "worse"
    NEITHER = "neither"


class Flip(BaseModel):
    """A decision that retrieval changed."""

    record: str
    decision: int  # its line in the record, from 1
    turn: int
    choice: str
    instead_of: str
    oracle: str
    effect: Effect
    passages: list[Line]  # each one's removal, alone, gives `instead_of` again


class Replayed(NamedTuple):
    agrees: bool  # the choice is as good as `oracle`'s
    agrees_unread: bool  # so is the choice without passages
    flip: Flip | None


def replay_record(record: Path, job: Job, resources: Resources) -> Iterator[Replayed]:
    """Ask the policy and arm of `job` at each decision. The game goes on as it was recorded."""
    reading, unread = resources.policy(job), resources.policy(job)
    exact = Job(seed=job.seed, policy="oracle", knowledge="off")
    oracle, truth = resources.policy(exact), resources.facts(exact)
    facts, nothing = resources.facts(job), resources.facts_with_no_passages(job)
    for number, (recorded, situation, options, taken) in enumerate(replay_options(record), 1):
        if recorded.task:
            raise UserError(
                f"{record.name} was played on a task, which `oracle` cannot read, so its decisions "
                "cannot be judged. Compare the arms with: nethack-rag ablate instructions"
            )
        before, evidence = copy(reading), facts.about(situation)
        choice = reading.choose(situation, options, evidence)
        unaided = unread.choose(situation, options, nothing.about(situation))
        best = oracle.choose(situation, options, truth.about(situation))
        agrees, agreed = (_as_good(it, best) for it in (choice, unaided))
        flip = None
        if choice.index != unaided.index:
            flip = Flip(
                record=str(record),
                decision=number,
                turn=recorded.turn,
                choice=str(options[choice.index]),
                instead_of=str(options[unaided.index]),
                oracle=str(options[best.index]),
                effect=_effect(agrees, agreed),
                passages=_decisive(before, situation, options, evidence, choice, unaided),
            )
        yield Replayed(agrees, agreed, flip)
        if taken:
            tell_taken(reading, taken, situation)
            tell_taken(unread, taken, situation)


def _as_good(choice: Choice, best: Choice) -> bool:
    return best.scores[choice.index] == best.scores[best.index]


def _effect(agrees: bool, agreed: bool) -> Effect:
    if agrees == agreed:
        return Effect.NEITHER
    return Effect.BETTER if agrees else Effect.WORSE


def _decisive(
    before: Policy,
    situation: Situation,
    options: Sequence[Option],
    evidence: Evidence,
    choice: Choice,
    unaided: Choice,
) -> list[Line]:
    """Find each passage whose removal alone brings back the choice made without any.

    The passages on the two options are tried, or if there are none, all that the policy was given.
    """
    suspects = [*choice.passages, *grounds(subjects(options[unaided.index]), evidence)]
    suspects = suspects or [line for lines in evidence.values() for line in lines]

    def undoes(line: Line) -> bool:
        less = FactsWithout(evidence.facts, [line]).about(situation)
        return copy(before).choose(situation, options, less).index == unaided.index

    return list(filter(undoes, {it.id: replace(it, score=0.0) for it in suspects}.values()))
