"""A small SQLite file that every worker of a run may write to."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from rag_base.errors import UserError

FORMAT = 1
_WAIT_SECONDS = 120  # for the other writers


@contextmanager
def transaction(path: Path, table: str) -> Iterator[sqlite3.Connection]:
    """Open a transaction, first creating `table` (a name and columns) if the file is new."""
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        with closing(sqlite3.connect(path, _WAIT_SECONDS)) as database, database:
            database.execute("BEGIN IMMEDIATE")
            [version] = database.execute("PRAGMA user_version").fetchone()
            if version > FORMAT:
                raise UserError(f"{path} was written by a newer nethack-rag. Upgrade to use it.")
            if not version:
                database.execute(f"CREATE TABLE {table}")
                database.execute(f"PRAGMA user_version = {FORMAT}")
            yield database
    except sqlite3.DatabaseError as error:
        raise UserError(f"Cannot use {path}: {error}. If it is damaged, delete it.") from error
