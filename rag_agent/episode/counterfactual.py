"""Work out what a policy would have chosen without the passages that it read, and which decided.

A second instance of the policy, which is given nothing to read, follows the same game. Where it
chooses otherwise, the first is asked again with one passage after another taken away.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from copy import copy
from dataclasses import dataclass, replace
from pathlib import Path

from rag_agent.episode.deciding import Retrial
from rag_agent.episode.record import RecordedDecision, cited_passages, write_record
from rag_agent.episode.replay import replay_options
from rag_agent.facts.facts import Evidence, Facts
from rag_agent.memory.situation import Situation
from rag_agent.policies.policy import Choice, Policy, tell_taken
from rag_agent.skills.option import Option


@dataclass
class Explained:
    """A policy that explains each choice, and cites only the passages that decided it."""

    policy: Policy
    unread: Policy
    no_passages: Facts

    def choose(self, situation: Situation, options: Sequence[Option], evidence: Evidence) -> Choice:
        before = copy(self.policy)
        choice = self.policy.choose(situation, options, evidence)
        alternative = self.unread.choose(situation, options, Evidence(self.no_passages)).index
        tell_taken(self.unread, options[choice.index], situation)
        if alternative == choice.index or not evidence.answers:
            return replace(choice, passages=())
        why, lines = Retrial(before, situation, options, evidence, choice.index).explain(
            alternative
        )
        return replace(choice, instead_of=alternative, passages=lines, explanation=why)

    def taken(self, option: Option, situation: Situation) -> None:
        for policy in (self.policy, self.unread):
            tell_taken(policy, option, situation)

    def without_reading(self) -> "Explained":
        """Give the policy as it would now be if it had never read anything."""
        return copy(Explained(self.unread, self.unread, self.no_passages))

    def __copy__(self) -> "Explained":
        return Explained(copy(self.policy), copy(self.unread), self.no_passages)


def explain_record(path: Path, policy: Explained, facts: Facts) -> Counter[str]:
    """Fill in a record's explanations, and count the decisions that each page changed."""
    pages: Counter[str] = Counter()

    def explained() -> Iterator[RecordedDecision]:
        for decision, situation, options, taken in replay_options(path):
            choice = policy.choose(situation, options, evidence := Evidence(facts))
            if taken:
                policy.taken(taken, situation)
            if options[choice.index] is not taken:  # what was not played explains nothing
                choice = Choice(decision.choice_index, ())
            pages.update(choice.pages)
            cited = cited_passages(choice, evidence)
            ids = {it.id for it in cited}
            others = [it.model_copy(update={"cited": False}) for it in decision.passages]
            start = decision.start and decision.start.model_copy(update={"unexplained": ""})
            yield decision.model_copy(
                update={
                    "instead_of": choice.explanation and str(options[choice.instead_of or 0]),
                    "instead_of_index": choice.instead_of,
                    "explanation": choice.explanation,
                    "passages": cited + [it for it in others if it.id not in ids],
                    "start": start,
                }
            )

    write_record(path, explained())
    return Counter(dict(sorted(pages.items())))
