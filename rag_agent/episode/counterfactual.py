"""Work out what a policy would have chosen without the passages that it read.

A second instance of the policy, which is given nothing to read, follows the same game. Where it
chooses otherwise, the passages about its choice are cited too, since they ruled that choice out.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from copy import copy
from dataclasses import dataclass, replace
from pathlib import Path

from rag_agent.episode.record import RecordedDecision, write_record
from rag_agent.episode.replay import replay_options
from rag_agent.facts.facts import Evidence, Facts
from rag_agent.memory.situation import Situation
from rag_agent.policies.citations import grounds, subjects
from rag_agent.policies.policy import Choice, Policy, tell_taken
from rag_agent.skills.option import Option


def explain_record(path: Path, unread: Policy, no_passages: Facts) -> Counter[str]:
    """Fill in a record's `instead_of`, and count the decisions that each page changed."""
    pages: Counter[str] = Counter()

    def explained() -> Iterator[RecordedDecision]:
        for decision, situation, options, taken in replay_options(path):
            alternative = options[unread.choose(situation, options, Evidence(no_passages)).index]
            if taken:
                tell_taken(unread, taken, situation)
            if taken and alternative is not taken and decision.answers:
                decision = _changed(decision, alternative, _involved(taken, alternative, situation))
                pages.update({it.title for it in decision.passages if it.cited})
            start = decision.start and decision.start.model_copy(update={"unexplained": ""})
            yield decision.model_copy(update={"start": start})

    write_record(path, explained())
    return Counter(dict(sorted(pages.items())))


def _involved(taken: Option, alternative: Option, situation: Situation) -> set[str]:
    """Name the things whose passages can explain why two choices differ."""
    return subjects(taken) | subjects(alternative) or {it.species for it in situation.monsters}


def _changed(decision: RecordedDecision, alternative: Option, names: set[str]) -> RecordedDecision:
    """Note the alternative, and cite the passages that were read about these things."""
    answers = (answer for answer in decision.answers if answer.name in names)
    cited = {it.id: it for answer in answers for it in answer.passages if it.cited}
    passages = [cited.get(it.id, it) for it in decision.passages]
    passages += [it for it in cited.values() if it not in passages]
    return decision.model_copy(update={"instead_of": str(alternative), "passages": passages})


@dataclass
class Explained:
    """A policy whose `instead_of` is worked out as it plays, for a game that someone watches."""

    policy: Policy
    unread: Policy
    no_passages: Facts

    def choose(self, situation: Situation, options: Sequence[Option], evidence: Evidence) -> Choice:
        choice = self.policy.choose(situation, options, evidence)
        alternative = self.unread.choose(situation, options, Evidence(self.no_passages)).index
        tell_taken(self.unread, options[choice.index], situation)
        if alternative == choice.index or not evidence.answers:
            return choice
        more = grounds(_involved(options[choice.index], options[alternative], situation), evidence)
        cited = {line.id: line for line in (*choice.passages, *more)}
        return replace(choice, instead_of=alternative, passages=tuple(cited.values()))

    def taken(self, option: Option, situation: Situation) -> None:
        for policy in (self.policy, self.unread):
            tell_taken(policy, option, situation)

    def without_reading(self) -> "Explained":
        """Give the policy as it would now be if it had never read anything."""
        return copy(Explained(self.unread, self.unread, self.no_passages))

    def __copy__(self) -> "Explained":
        return Explained(copy(self.policy), copy(self.unread), self.no_passages)
