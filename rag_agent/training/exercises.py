"""Exercises in reading: real pages with lines dropped, and pages with a fact put in or taken out.

So the answer can be had from what the lines say, but not from knowing whose they are.
"""

import random
import re
import tomllib
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from rag_agent.facts import patterns
from rag_agent.facts.catalogue import ARMOR_CLASS, DAMAGE, HARMFUL_CORPSE, PASSIVE_ATTACK
from rag_agent.facts.fact import Fact
from rag_agent.facts.readers.reading import CHANCES, NUMBERS
from rag_agent.facts.readers.tokens import ATTACKS_ROW, FIGURES, tokens
from rag_agent.training.pages import Page
from wiki_index.lines import MENTION, Line

LINES = 6  # the most in an exercise
RANKED = 8  # that they are drawn from
DROPPED = 0.15
YES_SHARE = 0.4
# Most of a game's risk, and most of the ways to word a fact, are in these.
EMPHASIS = {HARMFUL_CORPSE: 6, PASSIVE_ATTACK: 6, ARMOR_CLASS: 2, DAMAGE: 2}
_FIGURES = {DAMAGE: ("d7", "2d7", "d17")}  # that no sentence has by chance
_PLAIN_FIGURES = ("7", "13", "17")
RELAID = 0.4  # of the exercises on numbers
_FIELD = re.compile(r"[^:.]{1,25}\.?[^:.]{0,10}: ")
_ROW_NAME = "This item: "
_ROW_OPENINGS = ("", _ROW_NAME, "This monster: ", "Name: this item; ", "Item: this item; ")
ASIDES = 3  # copies of each sentence with a clause added that changes nothing
_STATEMENTS = tomllib.loads(Path(__file__).with_name("statements.toml").read_text(encoding="utf-8"))


class Exercise(NamedTuple):
    question: Fact
    lines: Sequence[Line]
    truth: float | None


def states(line: Line, question: Fact, truth: float | None) -> np.ndarray:
    """Which of its figures give the number."""
    values = tokens(line.masked).values
    if truth is None:
        return np.zeros(len(values), bool)
    near: np.ndarray = abs(values - truth) <= 0.01
    return near


def _sentence(text: str, at: int) -> Line:
    return Line(text, text, "", "", "", "", "", "prose" if at % 4 else "infobox")


class Exercises:
    """`sources` are the pages of each index, which are drawn from equally."""

    def __init__(self, sources: Sequence[Iterable[Page]], seed: int, made_up: bool = True) -> None:
        self._random, self._made_up = random.Random(seed), made_up
        self._pages: dict[tuple[Fact, bool], list[list[Page]]] = defaultdict(list)
        self._topics = {
            it: re.compile(_STATEMENTS[it.name]["topic"] if made_up else "", re.IGNORECASE)
            for it in CHANCES
        }
        for source in sources:
            sorted_out = defaultdict(list)
            for page in source:
                yes = page.question in CHANCES and bool(page.truth)
                # A page that is silent on a fact could teach only to recognise it.
                if not yes or self._on_topic(page.question, page.lines):
                    sorted_out[page.question, yes].append(page)
            for key, found in sorted_out.items():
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
        table = _STATEMENTS.get(question.name, {})
        plain, asides = table.get(side, []), table.get("asides", [])
        longer = [
            f"{text[:-1]}{aside}."
            for text in plain
            if asides and text.endswith(".") and "," not in text
            for aside in self._random.sample(asides, ASIDES)
        ]
        return [*plain, *longer]

    def draw(self, questions: Sequence[Fact], count: int) -> list[Exercise]:
        asked = [it for it in questions if self._pages[it, False]]
        drawn = self._random.choices(asked, [EMPHASIS.get(it, 1) for it in asked], k=count)
        return [self._claim(it) if it in CHANCES else self._number(it) for it in drawn]

    def _claim(self, question: Fact) -> Exercise:
        yes, luck = self._random.random() < YES_SHARE, self._random.random()
        real = bool(self._pages[question, True])
        if not self._made_up:
            return Exercise(question, self._page(question, yes and real).lines, yes and real)
        if yes and real and luck < 0.45:
            page = self._page(question, True)
            lines = self._some(page.lines)
            if not self._on_topic(question, lines):
                lines.append(self._on_topic(question, page.lines)[0])
            return Exercise(question, lines, 1.0)
        if not yes and real and luck < 0.08:
            lines = self._off_topic(question, self._page(question, True).lines)
            return Exercise(question, self._some(lines), 0.0) if lines else self._claim(question)
        lines = self._some(self._page(question, False).lines)
        if yes or luck > 0.6:
            lines = self._off_topic(question, lines) if yes else lines
            lines.append(self._random.choice(self._sentences[question, yes])[0])
        return Exercise(question, lines, float(yes))

    def _number(self, question: Fact) -> Exercise:
        page, luck = self._page(question, False), self._random.random()
        lines = self._some(page.lines)
        truth = page.truth
        if self._made_up and luck >= 0.6 and self._sentences[question, True]:
            stated = luck < 0.87
            sentence, figure = self._random.choice(self._sentences[question, stated])
            lines = [it for it in (_without(line, page) for line in lines) if it.masked]
            lines, truth = [*lines, sentence], figure if stated else None
        if self._made_up and self._random.random() < RELAID:
            lines = self._relaid(lines, question, truth)
        return Exercise(question, lines, truth)

    def _relaid(self, lines: list[Line], question: Fact, truth: float | None) -> list[Line]:
        """Its fields as one row of some other table, with fewer columns and in another order."""
        rows = [it for it in lines if it.part != MENTION and _FIELD.match(it.masked)]
        rows = [it for it in rows if not it.masked.startswith(ATTACKS_ROW)]
        if not rows:
            return lines
        share = self._random.random()
        fields = [
            field.masked.removeprefix(_ROW_NAME)
            for row in rows
            for field in _fields(row)
            if states(field, question, truth).any() or self._random.random() < share
        ]
        self._random.shuffle(fields)
        text = self._random.choice(_ROW_OPENINGS) + "; ".join(fields[:FIGURES])
        row = replace(rows[0], masked=text, part="table")
        return [row, *(it for it in lines if it not in rows)] if fields else lines

    def _page(self, question: Fact, yes: bool) -> Page:
        return self._random.choice(self._random.choice(self._pages[question, yes]))

    def _some(self, lines: Sequence[Line]) -> list[Line]:
        kept = [line for line in lines if self._random.random() > DROPPED] or lines
        return list(kept[: self._random.randint(1, LINES - 1)])

    def _on_topic(self, question: Fact, lines: Sequence[Line]) -> list[Line]:
        return [line for line in lines if self._topics[question].search(line.masked)]

    def _off_topic(self, question: Fact, lines: Sequence[Line]) -> list[Line]:
        return [line for line in lines if not self._topics[question].search(line.masked)]


def _fields(line: Line) -> list[Line]:
    return [replace(line, masked=field) for field in line.masked.split("; ")]


def _without(line: Line, page: Page) -> Line:
    """A row loses the field with the number, and a sentence is lost whole."""
    kept = [it.masked for it in _fields(line) if not states(it, page.question, page.truth).any()]
    return replace(line, masked="; ".join(kept))
