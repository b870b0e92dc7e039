"""Puts figures and findings into words, the same for the terminal and the report."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from statistics import fmean

from rag_agent.defaults import BALROG
from rag_agent.episode.endings import Ending
from rag_agent.policies.lm.prompting import Mode
from rag_agent.runner.job import GameResult
from rag_agent.runner.manifest import Manifest
from rag_agent.spoilers import guide
from rag_base.paths import without_folders
from rag_eval.analysis.comparison import (
    BASELINE,
    FAULTS,
    FEWEST_GAMES,
    FEWEST_KINDS,
    FOLLOWED,
    SUCCESS,
    TWINS,
    Row,
    TooFew,
    by_arm,
    compare,
    index_rivals,
    leading_arms,
)
from rag_eval.stats.means import Estimate, standard_error

SHARE, PLAIN = "share", "plain"
# The factor, the decimals and the unit with which each measure is shown.
SCALES = {
    **dict.fromkeys((SUCCESS, FOLLOWED), (100, 0, "%")),
    **dict.fromkeys((SHARE, "progression", "depth_progression", "xp_progression"), (100, 1, "%")),
    **dict.fromkeys(("score", "steps"), (1, 0, "")),
    "depth": (1, 1, ""),
    PLAIN: (1, 2, ""),
}
ON_THE_GUIDE = (
    "This run read the field guide, which is written from the game's own data. "
    "A result on it shows that the machinery works, and says nothing about the wiki."
)
ENOUGH_GAMES = 100  # for each arm, to detect about 5 points of progression
NO_FULL_GAMES = (
    f"No full game was played. An interval needs {FEWEST_GAMES} in each arm, and a modest effect "
    f"{ENOUGH_GAMES}, which takes hours. To add them to this run:"
)
_TOO_FEW = {
    SUCCESS: f"There are too few trials for an interval. It needs {FEWEST_KINDS} kinds (classes of "
    "monster or items, or else seeds), tried about equally often: raise --pairs, or add scenarios.",
    "progression": f"There are too few full games for an interval. It needs --games {FEWEST_GAMES}"
    f", and a modest effect needs {ENOUGH_GAMES}.",
}


def figure(value: Estimate | None, measure: str, signed: bool = False) -> str:
    """Format an estimate as `91% [82, 100]`, or a difference as `+41 [+27, +54]`."""
    if value is None:
        return ""
    factor, decimals, unit = SCALES[measure]

    def number(amount: float) -> str:
        return f"{amount * factor:{'+' if signed else ''}z.{decimals}f}"

    mean = number(value.mean) + ("" if signed else unit)
    if isinstance(value, TooFew):
        return f"{mean} [{value.why}]"
    if value.low is None or value.high is None:
        return f"{mean} [no interval]"
    if value.low == value.high:
        return f"{mean} [all alike]"
    return f"{mean} [{number(value.low)}, {number(value.high)}]"


def bare_mean(row: Row) -> str:
    return figure(row.value, row.measure).split()[0]


def p_value(p: float | None) -> str:
    return "" if p is None else "<0.001" if p < 0.001 else f"{p:.3f}"


def outcome(trial: GameResult) -> str:
    """Name how a scenario's trial went. A crash is the program's failure, and not the policy's."""
    if trial.ending is Ending.CRASHED:
        return "crashed"
    return "passed" if trial.success else "failed"


def answer(results: Sequence[GameResult]) -> list[str]:
    """Say what retrieval did for each policy, against the better of its `off` and `scripted`."""
    floor = [it.arm for it in results if (it.policy, it.knowledge) == ("scripted", BASELINE)][:1]
    rows = {(row.metric, row.arm): row for row in compare(results)}
    findings = [
        _finding(
            row, [rows[metric, arm] for arm in (row.baseline, *floor) if (metric, arm) in rows]
        )
        for reading in leading_arms(results)
        for metric in (SUCCESS, "progression")
        if (row := rows.get((metric, reading.arm)))
    ]
    edits = [
        f"With one fact on a page changed ({row.arm}), the choice followed the page in "
        f"{figure(row.shown_value, FOLLOWED)} of the trials that were passed before (n = {row.n})."
        for row in rows.values()
        if row.metric == FOLLOWED
    ]
    unread = (_without_a_page(rows.get((SUCCESS, it.arm))) for it in leading_arms(results))
    said = filter(None, (*findings, *unread))
    return [*_between_indexes(results), *said, *under_balrog(results), *edits]


def _without_a_page(on: Row | None) -> str:
    """Say how many of the trials had nothing to read on their subject, and how the rest went."""
    if not (on and (unread := [it for it in on.games if it.subject in it.no_page])):
        return ""
    scenarios = Counter(it.scenario for it in unread).most_common()
    said = (
        f"In {len(unread)} of the {on.n} trials of arm {on.arm}, the index has no page on the "
        f"subject ({', '.join(f'{name} {n}' for name, n in scenarios)}). They are counted."
    )
    rest = replace(on, games=[it for it in on.games if it.subject not in it.no_page])
    if not rest.pairs:
        return said
    gap = figure(rest.shown_difference, SUCCESS, signed=True)
    return f"{said} Without them, the difference from {on.baseline} is {gap} (n = {rest.n})."


def _between_indexes(results: Sequence[GameResult]) -> Iterator[str]:
    """Say how each later index did against the first, in each policy's main arm."""
    arms, leading = by_arm(results), {it.arm for it in leading_arms(results)}
    for arm, first in (it for it in index_rivals(results).items() if it[1] in leading):
        rows = compare(arms[arm] + arms[first], baseline=first)
        found = {(row.metric, row.arm): row for row in rows}
        for metric in (SUCCESS, "progression"):
            if (row := found.get((metric, arm))) and row.pairs:
                yield winner(row, found[metric, first])
        yield from by_twin(rows, arms[arm][:1])


def _finding(on: Row, baselines: Sequence[Row]) -> str | None:
    rival = max(baselines, key=lambda row: row.value.mean, default=None)
    if not (rival and (gap := replace(on, baseline_games=rival.games).shown_difference)):
        return None
    metric, own = on.metric, on.shown_difference or gap
    # To have helped, reading must beat both baselines. To have hurt, it must lose to its own.
    verdict = "this run shows no clear effect of reading"
    if _sign(own) == _sign(gap) == 1:
        verdict = "reading helped"
    elif _sign(own) < 0:
        verdict = "reading hurt"
    with_, without = bare_mean(on), bare_mean(rival)
    which = "" if on.arm == "on" else f" ({on.arm})"
    other = "without" if rival.arm == on.baseline else f"for {rival.arm}, the better baseline"
    return (
        f"{_opening(metric, gap, verdict)}: {metric} was {with_} with retrieval{which} and "
        f"{without} {other}, a difference of {figure(gap, metric, True)} points (n = {on.n})."
    ) + ("" if own == gap else f" Against {BASELINE} it was {figure(own, metric, signed=True)}.")


def winner(first: Row, second: Row) -> str:
    """Say which of two arms did better on a metric."""
    gap = first.shown_difference
    assert gap
    way = ("did worse than", "did not clearly differ from", "did better than")[_sign(gap) + 1]
    names = f" ({first.arm} against {second.arm})" if isinstance(gap, TooFew) else ""
    return (
        f"{_opening(first.metric, gap, f'{first.arm} {way} {second.arm}')}: {first.metric} was "
        f"{bare_mean(first)} against {bare_mean(second)}{names}, a difference of "
        f"{figure(gap, first.measure, signed=True)} points (n = {first.n})."
    )


def _opening(metric: str, gap: Estimate, verdict: str) -> str:
    where = "On the scenarios" if metric == SUCCESS else "In full games"
    return f"{where}, {'there is too little to tell' if isinstance(gap, TooFew) else verdict}"


def by_twin(rows: Sequence[Row], arms: Iterable[GameResult]) -> Iterator[str]:
    """Say for each of these arms in which twin it gained or lost against its baseline."""
    found = {(row.metric, row.arm): row for row in rows}
    for arm in (it.arm for it in arms):
        sentences = [
            f"In trials that call for {words}, {arm} passed {bare_mean(row)} and {row.baseline} "
            f"{bare_mean(found[row.metric, row.baseline])}: "
            f"{figure(row.shown_difference, SUCCESS, signed=True)} (n = {row.n})."
            for twin, words in zip(TWINS, ("acting", "refraining"), strict=True)
            if (row := found.get((f"{SUCCESS}/{twin}", arm))) and row.pairs
        ]
        if sentences:
            yield " ".join(sentences)


def _sign(gap: Estimate) -> int:
    """Return 1 or -1 if the whole interval is on that side of 0, and otherwise 0."""
    # A few games that happen to agree give an interval of no width, which proves nothing.
    if gap.low is None or gap.high is None or gap.low == gap.high:
        return 0
    return (gap.low > 0) - (gap.high < 0)


def under_balrog(results: Sequence[GameResult]) -> list[str]:
    """Give each arm's progression in the form of BALROG's table."""
    sentences = []
    for arm, games in by_arm(it for it in results if it.protocol == BALROG).items():
        values = [100 * game.progression for game in games]
        error = f" ± {standard_error(values):.2f} (standard error)" if values[1:] else ""
        sentences.append(
            f"Under BALROG's rules, arm {arm}: progression {fmean(values):.2f}%{error}, "
            f"n = {len(values)}."
        )
    return sentences


def caveats(manifest: Manifest, results: Sequence[GameResult]) -> list[str]:
    """List what a reader must know before trusting the run's figures."""
    return run_caveats(manifest, len(results)) + game_caveats(results)


def run_caveats(manifest: Manifest, played: int) -> list[str]:
    notes = []
    if any(source.name == guide.SOURCE.name for source in manifest.sources):
        notes.append(ON_THE_GUIDE)
    if played < len(manifest.games):
        notes.append(f"Unfinished: {played} of {len(manifest.games)} games have been played.")
    return notes


def game_caveats(results: Sequence[GameResult]) -> list[str]:
    rows = compare(results)
    few = {it.metric for it in rows if it.metric in _TOO_FEW and isinstance(it.shown_value, TooFew)}
    notes = [note for metric, note in _TOO_FEW.items() if metric in few]
    endings = Counter(result.ending for result in results if result.ending in FAULTS)
    notes += [
        f"Games that {it}, counted with what they had reached: {n}." for it, n in endings.items()
    ]
    if invalid := sum(result.invalid_answers for result in results):
        notes.append(f"Invalid answers of the language model (none became a move): {invalid}.")
    faults = Counter(result.fault for result in results if result.fault)
    return notes + [f"Games that the model ended, by {it}: {n}." for it, n in faults.items()]


def player(manifest: Manifest) -> str:
    """Name a run's policy, with its language model if it has one."""
    part = "as a judge" if manifest.mode == Mode.JUDGE else "choosing"
    return manifest.policy + (f" ({models(manifest)}, {part})" if manifest.model else "")


def models(manifest: Manifest) -> str:
    return ", ".join(map(without_folders, (manifest.model or "").split(", ")))
