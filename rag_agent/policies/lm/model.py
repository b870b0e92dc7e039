"""The protocol of a language model that chooses, whether it is local or on a server."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol


class Pick(NamedTuple):
    said: str  # the model's own words
    scores: tuple[float, ...] | None  # for each answer, the chosen one's highest; None if invalid


class ChoosingModel(Protocol):
    window: int | None  # the tokens that it can take, if that is known

    def count(self, text: str) -> int:
        """Count the text's tokens. An estimate should err on the high side."""

    def pick(self, prompt: str, answers: Sequence[str]) -> Pick: ...

    def write(self, prompt: str, tokens: int) -> str: ...
