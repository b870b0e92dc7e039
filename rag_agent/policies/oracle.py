"""The judge of `oracle`: exact facts, handed to it, in place of anything read."""

from collections import defaultdict
from collections.abc import Mapping

from rag_agent.beliefs import Belief
from rag_agent.retrieval.questions import Query, Question
from wiki_index.lines import Line


class ExactJudge:
    def __init__(self, answers: Mapping[Query, float | tuple[str, ...]]) -> None:
        shared = {
            answer: Belief(phrases=answer) if isinstance(answer, tuple) else Belief(float(answer))
            for answer in set(answers.values())
        }
        self._beliefs = {query: shared[answer] for query, answer in answers.items()}
        # A class that is shuffled names its kinds "potion of healing" or "amulet versus poison".
        classes = defaultdict(list)
        for (name, question), answer in answers.items():
            if question is Question.ABUNDANCE and answer and name.count(" ") > 1:
                classes[name.partition(" ")[0]].append(name)
        self._kinds = {category: tuple(sorted(names)) for category, names in classes.items()}

    def believe(self, query: Query, lines: tuple[Line, ...]) -> Belief | None:
        return self._beliefs.get(query)

    def kinds(self, category: str, listed: tuple[str, ...]) -> tuple[str, ...]:
        return self._kinds.get(category, ())
