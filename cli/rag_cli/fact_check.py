"""Print what `facts --check` found. It is imported late, since it loads the statistics."""

from collections import defaultdict
from collections.abc import Sequence
from textwrap import shorten

from rag_agent.runner.check import Checked, Outcome, class_of
from rag_cli.terminal import hanging, json_line, paragraphs, quoted, results, say, show_table
from rag_eval.report import reading

WRONG_SHOWN, CLASSES_SHOWN = 10, 12
EXCERPT = 220  # characters of a passage, in the list for a whole index


def show_check(rows: Sequence[Checked], as_json: bool) -> None:
    if as_json:
        json_line(*map(_fields, rows))
        return
    paragraphs(reading.summary(rows))
    wrong, alone = reading.wrong_answers(rows), len({row.name for row in rows}) == 1
    if alone:
        show_table(("fact", "read", "the game", "outcome"), map(_cells, rows))
    else:
        for table in reading.fact_tables(rows):
            show_table(*table)
    shown = wrong if alone else wrong[:WRONG_SHOWN]
    if wrong:
        say(f"\nWrong, with harms that kill first ({len(shown)} of {len(wrong):,})", "bold")
        paragraphs([reading.CAUTION])
    for row in shown:
        hanging("  ", reading.difference(row))
        if it := row.passage:
            text = it.text if alone else shorten(it.text, EXCERPT)
            hanging("    ", f'"{text}" ({it.title}, {it.source})')
    if not alone:
        _show_missing(rows)
        say("\nFor every row, add --json. For one thing, give its name.")


def _fields(row: Checked) -> dict[str, object]:
    return (
        {"name": row.name, "fact": row.fact.name, "value": row.value}
        | quoted(row.passage)
        | {"assumed": row.assumed, "truth": row.truth, "outcome": row.outcome}
        | {"kills": row.kills, "class": class_of(row.name)}
    )


def _cells(row: Checked) -> tuple[str, ...]:
    show = row.fact.show
    read = show(row.value) if row.assumed is None else f"assumes {show(row.assumed)}"
    return row.fact.name, read, show(row.truth), row.outcome


def _show_missing(rows: Sequence[Checked]) -> None:
    """List the things with no page on a line for each class, the largest first."""
    names = dict.fromkeys(row.name for row in rows if row.outcome is Outcome.NO_PAGE)
    classes = defaultdict(list)
    for name in names:
        classes[class_of(name)].append(name)
    ranked = sorted(classes.items(), key=lambda it: -len(it[1]))
    if names:
        say(f"\nNo page ({len(names):,} things)", "bold")
    for label, members in ranked[:CLASSES_SHOWN]:
        lead = f"  {label:10} {len(members):3}  "
        say(lead + shorten(", ".join(members), max(results.width - len(lead), 20), placeholder="…"))
    if rest := ranked[CLASSES_SHOWN:]:
        say(f"  and {sum(len(members) for _, members in rest)} in {len(rest)} more classes")
