"""Puts the recorded decisions of a game to a policy again, with and without what it reads."""

from collections.abc import Iterator, Sequence
from copy import copy
from dataclasses import dataclass, replace
from enum import StrEnum
from pathlib import Path

from pydantic import BaseModel

from rag_agent.episode.replay import replay
from rag_agent.memory.situation import Situation
from rag_agent.policies.policy import Choice, Policy, Remembering
from rag_agent.retrieval.knowledge import Evidence, Knowledge, NoKnowledge, Searchable, gather
from rag_agent.retrieval.questions import Query
from rag_agent.runner.job import Job
from rag_agent.runner.resources import Resources
from rag_agent.skills.option import Option
from rag_agent.skills.repertoire import Repertoire
from rag_base.errors import UserError
from wiki_index.lines import Line


class Effect(StrEnum):
    """By `oracle`'s choice."""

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


@dataclass(frozen=True, slots=True)
class Answer:
    agrees: bool  # with `oracle`
    agrees_unread: bool
    flip: Flip | None


class _Without:
    """No other line takes the place of the one that is removed."""

    def __init__(self, knowledge: Knowledge, removed: Line) -> None:
        self._knowledge, self._removed = knowledge, removed
        self.kinds = knowledge.kinds

    def search(self, question: str) -> tuple[str, ...]:
        return self._knowledge.search(question) if isinstance(self._knowledge, Searchable) else ()

    def lines(self, query: Query) -> tuple[Line, ...]:
        return tuple(it for it in self._knowledge.lines(query) if _bare(it) != self._removed)


def _bare(line: Line) -> Line:
    """One line has another score for each question."""
    return replace(line, score=0.0)


def answers(record: Path, job: Job, resources: Resources) -> Iterator[Answer]:
    """`job` names the policy and the arm. The game goes on as recorded, whatever they choose."""
    reading, unread = resources.policy(job), resources.policy(job)
    oracle = resources.policy(job.model_copy(update={"policy": "oracle"}))
    knowledge, nothing, skills = resources.knowledge(job), NoKnowledge(), Repertoire()
    for number, (recorded, memory) in enumerate(replay(record), 1):
        if recorded.task:
            raise UserError(
                f"{record.name} was played on a task, which `oracle` cannot read, so its decisions "
                "cannot be judged. Compare the arms with: nethack-rag ablate instructions"
            )
        situation = memory.situation()
        options, before = skills.offer(situation), copy(reading)
        evidence = gather(knowledge, situation)
        choice = reading.choose(situation, options, evidence)
        habit, best = (
            policy.choose(situation, options, gather(nothing, situation))
            for policy in (unread, oracle)
        )
        agrees, agreed = (_as_good(it, best) for it in (choice, habit))
        flip = None
        if choice.index != habit.index:
            flip = Flip(
                record=str(record),
                decision=number,
                turn=recorded.turn,
                choice=str(options[choice.index]),
                instead_of=str(options[habit.index]),
                oracle=str(options[best.index]),
                effect=_effect(agrees, agreed),
                passages=_decisive(before, situation, options, evidence, choice, habit),
            )
        yield Answer(agrees, agreed, flip)
        # The repertoire withdraws what was tried in vain, so it must hear of what was tried.
        if taken := next((it for it in options if str(it) == recorded.choice), None):
            skills.run(taken, memory)
            for policy in (reading, unread):
                if isinstance(policy, Remembering):
                    policy.taken(taken, situation)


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
    habit: Choice,
) -> list[Line]:
    """Among the lines that the policy cited, or else among all that it was given."""
    suspects = choice.passages or [line for lines in evidence.values() for line in lines]

    def undoes(line: Line) -> bool:
        less = gather(_Without(evidence.knowledge, line), situation)
        return copy(before).choose(situation, options, less).index == habit.index

    return list(filter(undoes, dict.fromkeys(map(_bare, suspects))))
