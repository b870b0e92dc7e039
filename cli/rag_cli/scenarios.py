"""`nethack-rag scenarios`"""

from collections.abc import Sequence
from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option

from rag_agent import defaults
from rag_cli import options
from rag_cli.runs import table
from rag_cli.terminal import json_line, notify, progress, results, say

if TYPE_CHECKING:
    from rag_eval.analysis.validity import Entry, Validity
    from rag_eval.stats.means import Estimate

LOSSES_SHOWN = 3


def scenarios(
    names: Annotated[
        list[str] | None,
        Argument(
            help="Scenarios, families, or your own TOML files.",
            metavar="[NAME | FILE.toml]...",
            show_default="all, and instructions",
        ),
    ] = None,
    check: Annotated[bool, Option(help="Play each, to see who passes it.")] = True,
    pairs: Annotated[int, Option(min=1, help="Pairs of twins for each policy.")] = 10,
    difficulty: Annotated[
        list[str] | None,
        Option(help=f"{options.DIFFICULTY_HELP} May be repeated.", show_default="normal"),
    ] = None,
    seed: Annotated[int, Option(help="The first seed, which sets the split.")] = 1_000_000,
    workers: Annotated[
        int | None, Option(min=1, max=defaults.MAX_WORKERS, show_default="one a core")
    ] = None,
    as_json: options.Json = False,
) -> None:
    """List the scenarios, and check that each is valid. Exits with 1 if one is not."""
    from rag_agent.runner.names import ALL, known_difficulty, known_scenarios
    from rag_agent.runner.workers import cores
    from rag_agent.scenarios.trial import Family
    from rag_eval.analysis import validity

    names = names or [ALL, Family.INSTRUCTIONS]
    sources = [source for typed in names for source in known_scenarios(typed)]
    levels = [known_difficulty(typed) for typed in difficulty or ["normal"]]
    listed = validity.entries(sources, levels, seed)
    if not as_json:
        _list(listed)
    if not check:
        for entry in listed if as_json else ():
            json_line(asdict(entry))
        return
    with progress("Checking") as advance:
        found = validity.check(listed, seed, pairs, workers or cores(), advance)
    checked = list(zip(listed, found, strict=True))
    if as_json:
        for entry, verdict in checked:
            json_line(asdict(entry) | verdict.fields())
    else:
        _show(checked)
        say(validity.RULE)
    for entry, verdict in checked:
        if verdict.faults:
            _explain(entry, verdict)
    if any(verdict.faults for verdict in found):
        raise Exit(1)


def _list(listed: Sequence["Entry"]) -> None:
    rows: dict[str, list[str]] = {}
    for it in listed:
        guide = "yes" if it.needs_guide else ""
        row = rows.setdefault(it.name, [it.name, it.family or "own", it.about, "", guide])
        row[3] = f"{row[3]} {it.subjects or ''}".strip()
    headings = "scenario", "family", "about", "subjects", "needs guide"
    results.print(table(headings, list(rows.values())))


def _show(checked: Sequence[tuple["Entry", "Validity"]]) -> None:
    """A table for each set of players."""
    tables: dict[tuple[str, ...], list[tuple[str, ...]]] = {}
    for entry, it in checked:
        shares, valid = map(_share, it.shares.values()), "no" if it.faults else "yes"
        row = entry.name, entry.difficulty or "", str(it.n), *shares, valid
        tables.setdefault(tuple(it.shares), []).append(row)
    for players, rows in tables.items():
        results.print(table(("scenario", "difficulty", "n", *players, "valid"), rows))


def _share(share: "Estimate") -> str:
    return f"{share.mean:.0%} [{100 * (share.low or 0):.0f}, {100 * (share.high or 0):.0f}]"


def _explain(entry: "Entry", verdict: "Validity") -> None:
    label = entry.name + (f" ({entry.difficulty})" if entry.difficulty else "")
    notify(f"{label} is not valid: {'; '.join(verdict.faults)}.", style="yellow")
    for lost in verdict.lost[:LOSSES_SHOWN]:
        notify(f"  {lost.arm} lost seed {lost.seed}: {lost.cause}")
