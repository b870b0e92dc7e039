"""Tables of formatted figures, which the terminal, HTML, LaTeX and Markdown all show."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from statistics import median
from typing import NamedTuple

from rag_agent.game.milestones import Milestone
from rag_agent.runner.job import GameResult
from rag_eval.analysis.comparison import (
    BASELINE,
    COUNTED,
    FAULTS,
    FEWEST_KINDS,
    MAIN_METRICS,
    SUCCESS,
    TWINS,
    Row,
    TooFew,
    by_arm,
    corrected_ps,
    readable,
)
from rag_eval.analysis.decision_replay import Effect
from rag_eval.analysis.decision_summary import Summary
from rag_eval.analysis.losses import Cause, Losses, killer
from rag_eval.analysis.pairing import Comparison
from rag_eval.analysis.wording import SHARE, bare_mean, figure, p_value
from rag_eval.stats.means import Estimate

SEEDS_SHOWN, KILLERS_SHOWN = 3, 5
FAULTY_SEEDS_SHOWN = 20  # each crash or stall may be a bug of its own
_MINUS = f"minus {BASELINE}"
MILESTONE_NAMES = {
    Milestone.MINETOWN: "Minetown",
    Milestone.MINES_END: "Mines' End",
    Milestone.SOKOBAN: "Sokoban's prize",
    Milestone.MEDUSA: "Past Medusa",
    Milestone.CASTLE: "The Castle",
    Milestone.WISH: "Any wish",
    Milestone.CASTLE_WISH: "A wish at the Castle",
    Milestone.QUEST: "The Quest's Bell",
    Milestone.GEHENNOM: "Gehennom",
    Milestone.INVOCATION: "The invocation",
    Milestone.AMULET: "The Amulet",
    Milestone.PLANES: "The Planes",
    Milestone.ASCENDED: "Ascension",
}


class Table(NamedTuple):
    headings: Sequence[str]
    rows: Sequence[Sequence[str]]
    title: str = ""


def size(row: Row) -> str:
    return f"{row.n} ({row.clusters})" if row.measure in COUNTED else str(row.n)


def means_table(rows: Iterable[Row]) -> Table:
    cells = [
        (
            it.metric,
            it.arm,
            size(it),
            figure(it.shown_value, it.measure),
            figure(it.shown_difference, it.measure, True),
        )
        for it in rows
    ]
    return Table(("metric", "arm", "n (kinds)", "mean [95% interval]", _MINUS), cells)


def tested_table(rows: Sequence[Row]) -> Table:
    """Tabulate the means with their p-values. Give it every arm of a metric."""
    means = means_table(rows)
    ps = corrected_ps(rows)
    cells = [(*it, p_value(ps.get((it[0], it[1])))) for it in means.rows]
    return Table((*means.headings, "p (Holm)"), cells)


def twin_table(rows: Sequence[Row], arms: Sequence[str]) -> Table:
    """Tabulate each scenario's pass rates as `act / refrain`, or whole where it is not split."""
    rates = {(it.metric, it.arm): bare_mean(it) for it in rows if it.measure == SUCCESS}
    wholes = {it.metric: it for it in rows if it.measure == SUCCESS and not it.twin}

    def cell(metric: str, arm: str) -> str:
        twins = [rates.get((f"{metric}/{twin}", arm), "-") for twin in TWINS]
        return " / ".join(twins) if twins != ["-", "-"] else rates.get((metric, arm), "-")

    cells = [
        (metric.removeprefix(SUCCESS)[1:] or "all", size(row), *(cell(metric, it) for it in arms))
        for metric, row in wholes.items()
    ]
    title = "Trials passed where acting is right / where refraining is right"
    return Table(("scenario", "n (kinds)", *arms), cells, title)


def difference_table(found: Comparison) -> Table:
    """Tabulate two arms side by side, with the first minus the second."""
    cells = [
        (
            ours.metric,
            size(ours),
            *map(bare_mean, (ours, theirs)),
            figure(ours.shown_difference, ours.measure, signed=True),
            p_value(ours.p) if ours.metric in MAIN_METRICS else "",
        )
        for ours, theirs in found.metrics.values()
        if ours.metric in (*MAIN_METRICS, f"{SUCCESS}/{ours.twin}", "depth")
    ]
    return Table(("metric", "n (kinds)", "first", "second", "difference", "p"), cells)


def robust_table(rows: Iterable[Row]) -> Table:
    """Tabulate medians and the chance of beating the baseline, leaving out an empty column."""

    def shown(row: Row, name: str) -> Estimate | None:
        return readable(row.robust[name], row.games) if name in row.robust else None

    names = "median", "median_difference", "iqm", "iqm_difference"
    cells = [
        (
            it.metric,
            it.arm,
            *(figure(shown(it, name), it.measure, "difference" in name) for name in names),
            figure(shown(it, "improvement"), SUCCESS),
        )
        for it in rows
        if it.robust
    ]
    typical = "median", _MINUS, "interquartile mean", _MINUS
    headings = "metric", "arm", *typical, f"chance of beating {BASELINE}"
    used = [at for at in range(len(headings)) if any(row[at] for row in cells)]
    return Table([headings[at] for at in used], [[row[at] for at in used] for row in cells])


def decision_tables(summary: Summary, most: int) -> Iterator[Table]:
    """Tabulate a decision replay: its shares, and the passages behind the most flips."""
    shares = []
    for it in summary.shares:
        few = TooFew(it.mean, why=f"needs {FEWEST_KINDS} seeds")
        shares.append((it.metric, figure(few if it.clusters < FEWEST_KINDS else it.value, SHARE)))
    yield Table(("metric", "share [95% interval]"), shares)
    for effect, verb in ((Effect.BETTER, "helped"), (Effect.WORSE, "misled")):
        if top := summary.passages[effect].most_common(most):
            cells = [(it.text, f"{it.title}, {it.source} ({it.licence})", str(n)) for it, n in top]
            yield Table(("passage", "from", "flips"), cells, f"Passages that {verb} most often")


def endings_table(results: Sequence[GameResult]) -> Table:
    cells = []
    for arm, games in by_arm(results).items():
        counts = Counter(game.ending for game in games)
        others = ", ".join(f"{n} {it}" for it, n in counts.most_common() if it not in FAULTS)
        cells.append((arm, str(len(games)), *(str(counts[it]) for it in FAULTS), others))
    return Table(("arm", "games", *FAULTS, "the others"), cells)


def loss_tables(losses: Losses) -> list[Table]:
    """Tabulate an arm's deaths, other endings and wasted turns, leaving out an empty table."""
    waste = [
        (it.verb, f"{it.turns:,}", f"{it.wasted:,}", figure(it.share, SHARE), _seeds(it.seeds))
        for it in losses.waste
    ]
    headings = "verb", "turns", "wasted", "of all turns\n[95% interval]", "worst seeds"
    tables = (
        _causes("Kinds of death", "kind", losses.kinds, "of deaths"),
        _causes("Causes of death", "killer", losses.killers),
        _causes("Helpless at death", "while", losses.circumstances),
        _causes("Crashes, stalls and other endings", "ending", losses.other_endings),
        Table(headings, waste, "Wasted turns"),
    )
    return [table for table in tables if table.rows]


def _causes(title: str, subject: str, causes: Sequence[Cause], whole: str = "share") -> Table:
    """Tabulate endings, with the depth and level at the end: an older run has only the greatest."""
    final = all(game.final_depth is not None for cause in causes for game in cause.games)
    fields = ("final_depth", "final_xp_level") if final else ("depth", "xp_level")
    cells = [
        (
            name,
            str(len(games)),
            figure(share, SHARE),
            *(f"{median(getattr(game, it) for game in games):g}" for it in fields),
            _seeds([game.seed for game in games], games[0].ending in FAULTS),
        )
        for name, games, share in causes
    ]
    when = "median" if final else "median\ngreatest"
    figures = "games", f"{whole}\n[95% interval]", f"{when}\ndepth", f"{when}\nlevel", "seeds"
    return Table((subject, *figures), cells, title)


def ending_words(kind: Cause) -> str:
    """Name a kind of ending's commonest causes: `monsters: ape 2, newt 1 (seeds 4 7 9)`."""
    killers = Counter(killer(game.cause) for game in kind.games)
    named = [f"{name} {n}" for name, n in killers.most_common(KILLERS_SHOWN)]
    named += ["…"] if len(killers) > KILLERS_SHOWN else []
    return f"{kind.name}: {', '.join(named)} (seeds {_seeds([it.seed for it in kind.games])})"


def _seeds(seeds: Sequence[int], faulty: bool = False) -> str:
    return " ".join(map(str, seeds[: FAULTY_SEEDS_SHOWN if faulty else SEEDS_SHOWN]))
