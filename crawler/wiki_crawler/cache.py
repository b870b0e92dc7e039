"""Cache a wiki's documents as they were fetched, in an SQLite file beside the pages.

It lets a page use a template that comes later in the dump, an interrupted crawl go on where it
stopped, and an update fetch only what changed. Deleting it loses only time.
"""

import sqlite3
import zlib
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path

from rag_base.errors import UserError
from wiki_crawler.pages import Frozen
from wiki_crawler.wiki import Wiki

FORMAT = 2
_SCHEMA = f"""
    BEGIN;
    CREATE TABLE documents (title TEXT PRIMARY KEY, form TEXT, stamp TEXT, url TEXT, text BLOB);
    CREATE TABLE state (json TEXT);
    PRAGMA user_version = {FORMAT};
    COMMIT;
"""


class Form(StrEnum):
    WIKITEXT = "wikitext"  # an article or a redirect
    TEMPLATE = "template"
    HTML = "html"
    UNREADABLE = "unreadable"  # the text is the reason
    TOO_NEW = "too new"  # created after the crawl's date; kept so as not to ask again


_ARTICLES = f"WHERE form NOT IN ('{Form.TEMPLATE}', '{Form.TOO_NEW}')"


@dataclass(frozen=True)
class Document:
    title: str
    form: Form
    text: str
    stamp: str = ""  # changes when the document does: a revision, or a Last-Modified date
    url: str = ""  # if the wiki's addresses do not give it

    @property
    def revision(self) -> int | None:
        number = self.stamp.partition("@")[0]  # after it comes the date that it was fetched for
        return int(number) if number.isdecimal() and len(number) < 20 else None


class State(Frozen):
    wiki: Wiki
    rendered: bool  # HTML and wikitext cannot update one another
    updating: bool = False
    finished: bool = False


class Cache:
    """The fetched documents by title. Changes are lost unless `save` or `finish` is called."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database

    @property
    def state(self) -> State | None:
        row = self._database.execute("SELECT json FROM state").fetchone()
        return State.model_validate_json(row[0]) if row else None

    @state.setter
    def state(self, state: State) -> None:
        self._database.execute("DELETE FROM state")
        self._database.execute("INSERT INTO state VALUES (?)", (state.model_dump_json(),))

    def begin(self, wiki: Wiki, *, rendered: bool, update: bool) -> bool:
        """Keep this wiki's documents for an update or an unfinished crawl, and clear any others.

        Say whether the crawl is an update, as it still is when an unfinished update goes on.
        """
        old = self.state
        same = old and (old.wiki.article_prefix, old.rendered) == (wiki.article_prefix, rendered)
        if old and same and (update or not old.finished):
            update = update or old.updating
        else:
            self.clear()
        self.state = State(wiki=wiki, rendered=rendered, updating=update)
        return update

    def finish(self) -> None:
        assert self.state is not None
        self.state = self.state.model_copy(update={"finished": True})
        self.save()

    def save(self) -> None:
        self._database.commit()

    def clear(self) -> None:
        self._database.execute("DELETE FROM documents")

    def put(self, document: Document) -> None:
        content = zlib.compress(document.text.encode(errors="replace"), level=1)
        self._database.execute(
            "INSERT OR REPLACE INTO documents VALUES (?, ?, ?, ?, ?)",
            (document.title, document.form, document.stamp, document.url, content),
        )

    def put_if_newer(self, document: Document) -> None:
        """Keep the later of two revisions, in whichever order they come."""
        old = self.get(document.title)
        if old is None or (old.revision or 0) <= (document.revision or 0):
            self.put(document)

    def remove(self, titles: Iterable[str]) -> None:
        self._database.executemany("DELETE FROM documents WHERE title = ?", zip(titles))

    def get(self, title: str) -> Document | None:
        return next(self._select("WHERE title = ?", title), None)

    def stamps(self) -> dict[str, str]:
        return dict(self._database.execute("SELECT title, stamp FROM documents"))

    def articles(self) -> Iterator[Document]:
        """Yield the articles and redirects, in order of title."""
        return self._select(f"{_ARTICLES} ORDER BY title")

    def count_articles(self) -> int:
        query = f"SELECT count(*) FROM documents {_ARTICLES}"
        return int(self._database.execute(query).fetchone()[0])

    def _select(self, clause: str, *values: str) -> Iterator[Document]:
        rows = self._database.execute(f"SELECT * FROM documents {clause}", values)
        for title, form, stamp, url, content in rows:
            yield Document(title, Form(form), zlib.decompress(content).decode(), stamp, url)


@contextmanager
def open_cache(pages: Path) -> Iterator[Cache]:
    """Open the cache of a pages file, and keep other crawls away from both."""
    path = pages.with_name(f"{pages.name}.mirror")
    path.parent.mkdir(parents=True, exist_ok=True)
    empty = False
    try:
        with closing(sqlite3.connect(path, timeout=0)) as database:
            database.executescript("PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE; COMMIT;")
            cache = Cache(database)
            tables = {name for [name] in database.execute("SELECT tbl_name FROM sqlite_master")}
            [version] = database.execute("PRAGMA user_version").fetchone()
            if empty := not tables:
                database.executescript(_SCHEMA)
            elif (tables, version) != ({"documents", "state"}, FORMAT):
                raise UserError(_not_a_cache(path))
            try:
                yield cache
            finally:
                database.rollback()
                empty = cache.state is None
    except sqlite3.DatabaseError as error:
        raise UserError(_explain(error, path)) from error
    finally:
        if empty:
            path.unlink()


def _not_a_cache(path: Path) -> str:
    return (
        f"{path} is damaged, or is not the crawler's cache, so it is left alone. "
        "If it is the cache, delete it and crawl again. If not, choose another --out."
    )


def _explain(error: sqlite3.DatabaseError, path: Path) -> str:
    if error.sqlite_errorname == "SQLITE_BUSY":
        return f"Another crawl is using {path}. Wait for it, or choose another --out."
    if error.sqlite_errorname in ("SQLITE_NOTADB", "SQLITE_CORRUPT"):
        return _not_a_cache(path)
    return (
        f"Cannot write {path} ({error}). Is the disk full, or the folder read-only? "
        "Mend that or choose another --out, and run the same command again."
    )
