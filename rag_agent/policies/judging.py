"""The judge of `lm`: a small language model that is asked one plain question at a time.

Such a model gives the same word whatever it reads, yet its scores carry the fact. So a score is
placed between those of two made-up lines, which calibrates any model with no labelled species.
A call is slow, so what a labelled row or a quotation says outright is parsed instead.
"""

from functools import cache
from typing import Protocol

from scipy.special import expit

from rag_agent.beliefs import Belief
from rag_agent.policies import parsing
from rag_agent.retrieval.questions import Query, Question
from rag_prompts.loader import Claim, Probe, claims, hazard_prompts, number_prompts, row_labels
from wiki_index.lines import Line

STEEPNESS = 8  # the made-up lines come out at 2% and 98%
NAMELESS = "monster"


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
        question, key = query.question, query.question.name.lower()
        if question in (Question.EAT, Question.TOUCH):
            return self._hazard(query, lines)
        if question in parsing.PHRASES:
            return parsing.phrases(question, lines)
        if key in claims():
            return self._claim(claims()[key], query.name, lines)
        if parsed := parsing.number(row_labels().get(key, {}), lines):
            return parsed
        if question in (Question.PROTECTION, Question.DAMAGE):
            return self._number(query, lines)
        return parsing.round_of_melee(lines) if question is Question.ATTACKS else None

    def _hazard(self, query: Query, lines: tuple[Line, ...]) -> Belief:
        prompts = hazard_prompts(query.question.name.lower())
        if not lines:
            named, nameless = (prompts.unread.format(name=name) for name in (query.name, NAMELESS))
            return Belief(float(expit(self._log_odds(named) - self._log_odds(nameless))))
        # One line at a time: in a longer text a small model loses the line that matters.
        chances = [
            max(self._chance(probe, line.masked) for probe in prompts.probes)
            # Cannibalism harms only some heroes, and is a question of its own.
            if prompts.cue.search(line.masked) and not parsing.kin(line)
            else 0.0
            for line in lines
        ]
        warnings = tuple(line for line, chance in zip(lines, chances, strict=True) if chance > 0.5)
        return Belief(max(chances), warnings or lines)

    def _claim(self, claim: Claim, name: str, lines: tuple[Line, ...]) -> Belief | None:
        if claim.named and not lines:
            return Belief(self._chance(claim.probe, claim.named.format(name=name)))
        if claim.unless and any(claim.unless.search(line.masked) for line in lines):
            return Belief(0.0)
        for line in lines:
            if not claim.cue.search(line.masked):
                continue
            chance = self._chance(claim.probe, parsing.SHARE.sub("", line.masked))
            if chance > 0.5:
                return Belief(chance * parsing.share(line), (line,))
        return Belief(0.0) if parsing.silence_means_no(lines) else None

    def _chance(self, probe: Probe, line: str) -> float:
        said, yes, no = (
            self._log_odds(probe.prompt.format(line=text)) for text in (line, probe.yes, probe.no)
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
        read = parsing.mean_of_dice if query.question is Question.DAMAGE else parsing.points
        value = read(answer)
        return None if value is None else Belief(value, lines)
