"""Counts how often each wiki page changed a trial or a decision, for better or worse."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from rag_agent.episode.endings import Ending
from rag_agent.episode.record import read_record
from rag_agent.runner.job import GameResult
from rag_base.errors import UserError
from rag_eval.analysis.comparison import SUCCESS, compare, leading_arms
from rag_eval.analysis.decision_replay import Effect
from rag_eval.analysis.decision_summary import read_flips


class PageEffects(NamedTuple):
    origin: str  # an arm, or a decision replay
    unit: str
    helped: Counter[str]  # by title
    misled: Counter[str]
    urls: dict[str, str]


def changed_trials(results: Sequence[GameResult], arm: str) -> list[tuple[GameResult, GameResult]]:
    """Pair the arm's trials with its baseline's, where one passed and the other failed."""
    return [
        (ours, theirs)
        for row in compare(results)
        if (row.metric, row.arm) == (SUCCESS, arm)
        for ours, theirs in row.pairs
        if ours.success != theirs.success and Ending.CRASHED not in (ours.ending, theirs.ending)
    ]


def page_effects(results: Sequence[GameResult], flips: Path) -> list[PageEffects]:
    """Count pages in trials and in decision replays. No one page decides a full game."""
    found = [trial_effects(results, it.arm) for it in leading_arms(results)]
    for effects in found:
        _find_urls(effects, results)
    found += map(_flip_effects, sorted(flips.glob("[!.]*.jsonl")))
    return [effects for effects in found if effects.helped or effects.misled]


def trial_effects(results: Sequence[GameResult], arm: str) -> PageEffects:
    effects = PageEffects(f"arm {arm}", "trials", Counter(), Counter(), {})
    for trial, _ in changed_trials(results, arm):
        (effects.helped if trial.success else effects.misled).update(list(trial.pages))
    return effects


def _find_urls(effects: PageEffects, results: Sequence[GameResult]) -> None:
    """Take each page's address from the first record that cites it."""
    wanted = {*effects.helped, *effects.misled}
    for trial in (it for it in results if it.scenario and it.record):
        if not wanted.isdisjoint(trial.pages):
            with suppress(UserError, OSError):  # its pages are then shown with no link
                for decision in read_record(Path(trial.record or "")):
                    effects.urls.update({it.title: it.url for it in decision.passages if it.cited})
            wanted -= effects.urls.keys()


def _flip_effects(path: Path) -> PageEffects:
    counts: dict[Effect, Counter[str]] = {effect: Counter() for effect in Effect}
    urls: dict[str, str] = {}
    for flip in read_flips(path):
        urls |= {line.title: line.url for line in flip.passages}
        counts[flip.effect].update({line.title: 1 for line in flip.passages})
    origin = f"decision replay {path.stem}"
    return PageEffects(origin, "decisions", counts[Effect.BETTER], counts[Effect.WORSE], urls)
