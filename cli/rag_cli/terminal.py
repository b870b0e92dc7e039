"""Results go to standard output and progress to standard error, always as plain text."""

import json
import re
import textwrap
import threading
import time
import webbrowser
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import accumulate

from rich.box import SIMPLE_HEAD
from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeElapsedColumn
from rich.table import Column, Table

# Wiki, game and user text must never be read as markup, emoji codes or escape sequences.
results = Console(markup=False, emoji=False, highlight=False)
notices = Console(markup=False, emoji=False, highlight=False, stderr=True)
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_QUOTED = "title", "section", "text", "url", "source", "licence"
LOG_SECONDS = 30  # between lines of progress, where no bar can be drawn
TIMED_STEPS, TIMED_SECONDS = 5, 20  # the least from which the time left is estimated


def printable(text: str) -> str:
    return _CONTROL.sub("\N{REPLACEMENT CHARACTER}", text)


def say(text: str, style: str | None = None) -> None:
    """Print a result, unwrapped, so that paths and commands can be copied."""
    results.print(printable(text), style=style, soft_wrap=True)


def notify(text: str, style: str | None = None) -> None:
    notices.print(printable(text), style=style, soft_wrap=True)


def open_in_browser(address: str) -> None:
    """Open a page without waiting: some browsers do not return until they are closed."""
    threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()


def paragraphs(texts: Iterable[str], as_notice: bool = False) -> None:
    """Print prose, wrapped between words but not inside a figure's brackets."""
    console, tell = (notices, notify) if as_notice else (results, say)
    for text in texts:
        bound = re.sub(r" \[.{1,30}?\]|\(n = ", lambda it: it[0].replace(" ", "\xa0"), text)
        lines = textwrap.wrap(bound, console.width, break_long_words=False, break_on_hyphens=False)
        tell("\n".join(lines).replace("\xa0", " "))


def hanging(lead: str, text: str) -> None:
    """Print text after a lead, wrapped under its own start unless the lead is a long one."""
    indent = " " * (len(lead) if len(lead) < results.width // 3 else 4)
    wrapper = textwrap.TextWrapper(
        results.width, lead, indent, break_long_words=False, break_on_hyphens=False
    )
    say(wrapper.fill(text))


def quoted(passage: object) -> dict[str, object]:
    """Give a passage's fields for JSON. They are all null for None."""
    return {field: passage and getattr(passage, field) for field in _QUOTED}


def json_line(*lines: Mapping[str, object]) -> None:
    for fields in lines:
        print(json.dumps(fields, allow_nan=False), flush=True)


def show_table(headings: Sequence[str], rows: Iterable[Sequence[str]], title: str = "") -> None:
    """Print a table, leaving out a first cell that repeats the one above it."""
    say(f"\n{title}".removesuffix("\n"), style="bold")
    columns = (Column(printable(heading), overflow="fold") for heading in headings)
    table = Table(*columns, box=SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    previous = None
    for first, *cells in rows:
        table.add_row(*map(printable, ("" if first == previous else first, *cells)))
        previous = first
    results.print(table)


class _TimeLeft:
    """Estimates the time left from the pace since the first step, which also paid for loading."""

    def __init__(self, costs: Sequence[float] | None) -> None:
        self._last_costs = costs and [0, *accumulate(reversed(costs))]
        self._reports, self._first = 0, (0.0, 0.0)

    def after(self, done: int, total: int) -> str:
        """Note a report of progress, and put the estimate into words if there is ground for one."""
        now, left = time.monotonic(), max(total - done, 0)
        work = self._last_costs[min(left, len(self._last_costs) - 1)] if self._last_costs else left
        self._reports += 1
        if self._reports <= 2:  # the first only says where a resumed run stands
            self._first = now, work
        seconds, worked = now - self._first[0], self._first[1] - work
        if self._reports - 2 < TIMED_STEPS or seconds < TIMED_SECONDS or worked <= 0 or not left:
            return ""
        minutes = max(round(work * seconds / worked / 60), 1)
        return f"about {minutes} min left" if minutes < 90 else f"about {minutes / 60:.1f} h left"


@contextmanager
def progress(
    label: str, costs: Sequence[float] | None = None, brief: bool = False
) -> Iterator[Callable[[int, int | None], None]]:
    """Show a bar, and yield the function that reports (done, total) to it.

    Where steps are unlike, `costs` gives the expected cost of each that is still to do, in order.
    A `brief` bar leaves nothing behind when it ends.
    """
    count, estimate = MofNCompleteColumn(), _TimeLeft(costs)
    columns = TextColumn(label, markup=False), BarColumn(), count, TimeElapsedColumn()
    bar = Progress(
        *columns,
        "{task.description}",
        console=notices,
        redirect_stdout=False,
        transient=brief,
        disable=brief and not notices.is_terminal,
    )
    bar.add_task("", total=None)
    [task], logged = bar.tasks, time.monotonic()

    def advance(done: int, total: int | None) -> None:
        nonlocal logged, estimate
        if done < task.completed:  # another count has begun
            bar.reset(task.id)
            estimate = _TimeLeft(costs)
        left = estimate.after(done, total) if total else ""
        bar.update(task.id, completed=done, total=total, description=left)
        if not notices.is_terminal and time.monotonic() - logged >= LOG_SECONDS:
            logged = time.monotonic()
            notify(f"{label} {count.render(task).plain.strip()} {left}".strip())

    with bar:
        yield advance
