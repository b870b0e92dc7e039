"""The policy that takes the option which the written rules score highest."""

from collections.abc import Sequence
from typing import NamedTuple

from rag_agent.facts.facts import Evidence
from rag_agent.memory.situation import Situation
from rag_agent.policies.citations import cite
from rag_agent.policies.policy import Choice
from rag_agent.policies.rules import RULES
from rag_agent.policies.rules.outlook import Outlook
from rag_agent.policies.rules.strategy import OPENING, Plan
from rag_agent.policies.rules.urgency import NEVER
from rag_agent.skills.option import Option


class Advice(NamedTuple):
    scores: tuple[float, ...]  # for each option
    outlook: Outlook  # which holds the updated plan


def advise(
    plan: Plan, situation: Situation, options: Sequence[Option], evidence: Evidence
) -> Advice:
    """Update the plan, and score each option by the rules. Call once for each decision."""
    outlook = Outlook(situation, evidence, plan)
    scores = [RULES[option.verb](option, outlook) for option in options]
    return Advice(tuple([it if it == NEVER else round(it, 3) for it in scores]), outlook)


class RulesPolicy:
    """Plays `rules`, `parser`, `lm`, `oracle` and `scripted`, which differ only in their reader."""

    _plan = OPENING

    def choose(self, situation: Situation, options: Sequence[Option], evidence: Evidence) -> Choice:
        scores, outlook = advise(self._plan, situation, options, evidence)
        self._plan, index = outlook.plan, scores.index(max(scores))
        return Choice(index, scores, cite(options[index], situation, evidence), goal=outlook.goal)
