"""The stored form of pages: JSON Lines with a header, one page or redirect a line, and an end."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Annotated, BinaryIO, Literal

from pydantic import BaseModel, Field, TypeAdapter, ValidationError

from rag_base.atomic import replacing
from rag_base.errors import UserError
from wiki_crawler.pages import Entry, Frozen, Source

FORMAT = 1
_START = '{"format"'
_LONGEST_HEADER = 65_536  # so that a dump with no line ends is not read whole


class _Versioned(BaseModel):
    """All that the header of every format, past or future, has in common."""

    format: int


class _Header(_Versioned):
    source: Source


class _End(Frozen):
    """Tells a whole file from one that was cut off between two lines."""

    type: Literal["end"] = "end"


_LINE: TypeAdapter[Entry | _End] = TypeAdapter(Annotated[Entry | _End, Field(discriminator="type")])


def check_replaceable(path: Path) -> None:
    """Only pages may be replaced by pages, so that a slip in `--out` cannot cost a dump."""
    if path.is_dir():
        raise UserError(f"{path} is a folder. Name a file, as in: --out {path / 'pages.jsonl'}")
    if blocking := next((parent for parent in path.parents if parent.is_file()), None):
        raise UserError(f"{blocking} is a file, not a folder. Choose another --out.")
    if path.exists() and not (path.is_file() and _starts_as_pages(path)):
        raise UserError(
            f"{path} is not a pages file, so it is left alone. Remove it, or choose another --out."
        )


def write_pages(path: Path, source: Source, entries: Iterable[Entry]) -> None:
    check_replaceable(path)
    with replacing(path) as draft, draft.open("w", encoding="utf-8") as file:
        print(_Header(format=FORMAT, source=source).model_dump_json(), file=file)
        for entry in entries:
            print(entry.model_dump_json(), file=file)
        print(_End().model_dump_json(), file=file)


def read_source(path: Path) -> Source:
    with _open(path) as file:
        return _read_header(path, file).source


def read_pages(path: Path) -> Iterator[Entry]:
    ended = False
    with _open(path) as file:
        _read_header(path, file)
        for number, line in enumerate(file, start=2):
            if line.isspace():
                continue
            try:
                entry = _LINE.validate_json(line)
            except ValidationError as error:
                fault = "damaged" if line.endswith(b"\n") else "cut off"
                raise UserError(f"{path} is {fault} at line {number}. {_again(path)}") from error
            if isinstance(entry, _End):
                ended = True
            else:
                yield entry
    if not ended:
        raise UserError(f"{path} is cut off: its last line is missing. {_again(path)}")


def _starts_as_pages(path: Path) -> bool:
    """True also of one that is empty, cut off or damaged, which is to be written again."""
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        start = file.read(len(_START))
    return _START.startswith(start)


def _open(path: Path) -> BinaryIO:
    if not path.is_file():
        raise UserError(f"No pages file at {path}. Make one with: nethack-rag crawl --out {path}")
    return path.open("rb")


def _read_header(path: Path, file: BinaryIO) -> _Header:
    line = file.readline(_LONGEST_HEADER)
    if not line:
        raise UserError(f"{path} is empty. {_again(path)}")
    try:
        text = line.decode("utf-8-sig")
        if (found := _Versioned.model_validate_json(text).format) > FORMAT:
            raise UserError(
                f"{path} has format {found}, newer than this program's {FORMAT}. "
                f"Upgrade nethack-rag, or crawl again with: nethack-rag crawl --out {path}"
            )
        return _Header.model_validate_json(text)
    except (UnicodeError, ValidationError) as error:
        raise UserError(
            f"{path} is not a pages file (JSON Lines in UTF-8, as `crawl` writes it). "
            f"If it is a wiki dump, turn it into one with: nethack-rag crawl {path}"
        ) from error


def _again(path: Path) -> str:
    return f"Write it again with: nethack-rag crawl --out {path}"
