"""The `random` policy."""

import random
from collections.abc import Sequence

from rag_agent.facts.facts import Evidence
from rag_agent.memory.situation import Situation
from rag_agent.policies.policy import Choice
from rag_agent.skills.option import Option


class RandomPolicy:
    def __init__(self, seed: int) -> None:
        self._random = random.Random(seed)

    def choose(self, situation: Situation, options: Sequence[Option], evidence: Evidence) -> Choice:
        return Choice(self._random.randrange(len(options)), (1 / len(options),) * len(options))
