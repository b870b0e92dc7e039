"""Detects what input the game is waiting for, when it is not ready for a command."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, auto


class Waiting(Enum):
    MORE = auto()  # --More-- after a message
    WINDOW = auto()  # a page of text, or of a menu
    QUESTION = auto()  # one key: yes or no, an item's letter, a direction
    TEXT = auto()  # a typed line
    POSITION = auto()  # a square, chosen with the cursor


@dataclass(frozen=True, slots=True)
class Prompt:
    kind: Waiting
    text: str = ""
    lines: tuple[str, ...] = ()  # of a window


_FOOTER = re.compile(r"(--More--|\(end\)|\(\d+ of \d+\)) *$")
# NLE has no flag for the cursor prompt, so it is known by its words.
_POSITION = re.compile(r"For instructions type|Where do you want to|To what position")


def read_prompt(
    flags: Sequence[int], message: str, screen: bytes, width: int, cursor: Sequence[int]
) -> Prompt | None:
    """Return the open prompt. `flags` is NLE's `misc`, and `screen` the terminal's rows joined."""
    in_question, in_text, waiting_for_space = flags
    if waiting_for_space:
        rows = [screen[at : at + width].decode("latin-1") for at in range(0, len(screen), width)]
        footer = _FOOTER.search(rows[cursor[0]][: cursor[1]])
        if footer is None or (message and footer[1] == "--More--" and cursor[0] < 4):
            return Prompt(Waiting.MORE)
        # A window covers the map from its footer's column to the right edge.
        left = max(footer.start() - 1, 0)
        lines = (row[left:].strip() for row in rows[: cursor[0]])
        return Prompt(Waiting.WINDOW, lines=tuple(line for line in lines if line))
    if in_question:
        return Prompt(Waiting.QUESTION, message)
    if in_text:
        return Prompt(Waiting.TEXT, message or screen[:width].decode("latin-1").strip())
    if _POSITION.search(message):
        return Prompt(Waiting.POSITION, message)
    return None
