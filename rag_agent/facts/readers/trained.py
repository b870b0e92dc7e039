"""The reader of `reader` and `rules`, which weighs what the reading model finds in each passage."""

from collections.abc import Callable, Sequence

from rag_agent.facts import patterns
from rag_agent.facts.fact import UNKNOWN, Answer, AnswerType, Fact, Lines
from rag_agent.facts.readers.reader import ParsingReader
from rag_agent.facts.readers.saved_readings import Reading
from wiki_index.lines import Line

STATED_ABOVE = 0.5
Readings = Sequence[tuple[Reading, Line]]


class TrainedReader(ParsingReader):
    """Answers any fact from its question. `read` takes a question and the passages' texts.

    A figure or phrase that the fact's own pattern finds is exact and costs nothing, so it is taken.
    """

    def __init__(self, read: Callable[[str, Sequence[str]], list[Reading]]) -> None:
        self._read = read

    def answer(self, name: str, fact: Fact, lines: Lines) -> Answer:
        if not lines:
            return UNKNOWN
        chance = fact.type is AnswerType.CHANCE
        if not chance and (parsed := super().answer(name, fact, lines)).value is not None:
            return parsed
        # The name is masked, so that only the text can answer.
        found = self._read(fact.question, [line.masked for line in lines])
        return (_chance if chance else _quoted)(fact, list(zip(found, lines, strict=True)))


def _chance(fact: Fact, readings: Readings) -> Answer:
    """Give the chance of yes. One passage that says yes outweighs any that say no."""
    affirming, yes_line = max(readings, key=lambda it: it[0].yes)
    denying, no_line = max(readings, key=lambda it: it[0].no)
    yes, denied = affirming.yes, denying.no > STATED_ABOVE
    if denied and fact.no_wins:
        return Answer(denying.yes, (no_line,))
    if yes > STATED_ABOVE:
        return Answer(round(yes * patterns.share(yes_line), 2), (yes_line,))
    if denied:
        return Answer(yes, (no_line,))
    # What half says yes is reason for more care than plain silence is.
    prior = patterns.silence(fact, tuple(line for _, line in readings)).assumed
    return Answer(assumed=prior if prior is None else max(prior, yes))


def _quoted(fact: Fact, readings: Readings) -> Answer:
    for reading, line in sorted(readings, key=lambda it: -it[0].yes):
        if reading.yes > STATED_ABOVE and (value := fact.convert(reading.words)) is not None:
            return Answer(value, (line,))
    return patterns.silence(fact, tuple(line for _, line in readings))
