"""Figures in words, the same in the terminal and in the report."""

from collections import Counter
from collections.abc import Sequence
from operator import attrgetter
from statistics import fmean

from rag_agent.arms.registry import EDITING
from rag_agent.defaults import BALROG
from rag_agent.policies.lm.prompting import Mode
from rag_agent.runner.job import GameResult, Retrieval
from rag_agent.runner.manifest import Manifest
from rag_agent.spoilers import guide
from rag_eval.analysis.comparison import (
    BASELINE,
    COUNTED,
    FAULTS,
    FOLLOWED,
    SUCCESS,
    Row,
    compare,
    grouped,
)
from rag_eval.analysis.contrasts import Contrast
from rag_eval.stats.means import Estimate, standard_error

HEADINGS = ("metric", "arm", "n (kinds)", "mean [95% interval]", f"minus {BASELINE}")
TEST_HEADINGS = (
    *("metric", "arm", "mean", f"minus {BASELINE}"),
    *(f"chance of beating {BASELINE}", "p (Holm)"),
)
TYPICAL_HEADINGS = (
    *("metric", "arm", "median", f"minus {BASELINE}"),
    *("interquartile mean", f"minus {BASELINE}"),
)
SHARE, PLAIN = "share", "plain"
# The factor, the decimals and the unit with which each measure is shown.
SCALES = {
    SUCCESS: (100, 0, "%"),
    FOLLOWED: (100, 0, "%"),
    "progression": (100, 1, "%"),
    "depth_progression": (100, 1, "%"),
    "xp_progression": (100, 1, "%"),
    "score": (1, 0, ""),
    "depth": (1, 1, ""),
    SHARE: (100, 1, "%"),
    "steps": (1, 0, ""),
    PLAIN: (1, 2, ""),
}
_FLOOR = "scripted"
_FINDINGS = {
    1: "reading helped",
    0: "this run shows no clear effect of reading",
    -1: "reading hurt",
}
ON_THE_GUIDE = (
    "This run read the field guide, which is written from the game's own data. "
    "It shows that the machinery works, and says nothing about the wiki."
)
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
    compared = row.difference is not None and row.arm != row.baseline
    gap = figure(row.difference, row.measure, signed=True) if row.difference and compared else ""
    n = f"{row.n} ({row.clusters})" if row.measure in COUNTED else str(row.n)
    return row.metric, row.arm, n, figure(row.value, row.measure), gap


def tested_cells(contrast: Contrast) -> tuple[str, ...]:
    return (
        *(contrast.metric, contrast.arm),
        *_with_gap(contrast.bootstrap, contrast.bootstrap_difference, contrast.metric),
        figure(contrast.improvement, SUCCESS) if contrast.improvement else "",
        p_value(contrast.p_holm),
    )


def p_value(p: float | None) -> str:
    return "" if p is None else "<0.001" if p < 0.001 else f"{p:.3f}"


def typical_cells(contrast: Contrast) -> tuple[str, ...]:
    return (
        *(contrast.metric, contrast.arm),
        *_with_gap(contrast.median, contrast.median_difference, contrast.metric),
        *_with_gap(contrast.iqm, contrast.iqm_difference, contrast.metric),
    )


def _with_gap(value: Estimate | None, gap: Estimate | None, measure: str) -> tuple[str, str]:
    return figure(value, measure) if value else "", figure(gap, measure, True) if gap else ""


def answer(results: Sequence[GameResult]) -> list[str]:
    """What retrieval did for each policy, against the better of its `off` and `scripted`."""
    floor = [it.arm for it in results if (it.policy, it.knowledge) == (_FLOOR, BASELINE)][:1]
    sentences = []
    for reading in leading_arms(results):
        rivals = list(dict.fromkeys([reading.baseline, *floor]))
        played = [it for it in results if it.arm in (reading.arm, *rivals)]
        for metric in (SUCCESS, "progression"):
            if sentence := _sentence(played, metric, reading, rivals):
                sentences.append(sentence)
    edits = compare([it for it in results if it.knowledge in ("on", *EDITING)])
    sentences += under_balrog(results)
    return sentences + [
        f"With one fact on a page changed ({row.arm}), the choice followed the page in "
        f"{figure(row.value, FOLLOWED)} of the trials that were passed before (n = {row.n})."
        for row in edits
        if row.metric == FOLLOWED
    ]


def under_balrog(results: Sequence[GameResult]) -> list[str]:
    """Each arm's progression, in the form of BALROG's table."""
    sentences = []
    played = [it for it in results if it.protocol == BALROG]
    for arm, games in grouped(played, attrgetter("arm")).items():
        values = [100 * game.progression for game in games]
        error = f" ± {standard_error(values):.2f} (standard error)" if values[1:] else ""
        sentences.append(
            f"Under BALROG's rules, arm {arm}: progression {fmean(values):.2f}%{error}, "
            f"n = {len(values)}."
        )
    return sentences


def leading_arms(results: Sequence[GameResult]) -> list[GameResult]:
    """A game of the arm that speaks for each policy: `on` in the usual way, or else its first."""
    reading = {it.arm: it for it in results if it.knowledge != BASELINE}
    return [
        min(arms, key=lambda it: (it.knowledge != "on", it.retrieval != Retrieval()))
        for arms in grouped(reading.values(), attrgetter("baseline")).values()
    ]


def _sentence(
    results: Sequence[GameResult], metric: str, reading: GameResult, rivals: Sequence[str]
) -> str | None:
    def rows(baseline: str) -> dict[str, Row]:
        return {row.arm: row for row in compare(results, baseline) if row.metric == metric}

    others = [row for arm, row in rows(reading.baseline).items() if arm in rivals]
    if not others:
        return None
    rival = max(others, key=lambda row: (row.value.mean, row.arm == reading.baseline))
    on = rows(rival.arm).get(reading.arm)
    if not (on and (gap := on.difference)):
        return None
    factor, decimals, unit = SCALES[metric]
    with_, without = (f"{row.value.mean * factor:.{decimals}f}{unit}" for row in (on, rival))
    where = "On the scenarios" if metric == SUCCESS else "In full games"
    which = "" if on.arm == "on" else f" ({on.arm})"
    other = "without" if rival.arm == reading.baseline else f"for {rival.arm}, the better baseline"
    # To have helped, reading must beat both baselines. To have hurt, it must lose to its own.
    own = rows(reading.baseline)[reading.arm].difference or gap
    finding = _FINDINGS[-1 if _sign(own) < 0 else _sign(own) == _sign(gap) == 1]
    return (
        f"{where}, {finding}: {metric} was {with_} with retrieval{which} and {without} "
        f"{other}, a difference of {figure(gap, metric, signed=True)} points (n = {on.n})."
    ) + ("" if own == gap else f" Against {BASELINE} it was {figure(own, metric, signed=True)}.")


def _sign(gap: Estimate) -> int:
    # A few games that happen to agree give an interval of no width, which proves nothing.
    if gap.low is None or gap.high is None or gap.low == gap.high:
        return 0
    return (gap.low > 0) - (gap.high < 0)


def caveats(manifest: Manifest, results: Sequence[GameResult]) -> list[str]:
    notes = []
    if any(source.name == guide.SOURCE.name for source in manifest.sources):
        notes.append(ON_THE_GUIDE)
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
    if invalid := sum(result.invalid_answers for result in results):
        notes.append(f"Invalid answers, none of which became a move: {invalid}.")
    faults = Counter(result.fault for result in results if result.fault)
    return notes + [f"Games that the model ended, by {it}: {n}." for it, n in faults.items()]


def player(manifest: Manifest) -> str:
    part = "as a judge" if manifest.mode == Mode.JUDGE else "choosing"
    return manifest.policy + (f" ({manifest.model}, {part})" if manifest.model else "")
