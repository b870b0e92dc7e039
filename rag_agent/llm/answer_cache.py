"""Cache a server's answers under a digest of the request. No prompt is stored."""

import hashlib
import json
from pathlib import Path

from rag_base.database import transaction

_TABLE = "answers (request TEXT PRIMARY KEY, answer TEXT NOT NULL)"


def digest(*request: object) -> str:
    return hashlib.sha256(json.dumps(request, sort_keys=True).encode()).hexdigest()


def recall(cache: Path, request: str) -> str | None:
    with transaction(cache, _TABLE) as database:
        row = database.execute("SELECT answer FROM answers WHERE request = ?", [request]).fetchone()
    return row[0] if row else None


def keep(cache: Path, request: str, answer: str) -> str:
    """Store an answer and give the one kept. The first wins, so parallel games stay repeatable."""
    with transaction(cache, _TABLE) as database:
        database.execute("INSERT OR IGNORE INTO answers VALUES (?, ?)", [request, answer])
    return recall(cache, request) or answer
