"""Readers that are handed the true values, for `oracle` and for the teacher in training."""

from collections.abc import Callable, Mapping

from rag_agent.facts.catalogue import ABUNDANCE, ARMOR_CLASS
from rag_agent.facts.fact import UNKNOWN, Answer, Fact, Lines, Value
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


class CorrectedReader(Reader):
    """Gives the true value, but only where another reader has found some answer.

    A teacher that knew everything would never try a thing out. Its pupil would learn not to
    either, and would learn by heart the many choices that nothing in its view explains.
    """

    def __init__(self, pupil: Reader, exact: ExactReader) -> None:
        self._pupil, self._exact = pupil, exact
        self.reads, self.deep = pupil.reads, pupil.deep

    def answer(self, name: str, fact: Fact, lines: Lines) -> Answer:
        unknown = self._pupil.answer(name, fact, lines).belief is None
        return UNKNOWN if unknown else self._exact.answer(name, fact, lines)
