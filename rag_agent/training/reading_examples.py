"""Make examples for the reading network: real pages, augmented by adding or removing a fact.

The answer then follows from what the lines say, and not from knowing whose page it is.
"""

import random
import re
import tomllib
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from rag_agent.facts import patterns
from rag_agent.facts.catalogue import ARMOR_CLASS, DAMAGE, HARMFUL_CORPSE, PASSIVE_ATTACK
from rag_agent.facts.fact import Fact
from rag_agent.facts.readers.reading import CHANCES, LEARNED, NUMBERS
from rag_agent.facts.readers.tokens import ATTACKS_ROW, FIGURES, name_as_line, tokens
from rag_agent.spoilers.splits import Split
from rag_agent.spoilers.truth import true_values
from rag_agent.training.held_out import names_of
from wiki_index.index import WikiIndex
from wiki_index.lines import MENTION, Line

LINES = 6  # the most in an example
RETRIEVED = 8  # the lines that they are drawn from
DROPPED = 0.15  # of the lines
YES_SHARE = 0.4
# Most of a game's risk, and most of the ways to word a fact, are in these.
EMPHASIS = {HARMFUL_CORPSE: 6, PASSIVE_ATTACK: 6, ARMOR_CLASS: 2, DAMAGE: 2}
_FIGURES = {DAMAGE: ("d7", "2d7", "d17")}  # that no sentence has by chance
_PLAIN_FIGURES = ("7", "13", "17")
AS_TABLE = 0.4  # of the examples on numbers
_FIELD = re.compile(r"[^:.]{1,25}\.?[^:.]{0,10}: ")
_ROW_NAME = "This item: "
_ROW_OPENINGS = ("", _ROW_NAME, "This monster: ", "Name: this item; ", "Item: this item; ")
ASIDES = 3  # copies of each sentence with a clause added that changes nothing
_STATEMENTS = tomllib.loads(Path(__file__).with_name("statements.toml").read_text(encoding="utf-8"))


class Example(NamedTuple):
    question: Fact
    lines: Sequence[Line]  # best first
    truth: float | None  # None if the question has no answer for this thing


def real_examples(index: WikiIndex | None, split: Split, most: int) -> Iterator[Example]:
    """Give each thing's lines for each fact. Without an index, its name stands for its lines."""
    for name in names_of(split):
        is_monster = name in true_values(PASSIVE_ATTACK)
        for fact in LEARNED:
            truth = true_values(fact).get(name)
            if isinstance(truth, tuple) or (truth is None and (is_monster or fact not in NUMBERS)):
                continue
            lines = index.lines(name, fact.question, most) if index else (name_as_line(name),)
            if lines:
                yield Example(fact, lines, truth)


def states(line: Line, truth: float | None) -> np.ndarray:
    """Mark those of a line's figures that equal the true value."""
    values = tokens(line.masked).values
    if truth is None:
        return np.zeros(len(values), bool)
    near: np.ndarray = abs(values - truth) <= 0.01
    return near


def _sentence(text: str, at: int) -> Line:
    return Line(text, text, "", "", "", "", "", "prose" if at % 4 else "infobox")


class ExampleSampler:
    """Draws examples from the real ones of several indexes, each of which is as likely."""

    def __init__(
        self, sources: Sequence[Iterable[Example]], seed: int, augment: bool = True
    ) -> None:
        self._rng, self._augment = random.Random(seed), augment
        self._pages: dict[tuple[Fact, bool], list[list[Example]]] = defaultdict(list)
        self._topics = {
            it: re.compile(_STATEMENTS[it.name]["topic"] if augment else "", re.IGNORECASE)
            for it in CHANCES
        }
        for source in sources:
            by_answer = defaultdict(list)
            for page in source:
                yes = page.question in CHANCES and bool(page.truth)
                # A page that is silent on a fact could teach only to recognise it.
                if not yes or self._on_topic(page.question, page.lines):
                    by_answer[page.question, yes].append(page)
            for key, found in by_answer.items():
                self._pages[key].append(found)
        self._sentences = {
            (question, side == "yes"): [
                (
                    _sentence(text.replace("{}", figure), at),
                    patterns.mean_of_dice(figure) or float(figure),
                )
                for at, text in enumerate(self._statements(question, side))
                for figure in (_FIGURES.get(question, _PLAIN_FIGURES) if "{}" in text else "0")
            ]
            for question in (*CHANCES, *NUMBERS)
            for side in ("yes", "no")
        }

    def _statements(self, question: Fact, side: str) -> list[str]:
        """Give the made-up sentences for "yes" or "no", and copies with a clause added."""
        table = _STATEMENTS.get(question.name, {})
        plain, asides = table.get(side, []), table.get("asides", [])
        longer = [
            f"{text[:-1]}{aside}."
            for text in plain
            if asides and text.endswith(".") and "," not in text
            for aside in self._rng.sample(asides, ASIDES)
        ]
        return [*plain, *longer]

    def draw(self, questions: Sequence[Fact], count: int) -> list[Example]:
        asked = [it for it in questions if self._pages[it, False]]
        drawn = self._rng.choices(asked, [EMPHASIS.get(it, 1) for it in asked], k=count)
        return [self._yes_or_no(it) if it in CHANCES else self._number(it) for it in drawn]

    def _yes_or_no(self, question: Fact) -> Example:
        """Draw a real page, one with its fact removed, or one with a made-up sentence added."""
        yes, roll = self._rng.random() < YES_SHARE, self._rng.random()
        real = bool(self._pages[question, True])
        if not self._augment:
            return Example(question, self._page(question, yes and real).lines, yes and real)
        if yes and real and roll < 0.45:
            page = self._page(question, True)
            lines = self._sample_lines(page.lines)
            if not self._on_topic(question, lines):
                lines.append(self._on_topic(question, page.lines)[0])
            return Example(question, lines, 1.0)
        if not yes and real and roll < 0.08:
            lines = self._off_topic(question, self._page(question, True).lines)
            return (
                Example(question, self._sample_lines(lines), 0.0)
                if lines
                else self._yes_or_no(question)
            )
        lines = self._sample_lines(self._page(question, False).lines)
        if yes or roll > 0.6:
            lines = self._off_topic(question, lines) if yes else lines
            lines.append(self._rng.choice(self._sentences[question, yes])[0])
        return Example(question, lines, float(yes))

    def _number(self, question: Fact) -> Example:
        """Draw a real page, or one whose number is replaced by a made-up sentence."""
        page, roll = self._page(question, False), self._rng.random()
        lines = self._sample_lines(page.lines)
        truth = page.truth
        if self._augment and roll >= 0.6 and self._sentences[question, True]:
            stated = roll < 0.87
            sentence, figure = self._rng.choice(self._sentences[question, stated])
            lines = [it for it in (_without(line, page) for line in lines) if it.masked]
            lines, truth = [*lines, sentence], figure if stated else None
        if self._augment and self._rng.random() < AS_TABLE:
            lines = self._as_table(lines, truth)
        return Example(question, lines, truth)

    def _as_table(self, lines: list[Line], truth: float | None) -> list[Line]:
        """Rewrite the fields as one row of a table, with fewer columns and in another order."""
        rows = [it for it in lines if it.part != MENTION and _FIELD.match(it.masked)]
        rows = [it for it in rows if not it.masked.startswith(ATTACKS_ROW)]
        if not rows:
            return lines
        share = self._rng.random()
        fields = [
            field.masked.removeprefix(_ROW_NAME)
            for row in rows
            for field in _fields(row)
            if states(field, truth).any() or self._rng.random() < share
        ]
        self._rng.shuffle(fields)
        text = self._rng.choice(_ROW_OPENINGS) + "; ".join(fields[:FIGURES])
        row = replace(rows[0], masked=text, part="table")
        return [row, *(it for it in lines if it not in rows)] if fields else lines

    def _page(self, question: Fact, yes: bool) -> Example:
        return self._rng.choice(self._rng.choice(self._pages[question, yes]))

    def _sample_lines(self, lines: Sequence[Line]) -> list[Line]:
        kept = [line for line in lines if self._rng.random() > DROPPED] or lines
        return list(kept[: self._rng.randint(1, LINES - 1)])

    def _on_topic(self, question: Fact, lines: Sequence[Line]) -> list[Line]:
        return [line for line in lines if self._topics[question].search(line.masked)]

    def _off_topic(self, question: Fact, lines: Sequence[Line]) -> list[Line]:
        return [line for line in lines if not self._topics[question].search(line.masked)]


def _fields(line: Line) -> list[Line]:
    return [replace(line, masked=field) for field in line.masked.split("; ")]


def _without(line: Line, page: Example) -> Line:
    """Remove the true value: a row loses that field, and a sentence is lost whole."""
    kept = [it.masked for it in _fields(line) if not states(it, page.truth).any()]
    return replace(line, masked="; ".join(kept))
