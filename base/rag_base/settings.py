"""Check settings from the command line or a TOML file. An error gives the line and a suggestion."""

import re
import tomllib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from difflib import get_close_matches
from pathlib import Path
from typing import Annotated, Any, TypeVar, get_args

from pydantic import AfterValidator, BaseModel, ConfigDict, ValidationError, ValidationInfo

from rag_base.errors import UserError
from rag_base.paths import expanded

MAX_SETTINGS_BYTES = 100_000
_Settings = TypeVar("_Settings", bound="Settings")
_Place = Sequence[str | int]


class Settings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")


def _existing(path: Path, info: ValidationInfo) -> Path:
    found = Path(info.context or "", expanded(str(path).strip()))
    if not found.exists():
        raise ValueError(f"There is nothing at {found}. Check the path.")
    return found.resolve()


Existing = Annotated[Path, AfterValidator(_existing)]  # read against the settings file's folder


@contextmanager
def placed() -> Iterator[None]:
    """In a validator, turn a `UserError` into one to which `read_settings` adds file and line."""
    try:
        yield
    except UserError as error:
        raise ValueError(str(error)) from error


def known(kind: str, name: str, names: Iterable[str]) -> str:
    """Return the one of `names` that the user typed, in any letter case, or list the choices."""
    choices, typed = {it.lower(): it for it in names}, name.strip().lower()
    if typed in choices:
        return choices[typed]
    nearest = did_you_mean(typed, choices)
    raise UserError(
        f"Unknown {kind} {name!r}.{nearest} Choose one of: {', '.join(choices.values())}."
    )


def did_you_mean(typed: str, choices: Mapping[str, str]) -> str:
    """Suggest the name whose key is nearest to `typed`, after a space, or "" if none is near."""
    return "".join(f" Did you mean {choices[it]}?" for it in get_close_matches(typed, choices, 1))


def within(name: str, value: float, least: float, most: int) -> None:
    if not least <= value <= most:
        raise UserError(f"The {name} is {value}. Give one from {least} to {most:,}.")


def read_settings(
    path: Path | None, kind: type[_Settings], overrides: Mapping[str, object] | None = None
) -> _Settings:
    """Read and check a settings file. Each override that is not None replaces the file's value.

    Validators find the file's folder, against which its paths are read, in `info.context`.
    """
    text, settings = _read(path) if path else ("", {})
    given = {key: value for key, value in (overrides or {}).items() if value is not None}
    try:
        return kind.model_validate(settings | given, context=path.parent if path else Path())
    except ValidationError as error:
        fault = error.errors()[0]
        place = fault["loc"]
        if fault["type"] == "extra_forbidden":
            keys = list(_table(kind, place[:-1]).model_fields)
            keys = get_close_matches(str(place[-1]), keys, n=1) or keys
            problem = f"There is no such setting. Did you mean {' or '.join(keys)}?"
        else:
            problem = fault["msg"].removeprefix("Value error, ")
            problem = problem.replace("valid tuple", "list").replace("Tuple should", "It should")
        if not path or (place and place[0] in given):
            own = fault["type"] == "value_error"
            raise UserError(problem if own else f"`{place[0]}`: {problem}") from error
        key = ".".join(part for part in place if isinstance(part, str))
        where = f"{path}{_line(text, place, fault['input'])}" + (f", `{key}`" if key else "")
        raise UserError(f"In {where}: {problem}") from error


def _read(path: Path) -> tuple[str, dict[str, Any]]:
    if path.stat().st_size > MAX_SETTINGS_BYTES:
        raise UserError(f"{path} is too large: the limit is {MAX_SETTINGS_BYTES:,} bytes.")
    try:
        text = path.read_text(encoding="utf-8-sig")
        return text, _normalised(tomllib.loads(text), path)
    except (tomllib.TOMLDecodeError, UnicodeError, RecursionError) as error:
        raise UserError(f"{path} is not TOML in UTF-8: {error}. Mend it and run again.") from error


def _normalised(value: Any, path: Path) -> Any:
    """Normalise the keys of every table: `Max-Steps` becomes `max_steps`."""
    if isinstance(value, list):
        return [_normalised(it, path) for it in value]
    if not isinstance(value, dict):
        return value
    table = {key.lower().replace("-", "_"): _normalised(it, path) for key, it in value.items()}
    if len(table) < len(value):
        raise UserError(f"{path} has one setting under two spellings. Remove one of them.")
    return table


def _table(kind: type[BaseModel], place: _Place) -> type[BaseModel]:
    for key in (part for part in place if isinstance(part, str)):
        annotation = kind.model_fields[key].annotation
        [kind] = (
            it
            for it in (annotation, *get_args(annotation))
            if isinstance(it, type) and issubclass(it, BaseModel)
        )
    return kind


def _line(text: str, place: _Place, value: object) -> str:
    """Find a setting's line by searching for each of its keys, as tomllib keeps no positions."""
    patterns = [
        rf"(?im)(?:^|[{{,.])[ \t\[\"']*{re.escape(key).replace('_', '[-_]')}[\"' \t]*[=.\]]"
        for key in place
        if isinstance(key, str)
    ]
    if place and isinstance(place[-1], int) and isinstance(value, str):
        patterns.append(rf"[\"']{re.escape(value)}[\"']")
    at = 0
    for pattern in patterns:
        found = re.compile(pattern).search(text, at)
        at = found.end() - 1 if found else at
    return f", line {text.count(chr(10), 0, at) + 1}" if at else ""
