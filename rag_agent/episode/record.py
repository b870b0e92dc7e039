"""Write and read the record of a game: JSON Lines, with a line for each decision.

A decision reads a hundred answers or so, mostly the same as the last. So each answer is written
once, with its passages, in `new_facts`, and a decision lists the answers it read by their numbers.
"""

import gzip
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from itertools import chain
from math import isfinite
from pathlib import Path
from typing import IO, Any, Literal

from isal import igzip
from pydantic import BaseModel, ConfigDict, Field, JsonValue, ValidationError

from rag_agent.agent import Decision
from rag_agent.episode.endings import Ending
from rag_agent.facts.fact import Answer, Fact
from rag_agent.facts.facts import Evidence
from rag_agent.game.setup import Setup
from rag_agent.policies.policy import NEVER, Choice, Exchange, Explanation
from rag_base.atomic import replacing
from rag_base.errors import UserError
from wiki_index.lines import Line


class Stored(BaseModel):
    model_config = ConfigDict(frozen=True)


class Start(Stored):
    """The header of a record. `setup` and the keys are enough to play the game again."""

    format: Literal[1, 2] = 2
    setup: Setup
    settings: dict[str, JsonValue]
    # While `instead_of` has yet to be worked out: digests of the code and weights that played.
    unexplained: str = ""
    aim: str = ""  # of the scenario
    passed_if: str = ""  # what the hero must do in this trial


class End(Stored):
    """How a game ended, with the fields of its result."""

    ending: Ending
    cause: str
    score: int
    depth: int
    xp_level: int
    turns: int
    steps: int


class Passage(Stored):
    id: str = ""  # not in format 1
    name: str
    question: str
    title: str
    section: str
    text: str
    url: str
    source: str
    licence: str
    cited: bool  # it is behind the choice or, in a `RecordedAnswer`, behind the value


class ReadPassage(Passage):
    """A passage with what it takes to read it again."""

    part: str = ""
    masked: str = ""  # if it is not `text`


class RecordedAnswer(Stored):
    name: str
    fact: str
    value: float | list[str] | None
    assumed: float | list[str] | None = None  # the prior that was acted on, if the page is silent
    passages: list[ReadPassage]


class RecordedDecision(Stored):
    turn: int
    depth: int
    goal: str | None = None
    options: list[str]
    scores: list[float]
    choice: str
    choice_index: int
    instead_of: str | None  # what the policy would have chosen without the passages, if it differs
    passages: list[Passage]  # those cited, those on each thing at hand, and those looked up
    messages: list[str]
    keys: list[str]  # an entry for each command
    # These are written only where they have something in them.
    facts: list[int] = []  # the answers read, counted from 0 through the game's `new_facts`
    new_facts: list[RecordedAnswer] = []
    new_kinds: dict[str, list[str]] = {}  # those with a page, of each class first asked for
    instead_of_index: int | None = None
    explanation: Explanation | None = None
    retrieval: str = ""
    by_hand: bool = False
    proposed_index: int | None = None
    task: str = ""
    thought: str = ""
    exchanges: list[Exchange] = []
    start: Start | None = None
    end: End | None = None
    answers: list[RecordedAnswer] = Field([], exclude=True)  # `facts`, as `read_record` finds them

    def passages_read(self) -> list[Passage]:
        """Give every passage that the policy read for this decision, once for each question."""
        return [*self.passages, *(it for answer in self.answers for it in answer.passages)]


_FIELDS = RecordedDecision.model_fields.items()
_DEFAULTS = {name: field.default for name, field in _FIELDS if not field.is_required()}


def write_record(path: Path, decisions: Iterable[RecordedDecision]) -> None:
    with replacing(path) as draft, _open(draft, "wt") as file:
        for decision in decisions:
            empty = {name for name, it in _DEFAULTS.items() if getattr(decision, name) == it}
            print(decision.model_dump_json(exclude=empty), file=file)


def read_record(path: Path) -> Iterator[RecordedDecision]:
    """Read a game's decisions in order, from a record of format 1 or 2."""
    known: list[RecordedAnswer] = []
    with _reading(path) as file:
        for decision in map(RecordedDecision.model_validate_json, file):
            known += decision.new_facts
            decision.answers[:] = [known[number] for number in decision.facts]
            yield decision


def read_additions(path: Path) -> Iterator[RecordedDecision]:
    """Read only the decisions with `new_facts` or `new_kinds`, and leave their `answers` empty."""
    with _reading(path) as file:
        added = (it for it in file if '"new_facts":' in it or '"new_kinds":' in it)
        yield from map(RecordedDecision.model_validate_json, added)


def read_answers(path: Path) -> Iterator[RecordedAnswer]:
    """Read each answer of a game once. Format 1 has none."""
    return (answer for decision in read_additions(path) for answer in decision.new_facts)


@contextmanager
def _reading(path: Path) -> Iterator[IO[str]]:
    damage = ValidationError, IndexError, UnicodeError, EOFError, gzip.BadGzipFile, zlib.error
    try:
        with _open(path, "rt") as file:
            yield file
    except damage as error:
        raise UserError(f"{path} is not a whole game record of format 1 or 2.") from error


def read_start(path: Path) -> Start:
    first = next(read_record(path), None)
    if first is None or first.start is None:
        raise UserError(f"{path} does not begin with the start of a game.")
    return first.start


def _open(path: Path, mode: Literal["rt", "wt"]) -> IO[str]:
    if path.suffix == ".gz":
        # A decision's line is some 20 kB, and ISA-L is a faster writer of the same format.
        opened: IO[str] = (igzip if mode == "wt" else gzip).open(
            path, mode, compresslevel=1, encoding="utf-8"
        )
        return opened
    return path.open(mode, encoding="utf-8")


def recorded(
    start: Start, decisions: Iterable[Decision], end: Callable[[], End | None] = lambda: None
) -> Iterator[RecordedDecision]:
    """Turn the decisions of one game into the lines of its record. `end` is called last."""
    numbers: dict[Answer, int] = {}
    listed: set[str] = set()
    line = None
    for decision in decisions:
        if line:
            yield line
        answers, new = decision.evidence.answers, []
        for (name, fact), answer in answers.items():
            if answer not in numbers:
                numbers[answer] = len(numbers)
                new.append(_recorded_answer(name, fact, answer))
        kinds = {name: it for name, it in decision.evidence.facts.listed.items() if it}
        line = record_line(
            decision,
            facts=[numbers[answer] for answer in answers.values()],
            new_facts=new,
            new_kinds={name: it for name, it in kinds.items() if name not in listed},
            start=None if line else start,
        )
        listed.update(kinds)
    if line:
        yield line.model_copy(update={"end": end()})


def record_line(decision: Decision, **more: Any) -> RecordedDecision:
    """Describe one decision. `more` are the fields that depend on the rest of its game."""
    choice, options = decision.choice, list(map(str, decision.options))
    cited = cited_passages(choice, decision.evidence)
    ids = {it.id for it in cited}
    retrieved = (
        _passage(name, question.name, line, False)
        for (name, question, _), lines in decision.evidence.items()
        for line in lines
        if not ids or line.id not in ids
    )
    return RecordedDecision(
        turn=decision.hero.turn,
        depth=decision.hero.depth,
        goal=choice.goal,
        options=options,
        scores=[it if isfinite(it) else NEVER for it in choice.scores],  # JSON has no infinity
        choice=options[choice.index],
        choice_index=choice.index,
        instead_of=None if choice.instead_of is None else options[choice.instead_of],
        instead_of_index=choice.instead_of,
        explanation=choice.explanation,
        passages=[*cited, *retrieved],
        messages=decision.messages,
        keys=decision.keys,
        retrieval=decision.retrieval,
        by_hand=decision.by_hand,
        proposed_index=decision.proposed,
        task=decision.task,
        thought=choice.thought,
        exchanges=list(choice.exchanges),
        **more,
    )


def cited_passages(choice: Choice, evidence: Evidence) -> list[Passage]:
    """Give the passages that a choice cites, in its order, with the questions that found them."""
    if not (order := {line.id: at for at, line in enumerate(choice.passages)}):
        return []
    queries = ((name, asked.name, lines) for (name, asked, _), lines in evidence.items())
    answers = ((name, fact.name, it.grounds) for (name, fact), it in evidence.answers.items())
    others = ((name, fact.name, it.lines) for (name, fact), it in evidence.answers.items())
    found: dict[str, Passage] = {}
    for name, question, lines in chain(queries, answers, others):
        for line in lines:
            if line.id in order and line.id not in found:
                found[line.id] = _passage(name, question, line, True)
        if len(found) == len(order):
            break
    return sorted(found.values(), key=lambda it: order[it.id])


def _recorded_answer(name: str, fact: Fact, answer: Answer) -> RecordedAnswer:
    passages = [
        ReadPassage(
            **vars(_passage(name, fact.name, line, line in answer.grounds)),
            part=line.part,
            masked="" if line.masked == line.text else line.masked,
        )
        for line in answer.lines
    ]
    return RecordedAnswer(
        name=name, fact=fact.name, value=answer.value, assumed=answer.assumed, passages=passages
    )


@lru_cache(maxsize=4096)
def _passage(name: str, question: str, line: Line, cited: bool) -> Passage:
    fields = "id", "title", "section", "text", "url", "source", "licence"
    quoted = {field: getattr(line, field) for field in fields}
    return Passage(name=name, question=question, cited=cited, **quoted)
