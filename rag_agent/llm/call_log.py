"""Log every call that a run makes to a server, and enforce its token budget."""

import time
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path

from rag_base.database import transaction
from rag_base.errors import Unfinished

CALLS = "calls.sqlite"  # in a run's folder
_TABLE = (
    "calls (outcome TEXT, began REAL, seconds REAL, prompt INTEGER, completion INTEGER, "
    "retries INTEGER)"
)


class Outcome(StrEnum):
    OPEN = "open"  # under way, or its process was stopped; it holds an estimate of its tokens
    ANSWERED = "answered"
    ESTIMATED = "estimated"  # answered, by a server that did not count the tokens
    CACHED = "cached"
    FAILED = "failed"


@dataclass(frozen=True, slots=True)
class Call:
    outcome: Outcome
    began: float
    seconds: float
    prompt: int
    completion: int
    retries: int


class CallLog:
    """A table of calls that all workers share. With no path, as outside a run, it logs nothing."""

    def __init__(self, path: Path | None, budget: int | None = None) -> None:
        self._path, self._budget = path, budget

    def open(self, prompt: int, completion: int, outcome: Outcome = Outcome.OPEN) -> int:
        """Reserve tokens before a call, so that parallel games cannot overspend. Give its id."""
        if not self._path:
            return 0
        with transaction(self._path, _TABLE) as database:
            if self._budget is not None and outcome is Outcome.OPEN:
                [held] = database.execute("SELECT total(prompt + completion) FROM calls").fetchone()
                if held + prompt + completion > self._budget:
                    raise Unfinished(
                        f"The next call could pass the budget of {self._budget:,} tokens. "
                        "To go on, give the same command with a larger --token-budget."
                    )
            row = outcome, time.time(), prompt, completion
            return database.execute("INSERT INTO calls VALUES (?,?,0,?,?,0)", row).lastrowid or 0

    def close(
        self, call: int, outcome: Outcome, seconds: float, tokens: tuple[int, int], retries: int
    ) -> None:
        if self._path:
            with transaction(self._path, _TABLE) as database:
                database.execute(
                    "UPDATE calls SET outcome = ?, seconds = ?, prompt = ?, completion = ?, "
                    "retries = ? WHERE rowid = ?",
                    (outcome, seconds, *tokens, retries, call),
                )

    def calls(self) -> list[Call]:
        if not (self._path and self._path.is_file()):
            return []
        with transaction(self._path, _TABLE) as database:
            rows = database.execute("SELECT * FROM calls").fetchall()
        return [Call(Outcome(outcome), *figures) for outcome, *figures in rows]
