"""Load a user's own policy or source of knowledge, named as `module:attribute`."""

import inspect
import pkgutil
import re
import sys
from collections.abc import Callable, Iterable
from functools import cache
from pathlib import Path
from typing import Any

from rag_agent.arms.registry import ARMS
from rag_agent.runner.job import Job
from rag_base.errors import UserError

_IMPORT_PATH = re.compile(r"([^\W\d][\w.]*) *: *([^\W\d][\w.]*)")


def import_path(typed: str) -> str | None:
    """Normalise a `module:attribute` name, or give None if it is not one."""
    found = _IMPORT_PATH.fullmatch(typed.strip())
    return f"{found[1]}:{found[2]}" if found and found[1].lower() not in ARMS else None


def search(folder: Path) -> None:
    """Look for plug-ins there too, after all that is installed. Workers inherit this."""
    if (place := str(folder.resolve())) not in sys.path:
        sys.path.append(place)


@cache
def load(path: str) -> Callable[..., Any]:
    search(Path())
    try:
        maker: Callable[..., Any] = pkgutil.resolve_name(path)
        inspect.signature(maker)  # which fails for what cannot be called
    except Exception as error:  # the module is the user's, and may raise anything
        raise UserError(
            f"Cannot import {path}: {type(error).__name__}: {error}. Name a class or function as "
            "module:attribute, with the module installed, in this folder or beside the study."
        ) from error
    return maker


@cache
def arguments(path: str) -> frozenset[str]:
    return frozenset(inspect.signature(load(path)).parameters)


def make(path: str, methods: Iterable[str], **offered: Callable[[], object]) -> Any:
    """Call the plug-in with the offered arguments that it names, and check its methods."""
    given = {name: provide() for name, provide in offered.items() if name in arguments(path)}
    try:
        made = load(path)(**given)
    except UserError:
        raise
    except Exception as error:
        raise UserError(
            f"Cannot make {path}: {type(error).__name__}: {error}. "
            f"It may take these arguments: {', '.join(offered)}."
        ) from error
    for method in methods:
        if not callable(getattr(made, method, None)):
            raise UserError(f"{path} has no method `{method}`. Add it, as docs/extending.md shows.")
    return made


def sources(jobs: Iterable[Job]) -> list[Path]:
    """Find the top-level module or package of each plug-in that the jobs name."""
    names = {name for job in jobs for name in (job.policy, job.knowledge)}
    found: set[Path] = set()
    for path in filter(None, map(import_path, names)):
        load(path)
        module = sys.modules[re.split("[.:]", path)[0]]
        found |= set(map(Path, getattr(module, "__path__", None) or [inspect.getfile(module)]))
    return sorted(found)
