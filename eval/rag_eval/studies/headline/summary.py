"""Writes the headline study's answer as Markdown and plots, from its tables alone."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from rag_agent.runner.job import GameResult
from rag_agent.spoilers import guide
from rag_base.atomic import write
from rag_eval.analysis import wording
from rag_eval.analysis.comparison import (
    FAULTS,
    FOLLOWED,
    SUCCESS,
    TWINS,
    Row,
    by_arm,
    compare,
    leading_arms,
    task_of,
)
from rag_eval.analysis.curves import dose_curves, survival
from rag_eval.analysis.decision_summary import Share
from rag_eval.analysis.losses import losses
from rag_eval.analysis.page_effects import trial_effects
from rag_eval.report import plots
from rag_eval.report.drawing import palette
from rag_eval.report.exports import as_markdown
from rag_eval.report.files import check_replaceable
from rag_eval.report.tables import Table, means_table, size, tested_table, twin_table
from rag_eval.studies.headline import tables
from rag_eval.studies.headline.ratios import ratio_table
from rag_eval.studies.headline.tables import (
    EDITED,
    GAMES,
    ITEMS,
    METHODS,
    PAGES,
    PARTS,
    SIMPLER,
    WORDS,
)

SUMMARY, TITLE = "summary.md", "# The headline study"
SHOWN = 6  # rows of a ranking
_RIVALS = "rules", "parser", "memorizer"
_IN_THE_PLOT = "on", "off", "irrelevant", "shuffled", *_RIVALS, "scripted", "oracle"
_BY_SCENARIO = "on", "off", "shuffled", "infobox", "prose", "perfect", *_RIVALS


def check_folder(folder: Path) -> None:
    check_replaceable(folder, [SUMMARY, "headline.svg", "coverage.svg", "survival.svg"], TITLE)


def write_summary(source: Path, folder: Path) -> list[str]:
    """Write the summary and its plots, and return the sentences of the answer."""
    check_folder(folder)
    made = tables.read_provenance(source)
    simpler = [name for name in SIMPLER if (source / f"{name}.csv").exists()]
    played = {name: tables.read_games(source, name) for name in (*PARTS, *simpler)}
    rows = {name: compare(played[name]) for name in PARTS}
    twins = wording.by_twin(rows[PAGES], leading_arms(played[PAGES]))
    answer = [*wording.answer(played[PAGES]), *twins, *wording.answer(played[GAMES])]
    if any(name.startswith(guide.SOURCE.name) for name in made.sources):
        answer.append(wording.ON_THE_GUIDE)
    faults = sum(it.ending in FAULTS for results in played.values() for it in results)
    origin = (
        f"Knowledge: {'; '.join(made.sources)}, index {made.index}, by {made.embedder}. Checkpoint "
        f"{made.checkpoint}, code {made.code}, on {made.machine}. Games and trials that crashed "
        f"or stalled, and count as they stood: {faults}."
    )
    more = [it for it in rows[GAMES] if "@" in it.metric or it.metric in ("score", "depth")]
    blocks: list[Table | str] = [
        TITLE,
        *map(as_markdown, answer),
        "![Trials passed and progression, by arm](headline.svg)",
        "## Scenarios that need only monster, armor and weapon pages",
        _by_arm(rows[PAGES], SUCCESS),
        "![Trials passed, by the share of pages](coverage.svg)",
        _by_scenario(rows[PAGES]),
        *_by_twin(rows[PAGES]),
        *_by_split(rows[PAGES]),
        *(("### Simpler baselines", _simpler(played)) if simpler else ()),
        "## Scenarios that need other pages, or memory",
        _by_arm(rows[ITEMS], SUCCESS),
        _by_scenario(rows[ITEMS]),
        *_by_twin(rows[ITEMS]),
        "## Pages that turned a trial",
        _pages(played[PAGES] + played[ITEMS]),
        "## The edited page",
        means_table(it for it in rows[EDITED] if it.measure == FOLLOWED),
        "## Decision replays",
        _decisions(tables.read_rows(source / tables.DECISIONS, Share.model_validate)),
        "## Full games",
        _by_arm(rows[GAMES], "progression"),
        means_table(more),
        ratio_table(played[GAMES]),
        "![Heroes alive, by turn](survival.svg)",
        "## Deaths",
        _deaths(played[GAMES]),
        as_markdown(origin),
    ]
    text = "\n\n".join(as_markdown(it) if isinstance(it, Table) else it for it in blocks)
    write(folder / SUMMARY, text + "\n")

    passed = {row.arm: row for row in rows[PAGES] if row.metric == SUCCESS}
    trials = [passed[arm] for arm in _IN_THE_PLOT if arm in passed]
    colors = palette(row.arm for row in trials + rows[GAMES])
    games = [row for row in rows[GAMES] if row.metric.startswith("progression@")]
    write(folder / "headline.svg", plots.headline_plot(trials, games, colors))
    write(folder / "coverage.svg", plots.dose_plot(dose_curves(rows[PAGES])))
    write(folder / "survival.svg", plots.survival_plot(survival(played[GAMES]), colors))
    return answer


def _by_arm(rows: Sequence[Row], metric: str) -> Table:
    table = tested_table([row for row in rows if row.metric == metric])
    return Table(table.headings[1:], [cells[1:] for cells in table.rows])


def _shown_arms(rows: Sequence[Row]) -> list[str]:
    return [arm for arm in _BY_SCENARIO if any(row.arm == arm for row in rows)]


def _by_twin(rows: Sequence[Row]) -> list[Table | str]:
    twins = twin_table(rows, _shown_arms(rows))
    pooled = means_table(row for row in rows if row.metric == f"{SUCCESS}/{row.twin}")
    return [f"### {twins.title}", twins, pooled]


def _by_split(rows: Sequence[Row]) -> list[Table | str]:
    arms = "on", "off", "memorizer"
    table = means_table(row for row in rows if "@" in row.metric and row.arm in arms)
    return ["### Held-out subjects, and those seen in training or tuning", table] * bool(table.rows)


def _simpler(played: Mapping[str, Sequence[GameResult]]) -> Table:
    """Set each baseline beside `on`, in the trials that both played."""
    arms = by_arm(played.get(METHODS, ())) | {WORDS: played.get(WORDS, ())}
    cells = []
    for name, trials in arms.items():
        tasks = set(map(task_of, trials))
        ours = [it for it in played[PAGES] if it.arm == "on" and task_of(it) in tasks]
        theirs = [it.model_copy(update={"arm": name}) for it in trials]
        rows = {(it.metric, it.arm): it for it in compare(ours + theirs, baseline=name)}
        for twin in ("", *TWINS):
            metric = f"{SUCCESS}/{twin}".rstrip("/")
            if on := rows.get((metric, "on")):
                passed = wording.figure(rows[metric, name].shown_value, SUCCESS)
                gap = wording.figure(on.shown_difference, SUCCESS, signed=True)
                cells.append((name, twin or "both", size(on), passed, wording.bare_mean(on), gap))
    return Table(("baseline", "twin", "n (kinds)", "passed", "on", "on minus it"), cells)


def _by_scenario(rows: Sequence[Row]) -> Table:
    arms, wholes = _shown_arms(rows), (row for row in rows if ":" in row.metric and not row.twin)
    found = {(row.metric.partition(":")[2], row.arm): row for row in wholes}
    cells = [
        (name, size(row), *(f"{found[name, it].value.mean:.0%}" for it in arms))
        for (name, arm), row in found.items()
        if arm == arms[0]
    ]
    return Table(("scenario", "n (kinds)", *arms), cells)


def _pages(trials: Sequence[GameResult]) -> Table:
    effects = trial_effects(trials, "on")
    cells = [
        (way, ", ".join(f"{title} ({n})" for title, n in counts.most_common(SHOWN)) or "none")
        for way, counts in (("for the better", effects.helped), ("for the worse", effects.misled))
    ]
    return Table(("against off", "page (trials)"), cells)


def _decisions(shares: Sequence[Share]) -> Table:
    metrics = "agreement", "agreement_off", "flipped", "flipped_better", "flipped_worse"
    found = {(it.arm, it.metric): wording.figure(it.value, wording.SHARE) for it in shares}
    sizes = {it.arm: f"{it.n} ({it.clusters})" for it in shares}
    cells = [(arm, n, *(found.get((arm, it), "") for it in metrics)) for arm, n in sizes.items()]
    return Table(("arm", "n (seeds)", *metrics), cells)


def _deaths(games: Sequence[GameResult]) -> Table:
    cells = [
        (lost.arm, words + cause.name, str(len(cause.games)), wording.figure(cause.share, SUCCESS))
        for lost in losses(games)
        for words, causes in (("", lost.killers[:SHOWN]), ("while ", lost.circumstances[:3]))
        for cause in causes
    ]
    return Table(("arm", "", "games", "share"), cells)
