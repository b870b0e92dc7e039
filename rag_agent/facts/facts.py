"""The one way from a source of knowledge to a policy, and the log of what was read."""

from collections.abc import Callable, Collection, Hashable, Iterable
from dataclasses import replace
from functools import cache
from typing import Any, TypeVar

from rag_agent.facts.catalogue import queries
from rag_agent.facts.fact import UNKNOWN, Answer, AnswerType, Fact, Lines, Query
from rag_agent.facts.identification import narrow
from rag_agent.facts.knowledge import Knowledge, search
from rag_agent.facts.readers.reader import Reader
from rag_agent.memory.item_clues import NO_CLUE, ItemClues
from rag_agent.memory.situation import Situation
from rag_agent.observation.things import Item
from wiki_index.lines import Line

T = TypeVar("T")
Answers = dict[tuple[str, Fact], Answer]  # by the thing's name and the fact


class Facts:
    """Answers questions about monsters and items with one arm's passages and one reader.

    Each answer is worked out once. Another arm gets another `Facts`, so nothing read lingers.
    """

    def __init__(self, knowledge: Knowledge, reader: Reader) -> None:
        self.knowledge, self.reader = knowledge, reader
        self.retrieve = cache(knowledge.lines)
        self.answers: Answers = {}
        self.derived: dict[Hashable, tuple[Any, Answers]] = {}  # see `Evidence.derive`
        self.listed: dict[str, tuple[str, ...]] = {}  # what `kinds` has given, for the record

    def about(self, situation: Situation) -> "Evidence":
        """Begin a decision's log, with the main passages on each thing in view or in the pack."""
        return Evidence(self, queries(situation))

    def answer(self, name: str, fact: Fact) -> Answer:
        if (name, fact) not in self.answers:
            self.answers[name, fact] = self._read(name, fact) if name else UNKNOWN
        return self.answers[name, fact]

    def kinds(self, category: str) -> tuple[str, ...]:
        """Name the known kinds of "potion", "wand" or "armor"."""
        source = self.knowledge if self.reader.reads else self.reader
        return self.listed.setdefault(category, source.kinds(category))

    def _read(self, name: str, fact: Fact) -> Answer:
        if not self.reader.reads:
            return self.reader.answer(name, fact, ())
        lines = tuple(self.retrieve(Query(name, fact, fact.depth if self.reader.deep else 1)))
        notes = tuple(line for line in lines if line.is_note)
        answer = self.reader.answer(name, fact, tuple(it for it in lines if not it.is_note))
        answer = self._implied(name, fact, answer)
        if notes:
            answer = _overruled(answer, self.reader.answer(name, fact, notes), fact)
        # A prior rests on the passage that was likeliest to state the fact.
        grounds = answer.grounds or (() if answer.belief is None else lines[:1])
        return replace(answer, grounds=grounds, lines=tuple(dict.fromkeys(lines + answer.lines)))

    def _implied(self, name: str, fact: Fact, answer: Answer) -> Answer:
        """Answer yes if a narrower fact holds: what is deadly to eat is harmful to eat."""
        narrower = self.answer(name, fact.implied_by) if fact.implied_by else UNKNOWN
        if narrower.value and narrower.value > max(answer.value or 0, 0.5):
            return Answer(narrower.value, narrower.grounds, narrower.lines, answer.gist)
        return answer


class FactsWithout(Facts):
    """The same facts, read without some passages. No other is retrieved in their place.

    With `only`, every other answer stays as it was.
    """

    def __init__(
        self,
        whole: Facts,
        removed: Iterable[Line],
        only: Collection[tuple[str, Fact]] | None = None,
    ) -> None:
        self._whole, self._removed, self._only = whole, {line.id for line in removed}, only
        super().__init__(_KnowledgeWithout(whole.knowledge, self._removed), whole.reader)

    def _read(self, name: str, fact: Fact) -> Answer:
        known = self._whole.answers.get((name, fact))
        spared = self._only is not None and (name, fact) not in self._only
        if known and (spared or self._removed.isdisjoint(line.id for line in known.lines)):
            return known
        return super()._read(name, fact)


class _KnowledgeWithout:
    def __init__(self, knowledge: Knowledge, removed: Collection[str]) -> None:
        self._knowledge, self._removed, self.kinds = knowledge, removed, knowledge.kinds

    def search(self, question: str) -> tuple[str, ...]:
        return search(self._knowledge, question)

    def lines(self, query: Query) -> Lines:
        return tuple(it for it in self._knowledge.lines(query) if it.id not in self._removed)


def _overruled(pages: Answer, notes: Answer, fact: Fact) -> Answer:
    """Let the user's notes answer if they state the fact, and keep what they overrule."""
    if notes.value is None:
        return notes if pages.belief is None else pages
    if pages.value is None:
        return notes
    chance = fact.type is AnswerType.CHANCE
    differs = (pages.value > 0.5) != (notes.value > 0.5) if chance else pages.value != notes.value
    return replace(notes, overruled=pages) if differs else notes


class Evidence(dict[Query, Lines]):
    """All that a policy reads for one decision. The record and the citations come from it.

    As a dict it holds passages by query, and retrieves those of a query that it lacks. `answers`
    holds each answer that the policy asked for and that a passage was read for.
    """

    def __init__(self, facts: Facts, asked: Iterable[Query] = ()) -> None:
        super().__init__((query, facts.retrieve(query)) for query in asked)
        self.facts = facts
        self.answers: Answers = {}

    def __missing__(self, query: Query) -> Lines:
        return self.setdefault(query, self.facts.retrieve(query))

    def answer(self, name: str, fact: Fact) -> Answer:
        answer = self.facts.answers.get((name, fact)) or self.facts.answer(name, fact)
        if answer.lines:
            self.answers[name, fact] = answer
        return answer

    def value(self, name: str, fact: Fact) -> float | None:
        """Give a chance or a number, its prior if the page is silent, or else None."""
        value: float | None = self.answer(name, fact).belief
        return value

    def phrases(self, name: str, fact: Fact) -> tuple[str, ...] | None:
        phrases: tuple[str, ...] | None = self.answer(name, fact).belief
        return phrases

    def of_item(self, item: Item, fact: Fact, clues: ItemClues) -> float | None:
        """Give an item's value: if it is unidentified, the mean over the kinds that it may be."""
        if not item.unidentified or item.name.base in clues.wished:
            return self.value(clues.wished.get(item.name.base, item.name.base), fact)
        if (clue := clues.get(item.name.base)) is None:
            return None
        key = item.name.base, clue, len(clues.carried), fact
        return self.derive(key, lambda own: own._mean(own.candidates(item, clues), fact))

    def _mean(self, chances: dict[str, float], fact: Fact) -> float | None:
        values = [(chance, self.value(kind, fact)) for kind, chance in chances.items()]
        known = [(chance, value) for chance, value in values if value is not None]
        weight = sum(chance for chance, _ in known)
        return sum(chance * value for chance, value in known) / weight if weight else None

    def candidates(self, item: Item, clues: ItemClues) -> dict[str, float]:
        """Give the chance of each kind that an unidentified item may be, if a clue narrows that."""
        if (clue := clues[item.name.base]) == NO_CLUE:
            return {}

        def identify(evidence: Evidence) -> dict[str, float]:
            unknown = [it for it in self.facts.kinds(item.category) if it not in clues.carried]
            return narrow(unknown, clue, evidence.answer)

        return self.derive((item.name.base, clue, len(clues.carried)), identify)

    def derive(self, key: Hashable, compute: Callable[["Evidence"], T]) -> T:
        """Compute something from facts once a game, and log what it read each time it is used."""
        if not (kept := self.facts.derived.get(key)):
            own = Evidence(self.facts)
            kept = self.facts.derived[key] = compute(own), own.answers
        self.answers.update(kept[1])
        result: T = kept[0]
        return result
