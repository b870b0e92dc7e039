"""Check a run's explanations: take the cited passages away from the index's, and decide again.

Nothing of the explainer is used but what a page shows. The policy is new, and reads the index.
"""

import random
import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from copy import copy
from pathlib import Path
from typing import Annotated, NamedTuple

from typer import Argument, Exit, Option

from benchmarks.figures import markdown, share
from rag_agent.episode.record import RecordedDecision, read_record, read_start
from rag_agent.episode.replay import replay_options
from rag_agent.facts.fact import Lines, Query
from rag_agent.facts.facts import Facts
from rag_agent.facts.knowledge import Knowledge
from rag_agent.policies.policy import tell_taken
from rag_agent.runner.explaining import explain
from rag_agent.runner.job import Job
from rag_agent.runner.resources import Resources
from rag_agent.runner.run import Run
from rag_base.errors import UserError
from rag_eval.replay.explanation import Basis, why

TARGET = 0.95
Quote = tuple[str, str]  # a title and a text
_STOP = r"[.!?][\"')\]”]*"


class Checked(NamedTuple):
    in_trial: bool
    cited: list[Quote]
    first_changes: bool  # the choice, when only the first citation is taken away
    all_change: bool
    any_one_changes: bool  # of all the passages read for the decision, cited or not


class _Lacking:
    def __init__(self, knowledge: Knowledge, gone: Collection[Quote]) -> None:
        self._knowledge, self._gone, self.kinds = knowledge, gone, knowledge.kinds

    def lines(self, query: Query) -> Lines:
        found = self._knowledge.lines(query)
        return tuple(it for it in found if (it.title, it.text) not in self._gone)


def draw(run: Run, count: int) -> dict[Path, set[int]]:
    """Draw changed decisions of the arm `on`, half from trials and half from full games."""
    pools: dict[bool, list[tuple[Path, int]]] = defaultdict(list)
    for game in (it for it in run.results() if it.knowledge == "on" and it.record):
        explain(record := Path(game.record or ""))
        changed = (at for at, it in enumerate(read_record(record)) if it.instead_of is not None)
        pools[bool(game.scenario)] += [(record, at) for at in changed]
    drawn = defaultdict(set)
    for in_trial, wanted in ((True, count // 2), (False, count - count // 2)):
        if len(pools[in_trial]) < wanted:
            kind = "--pairs" if in_trial else "--games"
            raise UserError(f"The run has too few changed decisions. Play it with more {kind}.")
        for record, at in random.Random(0).sample(pools[in_trial], wanted):
            drawn[record].add(at)
    return drawn


def check(record: Path, wanted: Collection[int], resources: Resources) -> Iterator[Checked]:
    job = Job.model_validate(read_start(record).settings)
    policy, facts = resources.policy(job), resources.facts(job)
    steps = zip(range(max(wanted) + 1), replay_options(record), strict=False)
    for at, (decision, situation, options, taken) in steps:

        def changes(gone: Collection[Quote]) -> bool:
            less = Facts(_Lacking(facts.knowledge, gone), facts.reader).about(situation)  # noqa: B023
            return options[copy(policy).choose(situation, options, less).index] is not taken  # noqa: B023

        if at in wanted:
            if changes([]):
                raise UserError(f"{record.name} is not played again as it was. Give its --index.")
            cited = _cited(decision)
            first = changes(cited[:1])
            read = {(it.title, it.text) for it in decision.passages_read()}
            alone = first or any(changes([it]) for it in read)
            yield Checked(bool(job.scenario), cited, first, changes(cited), alone)
        policy.choose(situation, options, facts.about(situation))
        if taken:
            tell_taken(policy, taken, situation)


def _cited(decision: RecordedDecision) -> list[Quote]:
    shown = why(decision, Basis.TESTED)
    return [(str(it["title"]), str(it["text"])) for it in (shown.source, *shown.others) if it]


def is_whole(text: str, page: str) -> bool:
    """Say whether a text is whole sentences or a whole row of a page, after any context."""
    if text.endswith((",", ";", ":")):
        return False
    end = r"(?: |$)" if re.search(f"{_STOP}$", text) else "$"
    starts = [0, *(it.end() for it in re.finditer(f"(?:{_STOP}|:) ", text))]
    whole = (rf"(?:^|{_STOP} ){re.escape(text[at:])}{end}" for at in starts)
    return any(re.search(it, page, re.MULTILINE) for it in whole)


def table(checked: Sequence[Checked], whole: Sequence[bool]) -> str:
    measures = {
        "Taking away all that is cited changes the choice": [it.all_change for it in checked],
        "Taking away only the first citation does": [it.first_changes for it in checked],
        "The same, in trials": [it.first_changes for it in checked if it.in_trial],
        "The same, in full games": [it.first_changes for it in checked if not it.in_trial],
        "The same, where only one is cited": [
            it.first_changes for it in checked if len(it.cited) == 1
        ],
        "Any one passage that was read does (the ceiling)": [it.any_one_changes for it in checked],
        "A citation is a whole sentence or row": whole,
    }
    figures = ((share(name, "", it), sum(it)) for name, it in measures.items() if it)
    rows = [(it.measure, f"{k} of {it.n}", f"[{it.low:.0%}, {it.high:.0%}]") for it, k in figures]
    return markdown(("Measure", "Count", "95% interval"), rows)


def main(
    run: Annotated[Path, Argument(help="A run with trials and full games in the arm `on`.")],
    index: Annotated[Path, Option(help="The index that it read.")],
    decisions: Annotated[int, Option(min=2)] = 100,
) -> None:
    """Check explanations. Exits with 1 if a citation is cut, or the first decides under 95%."""
    resources, pages = Resources(index), defaultdict[str, str](str)
    drawn = draw(Run.open(run), decisions)
    checked = [it for record, some in drawn.items() for it in check(record, some, resources)]
    for passage in resources.open_index().all_passages():
        pages[passage.title] += f"{passage.text}\n"
    cited = [(text, is_whole(text, pages[title])) for it in checked for title, text in it.cited]
    print(table(checked, [whole for _, whole in cited]))
    for text in (broken := {text: None for text, whole in cited if not whole}):
        print(f"Not whole: {text!r}")
    raise Exit(int(bool(broken) or sum(it.first_changes for it in checked) < TARGET * decisions))
