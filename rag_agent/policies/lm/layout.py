"""Fit a prompt into its token budget. What changes least comes first, for the prefix cache.

The stable part holds the rules, the pack, what the game has shown and the goal. Then come the
events, which only grow at their end, and the present moment. The question is never cut.
"""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

# The most that each may take of the budget. Fixed shares keep a long question from moving the rest.
STABLE, EVENTS, PRESENT = 0.4, 0.15, 0.3

Count = Callable[[str], int]


class Section(NamedTuple):
    heading: str
    lines: Sequence[str]  # the last are cut first
    rank: int = 0  # the highest is cut first
    by_name: bool = False  # what is kept is shown in the order of the words before its colon


def lay_out(
    stable: Iterable[Section],
    events: Section,
    present: Iterable[Section],
    question: str,
    budget: int,
    count: Count,
    pack_options: str = "",
) -> str:
    """Build the prompt. `pack_options` seldom change, so they end the stable part, uncut."""
    left = budget - count(question) - count(pack_options)
    now, used = _fit(list(present), min(int(PRESENT * budget), left), count)
    left -= used
    for_events = min(int(EVENTS * budget), left // 3)
    first, _ = _fit(list(stable), min(int(STABLE * budget), left - for_events), count)
    latest = events._replace(lines=events.lines[_first_kept(events, for_events, count) :])
    return first + pack_options + _fit([latest], for_events, count)[0] + now + question


def _first_kept(events: Section, room: int, count: Count) -> int:
    """Find the first event to show. Half go at once, since a sliding window defeats the cache."""
    room -= _heading_cost(events, count)
    costs = [count(_row(events, line)) for line in events.lines]
    first = total = 0
    for last, cost in enumerate(costs):
        total += cost
        if total > room:
            while total > room // 2 and first < last:
                total -= costs[first]
                first += 1
    return first


def _fit(sections: list[Section], room: int, count: Count) -> tuple[str, int]:
    kept: list[list[str]] = [[] for _ in sections]
    used = 0
    for section, rows in sorted(zip(sections, kept, strict=True), key=lambda it: it[0].rank):
        for row in dict.fromkeys(_row(section, line) for line in section.lines):
            cost = count(row) + (0 if rows else _heading_cost(section, count))
            if used + cost <= room:
                rows.append(row)
                used += cost
        if section.by_name:
            rows.sort(key=lambda row: row.partition(":")[0])
    blocks = (
        f"{_heading(section)}{''.join(rows)}\n"
        for section, rows in zip(sections, kept, strict=True)
        if rows
    )
    return "".join(blocks), used


def _row(section: Section, line: str) -> str:
    """Put text on one line, so that the wiki or the game cannot pose as a part of the prompt."""
    return f"{'- ' * bool(section.heading)}{' '.join(line.split())}\n"


def _heading(section: Section) -> str:
    return section.heading and f"{section.heading}\n"


def _heading_cost(section: Section, count: Count) -> int:
    return count(_heading(section)) + 1  # for the blank line at its end
