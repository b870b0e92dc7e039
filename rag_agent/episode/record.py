"""Write and read the record of a game: JSON Lines, with a line for each decision.

A decision reads a hundred answers or so, mostly the same as the last. So each answer is written
once, with its passages, in `new_facts`, and a decision lists the answers it read by their numbers.
"""

import gzip
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from math import isfinite
from pathlib import Path
from typing import IO, Literal

from pydantic import BaseModel, ConfigDict, Field, JsonValue, ValidationError

from rag_agent.agent import Decision
from rag_agent.facts.fact import Answer, Fact
from rag_agent.game.setup import Setup
from rag_agent.policies.policy import NEVER, Exchange
from rag_base.atomic import replacing
from rag_base.errors import UserError
from wiki_index.lines import Line

_OPTIONAL = "facts", "new_facts", "task", "thought", "exchanges", "start"


class Stored(BaseModel):
    model_config = ConfigDict(frozen=True)


class Start(Stored):
    """The header of a record. `setup` and the keys are enough to play the game again."""

    format: Literal[1, 2] = 2
    setup: Setup
    settings: dict[str, JsonValue]
    # While `instead_of` has yet to be worked out: digests of the code and weights that played.
    unexplained: str = ""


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


class RecordedAnswer(Stored):
    name: str
    fact: str
    value: float | list[str] | None
    assumed: float | list[str] | None = None  # the prior that was acted on, if the page is silent
    passages: list[Passage]


class RecordedDecision(Stored):
    turn: int
    depth: int
    goal: str | None = None
    options: list[str]
    scores: list[float]
    choice: str
    choice_index: int
    instead_of: str | None  # what the policy would have chosen without the passages, if it differs
    passages: list[Passage]  # those on each thing at hand, those looked up, and those cited
    messages: list[str]
    keys: list[str]  # an entry for each command
    # These are written only where they have something in them.
    facts: list[int] = []  # the answers read, counted from 0 through the game's `new_facts`
    new_facts: list[RecordedAnswer] = []
    task: str = ""
    thought: str = ""
    exchanges: list[Exchange] = []
    start: Start | None = None
    answers: list[RecordedAnswer] = Field([], exclude=True)  # `facts`, as `read_record` finds them

    def passages_read(self) -> list[Passage]:
        """Give every passage that the policy read for this decision, once for each question."""
        return [*self.passages, *(it for answer in self.answers for it in answer.passages)]


def write_record(path: Path, decisions: Iterable[RecordedDecision]) -> None:
    with replacing(path) as draft, _open(draft, "wt") as file:
        for decision in decisions:
            empty = {name for name in _OPTIONAL if not getattr(decision, name)}
            print(decision.model_dump_json(exclude=empty), file=file)


def read_record(path: Path) -> Iterator[RecordedDecision]:
    """Read a game's decisions in order, from a record of format 1 or 2."""
    known: list[RecordedAnswer] = []
    with _reading(path) as file:
        for decision in map(RecordedDecision.model_validate_json, file):
            known += decision.new_facts
            decision.answers[:] = [known[number] for number in decision.facts]
            yield decision


def read_answers(path: Path) -> Iterator[RecordedAnswer]:
    """Read each answer of a game once, parsing no other line. Format 1 has none."""
    with _reading(path) as file:
        for line in (it for it in file if '"new_facts":' in it):
            yield from RecordedDecision.model_validate_json(line).new_facts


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
        return gzip.open(path, mode, compresslevel=1, encoding="utf-8")
    return path.open(mode, encoding="utf-8")


def recorded(start: Start, decisions: Iterable[Decision]) -> Iterator[RecordedDecision]:
    """Turn the decisions of one game into the lines of its record."""
    numbers: dict[Answer, int] = {}
    for at, decision in enumerate(decisions):
        choice, options = decision.choice, list(map(str, decision.options))
        answers, new = decision.evidence.answers, []
        for (name, fact), answer in answers.items():
            if answer not in numbers:
                numbers[answer] = len(numbers)
                new.append(_recorded_answer(name, fact, answer))
        yield RecordedDecision(
            turn=decision.hero.turn,
            depth=decision.hero.depth,
            goal=choice.goal,
            options=options,
            scores=[it if isfinite(it) else NEVER for it in choice.scores],  # JSON has no infinity
            choice=options[choice.index],
            choice_index=choice.index,
            instead_of=None if choice.instead_of is None else options[choice.instead_of],
            passages=[_passage(*it) for it in decision.shown_passages()],
            messages=decision.messages,
            keys=decision.keys,
            facts=[numbers[answer] for answer in answers.values()],
            new_facts=new,
            task=decision.task,
            thought=choice.thought,
            exchanges=list(choice.exchanges),
            start=None if at else start,
        )


def _recorded_answer(name: str, fact: Fact, answer: Answer) -> RecordedAnswer:
    passages = [_passage(name, fact.name, line, line in answer.grounds) for line in answer.lines]
    return RecordedAnswer(
        name=name, fact=fact.name, value=answer.value, assumed=answer.assumed, passages=passages
    )


@lru_cache(maxsize=4096)
def _passage(name: str, question: str, line: Line, cited: bool) -> Passage:
    fields = "id", "title", "section", "text", "url", "source", "licence"
    quoted = {field: getattr(line, field) for field in fields}
    return Passage(name=name, question=question, cited=cited, **quoted)
