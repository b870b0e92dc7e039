"""The reader of `reader` and `rules`, which weighs what the reading model finds in each passage."""

import re
from collections.abc import Callable, Sequence

from rag_agent.facts import patterns
from rag_agent.facts.fact import UNKNOWN, Answer, AnswerType, Fact, Lines
from rag_agent.facts.readers.reader import ParsingReader
from rag_agent.facts.readers.saved_readings import Reading
from wiki_index.lines import MENTION, Line

STATED_ABOVE, MENTION_ABOVE = 0.5, 0.9
Readings = Sequence[tuple[Reading, Line]]


class TrainedReader(ParsingReader):
    """Answers any fact from its question. `read` takes a question and the passages' texts.

    What the fact's own pattern finds in a row is exact and costs nothing, so it is taken.
    """

    def __init__(self, read: Callable[[str, Sequence[str]], list[Reading]]) -> None:
        self._read = read

    def answer(self, name: str, fact: Fact, lines: Lines) -> Answer:
        if not lines:
            return UNKNOWN
        if fact.type is not AnswerType.CHANCE:
            parsed = super().answer(name, fact, lines)
            return _quoted(fact, self._readings(fact, lines)) if parsed.value is None else parsed
        rows = {line: fact.parse((line,)).value for line in lines} if fact.parse else {}
        exact = [(Reading(yes, 1 - yes, ""), it) for it, yes in rows.items() if yes is not None]
        others = tuple(line for line in lines if rows.get(line) is None and _may_answer(line, fact))
        readings = [*exact, *(it for it in self._readings(fact, others) if _counts(*it))]
        return _chance(fact, readings, lines) if readings else patterns.silence(fact, lines)

    def _readings(self, fact: Fact, lines: Lines) -> Readings:
        # The name is masked, so that only the text can answer.
        found = self._read(fact.question, [line.masked for line in lines])
        return list(zip(found, lines, strict=True))


def _may_answer(line: Line, fact: Fact) -> bool:
    """Rule out an infobox row on another subject, if the fact has a pattern for its own rows.

    The model can take "Resistances conveyed: poison" for a warning.
    """
    if not (fact.parse and line.part == "infobox" and line.fields):
        return True
    return any(
        word in fact.value.lower() for word in re.findall(r"\w{3,}", line.fields[0][0].lower())
    )


def _counts(reading: Reading, line: Line) -> bool:
    """Pass over a doubtful reading of a mention on another page, whose subject is another thing."""
    return line.part != MENTION or max(reading.yes, reading.no) > MENTION_ABOVE


def _chance(fact: Fact, readings: Readings, lines: Lines) -> Answer:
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
    prior = patterns.silence(fact, lines).assumed
    return Answer(assumed=prior if prior is None else max(prior, yes))


def _quoted(fact: Fact, readings: Readings) -> Answer:
    """Give the likeliest figure or phrase. A row comes last, as the pattern passed it over."""
    for reading, line in sorted(readings, key=lambda it: (it[1].part == "table", -it[0].yes)):
        if reading.yes > STATED_ABOVE and (value := fact.convert(reading.words)) is not None:
            return Answer(value, (line,))
    return patterns.silence(fact, tuple(line for _, line in readings))
