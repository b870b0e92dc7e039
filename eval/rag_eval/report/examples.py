"""Choose the trials that the report explains, and the decision in each that mattered."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from rag_agent.episode.record import RecordedDecision, read_record, read_start
from rag_agent.runner.job import GameResult
from rag_base.errors import UserError
from rag_eval.analysis.comparison import leading_arms
from rag_eval.analysis.page_effects import changed_trials
from rag_eval.replay.explanation import Basis, Why, quoted, why
from rag_eval.replay.frames import what_was_right

EXAMPLES = 2  # for each scenario, of reading that helped and of reading that hurt


class Example(NamedTuple):
    """A trial that was passed in one arm and failed in the other."""

    on: GameResult
    off: GameResult
    right: str = ""
    decision: int = 1  # its line in the record
    why: Why | None = None  # None if the record is missing or damaged


def examples(results: Sequence[GameResult]) -> list[Example]:
    """Return the first few trials of each scenario that reading helped, and that it hurt."""
    shown: Counter[tuple[str | None, bool | None]] = Counter()
    found = []
    leading = leading_arms(results)
    for on, off in changed_trials(results, leading[0].arm) if leading else ():
        shown[on.scenario, on.success] += 1
        if shown[on.scenario, on.success] <= EXAMPLES:
            found.append(_example(on, off))
    return found


def _example(on: GameResult, off: GameResult) -> Example:
    try:
        start = read_start(record := Path(on.record or ""))
        numbered = enumerate(read_record(record), 1)
        number, decision = max(numbered, key=lambda it: _bearing(it[1], on.subject))
    except (UserError, OSError):
        return Example(on, off)  # the figures do not depend on it, so the page says so and goes on
    said = why(decision, Basis.of(start))
    if cited := not decision.explanation and [quoted(it) for it in decision.passages if it.cited]:
        said = said._replace(others_label="The passages that it cites", others=cited)
    return Example(on, off, what_was_right(start), number, said)


def _bearing(decision: RecordedDecision, subject: str | None) -> tuple[bool, ...]:
    """Rank first a decision that a fact about the trial's subject changed."""
    concluded = decision.explanation.concluded if decision.explanation else ()
    changed, cites = decision.instead_of is not None, any(it.cited for it in decision.passages)
    return any(it.name == subject for it in concluded), changed, cites
