"""Make the reading model's examples, from written passages and from the lines of real indexes.

A written passage has exact labels. A real line has none, but the game's own value bounds it: a line
about a harmless corpse says no or says nothing, and cannot say yes.
"""

import random
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from math import isclose
from typing import NamedTuple

from rag_agent.facts import figures
from rag_agent.facts.fact import FACTS, ITEM, MONSTER, AnswerType, Fact, Value
from rag_agent.facts.readers.passage_model import NO, NOT_STATED, YES
from rag_agent.spoilers.splits import Split
from rag_agent.spoilers.truth import true_values
from rag_agent.training import wording
from rag_agent.training.held_out import names_of
from rag_agent.training.wording import Labelled
from wiki_index.index import WikiIndex
from wiki_index.lines import Line

RETRIEVED = 4  # lines for each thing and fact, times the fact's depth
LONGEST = 330  # characters. Longer lines are few, and cost the most
# The shares of a batch: labels, other facts asked of the same passages, and real lines.
WRITTEN, UNLABELLED, REAL = 0.62, 0.1, 0.28
BATCHES_SORTED = 16  # are drawn together and divided by length, so that there is little padding
_SILENT = frozenset([NOT_STATED])
_VERDICTS = {"yes": YES, "no": NO, wording.NOT_STATED: NOT_STATED}


class Example(NamedTuple):
    question: str
    passage: str
    verdicts: frozenset[int]  # those that may be right
    words: tuple[int, int] | None = None  # where in the passage the answer starts and ends


def written_example(label: Labelled) -> Example:
    passage, fact, value = label
    if value in _VERDICTS:
        return Example(fact.question, passage, frozenset([_VERDICTS[value]]))
    places = [at for at in range(len(passage)) if passage.startswith(value, at)]
    # The 2 that is meant is not the one in "12" or in "2d4".
    start = min(places, key=lambda at: _inside_a_word(passage, at, at + len(value)))
    return Example(fact.question, passage, frozenset([YES]), (start, start + len(value)))


def _inside_a_word(text: str, start: int, end: int) -> bool:
    return text[start - 1 : start].isalnum() or text[end : end + 1].isalnum()


def _unlabelled(labels: Sequence[Labelled]) -> Iterator[Example]:
    """Ask each passage about the facts that it has no label for, of the same sort of thing."""
    facts = [it for it in dict.fromkeys(label.fact for label in labels) if it in FACTS]
    for passage, group in groupby(labels, lambda it: it.passage):
        own = {it.fact for it in group}
        of_item = "item" in passage.lower() or any(ITEM in it.applies_to for it in own & {*facts})
        for fact in facts:
            if fact not in own and (
                fact.applies_to != {MONSTER} if of_item else fact.applies(MONSTER)
            ):
                yield Example(fact.question, passage, _SILENT)


def real_examples(index: WikiIndex) -> dict[tuple[Fact, frozenset[int]], list[Example]]:
    """Label the lines that are retrieved for the training things, grouped by fact and label."""
    found: dict[tuple[Fact, str], Example] = {}
    for name in names_of(Split.TRAINING):
        for fact in FACTS:
            if (truth := true_values(fact).get(name)) is None:
                continue
            for line in index.lines(name, fact.value, RETRIEVED * fact.depth):
                if len(line.masked) <= LONGEST and (new := _bounded(name, fact, line, truth)):
                    # A line that is on pages with opposite answers can only be silent.
                    known = found.get((fact, line.masked), new)
                    found[fact, line.masked] = new._replace(verdicts=new.verdicts & known.verdicts)
    groups = defaultdict(list)
    for (fact, _), example in found.items():
        if example.verdicts:
            groups[fact, example.verdicts].append(example)
    return groups


def _bounded(name: str, fact: Fact, line: Line, truth: Value) -> Example | None:
    """Give the verdicts that the true value allows, or None if it rules none out."""
    example = Example(fact.question, line.masked, _SILENT)
    parsed = fact.parse((line,)).value if fact.parse else None
    if isinstance(truth, tuple):
        return None if truth or parsed or '"' in line.masked else example
    if fact.type is AnswerType.NUMBER:
        return _with_figure(example, fact, line, truth) if parsed is None else None
    verdict = YES if truth else NO
    if parsed is not None and bool(parsed) != bool(truth):
        return None  # the page is wrong, or is of another version
    by_the_guide = fact.sentence and line.text.startswith(fact.sentence.format(name))
    exact = parsed is not None or by_the_guide
    return example._replace(verdicts=frozenset([verdict] if exact else [verdict, NOT_STATED]))


def _with_figure(silent: Example, fact: Fact, line: Line, truth: float) -> Example | None:
    """Point at the one cell of a table that has the true value. A line without it is silent."""

    def is_true(words: str) -> bool:
        value = fact.convert(words)
        return isinstance(value, float) and isclose(value, truth, abs_tol=0.01)

    found = [it[0] for it in figures.FIGURE.finditer(line.masked)]
    if not any(is_true(words) or is_true(f"{words}%") for words in found):
        # Dice may be added up to the value, or be that of another version.
        return None if figures.DICE.search(line.masked) and "damage" in fact.name else silent
    cells = [f"{label}: {value}" for label, value in line.fields if is_true(value)]
    if line.part != "table" or not truth or len(cells) != 1 or cells[0] not in line.masked:
        return None
    end = line.masked.index(cells[0]) + len(cells[0])
    start = end - len(cells[0].partition(": ")[2])
    return silent._replace(verdicts=frozenset([YES]), words=(start, end))


def batches(indexes: Iterable[WikiIndex], size: int, seed: int) -> Iterator[list[Example]]:
    """Draw batches for ever. Each written label comes once before any comes again."""
    rng = random.Random(seed)
    labels = [label for path in wording.training_files() for label in wording.read_wording(path)]
    written = _in_turn(list(map(written_example, labels)), rng)
    unlabelled = _in_turn(list(_unlabelled(labels)), rng)
    groups = [group for index in indexes for group in real_examples(index).values()]
    # By the root of its size, so that a rare label is seen and a common one is not neglected.
    weights = [len(group) ** 0.5 for group in groups]
    real = (rng.choice(rng.choices(groups, weights)[0]) for _ in iter(int, 1))
    while True:
        shares = WRITTEN, UNLABELLED, REAL * bool(groups)
        sources = rng.choices((written, unlabelled, real), shares, k=size * BATCHES_SORTED)
        drawn = sorted(map(next, sources), key=lambda it: len(it.question) + len(it.passage))
        for at in rng.sample(range(BATCHES_SORTED), BATCHES_SORTED):
            yield drawn[at * size : (at + 1) * size]


def _in_turn(examples: list[Example], rng: random.Random) -> Iterator[Example]:
    while True:
        yield from rng.sample(examples, len(examples))
