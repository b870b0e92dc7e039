"""The pages that helped and misled most."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from pydantic import ValidationError

from rag_agent.runner.job import GameResult
from rag_base.errors import UserError
from rag_eval.analysis.comparison import task_of
from rag_eval.analysis.decision_replay import Effect, Flip
from rag_eval.analysis.wording import leading_arms


@dataclass(frozen=True, slots=True)
class PageEffects:
    origin: str  # an arm, or a decision replay
    unit: str
    helped: Counter[str] = field(default_factory=Counter)  # by title
    misled: Counter[str] = field(default_factory=Counter)


def turned(results: Sequence[GameResult], arm: str) -> Iterator[tuple[GameResult, GameResult]]:
    """The arm's trials that ended otherwise than its baseline's, each with the baseline's."""
    trials = {(it.arm, task_of(it)): it for it in results if it.scenario}
    for trial in (it for it in trials.values() if it.arm == arm):
        unread = trials.get((trial.baseline, task_of(trial)))
        if unread and unread.success != trial.success:
            yield trial, unread


def page_effects(results: Sequence[GameResult], flips: Path) -> list[PageEffects]:
    """A full game's outcome cannot be laid to a page, so those speak only through their flips."""
    found = [trial_effects(results, it.arm) for it in leading_arms(results)]
    found += map(_of_flips, sorted(flips.glob("[!.]*.jsonl")))
    return [effects for effects in found if effects.helped or effects.misled]


def trial_effects(results: Sequence[GameResult], arm: str) -> PageEffects:
    effects = PageEffects(f"arm {arm}", "trials")
    for trial, _ in turned(results, arm):
        (effects.helped if trial.success else effects.misled).update(list(trial.pages))
    return effects


def _of_flips(path: Path) -> PageEffects:
    effects = PageEffects(f"decision replay {path.stem}", "decisions")
    counts = {Effect.BETTER: effects.helped, Effect.WORSE: effects.misled}
    try:
        with path.open("rb") as lines:
            for flip in map(Flip.model_validate_json, lines):
                if flip.effect in counts:
                    counts[flip.effect].update({line.title: 1 for line in flip.passages})
    except ValidationError as error:
        raise UserError(f"{path} is damaged. Delete it, or run `decisions` again.") from error
    return effects
