"""Shows a game in the terminal, beside the goal, the choice and the passages behind it."""

import time
from collections.abc import Iterator, Sequence
from itertools import groupby

from rich.console import Group
from rich.live import Live
from rich.panel import Panel
from rich.table import Table
from rich.text import Text

from rag_agent.agent import Decision
from rag_agent.episode.episode import Spectator
from rag_agent.observation.view import Observation
from rag_agent.runner.job import GameResult, Job
from rag_agent.runner.resources import Resources
from rag_agent.runner.run import Run
from rag_cli.terminal import notices, printable
from rag_eval.replay.explanation import concluded
from wiki_index.lines import Line

SCREEN_WIDTH, SCREEN_HEIGHT = 80, 24
PANEL_WIDTH = 36  # at least; on a narrow terminal the map is cut down around the hero
OPTIONS_SHOWN = 4
READING_TIME = 20  # a newly cited passage pauses the game for as long as this many keys


def play_watched(
    run: Run, jobs: Sequence[Job], resources: Resources, keys_a_second: int
) -> Iterator[GameResult]:
    """Play the games one by one, each in a live view."""
    for job in jobs:
        with Live(
            console=notices, auto_refresh=False, redirect_stdout=False, vertical_overflow="crop"
        ) as live:
            [result] = run.play([job], resources, spectator=_spectator(live, keys_a_second))
        yield result  # once the view has closed


def _spectator(live: Live, keys_a_second: int) -> Spectator:
    read: set[Line] = set()
    reading: Decision | None = None

    def show(seen: Observation, decision: Decision) -> None:
        nonlocal reading
        new = not read.issuperset(decision.choice.passages)
        read.update(decision.choice.passages)
        if decision.choice.passages:
            reading = decision
        live.update(frame(seen, decision, reading, notices.width, notices.height), refresh=True)
        time.sleep((READING_TIME if new else 1) / keys_a_second)

    return show


def frame(
    seen: Observation, decision: Decision, reading: Decision | None, width: int, height: int
) -> Table:
    """Draw the map and the choice, with the passages of `reading`, the last to cite any."""
    map_width = max(min(SCREEN_WIDTH, width - PANEL_WIDTH), 1)
    grid = Table.grid()
    grid.add_column(width=map_width, no_wrap=True, overflow="crop")
    grid.add_column(width=width - map_width)
    side = Group(_choice(decision), *(_passages(reading, decision) if reading else ()))
    grid.add_row(screen(seen, map_width), Panel(side, height=min(SCREEN_HEIGHT, height)))
    return grid


def screen(seen: Observation, width: int) -> Text:
    """Draw the game's screen in colour, cut to `width` around the hero."""
    left = min(max(seen.hero.position[1] - width // 2, 0), SCREEN_WIDTH - width)
    rows = []
    for number, (characters, colors) in enumerate(zip(seen.characters, seen.colors, strict=True)):
        start = left if 0 < number < SCREEN_HEIGHT - 2 else 0  # message and status are not moved
        cells = list(zip(characters.tolist(), colors.tolist(), strict=True))[start : start + width]
        row = Text()
        for color, run in groupby(cells, key=lambda cell: cell[1]):
            # NetHack's sixteen colours are the terminal's, but its black would not be seen.
            style = f"color({color % 16 or 8})"
            row.append(printable("".join(chr(code or 32) for code, _ in run)), style)
        rows.append(row)
    return Text("\n").join(rows)


def _choice(decision: Decision) -> Text:
    choice, options = decision.choice, decision.options
    text = Text(
        printable(f"Turn {decision.hero.turn}: {decision.chosen}\n"),
        no_wrap=True,
        overflow="ellipsis",
    )
    text.stylize("bold")
    if choice.goal:
        text.append(f"goal: {choice.goal}\n", "green")
    if decision.task:
        text.append(printable(f"task: {decision.task}\n"), "green")
    if choice.thought:
        text.append(printable(f"thought: {choice.thought}\n"), "italic")
    if choice.instead_of is not None:
        text.append(printable(f"instead of: {options[choice.instead_of]}\n"), "yellow")
    for at in sorted(range(len(options)), key=lambda at: -choice.scores[at])[:OPTIONS_SHOWN]:
        text.append(printable(f"{choice.scores[at]:5.1f} {options[at]}\n"), "dim")
    if len(options) > OPTIONS_SHOWN:
        text.append(f"      and {len(options) - OPTIONS_SHOWN} more\n", "dim")
    return text


def _passages(reading: Decision, current: Decision) -> Iterator[Text]:
    earlier = f"Read at turn {reading.hero.turn}, for {reading.chosen}:"
    yield Text(printable("Behind this choice:" if reading is current else earlier), "bold")
    passages = reading.choice.passages
    if found := reading.choice.explanation:
        yield from (Text(printable(concluded(it))) for it in found.concluded)
        passages = passages[: any(it.stated for it in found.concluded)]
    for _, group in groupby(passages, key=lambda line: line.title):
        lines = list(group)
        first = lines[0]
        credit = f"{first.title}, {first.source} ({first.licence}) {first.url}"
        yield Text(printable(credit), "dim", overflow="fold")
        yield from (Text(printable(line.text), "cyan", overflow="fold") for line in lines)
