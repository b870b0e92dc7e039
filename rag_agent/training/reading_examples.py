"""Make the reading model's examples, from written passages and from the lines of real indexes.

Real prose is used only where `real_lines.tsv` has model-made labels, under a digest of its text.
The game's own values would not do for it: they show what a line cannot say, but never that it says
yes, and a model that is taught so takes all real text for silent. They do serve for rows.
"""

import random
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import groupby
from math import isclose
from pathlib import Path
from typing import NamedTuple

from rag_agent.facts import figures
from rag_agent.facts.fact import FACTS, ITEM, MONSTER, AnswerType, Fact
from rag_agent.facts.readers.passage_model import NO, NOT_STATED, YES
from rag_agent.spoilers.guide import SOURCE as GUIDE
from rag_agent.spoilers.splits import Split
from rag_agent.spoilers.truth import true_values
from rag_agent.training import wording
from rag_agent.training.held_out import names_of
from rag_agent.training.wording import Labelled
from rag_base.digests import digest
from wiki_index.index import WikiIndex
from wiki_index.lines import Line

REAL_LINES = Path(__file__).with_name("real_lines.tsv")
RETRIEVED = 3  # lines for each thing and fact, times the fact's depth
LONGEST = 330  # characters. Longer lines are few, and cost the most
# The shares of a batch: written labels, other facts asked of the same passages, and real lines that
# state a fact, that are silent, and that are only known not to say the opposite of the truth.
WRITTEN, UNLABELLED, REAL_STATED, REAL_SILENT, REAL_BOUNDED = 0.56, 0.04, 0.12, 0.22, 0.06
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
    """Label the lines of the training things, and group them by fact and label.

    They are those that are retrieved for each fact, and any others that are known to state it.
    """
    found: dict[tuple[Fact, str], Example] = {}
    for name in names_of(Split.TRAINING):
        for fact in (it for it in _labelled_facts() if name in true_values(it)):
            stating = (it for it in index.all_lines(name) if fact.name in (_labels(it) or ()))
            for line in (*index.lines(name, fact.value, RETRIEVED * fact.depth), *stating):
                if len(line.masked) <= LONGEST and (new := _real_example(name, fact, line)):
                    # A row that is on pages with opposite answers can only be silent.
                    known = found.get((fact, line.masked), new)
                    found[fact, line.masked] = new._replace(verdicts=new.verdicts & known.verdicts)
    groups = defaultdict(list)
    for (fact, _), example in found.items():
        if example.verdicts:
            groups[fact, example.verdicts].append(example)
    return groups


@cache
def _labelled_facts() -> list[Fact]:
    """List the facts that the labels cover. For any other, no label does not mean not stated."""
    written = {
        it.fact.name for path in wording.training_files() for it in wording.read_wording(path)
    }
    return [fact for fact in FACTS if fact.name in written]


def _labels(line: Line) -> dict[str, str] | None:
    """Give the facts that a real line states, or None if it has not been labelled."""
    return _real_labels().get(digest([line.masked.encode()]))


@cache
def _real_labels() -> dict[str, dict[str, str]]:
    rows = (line.split("\t") for line in REAL_LINES.read_text(encoding="utf-8").splitlines())
    return {key: dict(label.split("=") for label in labels) for key, *labels in rows}


def _real_example(name: str, fact: Fact, line: Line) -> Example | None:
    silent, truth = Example(fact.question, line.masked, _SILENT), true_values(fact)[name]
    if fact.parse and fact.parse((line,)).value is not None:
        return None  # the model is not asked
    is_row = line.part == "table" or (line.part == "infobox" and bool(line.fields))
    if (labels := _labels(line)) is not None and (fact.type is AnswerType.CHANCE or not is_row):
        if fact.name in labels:
            return written_example(Labelled(line.masked, fact, labels[fact.name]))
        return None if fact.type is AnswerType.PHRASES and truth else silent
    if isinstance(truth, tuple) or not (is_row or line.source == GUIDE.name):
        return None
    if fact.type is AnswerType.NUMBER:
        return _with_figure(silent, fact, line, truth)
    if fact.sentence and line.text.startswith(fact.sentence.format(name)):
        return silent._replace(verdicts=frozenset([YES]))
    return silent._replace(verdicts=frozenset([YES if truth else NO, NOT_STATED]))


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
    shares = {
        _in_turn(list(map(written_example, labels)), rng): WRITTEN,
        _in_turn(list(_unlabelled(labels)), rng): UNLABELLED,
    }
    by_share: dict[float, list[list[Example]]] = defaultdict(list)
    for (fact, verdicts), group in (it for index in indexes for it in real_examples(index).items()):
        exact = REAL_SILENT if verdicts == _SILENT else REAL_STATED
        # A fact that is read from more lines has more chances of a false yes.
        by_share[exact if len(verdicts) == 1 else REAL_BOUNDED] += [group] * fact.depth**2
    shares |= {_from_groups(groups, rng): share for share, groups in by_share.items()}
    while True:
        sources = rng.choices([*shares], [*shares.values()], k=size * BATCHES_SORTED)
        drawn = sorted(map(next, sources), key=lambda it: len(it.question) + len(it.passage))
        for at in rng.sample(range(BATCHES_SORTED), BATCHES_SORTED):
            yield drawn[at * size : (at + 1) * size]


def _from_groups(groups: list[list[Example]], rng: random.Random) -> Iterator[Example]:
    # By the root of its size, so that a rare label is seen and a common one is not neglected.
    weights = [len(group) ** 0.5 for group in groups]
    while True:
        yield rng.choice(rng.choices(groups, weights)[0])


def _in_turn(examples: list[Example], rng: random.Random) -> Iterator[Example]:
    while True:
        yield from rng.sample(examples, len(examples))
