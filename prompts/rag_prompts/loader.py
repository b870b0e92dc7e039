"""Load the prompts of a language model that reads. A missing variable is an error."""

import re
import tomllib
from functools import cache
from importlib.resources import files
from typing import Annotated, Any

from langchain_core.prompts import PromptTemplate
from pydantic import BaseModel, PlainValidator

Template = Annotated[PromptTemplate, PlainValidator(lambda it: PromptTemplate.from_template(it))]
Pattern = Annotated[re.Pattern[str], PlainValidator(lambda it: re.compile(it, re.IGNORECASE))]


class Probe(BaseModel):
    """A yes-or-no question about one line, with a made-up line for each answer."""

    prompt: Template  # takes `line`
    yes: str
    no: str


class Claim(BaseModel):
    """How to ask whether a line states one fact. claims.toml explains the fields."""

    cue: Pattern
    unless: Pattern | None = None
    probe: Probe
    named: Template | None = None  # takes `name`


class HazardPrompts(BaseModel):
    unread: Template  # takes `name`
    cue: Pattern
    probes: tuple[Probe, ...]


class NumberPrompts(BaseModel):
    unread: Template  # takes `name`
    read: Template  # takes `lines` and `name`


@cache
def hazard_prompts(name: str) -> HazardPrompts:
    return HazardPrompts(**_read(name))


@cache
def number_prompts(name: str) -> NumberPrompts:
    return NumberPrompts(**_read(name))


@cache
def claims() -> dict[str, Claim]:
    file, found = _read("claims"), {}
    for name, table in file.items():
        if isinstance(table, dict):
            prompt = file["prompt"].replace("{claim}", table["claim"])
            found[name] = Claim(probe=Probe(prompt=prompt, **table), **table)
    return found


def any_question(question: str) -> Probe:
    """Make the probe for a question of yes or no that has no prompt of its own."""
    probe = Probe(
        prompt=_read("claims")["any_question"], yes=f"{question} Yes.", no=f"{question} No."
    )
    return probe.model_copy(update={"prompt": probe.prompt.partial(question=question)})


def _read(name: str) -> dict[str, Any]:
    return tomllib.loads((files("rag_prompts") / "judge" / f"{name}.toml").read_text("utf-8-sig"))
