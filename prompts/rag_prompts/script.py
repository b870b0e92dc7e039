"""Load the prompts of a language model that chooses. A user's files override the shipped."""

import tomllib
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from string import Formatter

WORDING = "wording.toml"
TARGET = "{target}"
# What each question may use. One that takes `options` must show them.
QUESTIONS = {
    "choose": ("options", "aim"),
    "goal": ("options",),
    "think": ("options", "aim"),
    "page": ("options", "aim"),
    "ask": ("aim",),
}

Files = tuple[tuple[str, str], ...]  # each one's name and text


@dataclass(frozen=True, slots=True)
class Script:
    rules: tuple[str, ...]  # a line is kept or cut whole
    advice: tuple[str, ...]
    questions: Mapping[str, str]  # templates for `str.format`
    headings: Mapping[str, str]
    verbs: Mapping[str, str]


@cache
def shipped() -> dict[str, str]:
    folder = files("rag_prompts") / "choose"
    return {it.name: it.read_text("utf-8") for it in sorted(folder.iterdir(), key=str)}


@cache
def script(own: Files = (), guided: bool = True) -> Script:
    """Load the prompts. A mistake in a user's file is a ValueError that starts with its name."""
    texts = shipped() | dict(own)
    usual, given = _wording(shipped()[WORDING]), _wording(texts[WORDING])
    if unknown := given["headings"].keys() - usual["headings"].keys():
        raise ValueError(
            f"{WORDING}: there is no heading `{min(unknown)}`. "
            f"Choose among: {', '.join(usual['headings'])}."
        )
    return Script(
        _lines(texts["rules.txt"]),
        _lines(texts["guided.txt" if guided else "unguided.txt"]),
        {name: _question(name, texts[f"{name}.txt"]) for name in QUESTIONS},
        usual["headings"] | given["headings"],
        usual["verbs"] | given["verbs"],
    )


def _lines(text: str) -> tuple[str, ...]:
    return tuple(filter(None, map(str.strip, text.splitlines())))


def _question(name: str, text: str) -> str:
    allowed = QUESTIONS[name]
    advice = f"It may use {' and '.join(f'{{{it}}}' for it in allowed)}. Write a brace twice."
    text = "\n".join(line.rstrip() for line in text.strip().splitlines())
    try:
        fields = [field for _, *field in Formatter().parse(text) if field[0] is not None]
    except ValueError as error:
        raise ValueError(f"{name}.txt: {error}. {advice}") from error
    for variable, form, conversion in fields:
        if variable not in allowed or form or conversion:
            raise ValueError(f"{name}.txt: `{{{variable}}}` cannot be filled in. {advice}")
    if "options" in allowed and not any(field[0] == "options" for field in fields):
        raise ValueError(f"{name}.txt: the model must see what it may answer. Add {{options}}.")
    return text


def _wording(text: str) -> dict[str, dict[str, str]]:
    try:
        tables = {name.lower(): table for name, table in tomllib.loads(text).items()}
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise ValueError(f"{WORDING}: {error}.") from error
    wording: dict[str, dict[str, str]] = {"headings": {}, "verbs": {}}
    for name, table in tables.items():
        if name not in wording or not isinstance(table, dict):
            raise ValueError(f"{WORDING}: `{name}` is not [headings] or [verbs]. Remove it.")
        for key, words in table.items():
            if not (isinstance(words, str) and words.strip()):
                raise ValueError(f"{WORDING}: `{key}` needs some words, in quotation marks.")
            if "{" in words.replace(TARGET, "", name == "verbs"):
                raise ValueError(f"{WORDING}: `{key}` may hold only {TARGET}, once, in a verb.")
            wording[name][key.lower()] = " ".join(words.split())
    return wording
