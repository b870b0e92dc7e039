"""The study's answer as Markdown and plots, made from its tables alone."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from rag_agent.runner.job import GameResult
from rag_agent.spoilers import guide
from rag_eval.analysis import wording
from rag_eval.analysis.comparison import FAULTS, FOLLOWED, SUCCESS, Row, compare
from rag_eval.analysis.contrasts import contrasts
from rag_eval.analysis.curves import dose_curves, survival
from rag_eval.analysis.losses import losses
from rag_eval.analysis.page_effects import trial_effects
from rag_eval.report import plots
from rag_eval.report.drawing import palette
from rag_eval.report.files import write
from rag_eval.studies.headline import tables
from rag_eval.studies.headline.design import EDITED, GAMES, ITEMS, PAGES, PARTS

SUMMARY = "summary.md"
SHOWN = 6  # rows of a ranking
_IN_THE_PLOT = "on", "off", "irrelevant", "shuffled", "memorizer", "scripted", "oracle"
_BY_SCENARIO = "on", "off", "shuffled", "infobox", "prose", "perfect", "memorizer"
_MARKUP = str.maketrans({it: f"\\{it}" for it in "\\`*_<>&|!"} | {"\n": " ", "\r": " "})


def write_summary(source: Path, folder: Path) -> list[str]:
    """Gives the answer, in sentences."""
    made, shares = tables.read_provenance(source), tables.read_decisions(source)
    played = {name: tables.read_games(source, name) for name in PARTS}
    rows = {name: compare(results) for name, results in played.items()}
    answer = [*wording.answer(played[PAGES]), *wording.answer(played[GAMES])]
    if any(name.startswith(guide.SOURCE.name) for name in made.sources):
        answer.append(wording.ON_THE_GUIDE)
    faults = sum(it.ending in FAULTS for results in played.values() for it in results)
    origin = (
        f"Knowledge: {'; '.join(made.sources)}, index {made.index}, by {made.embedder}. Checkpoint "
        f"{made.checkpoint}, code {made.code}, on {made.machine}. Games and trials that crashed "
        f"or stalled, and count as they stood: {faults}."
    )
    blocks = [
        "# The headline study",
        *(_plain(sentence) for sentence in answer),
        "![Trials passed and progression, by arm](headline.svg)",
        "## Scenarios that need only monster, armor and weapon pages",
        _by_arm(played[PAGES], SUCCESS),
        "![Trials passed, by the share of pages](coverage.svg)",
        _by_scenario(rows[PAGES]),
        "## Scenarios that need other pages, or memory",
        _by_arm(played[ITEMS], SUCCESS),
        _by_scenario(rows[ITEMS]),
        "## Pages that turned a trial",
        _pages(played[PAGES] + played[ITEMS]),
        "## The edited page",
        _figures(row for row in rows[EDITED] if row.measure == FOLLOWED),
        "## Decision replays",
        _decisions(shares),
        "## Full games",
        _by_arm(played[GAMES], "progression"),
        _figures(
            row for row in rows[GAMES] if "@" in row.metric or row.metric in ("score", "depth")
        ),
        "![Heroes alive, by turn](survival.svg)",
        "## Deaths",
        _table(("arm", "", "games", "share"), _deaths(played[GAMES])),
        _plain(origin),
    ]
    write(folder / SUMMARY, "\n\n".join(blocks) + "\n")
    _draw(folder, played, rows)
    return answer


def _draw(folder: Path, played: dict[str, list[GameResult]], rows: dict[str, list[Row]]) -> None:
    colors = palette((*_IN_THE_PLOT, *(row.arm for row in rows[PAGES])))
    passed = {row.arm: row for row in rows[PAGES] if row.metric == SUCCESS}
    trials = [passed[arm] for arm in _IN_THE_PLOT if arm in passed]
    games = [row for row in rows[GAMES] if row.metric.startswith("progression@")]
    write(folder / "headline.svg", plots.headline_plot(trials, games, colors))
    write(folder / "coverage.svg", plots.dose_plot(dose_curves(played[PAGES], rows[PAGES])))
    write(folder / "survival.svg", plots.survival_plot(survival(played[GAMES]), colors))


def _by_arm(results: Sequence[GameResult], metric: str) -> str:
    ps = {it.arm: wording.p_value(it.p_holm) for it in contrasts(results) if it.metric == metric}
    cells = (wording.cells(row)[1:] for row in compare(results) if row.metric == metric)
    return _table((*wording.HEADINGS[1:], "p (Holm)"), ((*it, ps.get(it[0], "")) for it in cells))


def _by_scenario(rows: Sequence[Row]) -> str:
    arms = [arm for arm in _BY_SCENARIO if any(row.arm == arm for row in rows)]
    found = {(row.metric.partition(":")[2], row.arm): row for row in rows if ":" in row.metric}
    cells = (
        (name, wording.cells(row)[2], *(f"{found[name, it].value.mean:.0%}" for it in arms))
        for (name, arm), row in found.items()
        if arm == arms[0]
    )
    return _table(("scenario", wording.HEADINGS[2], *arms), cells)


def _figures(rows: Iterable[Row]) -> str:
    return _table(wording.HEADINGS, map(wording.cells, rows))


def _pages(trials: Sequence[GameResult]) -> str:
    effects = trial_effects(trials, "on")
    cells = (
        (way, ", ".join(f"{title} ({n})" for title, n in counts.most_common(SHOWN)) or "none")
        for way, counts in (("for the better", effects.helped), ("for the worse", effects.misled))
    )
    return _table(("against off", "page (trials)"), cells)


def _decisions(shares: Sequence[tables.Share]) -> str:
    metrics = "agreement", "agreement_off", "flipped", "flipped_better", "flipped_worse"
    found = {(it.arm, it.metric): wording.figure(it.value, wording.SHARE) for it in shares}
    sizes = {it.arm: f"{it.n} ({it.clusters})" for it in shares}
    cells = ((arm, n, *(found.get((arm, it), "") for it in metrics)) for arm, n in sizes.items())
    return _table(("arm", "n (seeds)", *metrics), cells)


def _deaths(games: Sequence[GameResult]) -> Iterator[tuple[str, ...]]:
    for arm in losses(games):
        for words, causes in (("", arm.killers[:SHOWN]), ("while ", arm.circumstances[:3])):
            for cause in causes:
                share = wording.figure(cause.share, SUCCESS)
                yield arm.arm, words + cause.name, str(cause.games), share


def _table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = (map(_plain, headings), ["---"] * len(headings), *(map(_plain, row) for row in rows))
    return "\n".join(f"| {' | '.join(cells)} |" for cells in lines)


def _plain(text: str) -> str:
    return text.translate(_MARKUP).replace("](", "]\\(")
