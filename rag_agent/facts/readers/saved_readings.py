"""Keep what the reading model made of each question and passage, so that it reads each once.

A reading is filed under its text, so it serves every index and arm that has that passage, and
outlives a rebuild. The first one stored wins, which keeps parallel games repeatable.
"""

import hashlib
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from rag_base.database import transaction

_TABLE = "readings (pair BLOB PRIMARY KEY, yes REAL, no REAL, words TEXT) WITHOUT ROWID"


class Reading(NamedTuple):
    """What one passage says to one question. With neither `yes` nor `no`, it is silent."""

    yes: float  # the chance that it says yes, or states the figure or phrase that was asked for
    no: float
    words: str  # those that are likeliest to be that figure or phrase


Read = Callable[[Sequence[str], Sequence[str]], list[Reading]]  # given questions, and passages


class SavedReadings:
    """Reads with `read`, unless the file at `path` has the reading already."""

    def __init__(self, path: Path, read: Read) -> None:
        self._path, self._read = path, read
        self._known: dict[tuple[str, str], Reading] = {}

    def __call__(self, question: str, passages: Sequence[str]) -> list[Reading]:
        if unread := self._recall(question, passages):
            readings = self._read([question] * len(unread), unread)
            rows = [(_key(question, text), *it) for text, it in zip(unread, readings, strict=True)]
            with transaction(self._path, _TABLE) as database:
                database.executemany("INSERT OR IGNORE INTO readings VALUES (?, ?, ?, ?)", rows)
            self._recall(question, unread)
        return [self._known[question, text] for text in passages]

    def _recall(self, question: str, passages: Sequence[str]) -> list[str]:
        """Bring the saved readings into memory, and list the passages that have none."""
        wanted = [it for it in dict.fromkeys(passages) if (question, it) not in self._known]
        if wanted:
            with transaction(self._path, _TABLE) as database:
                for text in wanted:
                    query = "SELECT yes, no, words FROM readings WHERE pair = ?"
                    if row := database.execute(query, [_key(question, text)]).fetchone():
                        self._known[question, text] = Reading(*row)
        return [it for it in wanted if (question, it) not in self._known]


def _key(question: str, passage: str) -> bytes:
    return hashlib.sha256(ascii((question, passage)).encode()).digest()[:16]
