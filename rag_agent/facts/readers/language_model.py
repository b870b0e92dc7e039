"""The reader of `lm`: a small language model that is asked one plain question at a time.

Such a model gives the same word whatever it reads, yet its scores carry the fact. So a score is
placed between those of two made-up lines, which calibrates any model with no labelled species.
A call is slow, so what a labelled row or a quotation says outright is parsed instead.
"""

import re
from functools import cache
from typing import Protocol

from scipy.special import expit

from rag_agent.facts import figures, patterns
from rag_agent.facts.catalogue import ARMOR_CLASS, DAMAGE, HARMFUL_CORPSE, PASSIVE_ATTACK
from rag_agent.facts.fact import UNKNOWN, Answer, AnswerType, Fact, Lines
from rag_agent.facts.readers.reader import ParsingReader
from rag_prompts.loader import Claim, Probe, any_question, claims, hazard_prompts, number_prompts

STEEPNESS = 8  # the made-up lines come out at 2% and 98%
NAMELESS = "monster"
_ONE_DIGIT = re.compile(r"(?<![\w.-])\d(?![\w]|\.\d)")


class Model(Protocol):
    def log_odds_of_yes(self, prompt: str) -> float: ...

    def complete(self, prompt: str) -> str: ...


class LanguageModelReader(ParsingReader):
    deep = False  # each further line is a slow call, and a chance of a false yes
    standalone = False

    def __init__(self, model: Model) -> None:
        # A prompt holds all that its answer depends on, so no arm can leak into another.
        self._log_odds, self._complete = cache(model.log_odds_of_yes), cache(model.complete)

    def answer(self, name: str, fact: Fact, lines: Lines) -> Answer:
        if fact in (HARMFUL_CORPSE, PASSIVE_ATTACK):
            return self._hazard(name, fact, lines)
        if fact.type is AnswerType.CHANCE:
            claim = claims().get(fact.name)
            return (
                self._claim(claim, name, fact, lines) if claim else self._any_question(fact, lines)
            )
        parsed = super().answer(name, fact, lines)
        if parsed.value is None and fact in (ARMOR_CLASS, DAMAGE):
            return self._number(name, fact, lines)
        return parsed

    def _hazard(self, name: str, fact: Fact, lines: Lines) -> Answer:
        prompts = hazard_prompts(fact.name)
        if not lines:
            named, nameless = (prompts.unread.format(name=it) for it in (name, NAMELESS))
            return Answer(float(expit(self._log_odds(named) - self._log_odds(nameless))))
        # One line at a time: in a longer text a small model loses the line that matters.
        chances = {
            line: max(self._chance(probe, line.masked) for probe in prompts.probes)
            for line in lines
            # Cannibalism harms only some heroes, and is a question of its own.
            if prompts.cue.search(line.masked) and not patterns.race(line)
        }
        if not chances:
            return patterns.silence(fact, lines)
        return Answer(max(chances.values()), tuple(it for it in chances if chances[it] > 0.5))

    def _claim(self, claim: Claim, name: str, fact: Fact, lines: Lines) -> Answer:
        if claim.named and not lines:
            return Answer(self._chance(claim.probe, claim.named.format(name=name)))
        if claim.unless and any(claim.unless.search(line.masked) for line in lines):
            return Answer(0.0)
        for line in lines:
            if not claim.cue.search(line.masked):
                continue
            chance = self._chance(claim.probe, patterns.SHARE.sub("", line.masked))
            if chance > 0.5:
                return Answer(chance * patterns.share(line), (line,))
        return patterns.silence(fact, lines)

    def _any_question(self, fact: Fact, lines: Lines) -> Answer:
        """Answer a question that has no prompt of its own from the best passage.

        Asking about more passages adds as many false yeses as true ones.
        """
        if not lines:
            return UNKNOWN
        chance = self._chance(any_question(fact.question), lines[0].masked)
        return Answer(round(chance, 2), lines[:1])

    def _chance(self, probe: Probe, line: str) -> float:
        said, yes, no = (
            self._log_odds(probe.prompt.format(line=text)) for text in (line, probe.yes, probe.no)
        )
        if yes <= no:
            return 0.5  # this model cannot tell the two apart
        return float(expit(STEEPNESS * ((said - no) / (yes - no) - 0.5)))

    def _number(self, name: str, fact: Fact, lines: Lines) -> Answer:
        prompts, text = number_prompts(fact.name), "\n".join(line.text for line in lines)
        prompt = (prompts.read if lines else prompts.unread).format(lines=text, name=name)
        said = self._complete(prompt)
        value = figures.mean_of_dice(said) if fact is DAMAGE else armor_points(said)
        return UNKNOWN if value is None else Answer(value, lines)


def armor_points(said: str) -> float | None:
    """Read a model's answer on armor class. No piece gives more than one digit's worth."""
    found = _ONE_DIGIT.search(said)
    return float(found[0]) if found else None
