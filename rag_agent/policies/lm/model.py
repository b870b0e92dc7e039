"""What is asked of a model that chooses."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol


class Pick(NamedTuple):
    said: str
    scores: tuple[float, ...] | None  # for each answer, the chosen one's highest; None if invalid


class ChoosingModel(Protocol):
    window: int | None  # the tokens that it can take, if that is known

    def count(self, text: str) -> int:
        """Its tokens, or somewhat more."""

    def pick(self, prompt: str, answers: Sequence[str]) -> Pick: ...

    def write(self, prompt: str, tokens: int) -> str: ...
