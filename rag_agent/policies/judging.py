"""The judge of `lm`: a small language model that is asked one plain question at a time.

Such a model gives the same word whatever it reads, yet its scores carry the fact. So a score is
placed between those of two made-up lines, which calibrates any model with no labelled species.
"""

import re
from functools import cache
from typing import Protocol

from scipy.special import expit

from rag_agent.beliefs import Belief
from rag_agent.retrieval.questions import Query, Question
from rag_prompts.loader import Probe, hazard_prompts, number_prompts
from wiki_index.lines import Line

STEEPNESS = 8  # the made-up lines come out at 2% and 98%
NAMELESS = "monster"

_POINTS = re.compile(r"(?<![\w.-])\d(?![\w]|\.\d)")
_DICE = re.compile(r"\b\d{0,2}d\d{1,2}(?: ?\+ ?(?:\d{0,2}d)?\d{1,2})*\b")


class Model(Protocol):
    def log_odds_of_yes(self, prompt: str) -> float: ...

    def complete(self, prompt: str) -> str: ...


class ReadingJudge:
    def __init__(self, model: Model) -> None:
        # A prompt holds all that its answer depends on, so no arm can leak into another.
        self._log_odds, self._complete = cache(model.log_odds_of_yes), cache(model.complete)
        self._believe = cache(self._judge)

    def believe(self, query: Query, lines: tuple[Line, ...]) -> Belief | None:
        return self._believe(query, lines)

    def kinds(self, category: str, listed: tuple[str, ...]) -> tuple[str, ...]:
        return listed

    def _judge(self, query: Query, lines: tuple[Line, ...]) -> Belief | None:
        if query.question in (Question.EAT, Question.TOUCH):
            return self._hazard(query, lines)
        if query.question in (Question.PROTECTION, Question.DAMAGE):
            return self._number(query, lines)
        return None

    def _hazard(self, query: Query, lines: tuple[Line, ...]) -> Belief:
        prompts = hazard_prompts(query.question.name.lower())
        if not lines:
            named, nameless = (prompts.unread.format(name=name) for name in (query.name, NAMELESS))
            return Belief(float(expit(self._log_odds(named) - self._log_odds(nameless))))
        # One line at a time: in a longer text a small model loses the line that matters.
        chances = [max(self._chance(probe, line) for probe in prompts.probes) for line in lines]
        warnings = tuple(line for line, chance in zip(lines, chances, strict=True) if chance > 0.5)
        return Belief(max(chances), warnings or lines)

    def _chance(self, probe: Probe, line: Line) -> float:
        said, yes, no = (
            self._log_odds(probe.prompt.format(line=text))
            for text in (line.masked, probe.yes, probe.no)
        )
        if yes <= no:
            return 0.5  # this model cannot tell the two apart
        return float(expit(STEEPNESS * ((said - no) / (yes - no) - 0.5)))

    def _number(self, query: Query, lines: tuple[Line, ...]) -> Belief | None:
        prompts = number_prompts(query.question.name.lower())
        text = "\n".join(line.text for line in lines)
        prompt = (
            prompts.read.format(lines=text, name=query.name)
            if lines
            else prompts.unread.format(name=query.name)
        )
        answer = self._complete(prompt)
        value = mean_of_dice(answer) if query.question is Question.DAMAGE else points(answer)
        return None if value is None else Belief(value, lines)


def points(answer: str) -> float | None:
    """No piece of armor gives more than one digit's worth."""
    found = _POINTS.search(answer)
    return float(found[0]) if found else None


def mean_of_dice(answer: str) -> float | None:
    """`2d4+1` gives 6."""
    found = _DICE.search(answer.lower())
    if found is None:
        return None
    terms = (term.strip().partition("d") for term in found[0].split("+"))
    return sum(int(count or 1) * ((int(sides) + 1) / 2 if d else 1) for count, d, sides in terms)
