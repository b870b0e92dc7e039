"""A server's answers, by all that was asked of it. It holds no prompt, only a digest."""

import hashlib
import json
from pathlib import Path

from rag_agent.llm.database import transaction

_TABLE = "answers (request TEXT PRIMARY KEY, answer TEXT NOT NULL)"


def digest(*request: object) -> str:
    return hashlib.sha256(json.dumps(request, sort_keys=True).encode()).hexdigest()


def recall(cache: Path, request: str) -> str | None:
    with transaction(cache, _TABLE) as database:
        row = database.execute("SELECT answer FROM answers WHERE request = ?", [request]).fetchone()
    return row[0] if row else None


def keep(cache: Path, request: str, answer: str) -> str:
    """The first answer stands, so that two games that ask at once are both repeatable."""
    with transaction(cache, _TABLE) as database:
        database.execute("INSERT OR IGNORE INTO answers VALUES (?, ?)", [request, answer])
    return recall(cache, request) or answer
