"""`oracle`, but with its facts only for the questions that the pupil has read an answer to.

One that knows everything never tries a thing out. A pupil with no page would learn not to either,
and would learn by heart the many choices that nothing in its view explains.
"""

from collections.abc import Sequence

from rag_agent.beliefs import Belief, Judge
from rag_agent.memory.situation import Situation
from rag_agent.policies.policy import Choice
from rag_agent.policies.ruled import Adviser
from rag_agent.retrieval.knowledge import Evidence
from rag_agent.retrieval.questions import Query
from rag_agent.skills.option import Option
from wiki_index.lines import Line


class _Corrected:
    def __init__(self, pupil: Judge, exact: Judge) -> None:
        self._pupil, self._exact = pupil, exact
        self.kinds = pupil.kinds

    def believe(self, query: Query, lines: tuple[Line, ...]) -> Belief | None:
        return self._pupil.believe(query, lines) and self._exact.believe(query, lines)


class Teacher(Adviser):
    def __init__(self, pupil: Judge, exact: Judge) -> None:
        super().__init__(_Corrected(pupil, exact))

    def choose(self, situation: Situation, options: Sequence[Option], evidence: Evidence) -> Choice:
        scores = self._advise(situation, options, evidence).scores
        return Choice(scores.index(max(scores)), scores, goal=self._plan.goal)
