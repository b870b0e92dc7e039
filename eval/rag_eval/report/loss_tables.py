"""An arm's losses as tables of text, the same in the terminal and in the report."""

from collections.abc import Sequence
from dataclasses import dataclass

from rag_eval.analysis.losses import Cause, Losses, Waste
from rag_eval.analysis.wording import SHARE, figure

_INTERVAL = "\n[95% interval]"


@dataclass(frozen=True, slots=True)
class Ranking:
    title: str
    headings: tuple[str, ...]
    rows: list[tuple[str, ...]]


def rankings(losses: Losses) -> list[Ranking]:
    """Those that have a row."""
    waste = [losses.all_waste, *losses.waste] if losses.all_waste else []
    tables = (
        _causes("Causes of death", "killer", losses.killers),
        _causes("Helpless at death", "while", losses.circumstances),
        _causes("Crashes, stalls and other endings", "ending", losses.other_endings),
        Ranking(
            "Wasted turns",
            ("verb", "turns", "wasted", f"of all turns{_INTERVAL}", "worst seeds"),
            [_waste_cells(row) for row in waste],
        ),
    )
    return [table for table in tables if table.rows]


def _causes(title: str, subject: str, causes: Sequence[Cause]) -> Ranking:
    headings = subject, "games", f"share{_INTERVAL}", "median\ndepth", "median\nlevel", "seeds"
    return Ranking(title, headings, [_cause_cells(cause) for cause in causes])


def _cause_cells(cause: Cause) -> tuple[str, ...]:
    medians = f"{cause.depth:g}", f"{cause.xp_level:g}"
    return cause.name, str(cause.games), figure(cause.share, SHARE), *medians, _seeds(cause.seeds)


def _waste_cells(row: Waste) -> tuple[str, ...]:
    counts = f"{row.turns:,}", f"{row.wasted:,}"
    return row.verb, *counts, figure(row.share, SHARE), _seeds(row.seeds)


def _seeds(seeds: Sequence[int]) -> str:
    return " ".join(map(str, seeds))
