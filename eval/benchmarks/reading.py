"""Measure how many of the facts that a text states each reader gets right.

The labels in `wording/` are model-labelled, from the pages and not from what is retrieved, so a
fact that retrieval misses counts against the reader.
"""

import csv
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Annotated, NamedTuple

from typer import Option

from benchmarks.figures import markdown
from rag_agent.facts.fact import FACTS, Fact, Value
from rag_agent.facts.facts import Facts
from rag_agent.facts.marks import Mark, is_confident, mark
from rag_agent.runner.job import Job
from rag_agent.runner.resources import Resources
from rag_agent.spoilers.splits import Split
from rag_agent.spoilers.truth import true_values
from rag_agent.training.held_out import names_of
from rag_agent.training.marking import marked
from rag_agent.training.wording import VALIDATION
from rag_cli.terminal import say
from rag_eval.analysis.comparison import SUCCESS
from rag_eval.analysis.wording import figure
from rag_eval.stats.means import estimate

LABELS = Path(__file__).with_name("wording")
_HEADINGS = "Text", "Reader", "n", "Right", "Wrong", "Confidently wrong", "Unknown"


class Stated(NamedTuple):
    name: str
    fact: Fact
    value: float
    in_prose: bool


class Outcome(NamedTuple):
    subject: str  # the thing or the passage. Its outcomes are not independent
    fact: Fact
    value: Value | None
    mark: Mark


def read_stated(*files: str) -> Iterator[Stated]:
    for file in files:
        with (LABELS / f"{file}.tsv").open(encoding="utf-8", newline="") as opened:
            for row in csv.DictReader(opened, delimiter="\t"):
                name, words = row["name"], row.get("value", "yes")
                [fact] = (it for it in FACTS if it.name == row["fact"] and name in true_values(it))
                value = float(words == "yes") if words in ("yes", "no") else float(words)
                yield Stated(name, fact, value, row.get("where") != "row")


def _from_pages(facts: Facts, labels: Sequence[Stated]) -> list[Outcome]:
    values = [facts.answer(it.name, it.fact).value for it in labels]
    return [
        Outcome(it.name, it.fact, value, mark(it.fact, value, it.value))
        for it, value in zip(labels, values, strict=True)
    ]


def outcomes(
    job: Job, snapshot: Resources, spoilers: Resources | None, split: Split
) -> Iterator[tuple[str, list[Outcome]]]:
    """Give one reader's outcomes on each text."""
    names, facts = set(names_of(split)), snapshot.facts(job)
    stated = [it for it in read_stated("stated-species", "stated-items") if it.name in names]
    yield "Snapshot", _from_pages(facts, stated)
    prose = snapshot.facts(job.model_copy(update={"knowledge": "prose"}))
    yield "Its prose alone", _from_pages(prose, [it for it in stated if it.in_prose])
    if spoilers:
        items = [it for it in read_stated("stated-spoilers") if it.name in names]
        yield "Spoilers", _from_pages(spoilers.facts(job), items)
        in_prose = [it for it in items if it.in_prose]
        yield "Their prose", _from_pages(spoilers.facts(job), in_prose)
    frozen = split is Split.EVALUATION
    files = [LABELS / "frozen.tsv", LABELS / "frozen-new-facts.tsv"] if frozen else [VALIDATION]
    found: dict[str, list[Outcome]] = {}
    for it in (each for file in files for each in marked(facts.reader, file)):
        text = "New wording" if it.label.fact in FACTS else "Untrained facts"
        outcome = Outcome(it.label.passage, it.label.fact, it.value, it.mark)
        found.setdefault(text if it.stated else f"{text}, not stated", []).append(outcome)
    yield from sorted(found.items())
    if frozen:
        yield "Harms that kill", _from_pages(facts, list(read_stated("deadly-species")))


def _row(text: str, reader: str, found: Sequence[Outcome]) -> list[str]:
    def share(hits: list[bool]) -> str:
        return figure(estimate(hits, [it.subject for it in found], (0, 1), True), SUCCESS)

    right, wrong, unknown = ([it.mark is each for it in found] for each in Mark)
    sure = [it.mark is Mark.WRONG and is_confident(it.fact, it.value) for it in found]
    counts = (f"{sum(it)} ({sum(it) / len(found):.1%})" for it in (wrong, sure, unknown))
    return [text, reader, str(len(found)), share(right), *counts]


def main(
    index: Annotated[Path, Option(help="An index of the wiki snapshot.")],
    spoilers: Annotated[Path | None, Option(help="An index with nethack-spoilers.")] = None,
    checkpoint: Annotated[list[Path] | None, Option(help="Other weights, to compare.")] = None,
    evaluation: Annotated[bool, Option(help="Use the held-out things and frozen wording.")] = False,
) -> None:
    """Print each reader's accuracy. On the validation split, also list the shipped one's misses."""
    jobs = {"shipped": Job(seed=0, policy="rules"), "`parser`": Job(seed=0, policy="parser")}
    jobs |= {it.stem: Job(seed=0, policy="rules", checkpoint=str(it)) for it in checkpoint or ()}
    split = Split.EVALUATION if evaluation else Split.VALIDATION
    indexes = Resources(index), Resources(spoilers) if spoilers else None
    results = {reader: dict(outcomes(job, *indexes, split)) for reader, job in jobs.items()}
    rows = (_row(text, it, results[it][text]) for text in results["shipped"] for it in results)
    say(markdown(_HEADINGS, rows))
    for text, found in () if evaluation else results["shipped"].items():
        best = Mark.UNKNOWN if text.endswith("not stated") else Mark.RIGHT
        for it in (each for each in found if each.mark is not best):
            say(f"{text}: {it.subject} | {it.fact.name}: {it.fact.show(it.value)}")
