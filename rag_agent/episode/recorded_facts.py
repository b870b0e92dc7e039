"""Regain from a record all that its game read, so that it can be read again with no index."""

from pathlib import Path

from rag_agent.episode.record import ReadPassage, RecordedAnswer, read_additions
from rag_agent.facts.fact import FACTS, Answer, Lines, Query
from rag_agent.facts.facts import Facts
from rag_agent.facts.readers.reader import Reader
from wiki_index.lines import Line


class _RecordedKnowledge:
    def __init__(self) -> None:
        self.read: dict[tuple[str, str], Lines] = {}
        self.listed: dict[str, list[str]] = {}

    def lines(self, query: Query) -> Lines:
        return self.read.get((query.name, query.question.name), ())

    def kinds(self, category: str) -> tuple[str, ...]:
        return tuple(self.listed.get(category, ()))


def recorded_facts(path: Path, reader: Reader) -> Facts:
    """Give a game's answers and their passages. What it never asked is unknown."""
    facts = Facts(knowledge := _RecordedKnowledge(), reader)
    for decision in read_additions(path):
        knowledge.listed |= decision.new_kinds
        for stored in decision.new_facts:
            answer = _answer(stored)
            knowledge.read[stored.name, stored.fact] = answer.lines
            facts.answers |= {(stored.name, it): answer for it in FACTS if it.name == stored.fact}
    return facts


def _answer(stored: RecordedAnswer) -> Answer:
    value, assumed = (
        tuple(it) if isinstance(it, list) else it for it in (stored.value, stored.assumed)
    )
    grounds = tuple(_line(it) for it in stored.passages if it.cited)
    return Answer(value, grounds, tuple(map(_line, stored.passages)), assumed=assumed)


def _line(it: ReadPassage) -> Line:
    masked = it.masked or it.text
    return Line(it.text, masked, it.title, it.section, it.url, it.source, it.licence, it.part)
