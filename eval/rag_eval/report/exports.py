"""Exports figures as JSON fields, CSV and Markdown, escaping text for each."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict, replace

from rag_agent.game.milestones import Milestone
from rag_agent.runner.job import GameResult
from rag_base.paths import without_folders
from rag_eval.analysis.comparison import MAIN_METRICS, Row, TooFew, corrected_ps, index_rivals
from rag_eval.report.tables import Table
from rag_eval.stats.means import Estimate

_GAME_FIELDS = (
    *("arm", "baseline", "policy", "knowledge", "scenario", "stratum", "subject", "kind", "seed"),
    "role",
    *("success", "progression", "score", "depth", "xp_level", "turns", "steps", "seconds"),
    *("ending", "cause"),
)
_FORMULA = re.compile(r"\s*[-=+@]|[\t\r\n]")  # a spreadsheet may trim what comes first
_MARKDOWN = str.maketrans({it: f"\\{it}" for it in "\\`*_<>&|!"} | {"\n": " ", "\r": " "})


def figure_fields(rows: Sequence[Row]) -> Iterator[dict[str, object]]:
    """Yield the command line's JSON for each arm and metric."""
    ps, found = corrected_ps(rows), {(row.metric, row.arm): row for row in rows}
    rivals = index_rivals(row.games[0] for row in rows)
    for row in rows:
        gap = Estimate(0.0, 0.0, 0.0) if row.arm == row.baseline else row.difference
        fields = {"arm": row.arm, "metric": row.metric, "n": row.n} | asdict(row.value)
        fields |= _named("difference", gap) | {"clusters": row.clusters, "baseline": row.baseline}
        fields["too_few"] = isinstance(row.shown_difference or row.shown_value, TooFew)
        if row.metric in MAIN_METRICS:
            fields |= _named("bootstrap", row.value)  # the JSON contract names the mean twice
        if (row.metric, row.arm) in ps:
            fields |= _named("bootstrap_difference", gap)
            fields |= {"p": row.p, "p_holm": ps[row.metric, row.arm]}
        if rival := found.get((row.metric, rivals.get(row.arm, ""))):
            between = replace(row, baseline=rival.arm, baseline_games=rival.games)
            fields |= {"index_baseline": rival.arm} | _named("index_difference", between.difference)
        for name, value in row.robust.items():
            fields |= _named(name, value)
        yield fields


def _named(name: str, it: Estimate | None) -> dict[str, object]:
    return {name: it and it.mean, f"{name}_low": it and it.low, f"{name}_high": it and it.high}


def game_fields(result: GameResult) -> dict[str, object]:
    retrieval = dict(result.retrieval, embedder=without_folders(result.retrieval.embedder or ""))
    reached = "not recorded" if result.milestones is None else " ".join(result.milestones)
    turns = {f"{it}_turn": (result.milestone_turns or {}).get(it) for it in Milestone}
    fields = {name: getattr(result, name) for name in _GAME_FIELDS}
    last = result.model_dump(include={"final_depth", "final_xp_level"})
    return fields | retrieval | {"milestones": reached} | turns | last


def as_csv(rows: Iterable[Mapping[str, object]]) -> str:
    cells = [{name: _without_formula(value) for name, value in row.items()} for row in rows]
    text = io.StringIO()
    writer = csv.DictWriter(text, list(dict.fromkeys(name for row in cells for name in row)))
    writer.writeheader()
    writer.writerows(cells)
    return text.getvalue()


def _without_formula(value: object) -> object:
    """Quote text that a spreadsheet would run."""
    return f"'{value}" if isinstance(value, str) and _FORMULA.match(value) else value


def as_markdown(block: Table | str) -> str:
    if isinstance(block, str):
        return block.translate(_MARKDOWN).replace("](", "]\\(")
    lines = block.headings, ["---"] * len(block.headings), *block.rows
    return "\n".join(f"| {' | '.join(map(as_markdown, cells))} |" for cells in lines)
