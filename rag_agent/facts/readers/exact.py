"""The reader of `oracle`, which is handed the true values."""

from collections.abc import Callable, Mapping

from rag_agent.facts.catalogue import ABUNDANCE, ARMOR_CLASS
from rag_agent.facts.fact import Answer, Fact, Lines, Value
from rag_agent.facts.readers.reader import Reader

TrueValues = Callable[[Fact], Mapping[str, Value]]  # by the name of each thing


class ExactReader(Reader):
    def __init__(self, true_values: TrueValues) -> None:
        self._true_values = true_values

    def answer(self, name: str, fact: Fact, lines: Lines) -> Answer:
        return Answer(self._true_values(fact).get(name))

    def kinds(self, category: str) -> tuple[str, ...]:
        if category == "armor":
            return tuple(sorted(self._true_values(ARMOR_CLASS)))
        # A class that is shuffled names its kinds "potion of healing" or "amulet versus poison".
        found = (name for name, share in self._true_values(ABUNDANCE).items() if share)
        return tuple(sorted(it for it in found if it.split()[0] == category and it.count(" ") > 1))
