"""Read BALROG's observation, and restore the --More-- screens that it skipped."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any, NamedTuple

from rag_agent.observation.geometry import Position
from rag_agent.observation.prompts import Prompt, Waiting
from rag_agent.observation.view import OBSERVATION_KEYS, Observation, observe
from rag_base.errors import UserError
from rag_eval.adapters.item_names import item_descriptions

_DESCRIPTIONS = "screen_descriptions"
_PILE = re.compile(r"^(Things that (?:are|you feel) here:\n(?:.+\n)*)", re.MULTILINE)
_WRAPPED = re.compile(r"(?<=[^.!?\"')\]\n])\n(?=.)")


class Screen(NamedTuple):
    seen: Observation
    skipped: tuple[Observation, ...]  # each --More-- before it, as the agent would have seen it
    cursor: Position  # on the map
    described: bool  # the game itself said which monsters are peaceful


def read_screen(obs: Mapping[str, Any]) -> Screen:
    arrays = obs.get("obs", {})
    if lacking := [key for key in OBSERVATION_KEYS if key not in {*arrays, _DESCRIPTIONS}]:
        raise UserError(
            f'obs["obs"] lacks {", ".join(lacking)}. This agent plays only BALROG\'s NetHack '
            "task: run it with envs.names=nle."
        )
    described = _DESCRIPTIONS in arrays
    seen = observe(
        arrays if described else {**arrays, _DESCRIPTIONS: item_descriptions(arrays["glyphs"])}
    )
    if seen.prompt and seen.prompt.lines:
        lines = tuple(map(_as_without_autopickup, seen.prompt.lines))
        seen = seen._replace(prompt=replace(seen.prompt, lines=lines))
    row, column = arrays["tty_cursor"].tolist()
    skipped = _skipped(arrays.get("text_message", ""), seen)
    return Screen(seen, tuple(skipped), (row - 1, column), described)


def before_more(seen: Observation, message: str) -> Observation:
    return seen._replace(message=message, prompt=Prompt(Waiting.MORE))


def _as_without_autopickup(text: str) -> str:
    return text.replace("Other things that ", "Things that ")


def top_line(seen: Observation) -> str:
    return bytes(seen.characters[0]).decode("latin-1").strip()


def _skipped(text: str, seen: Observation) -> Iterator[Observation]:
    """Split `text` into screens. With `skip_more` it has the words of each, the current last."""
    if top := top_line(seen):
        text = text[: text.rfind(f"\n{top}") + 1]
    for number, part in enumerate(_PILE.split(_as_without_autopickup(text))):
        if number % 2:
            window = Prompt(Waiting.WINDOW, lines=tuple(part.splitlines()))
            yield seen._replace(message="", prompt=window)
        else:
            lines = _WRAPPED.sub(" ", part).splitlines()
            yield from (before_more(seen, line.strip()) for line in lines if line.strip())
