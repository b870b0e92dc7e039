"""Figures in words, the same in the terminal and in the report."""

from collections import Counter
from collections.abc import Sequence

from rag_agent.runner.job import GameResult
from rag_agent.runner.manifest import Manifest
from rag_agent.spoilers import guide
from rag_eval.comparison import BASELINE, FAULTS, SUCCESS, Row, compare
from rag_eval.contrasts import Contrast
from rag_eval.statistics import Estimate

HEADINGS = ("metric", "arm", "n (kinds)", "mean [95% interval]", f"minus {BASELINE}")
CONTRAST_HEADINGS = (
    *("metric", "arm", "median", f"minus {BASELINE}", "interquartile mean", f"minus {BASELINE}"),
    *(f"chance of beating {BASELINE}", "p (Holm)"),
)
SHARE = "share"
# The factor, the decimals and the unit with which each measure is shown.
SCALES = {
    SUCCESS: (100, 0, "%"),
    "progression": (100, 1, "%"),
    "depth_progression": (100, 1, "%"),
    "xp_progression": (100, 1, "%"),
    "score": (1, 0, ""),
    "depth": (1, 1, ""),
    SHARE: (100, 1, "%"),
    "steps": (1, 0, ""),
    "megabytes": (1, 2, ""),
}
_FLOOR = "scripted"
FEW_GAMES = 20  # below this, scores are too skewed for their intervals to hold


def figure(value: Estimate, measure: str, signed: bool = False) -> str:
    factor, decimals, unit = SCALES[measure]

    def number(amount: float) -> str:
        return f"{amount * factor:{'+' if signed else ''}z.{decimals}f}"

    mean = number(value.mean) + ("" if signed else unit)
    if value.low is None or value.high is None:
        return f"{mean} [no interval]"
    if value.low == value.high:
        return f"{mean} [all alike]"
    return f"{mean} [{number(value.low)}, {number(value.high)}]"


def cells(row: Row) -> tuple[str, ...]:
    compared = row.difference is not None and row.arm != BASELINE
    gap = figure(row.difference, row.measure, signed=True) if row.difference and compared else ""
    n = f"{row.n} ({row.clusters})" if row.measure == SUCCESS else str(row.n)
    return row.metric, row.arm, n, figure(row.value, row.measure), gap


def contrast_cells(contrast: Contrast) -> tuple[str, ...]:
    def shown(value: Estimate | None, measure: str = contrast.metric, signed: bool = False) -> str:
        return figure(value, measure, signed) if value else ""

    p = contrast.p_holm
    return (
        *(contrast.metric, contrast.arm),
        *(shown(contrast.median), shown(contrast.median_difference, signed=True)),
        *(shown(contrast.iqm), shown(contrast.iqm_difference, signed=True)),
        shown(contrast.improvement, SUCCESS),
        "" if p is None else "<0.001" if p < 0.001 else f"{p:.3f}",
    )


def answer(results: Sequence[GameResult]) -> list[str]:
    """What retrieval did, against the better of `off` and `scripted`."""
    rows = {(row.metric, row.arm): row for row in compare(results)}
    sentences = []
    for metric, subject in ((SUCCESS, "On the scenarios"), ("progression", "In full games")):
        rivals = [rows[metric, arm] for arm in (BASELINE, _FLOOR) if (metric, arm) in rows]
        if (metric, "on") not in rows or not rivals:
            continue
        rival = max(rivals, key=lambda row: row.value.mean)
        on = next(r for r in compare(results, rival.arm) if (r.metric, r.arm) == (metric, "on"))
        if gap := on.difference:
            factor, decimals, unit = SCALES[metric]
            with_, without = (f"{r.value.mean * factor:.{decimals}f}{unit}" for r in (on, rival))
            other = "without" if rival.arm == BASELINE else f"for {rival.arm}, the better baseline"
            sentences.append(
                f"{subject}, {_finding(gap)}: {metric} was {with_} with retrieval and {without} "
                f"{other}, a difference of {figure(gap, metric, signed=True)} points (n = {on.n})."
            )
    return sentences


def _finding(gap: Estimate) -> str:
    # A few games that happen to agree give an interval of no width, which proves nothing.
    if gap.low is None or gap.high is None or gap.low == gap.high or gap.low <= 0 <= gap.high:
        return "this run shows no clear effect of reading"
    return "reading helped" if gap.low > 0 else "reading hurt"


def caveats(manifest: Manifest, results: Sequence[GameResult]) -> list[str]:
    notes = []
    if any(source.name == guide.SOURCE.name for source in manifest.sources):
        notes.append(
            "This run read the field guide, which is written from the game's own data. "
            "It shows that the machinery works, and says nothing about the wiki."
        )
    if len(results) < len(manifest.games):
        notes.append(f"Unfinished: {len(results)} of {len(manifest.games)} games have been played.")
    games = Counter(result.arm for result in results if not result.scenario)
    if games and max(games.values()) < FEW_GAMES:
        notes.append("So few full games show only that the policy plays. For more, use --games.")
    endings = Counter(result.ending for result in results)
    notes += [
        f"Games that {ending}, and count as they stood: {endings[ending]}."
        for ending in FAULTS
        if endings[ending]
    ]
    return notes


def player(manifest: Manifest) -> str:
    return manifest.policy + (f" ({manifest.model}, as a judge)" if manifest.model else "")
