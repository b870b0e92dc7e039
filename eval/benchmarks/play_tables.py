"""Formats the benchmark of play as Markdown."""

from collections import Counter
from collections.abc import Mapping, Sequence
from math import inf

from benchmarks.figures import markdown, slope
from rag_agent.episode.endings import Ending
from rag_agent.episode.episode import LAP_STEPS
from rag_agent.game.characters import ROLES
from rag_agent.runner.job import GameResult
from rag_eval.analysis.comparison import FAULTS, by_arm, compare
from rag_eval.analysis.funnel import turns_of
from rag_eval.analysis.losses import HUNGER, kind_of_ending
from rag_eval.analysis.wording import PLAIN, SHARE, figure
from rag_eval.report.tables import MILESTONE_NAMES
from rag_eval.stats.means import proportion, ratio

POLICIES = CEILING, FLOOR = "oracle", "scripted"
WARM_UP_GAMES = 3  # a worker's caches fill during its first games, which is no leak
_MEANS = {
    "progression": "Mean progression",
    "depth_progression": "by depth alone",
    "xp_progression": "by experience alone",
}


def strength(played: Mapping[str, Sequence[GameResult]], max_steps: int) -> str:
    """Compare the policies. `played` has the games of both, by character."""
    rows = []
    for character, games in played.items():
        found = {(row.metric, row.arm): row for row in compare(games, FLOOR)}
        lead = f"`{character}`", str(len(games) // len(POLICIES))
        for metric, label in _MEANS.items():
            gap = found[metric, CEILING].difference
            means = (figure(found[metric, policy].value, metric) for policy in POLICIES)
            rows.append((*lead, label, *means, figure(gap, metric, signed=True)))
            lead = "", ""
        ours, theirs = (found["score", policy].robust for policy in POLICIES)
        medians = (figure(it["median"], "score") for it in (ours, theirs))
        difference = figure(ours["median_difference"], "score", signed=True)
        rows.append((*lead, "Median score", *medians, difference))
    headings = "Character", "n", "Measure", f"`{CEILING}`", f"`{FLOOR}`", "Paired difference"
    note = f"{_seeds(next(iter(played.values())))}, at most {max_steps:,} steps a game."
    return _section("Strength", note, markdown(headings, rows))


def milestones(played: Mapping[str, Sequence[GameResult]]) -> str:
    """Tabulate how far each character got under each policy, and what stopped or slowed it."""
    columns = {
        f"`{character}`, `{policy}`": _milestone_cells(games)
        for character, both in played.items()
        for policy, games in by_arm(both).items()
    }
    rows = ((it, *(cells[it] for cells in columns.values())) for it in next(iter(columns.values())))
    note = "The same games. Milestones can be skipped, so each share is of all games."
    return _section("Milestones", note, markdown(("Measure", *columns), rows))


def _milestone_cells(games: Sequence[GameResult]) -> dict[str, str]:
    def share(hits: int, total: int, none: str = "") -> str:
        return f"{figure(proportion(hits, total), SHARE)}, {hits} of {total}" if total else none

    recorded = [game for game in games if game.milestone_turns is not None]
    cells = {
        name: share(len(turns_of(milestone, recorded)), len(recorded), "not recorded")
        for milestone, name in MILESTONE_NAMES.items()
    }
    deaths = [kind_of_ending(game) for game in games if game.ending is Ending.DIED]
    cells["Deaths from hunger"] = share(deaths.count(HUNGER), len(deaths), "no deaths")
    for fault in FAULTS:
        cells[fault.capitalize()] = share(sum(game.ending is fault for game in games), len(games))
    return cells | {label: f"{rate}, n = {n}" for label, n, rate in _early_and_late(games)}


def _early_and_late(games: Sequence[GameResult]) -> list[tuple[str, str, str]]:
    """Give rows for the speed at the start and at the end of the games that were long enough."""
    # A worker's first game also loads the compiled map code.
    warm = (game.footprint for game in games if game.footprint and game.footprint.games > 1)
    laps = [it.lap_seconds for it in warm if it.lap_seconds]
    rows = []
    for at, when in enumerate(("first", "last")):
        rate = ratio([LAP_STEPS] * len(laps), [it[at] for it in laps], (0, inf)) if laps else None
        label = f"Steps a second in a game's {when} {LAP_STEPS:,}"
        rows.append((label, str(len(laps)), figure(rate, "steps") or "too few games"))
    return rows


def robustness(games: Sequence[GameResult]) -> str:
    faults = [game for game in games if game.ending in FAULTS]
    endings = Counter(game.ending for game in faults)
    share = figure(proportion(len(faults), len(games)), SHARE)
    totals = str(len(games)), *(str(endings[ending]) for ending in FAULTS), share
    played, failed = Counter(map(_role, games)), Counter(map(_role, faults))
    return _section(
        "Robustness",
        f"`{CEILING}` as `@`. {_seeds(games)}.",
        markdown(("n", "Crashed", "Stalled", "Share of either"), [totals]),
        markdown(
            ("Role", "Games", "Crashed or stalled"),
            (
                (role, str(played[role]), str(failed[role]))
                for role in dict.fromkeys([*ROLES, *played])
            ),
        ),
    )


def speed(games: Sequence[GameResult]) -> str:
    """Tabulate speed and memory, leaving out a game whose process died."""
    timed = [game for game in games if game.footprint]
    sizes = [game.footprint for game in games if game.footprint]
    if not timed:
        return _section("Speed and memory", "Every game's process died.")
    rate = ratio([game.steps for game in timed], [game.seconds for game in timed])
    # By the worker's own count, which starts again when the benchmark is resumed.
    warm = [size for size in sizes if size.games > WARM_UP_GAMES]
    growth = "too few games"
    if len({size.games for size in warm}) > 2:
        found = slope([size.games for size in warm], [size.resident_mb for size in warm])
        growth = figure(found, PLAIN, signed=True)
    rows = (
        ("Steps a second, record writing included", str(len(timed)), figure(rate, "steps")),
        *_early_and_late(games),
        ("Peak resident memory, MB", str(len(sizes)), f"{max(s.peak_mb for s in sizes):.0f}"),
        (f"Growth after the first {WARM_UP_GAMES} games, MB a game", str(len(warm)), growth),
    )
    after = ", ".join(f"{size.resident_mb:.0f}" for size in sizes)
    return _section(
        "Speed and memory",
        f"`{CEILING}` as `@`, in one worker. {_seeds(games)}.",
        markdown(("Measure", "n", "Value"), rows),
        f"Resident memory after each game, in MB: {after}.",
    )


def _role(game: GameResult) -> str:
    """Name the role, counting a Cavewoman as a caveman and an early crash as unknown."""
    return next((role for role in ROLES if role[:3] == game.role[:3].lower()), "unknown")


def _seeds(games: Sequence[GameResult]) -> str:
    return f"Seeds {min(game.seed for game in games):,} to {max(game.seed for game in games):,}"


def _section(title: str, *paragraphs: str) -> str:
    return "\n\n".join((f"### {title}", *paragraphs)) + "\n"
