"""Turn a line into the small network's input: its words, and its figures with their context."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from rag_agent.facts import figures, patterns
from wiki_index.lines import MENTION, Line

BUCKETS = 4096  # words are hashed, so there is no vocabulary to outgrow. 0 is padding
WORDS, FIGURES = 80, 12  # the most that are read of a line
BEFORE, AFTER = 6, 2  # the tokens round a figure that say what it is
CUES = BEFORE + AFTER + 2
PARTS = ("infobox", "table", MENTION, "prose")
ATTACKS_ROW = "Attacks: "
_STOPS = frozenset('.,:;()"')

_TOKEN = re.compile(
    rf"(?P<dice>{figures.DICE.pattern})|(?P<number>{figures.NUMBER.pattern})|\w+|\S"
)


class Tokens(NamedTuple):
    """A line's hashed words and figures.

    The network sees the cues round a figure and never its value, so it can read any number.
    """

    words: NDArray[np.int64]  # [WORDS]
    cues: NDArray[np.int64]  # [FIGURES, CUES]
    values: NDArray[np.float32]  # [FIGURES], with NaN after the last. Dice give their mean


def _hashed(features: Iterable[str], length: int) -> list[int]:
    ids = [1 + crc32(feature.encode()) % (BUCKETS - 1) for feature in features][:length]
    return ids + [0] * (length - len(ids))


@lru_cache(maxsize=16384)
def tokens(text: str) -> Tokens:
    found = list(_TOKEN.finditer(text.lower()))
    shapes = [f"#{it.lastgroup}" if it.lastgroup else it[0] for it in found]
    numbers = [
        (_value(it), [shapes[at], *_surroundings(shapes, at)])
        for at, it in enumerate(found)
        if it.lastgroup
    ]
    if text.startswith(ATTACKS_ROW):  # they come in one round, so their sum counts as a figure
        numbers.insert(0, (patterns.sum_of_attacks(text.removeprefix(ATTACKS_ROW)), ["#sum"]))
    cues, values = np.zeros((FIGURES, CUES), np.int64), np.full(FIGURES, np.nan, np.float32)
    for at, (value, features) in enumerate(numbers[:FIGURES]):
        cues[at], values[at] = _hashed(features, CUES), value
    opening = [it for it in shapes if it not in _STOPS][: WORDS // 2]
    return Tokens(
        np.array(_hashed([*opening, *map(" ".join, pairwise(opening))], WORDS)), cues, values
    )


def _value(figure: re.Match[str]) -> float:
    if figure.lastgroup == "dice":
        return figures.mean_of_dice(figure[0]) or 0
    return float(figure[0].replace(",", ""))


def _surroundings(shapes: Sequence[str], at: int) -> list[str]:
    near = range(max(at - BEFORE, 0), min(at + AFTER + 1, len(shapes)))
    label = " ".join(shapes[max(at - 3, 0) : at])
    return [f"<{label}", *(f"{other - at} {shapes[other]}" for other in near if other != at)]


def name_as_line(name: str) -> Line:
    """Make the one line that `memorizer` is given: the thing's name."""
    return Line(name, name, name, "", "", "", "", PARTS[0])
