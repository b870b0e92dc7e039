"""The record of a game: JSON Lines, a line for each decision. The first also holds `start`."""

import gzip
import zlib
from collections.abc import Iterable, Iterator, Mapping
from math import isfinite
from pathlib import Path
from typing import IO, Literal

from pydantic import BaseModel, ConfigDict, JsonValue, ValidationError

from rag_agent.agent import Decision
from rag_agent.game.setup import Setup
from rag_agent.policies.rules.urgency import NEVER
from rag_base.atomic import replacing
from rag_base.errors import UserError

FORMAT: Literal[1] = 1
_OPTIONAL = "task", "thought", "exchanges", "start"


class Stored(BaseModel):
    model_config = ConfigDict(frozen=True)


class Start(Stored):
    """With the keys, `setup` is all that it takes to play the game again."""

    format: Literal[1]
    setup: Setup
    settings: dict[str, JsonValue]


class Passage(Stored):
    name: str
    question: str
    title: str
    section: str
    text: str
    url: str
    source: str
    licence: str
    cited: bool  # the policy named it as being behind the choice


class RecordedExchange(Stored):
    kind: str
    prompt: str
    answer: str
    valid: bool


class RecordedDecision(Stored):
    turn: int
    depth: int
    goal: str | None = None
    options: list[str]
    scores: list[float]
    choice: str
    choice_index: int
    instead_of: str | None  # what the policy would have chosen without the passages, if it differs
    passages: list[Passage]  # all that the policy was given
    messages: list[str]
    keys: list[str]  # an entry for each command
    # These are written only where they have something in them.
    task: str = ""
    thought: str = ""
    exchanges: list[RecordedExchange] = []
    start: Start | None = None


def write_record(
    path: Path, setup: Setup, settings: Mapping[str, JsonValue], decisions: Iterable[Decision]
) -> None:
    start: Start | None = Start(format=FORMAT, setup=setup, settings=dict(settings))
    with replacing(path) as draft, _open(draft, "wt") as file:
        for decision in decisions:
            line = _recorded(decision, start)
            empty = {name for name in _OPTIONAL if not getattr(line, name)}
            print(line.model_dump_json(exclude=empty), file=file)
            start = None


def read_record(path: Path) -> Iterator[RecordedDecision]:
    try:
        with _open(path, "rt") as file:
            yield from map(RecordedDecision.model_validate_json, file)
    except (ValidationError, UnicodeError, EOFError, gzip.BadGzipFile, zlib.error) as error:
        raise UserError(f"{path} is not a whole game record of format {FORMAT}.") from error


def _open(path: Path, mode: Literal["rt", "wt"]) -> IO[str]:
    if path.suffix == ".gz":
        return gzip.open(path, mode, compresslevel=1, encoding="utf-8")
    return path.open(mode, encoding="utf-8")


def _recorded(decision: Decision, start: Start | None) -> RecordedDecision:
    choice, options = decision.choice, list(map(str, decision.options))
    return RecordedDecision(
        turn=decision.hero.turn,
        depth=decision.hero.depth,
        goal=choice.goal,
        options=options,
        scores=[it if isfinite(it) else NEVER for it in choice.scores],  # JSON has no infinity
        choice=options[choice.index],
        choice_index=choice.index,
        instead_of=None if choice.instead_of is None else options[choice.instead_of],
        passages=[
            Passage(
                name=query.name,
                question=query.question.name.lower(),
                title=line.title,
                section=line.section,
                text=line.text,
                url=line.url,
                source=line.source,
                licence=line.licence,
                cited=line in choice.passages,
            )
            for query, lines in decision.evidence.items()
            for line in lines
        ],
        messages=decision.messages,
        keys=decision.keys,
        task=decision.task,
        thought=choice.thought,
        exchanges=[RecordedExchange(**it._asdict()) for it in choice.exchanges],
        start=start,
    )
