"""Results go to standard output and progress to standard error, always as plain text."""

import json
import math
import re
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import timedelta

from rich.box import SIMPLE_HEAD
from rich.console import Console
from rich.progress import (
    BarColumn,
    MofNCompleteColumn,
    Progress,
    ProgressColumn,
    Task,
    TextColumn,
    TimeElapsedColumn,
)
from rich.table import Column, Table
from rich.text import Text

# Wiki, game and user text must never be read as markup, emoji codes or escape sequences.
results = Console(markup=False, emoji=False, highlight=False)
notices = Console(markup=False, emoji=False, highlight=False, stderr=True)
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
LOG_SECONDS = 30  # between lines of progress, where no bar can be drawn


def printable(text: str) -> str:
    return _CONTROL.sub("\N{REPLACEMENT CHARACTER}", text)


def say(text: str, style: str | None = None) -> None:
    """Print a result, unwrapped, so that paths and commands can be copied."""
    results.print(printable(text), style=style, soft_wrap=True)


def notify(text: str, style: str | None = None) -> None:
    notices.print(printable(text), style=style, soft_wrap=True)


def json_line(*lines: Mapping[str, object]) -> None:
    for fields in lines:
        print(json.dumps(fields, allow_nan=False), flush=True)


def show_table(headings: Sequence[str], rows: Iterable[Sequence[str]], title: str = "") -> None:
    """Print a table, leaving out a first cell that repeats the one above it."""
    if title:
        say(title, style="bold")
    columns = (Column(heading, overflow="fold") for heading in headings)
    table, previous = Table(*columns, box=SIMPLE_HEAD, pad_edge=False, collapse_padding=True), None
    for first, *cells in rows:
        table.add_row(*map(printable, ("" if first == previous else first, *cells)))
        previous = first
    results.print(table)


class _TimeLeft(ProgressColumn):
    """Shows the time left. Games finished before a run was resumed do not count as speed."""

    def render(self, task: Task) -> Text:
        left = task.time_remaining
        return Text(f"about {timedelta(seconds=left)} left" if left else "")


@contextmanager
def progress(label: str) -> Iterator[Callable[[int, int | None], None]]:
    """Show a bar, and yield the function that reports (done, total) to it."""
    count, left = MofNCompleteColumn(), _TimeLeft()
    bar = Progress(
        *(TextColumn(label, markup=False), BarColumn(), count, TimeElapsedColumn(), left),
        console=notices,
        redirect_stdout=False,
        speed_estimate_period=math.inf,  # one game can outlast any short window
    )
    bar.add_task(label, total=None)
    [task], logged = bar.tasks, time.monotonic()

    def advance(done: int, total: int | None) -> None:
        nonlocal logged
        if done < task.completed:  # another count has begun
            bar.reset(task.id)
        bar.update(task.id, completed=done, total=total)
        if not notices.is_terminal and time.monotonic() - logged >= LOG_SECONDS:
            logged = time.monotonic()
            notify(f"{label} {count.render(task).plain.strip()} {left.render(task)}".strip())

    with bar:
        yield advance
