"""The simplest reading of a page, as a baseline for the scenario `eat`."""

from collections.abc import Sequence

from rag_agent.facts.catalogue import HARMFUL_CORPSE
from rag_agent.facts.fact import Query
from rag_agent.facts.facts import Evidence
from rag_agent.memory.situation import Situation
from rag_agent.policies.policy import Choice
from rag_agent.skills.option import Option

WARNINGS = "poisonous", "acidic"


class TwoWords:
    """Eats a corpse, unless a line that the reader would be given about it has one of two words."""

    def choose(self, situation: Situation, options: Sequence[Option], evidence: Evidence) -> Choice:
        def score(option: Option) -> float:
            if option.verb != "eat" or not option.item:
                return float(option.verb in ("search", "rest"))
            lines = evidence[Query(option.item.name.base, HARMFUL_CORPSE, HARMFUL_CORPSE.depth)]
            return -1 if any(it in line.text.lower() for line in lines for it in WARNINGS) else 2

        scores = tuple(map(score, options))
        return Choice(scores.index(max(scores)), scores)
