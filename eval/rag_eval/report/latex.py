"""Write the report's figures as LaTeX tables that fit the line, and need only booktabs."""

import re
import unicodedata
from collections.abc import Sequence
from itertools import groupby

from rag_eval.analysis.comparison import MAIN_METRICS, SUCCESS, Row
from rag_eval.analysis.wording import bare_mean, figure
from rag_eval.report.tables import size, tested_table

ARMS_ACROSS = 4
_SPECIAL = (
    {letter: f"\\{letter}" for letter in "#$%&_{}"}
    | {"\\": r"\textbackslash{}", "^": r"\textasciicircum{}", "~": r"\textasciitilde{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}"}
    | {"`": r"\textasciigrave{}", '"': r"\texttt{\char34}"}
)
_ACCENTS = dict(zip("\u0300\u0301\u0302\u0303\u0308", "`'^~\"", strict=True))
_RUN = 9  # letters, after which a word may be broken


def as_latex(rows: Sequence[Row]) -> str:
    """Write a table of the main metrics, and below it each scenario's pass rates."""
    tables = [_main_table([row for row in rows if row.metric in MAIN_METRICS])]
    own = [it for it in rows if it.metric.startswith(f"{SUCCESS}:") and not it.twin]
    arms = list(dict.fromkeys(row.arm for row in own))
    for at in range(0, len(arms), ARMS_ACROSS):
        tables.append(_scenario_table(own, arms[at : at + ARMS_ACROSS]))
    body = "\n\\par\\medskip\n".join(tables)
    return f"{{\\footnotesize\\setlength{{\\tabcolsep}}{{0.006\\linewidth}}\n{body}\n}}\n"


def _main_table(rows: Sequence[Row]) -> str:
    table, widths = tested_table(rows), (0.17, 0.11, 0.27, 0.27, 0.11)
    lines = [_line(table.headings[1:])]
    for metric, group in groupby(table.rows, lambda cells: cells[0]):
        name = metric.replace(SUCCESS, "trials passed")
        lines += [r"\midrule", rf"\multicolumn{{5}}{{l}}{{\emph{{{name}}}}} \\"]
        lines += [_line(cells[1:]) for cells in group]
    return _tabular(lines, widths)


def _scenario_table(rows: Sequence[Row], arms: Sequence[str]) -> str:
    """Give each scenario's pass rate in these arms, and the first one's gain on its baseline."""
    found, first = (
        {(it.metric, it.arm): it for it in rows},
        [it for it in rows if it.arm == arms[0]],
    )
    widths = (0.13, 0.11, *[0.42 / len(arms)] * len(arms), 0.25)
    gain = f"{arms[0]} minus {first[0].baseline}" * (arms[0] != first[0].baseline)
    lines = [_line(("scenario", "n (kinds)", *arms, gain)), r"\midrule"]
    for row in first:
        rates = (bare_mean(it) if (it := found.get((row.metric, arm))) else "" for arm in arms)
        gap = figure(row.shown_difference, SUCCESS, signed=True)
        lines.append(_line((row.metric.partition(":")[2], size(row), *rates, gap)))
    return _tabular(lines, widths)


def _tabular(lines: Sequence[str], widths: Sequence[float]) -> str:
    columns = "".join(rf"p{{{width:.3g}\linewidth}}" for width in widths)
    opening = rf"\noindent\begin{{tabular}}{{{columns}}}"
    return "\n".join([opening, r"\toprule", *lines, r"\bottomrule", r"\end{tabular}"])


def _line(cells: Sequence[str]) -> str:
    line = " & ".join(map(escaped, cells)) + r" \\"
    return "{}" * line.startswith(("[", "*")) + line  # or the line before would take it


def escaped(text: str) -> str:
    """Escape text for any LaTeX engine. A character that pdfLaTeX may lack goes by its code."""
    words = []
    for word in text.split():
        letters = list(map(_letter, word))
        if re.fullmatch(r"\[?-[\d.]+[,\]]?", word):
            letters[word.index("-")] = "$-$"
        runs = ("".join(letters[at : at + _RUN]) for at in range(0, len(letters), _RUN))
        words.append(r"\allowbreak{}".join(runs))
    return re.sub("-(?=-)", "-{}", " ".join(words))


def _letter(letter: str) -> str:
    if letter.isascii() and letter.isprintable():
        return _SPECIAL.get(letter, letter)
    base, accent = (both := unicodedata.normalize("NFD", letter))[0], both[1:]
    if base.isascii() and base.isalpha() and accent in _ACCENTS:
        return f"\\{_ACCENTS[accent]}{{{base}}}"
    return rf"(U+{ord(letter):04X})\allowbreak{{}}"
