"""Sums up how well facts were read, for `facts --check` and for the report."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from rag_agent.episode.record import RecordedAnswer, read_answers
from rag_agent.facts.fact import FACTS, MONSTER, Fact
from rag_agent.runner.check import Checked, Outcome, check_recorded, class_of, sort_of, worst_first
from rag_agent.runner.job import GameResult
from rag_base.errors import UserError
from rag_eval.analysis.comparison import by_arm, leading_arms
from rag_eval.report.tables import Table

RECORD_BYTES = 10_000_000  # for each arm, as stored: they take about a second to read
CAUTION = (
    "A difference may be the page's and not the reader's: a page can be mistaken, or describe "
    "another version than 3.6.7. Its passage shows which."
)


class ArmReading(NamedTuple):
    """What the games of one arm read, beside the game's own values."""

    arm: str
    games: int
    rows: list[Checked]
    met: Counter[str]  # the games in which the policy asked about each thing
    no_page: set[str]

    @property
    def wrong(self) -> list[Checked]:
        return wrong_answers(self.rows)

    def gap_tables(self) -> list[Table]:
        """Rank the things with no page, and those whose page omits a hazard, a use or a figure."""
        omitted = defaultdict(list)
        for row in worst_first(self.rows):
            if row.outcome is Outcome.SILENT and row.truth and row.misleads:
                omitted[row.name].append(row.fact.name)
        ranked = sorted(self.met.items(), key=lambda it: (-it[1], it[0]))
        missing = [(it, str(n), class_of(it)) for it, n in ranked if it in self.no_page]
        silent = [(it, str(n), ", ".join(omitted[it])) for it, n in ranked if it in omitted]
        tables = (
            Table(("thing", "games", "class"), missing, "Met most often with no page"),
            Table(("thing", "games", "not stated"), silent, "Met most often with a silent page"),
        )
        return [table for table in tables if table.rows]


def arm_readings(results: Sequence[GameResult]) -> list[ArmReading]:
    """Check each policy's main arm, if it reads the index as it is."""
    arms = by_arm(results)
    found = (_read(arms[it.arm]) for it in leading_arms(results) if it.knowledge == "on")
    return [reading for reading in found if reading.rows]


def _read(games: Sequence[GameResult]) -> ArmReading:
    """Gather answers from the records that add a thing, while the budget lasts.

    An answer is the same in every game. Trials come first since they are small, then the games
    that met the most.
    """
    met = Counter(name for game in games for name in game.asked_about)
    no_page = {name for game in games for name in game.no_page}
    answers: dict[tuple[str, str], RecordedAnswer] = {}
    seen, left = set(no_page), RECORD_BYTES
    for game in sorted(games, key=lambda it: (not it.scenario, -len(it.asked_about))):
        if not game.record or (game.asked_about and seen.issuperset(game.asked_about)):
            continue
        try:
            # The first is read at any size, or a run of long games would show nothing.
            if (size := Path(game.record).stat().st_size) > left and left < RECORD_BYTES:
                continue
            left -= size
            read = {(it.name, it.fact): it for it in read_answers(Path(game.record))}
        except (UserError, OSError):
            continue  # the page says how many things were checked
        answers |= read
        seen.update(game.asked_about)
        if not game.asked_about:  # it is from a run that did not list them
            met.update({name for name, _ in read})
    return ArmReading(
        games[0].arm, len(games), check_recorded(answers.values(), no_page), met, no_page
    )


def summary(rows: Sequence[Checked]) -> Iterator[str]:
    """Say how many answers are right, and which harms that kill were not found."""
    counts, named = Counter(row.outcome for row in rows), len({row.name for row in rows})
    right, wrong, no_page, silent = (counts[outcome] for outcome in Outcome)
    share = f" ({right / (right + wrong):.1%} of those answered)" if right + wrong else ""
    harmless = sum(row.outcome is Outcome.SILENT and not row.misleads for row in rows)
    yield (
        f"Of {len(rows):,} facts about {f'{named:,} things' if named > 1 else rows[0].name}, "
        f"{right:,} are read right{share}, {wrong:,} wrong, and {no_page + silent:,} are unknown: "
        f"{no_page:,} with no page, and {silent:,} on which the page is silent."
        + f" For {harmless:,} of the last, the prior that is assumed is right."
        * bool(harmless)
    )
    if deadly := [row for row in rows if row.kills]:
        missed = {
            outcome: dict.fromkeys(row.name for row in deadly if row.outcome is outcome)
            for outcome in (Outcome.WRONG, Outcome.SILENT, Outcome.NO_PAGE)
        }
        every = {row.name for row in deadly}
        yield (
            f"Things that kill or ruin a hero who eats or strikes them: {len(every)}, of which the "
            f"agent is fully warned of {len(every.difference(*missed.values()))}."
        ) + "".join(f" {it.capitalize()}: {', '.join(missed[it])}." for it in missed if missed[it])


def fact_tables(rows: Iterable[Checked]) -> Iterator[Table]:
    """Count each fact's outcomes, for monsters and for items."""
    groups: dict[tuple[bool, Fact], list[Checked]] = defaultdict(list)
    for row in rows:
        groups[sort_of(row.name) == MONSTER, row.fact].append(row)
    for title, alive in (("Monsters", True), ("Items", False)):
        if cells := [_counts(it, groups[alive, it]) for it in FACTS if (alive, it) in groups]:
            yield Table(("fact", *Outcome, "true yeses found"), cells, title)


def _counts(fact: Fact, rows: Sequence[Checked]) -> tuple[str, ...]:
    counts = Counter(row.outcome for row in rows)
    yeses = [row.outcome is Outcome.RIGHT for row in rows if row.is_yes]
    found = f"{sum(yeses)} of {len(yeses)}" if yeses else ""
    return fact.name, *(str(counts[outcome]) for outcome in Outcome), found


def wrong_answers(rows: Iterable[Checked]) -> list[Checked]:
    return worst_first(row for row in rows if row.outcome is Outcome.WRONG)


def difference(row: Checked) -> str:
    """Put a wrong answer into words: "newt, speed: read 9, but the game has 6"."""
    return (
        f"{row.name}, {row.fact.name}: read {row.fact.show(row.value)}, but the game has "
        f"{row.fact.show(row.truth)}{' (this harm kills)' * row.kills}"
    )
