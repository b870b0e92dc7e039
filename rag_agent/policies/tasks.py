"""An instruction in plain words, and the policies that can follow one."""

from dataclasses import dataclass
from typing import Protocol, runtime_checkable

from rag_agent import defaults
from rag_agent.skills.option import Option
from rag_base.errors import UserError

DONE = Option("declare the task done")  # no skill carries it out: it ends the task


@dataclass(frozen=True, slots=True)
class Instruction:
    words: str
    may_finish: bool = True  # whether `DONE` is on offer
    decisions: int | None = None  # after so many the task ends, done or not


@runtime_checkable
class Instructable(Protocol):
    def instruct(self, words: str) -> None:
        """Set the task from the next decision on. With no words, just play the game."""


def task_words(typed: str) -> str:
    """Check a task that a user typed, and put it on one line."""
    words = " ".join(typed.replace("\N{BYTE ORDER MARK}", "").split())
    if not words:
        raise UserError('The task is empty. Give one such as "go downstairs".')
    if any("\ud800" <= letter <= "\udfff" for letter in words):
        raise UserError("The task has bytes that are not UTF-8. Type it again, or save it as that.")
    if len(words) > defaults.MAX_TASK_CHARACTERS:
        raise UserError(
            f"The task has {len(words):,} characters. "
            f"Shorten it to {defaults.MAX_TASK_CHARACTERS:,} or fewer."
        )
    return words
