"""Bring a game's amounts between 0 and 1, as the network takes them."""

from math import log1p
from typing import NamedTuple


def linear(amount: float, least: float, most: float) -> float:
    return 0.0 if amount <= least else 1.0 if amount >= most else (amount - least) / (most - least)


def logarithmic(amount: float, most: float) -> float:
    """Scale a count of which the small values matter most, such as the turns since a blow."""
    return 0.0 if amount <= 0 else 1.0 if amount >= most else log1p(amount) / log1p(most)


class Layout(NamedTuple):
    """The length of a row of features: so many flags, and then so many amounts."""

    flags: int
    amounts: int

    @property
    def size(self) -> int:
        return self.flags + self.amounts
