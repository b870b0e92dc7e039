"""The pages file: JSON Lines with a header, one page or redirect a line, and an end mark."""

import shlex
from collections.abc import Iterable, Iterator
from contextlib import nullcontext, suppress
from pathlib import Path
from typing import Annotated, Literal

from pydantic import BaseModel, Field, TypeAdapter, ValidationError

from rag_base.atomic import replacing
from rag_base.errors import UserError
from wiki_crawler.pages import Entry, Frozen, Source

FORMAT = 1
_LONGEST_HEADER = 65_536  # so that a dump with no line ends is not read whole


class _Versioned(BaseModel):
    """All that the header of every format, past or future, has in common."""

    format: int


class _Header(Frozen):
    format: int
    source: Source


class _End(Frozen):
    """The last line, which tells a whole file from one that was cut off between two lines."""

    type: Literal["end"] = "end"


_LINE: TypeAdapter[Entry | _End] = TypeAdapter(Annotated[Entry | _End, Field(discriminator="type")])


def existing_source(path: Path) -> Source | None:
    """Return the source of the pages at a path to be written, or None if there are none yet.

    Anything else at the path is refused, so that a slip in `--out` cannot cost a user's file.
    """
    if path.is_dir():
        raise UserError(f"{path} is a folder. Name a file, as in: --out {path / 'pages.jsonl'}")
    if blocking := next((parent for parent in path.parents if parent.is_file()), None):
        raise UserError(f"{blocking} is a file, not a folder. Choose another --out.")
    if not path.exists() or (path.is_file() and not path.stat().st_size):
        return None
    try:
        return read_source(path)
    except UserError as error:
        raise UserError(
            f"{path} is not a pages file of this version, so it is left alone. "
            "Remove it, or choose another --out."
        ) from error


def existing_entries(path: Path, damage_allowed: bool) -> Iterator[Entry]:
    """Yield what a file that is about to be written holds, or as much as can be read of it."""
    if existing_source(path):
        with suppress(UserError) if damage_allowed else nullcontext():
            yield from read_pages(path)


def check_same_source(path: Path, source: Source) -> None:
    """Refuse to add to another wiki's pages: a file credits one source, under one licence."""
    held = existing_source(path)
    if held and held.name.casefold() != source.name.casefold():
        raise UserError(
            f"{path} holds the pages of {held.name}, and these are from {source.name}. Choose "
            "another --out (an index can take both files), or drop those pages with --replace."
        )


def write_pages(path: Path, source: Source, entries: Iterable[Entry]) -> None:
    """Write a whole file. It may take the place of a pages file, and of nothing else."""
    existing_source(path)
    with replacing(path) as draft, draft.open("w", encoding="utf-8") as file:
        print(_Header(format=FORMAT, source=source).model_dump_json(), file=file)
        for entry in entries:
            print(entry.model_dump_json(), file=file)
        print(_End().model_dump_json(), file=file)


def read_source(path: Path) -> Source:
    if not path.is_file():
        raise UserError(f"No pages file at {path}. Make one with: nethack-rag crawl --out {path}")
    with path.open("rb") as file:
        line = file.readline(_LONGEST_HEADER)
    if not line:
        raise _damaged(path, "empty")
    try:
        text = line.decode("utf-8-sig")
        if (found := _Versioned.model_validate_json(text).format) > FORMAT:
            raise UserError(
                f"{path} has format {found}, newer than this program's {FORMAT}. "
                "Upgrade nethack-rag, or write another file with: nethack-rag crawl --out PAGES"
            )
        return _Header.model_validate_json(text).source
    except (UnicodeError, ValidationError) as error:
        raise UserError(
            f"{path} is not a pages file (JSON Lines in UTF-8, as `crawl` writes it). "
            f"If it is a wiki dump, turn it into one with: nethack-rag crawl {path}"
        ) from error


def read_pages(path: Path) -> Iterator[Entry]:
    read_source(path)
    ended = False
    with path.open("rb") as file:
        for number, line in enumerate(file, start=1):
            if number == 1 or line.isspace():
                continue
            try:
                entry = _LINE.validate_json(line)
            except ValidationError as error:
                fault = "damaged" if line.endswith(b"\n") else "cut off"
                raise _damaged(path, f"{fault} at line {number}") from error
            if isinstance(entry, _End):
                ended = True
            else:
                yield entry
    if not ended:
        raise _damaged(path, "cut off: its last line is missing")


def _damaged(path: Path, fault: str) -> UserError:
    command = f"nethack-rag crawl --out {shlex.quote(str(path))} --replace"
    return UserError(f"{path} is {fault}. Write it again with: {command}")
