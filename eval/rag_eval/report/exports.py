"""The figures as files for a spreadsheet and for a paper."""

import csv
import io
from collections.abc import Iterable, Mapping, Sequence

from rag_agent.runner.job import GameResult
from rag_eval.analysis import wording
from rag_eval.analysis.comparison import SUCCESS, Row
from rag_eval.analysis.contrasts import METRICS, Contrast

_GAME_FIELDS = (
    *("arm", "baseline", "policy", "knowledge", "scenario", "stratum", "subject", "seed", "role"),
    *("success", "progression", "score", "depth", "xp_level", "turns", "steps", "seconds"),
    *("ending", "cause"),
)
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", "\n")
_LATEX = str.maketrans(
    {letter: f"\\{letter}" for letter in "#$%&_{}"}
    | {"\\": r"\textbackslash{}", "^": r"\textasciicircum{}", "~": r"\textasciitilde{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}"}
)


def figure_fields(rows: Sequence[Row], contrasts: Sequence[Contrast]) -> list[dict[str, object]]:
    """For each arm and metric, as in the command line's JSON."""
    more = {(it.arm, it.metric): it.fields() for it in contrasts}
    return [row.fields() | more.get((row.arm, row.metric), {}) for row in rows]


def game_fields(result: GameResult) -> dict[str, object]:
    return {name: getattr(result, name) for name in _GAME_FIELDS} | dict(result.retrieval)


def as_csv(rows: Iterable[Mapping[str, object]]) -> str:
    cells = [{name: _inert(value) for name, value in row.items()} for row in rows]
    text = io.StringIO()
    writer = csv.DictWriter(text, list(dict.fromkeys(name for row in cells for name in row)))
    writer.writeheader()
    writer.writerows(cells)
    return text.getvalue()


def _inert(value: object) -> object:
    """A spreadsheet would run such text as a formula."""
    return f"'{value}" if isinstance(value, str) and value.startswith(_FORMULA_STARTS) else value


def as_latex(rows: Sequence[Row], contrasts: Sequence[Contrast]) -> str:
    """A `tabular` of the main metrics. It needs the package booktabs."""
    ps = {(it.arm, it.metric): wording.p_value(it.p_holm) for it in contrasts}
    lines = [r"\begin{tabular}{llrrrr}", r"\toprule", _line((*wording.HEADINGS, "p (Holm)"))]
    for metric in METRICS:
        for at, row in enumerate(row for row in rows if row.metric == metric):
            _, arm, *numbers = wording.cells(row)
            numbers = [it.replace("-", "\N{MINUS SIGN}") for it in numbers]
            name = "" if at else "trials passed" if metric == SUCCESS else metric
            lines += [] if at else [r"\midrule"]
            lines.append(_line((name, arm, *numbers, ps.get((row.arm, metric), ""))))
    return "\n".join([*lines, r"\bottomrule", r"\end{tabular}", ""])


def _line(cells: Iterable[str]) -> str:
    escaped = (cell.translate(_LATEX).replace("\N{MINUS SIGN}", "$-$") for cell in cells)
    return " & ".join(escaped) + r" \\"
