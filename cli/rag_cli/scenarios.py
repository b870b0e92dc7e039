"""`nethack-rag scenarios`"""

from collections.abc import Sequence
from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option

from rag_cli import options
from rag_cli.options import repeated
from rag_cli.terminal import json_line, notify, progress, say, show_table

if TYPE_CHECKING:
    from rag_eval.studies.validity import Listing, Validity

FAILURES_SHOWN = 3


def scenarios(
    names: Annotated[
        list[str] | None,
        Argument(
            help="Scenarios, families, or your own TOML files.",
            metavar="[NAME | FILE.toml]...",
            show_default="all, and instructions",
        ),
    ] = None,
    *,
    check: Annotated[bool, Option(help="Play each, to see who passes it.")] = True,
    pairs: Annotated[int, Option(min=1, help="Pairs of trials for each policy.")] = 10,
    difficulty: Annotated[list[str] | None, repeated(options.DIFFICULTY_HELP, "LEVEL")] = None,
    seed: Annotated[int, Option(help="The first seed, which sets the data split.")] = 1_000_000,
    workers: options.Workers,
    as_json: options.Json = False,
) -> None:
    """List the scenarios, and check that each needs knowledge. A scenario is a small level where
    one fact decides the right action. It is valid if exact facts pass it and a fixed habit does
    not; the exit status is 1 if one is not valid.
    """
    from rag_agent.runner.plan.names import ALL, known_difficulty, known_scenarios
    from rag_agent.scenarios.trial import Family
    from rag_eval.studies import validity

    # The rule of validity does not fit the prepared stages, so they are only listed.
    names = names or [ALL, Family.INSTRUCTIONS, *[Family.PREPARED] * (not check)]
    sources = [source for typed in names for source in known_scenarios(typed)]
    levels = [known_difficulty(typed) for typed in difficulty or ["normal"]]
    listed = validity.listings(sources, levels, seed)
    if not as_json:
        _list(listed)
    if not check:
        json_line(*map(asdict, listed if as_json else ()))
        return
    with progress("Checking") as advance:
        found = validity.check(listed, seed, pairs, workers, advance)
    checked = list(zip(listed, found, strict=True))
    if as_json:
        json_line(*(asdict(entry) | verdict.fields() for entry, verdict in checked))
    else:
        _show(checked)
        say(validity.RULE)
    invalid = [(entry, verdict) for entry, verdict in checked if verdict.faults]
    for entry, verdict in invalid:
        label = entry.name + (f" ({entry.difficulty})" if entry.difficulty else "")
        notify(f"{label} is not valid: {'; '.join(verdict.faults)}.", style="yellow")
        for trial in verdict.failures[:FAILURES_SHOWN]:
            notify(f"  {trial.arm} lost seed {trial.seed}: {trial.cause}")
    raise Exit(1 if invalid else 0)


def _list(listed: Sequence["Listing"]) -> None:
    """Print a row for each scenario, with its number of subjects at each difficulty."""
    rows: dict[str, list[str]] = {}
    for it in listed:
        guide = "yes" if it.needs_guide else ""
        row = rows.setdefault(it.name, [it.name, it.family or "own", it.about, "", guide])
        row[3] = f"{row[3]} {it.subjects or ''}".strip()
    show_table(("scenario", "family", "about", "subjects", "needs guide"), rows.values())


def _show(checked: Sequence[tuple["Listing", "Validity"]]) -> None:
    """Print a table for each set of players."""
    from rag_eval.analysis.wording import figure

    tables: dict[tuple[str, ...], list[tuple[str, ...]]] = {}
    for entry, it in checked:
        shares = (figure(share, "success") for share in it.shares.values())
        row = entry.name, entry.difficulty or "", str(it.n), *shares, "no" if it.faults else "yes"
        tables.setdefault(tuple(it.shares), []).append(row)
    for players, rows in tables.items():
        show_table(("scenario", "difficulty", "n", *players, "valid"), rows)
