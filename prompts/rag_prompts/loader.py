"""Reads the prompt files. Filling one in with a variable missing is an error."""

import re
import tomllib
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import Any

from langchain_core.prompts import PromptTemplate


@dataclass(frozen=True, slots=True)
class Probe:
    """A yes-or-no question about one line, with a made-up line for each answer."""

    prompt: PromptTemplate  # takes `line`
    yes: str
    no: str


@dataclass(frozen=True, slots=True)
class Claim:
    """Its parts are explained in claims.toml."""

    cue: re.Pattern[str]
    unless: re.Pattern[str] | None
    probe: Probe
    named: PromptTemplate | None  # takes `name`


@dataclass(frozen=True, slots=True)
class HazardPrompts:
    unread: PromptTemplate  # takes `name`
    cue: re.Pattern[str]
    probes: tuple[Probe, ...]


@dataclass(frozen=True, slots=True)
class NumberPrompts:
    unread: PromptTemplate  # takes `name`
    read: PromptTemplate  # takes `lines` and `name`


@cache
def hazard_prompts(name: str) -> HazardPrompts:
    file = _read(name)
    probes = (Probe(_template(each["prompt"]), each["yes"], each["no"]) for each in file["probes"])
    cue = re.compile(file["cue"], re.IGNORECASE)
    return HazardPrompts(_template(file["unread"]), cue, tuple(probes))


@cache
def number_prompts(name: str) -> NumberPrompts:
    file = _read(name)
    return NumberPrompts(_template(file["unread"]), _template(file["read"]))


@cache
def claims() -> dict[str, Claim]:
    file = _read("claims")
    prompt = file["prompt"]
    return {
        name: Claim(
            re.compile(each["cue"], re.IGNORECASE),
            re.compile(each["unless"], re.IGNORECASE) if "unless" in each else None,
            Probe(
                _template(prompt, partial_variables={"claim": each["claim"]}),
                each["yes"],
                each["no"],
            ),
            _template(each["named"]) if "named" in each else None,
        )
        for name, each in file.items()
        if isinstance(each, dict)
    }


@cache
def any_question() -> PromptTemplate:
    """Give the prompt for a question that has none of its own. It takes `line` and `question`."""
    return _template(_read("claims")["any_question"])


def _read(name: str) -> dict[str, Any]:
    return tomllib.loads((files("rag_prompts") / "judge" / f"{name}.toml").read_text("utf-8-sig"))


_template = PromptTemplate.from_template
