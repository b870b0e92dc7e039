"""What every reader does, and the two that need no model."""

from rag_agent.facts import patterns
from rag_agent.facts.fact import SILENT, UNKNOWN, Answer, Fact, Lines


class Reader:
    """Answers a fact about a named thing. This base class knows nothing, and serves `scripted`."""

    reads = False  # whether it is given passages
    deep = True  # whether it can bear as many as a fact's `depth` asks for
    standalone = True  # whether it can read again later, with no index and no language model

    def answer(self, name: str, fact: Fact, lines: Lines) -> Answer:
        return UNKNOWN

    def kinds(self, category: str) -> tuple[str, ...]:
        """Name the kinds of "potion" or "wand" that a reader which is given no passages knows."""
        return ()


class ParsingReader(Reader):
    """Reads with the pattern that each fact declares. It serves `parser`."""

    reads = True

    def answer(self, name: str, fact: Fact, lines: Lines) -> Answer:
        parsed = fact.parse(lines) if fact.parse else UNKNOWN
        return patterns.silence(fact, lines) if parsed is SILENT else parsed
