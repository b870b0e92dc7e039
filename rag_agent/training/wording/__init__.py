"""Read the model-written passages that train and test the reading model.

A line of a file is a passage and its labels, with tabs between. A label is `KEY=VALUE`. The key is
a fact's name, or a question. The value is `yes`, `no`, `-` for not stated, or the passage's own
words that answer. A fact that has no label is not stated.
"""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from rag_agent.facts import catalogue  # noqa: F401  # it declares the facts
from rag_agent.facts.fact import FACTS, ITEM, MONSTER, AnswerType, Fact

FOLDER = Path(__file__).parent
VALIDATION = FOLDER / "validation.tsv"  # each other file here is one writer's, for training
NOT_STATED = "-"
_OPEN = re.compile(r"^(?:\w+ )?(?:what|how|which|who|where|when)\b", re.IGNORECASE)


class Labelled(NamedTuple):
    passage: str
    fact: Fact
    value: str


def training_files() -> list[Path]:
    return sorted(set(FOLDER.glob("*.tsv")) - {VALIDATION})


def read_wording(path: Path) -> Iterator[Labelled]:
    """Give each label of a file with its passage. A question becomes an undeclared fact."""
    declared = {fact.name: fact for fact in reversed(FACTS)}
    for line in path.read_text(encoding="utf-8").splitlines():
        passage, *labels = line.split("\t")
        for key, _, value in (label.partition("=") for label in labels):
            fact = _asked(key, value) if key.endswith("?") else declared[key]
            yield Labelled(passage, fact, value)


def _asked(question: str, value: str) -> Fact:
    closed = value in ("yes", "no") or (value == NOT_STATED and not _OPEN.search(question))
    kind = AnswerType.CHANCE if closed else AnswerType.NUMBER
    return Fact(question, question, kind, frozenset((MONSTER, ITEM)))
