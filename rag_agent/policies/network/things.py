"""The monsters' species and the items of one game, each as one row of features."""

from collections.abc import Hashable

import numpy as np

from rag_agent.beliefs import Beliefs
from rag_agent.memory.clues import NO_CLUE, Clues
from rag_agent.observation.glyphs import Category
from rag_agent.observation.things import Item, Monster
from rag_agent.policies.network import features, reading
from rag_agent.policies.network.judge import TrainedJudge, Vectors
from rag_agent.policies.rules.fighting import spell_page
from rag_agent.retrieval.knowledge import Knowledge
from rag_agent.retrieval.questions import Query, Question, query_about

# A row is what is seen, then each answer and whether there is one, then the gist of the lines.
SEEN = 1 + features.ITEM
_ANSWERS = 2 * len(reading.QUESTIONS)
SIZE = SEEN + _ANSWERS + reading.WIDTH
NOTHING = 0  # the row of padding, and of an option with no item

_OF_MONSTER = (
    *(Question.TOUCH, Question.PARALYSES, Question.STEALS, Question.FEARLESS),
    *(Question.ATTACKS, Question.SPEED, Question.LEVEL),
)
_OF_GEAR = (Question.WEIGHT, Question.IMPROVES, Question.HARMS, Question.CROSSES)
_OF_MAGIC = (
    *(Question.HEALS, Question.WOUNDS, Question.REBOUNDS, Question.DIGS, Question.CROSSES),
    *(Question.TELEPORTS, Question.IDENTIFIES, Question.MAPS, Question.IMPROVES, Question.HARMS),
)
_OF_BLADE = (Question.DAMAGE, Question.MISSILE, Question.WEIGHT, Question.DIGS, Question.FOUNTAIN)
ASKED = {
    Category.FOOD: (
        Question.EAT,
        Question.POISON,
        Question.DEADLY,
        Question.KEEPS,
        Question.NUTRITION,
    ),
    Category.ARMOR: (Question.PROTECTION, *_OF_GEAR),
    Category.WEAPON: _OF_BLADE,
    Category.STONE: (Question.MISSILE, Question.WEIGHT),
    Category.TOOL: (*_OF_BLADE, Question.UNLOCKS, Question.CURES),
    Category.RING: _OF_GEAR,
    Category.AMULET: _OF_GEAR,
    Category.COINS: (),
    Category.OTHER: (),
}


class Things:
    """A row never changes once it has its number, so what is made of it can be kept."""

    def __init__(self, judge: TrainedJudge, knowledge: Knowledge, beliefs: Beliefs) -> None:
        self._judge, self.knowledge, self._beliefs = judge, knowledge, beliefs
        self.rows: list[Vectors] = [np.zeros(SIZE, np.float32)]
        self.names = [""]  # for training, which must leave some out
        self._numbers: dict[Hashable, int] = {}

    def species(self, monster: Monster) -> int:
        return self._named(monster.species, True, _OF_MONSTER)

    def spell(self, name: str) -> int:
        return self._named(spell_page(name), False, _OF_MAGIC)

    def item(self, item: Item, clues: Clues) -> int:
        found, clue = features.clues_to(item, clues), clues[item.name.base]
        narrowed = item.unidentified and clue is not NO_CLUE
        key = item.text, bool(item.letter), found, narrowed and (clue, len(clues.carried))
        if key not in self._numbers:
            asked = ASKED.get(item.category, _OF_MAGIC)
            answers = {it: self._beliefs.about(item, it, clues) for it in asked}
            self._add(key, [0, *features.of_item(item, found)], answers, query_about(item))
        return self._numbers[key]

    def _named(self, name: str, alive: bool, asked: tuple[Question, ...]) -> int:
        if name not in self._numbers:
            answers = {question: self._beliefs.value(name, question) for question in asked}
            self._add(name, [alive], answers, Query(name, asked[0]))
        return self._numbers[name]

    def _add(
        self, key: Hashable, seen: list[float], answers: dict[Question, float | None], main: Query
    ) -> None:
        row = np.zeros(SIZE, np.float32)
        row[: len(seen)] = seen
        for question, answer in answers.items():
            if answer is not None:
                at = SEEN + 2 * reading.QUESTIONS.index(question)
                row[at : at + 2] = (
                    1,
                    2 * features.scaled(answer) if question in reading.NUMBERS else answer,
                )
        if (
            main.name
            and (gist := self._judge.read(main, self.knowledge.lines(main)).gist) is not None
        ):
            row[-reading.WIDTH :] = gist / (np.linalg.norm(gist) + 1e-6)
        self._numbers[key] = len(self.rows)
        self.rows.append(row)
        self.names.append(main.name)
