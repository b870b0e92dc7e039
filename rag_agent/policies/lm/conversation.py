"""Put the questions of one decision to the model, and keep every exchange for the record."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

from rag_agent.policies.lm.layout import Count
from rag_agent.policies.lm.prompt_builder import PromptBuilder
from rag_agent.policies.policy import Exchange, InvalidAnswer

TRIES = 3  # at one question, after which the game ends: no move is made in the model's place
QUOTED = 80  # characters of an invalid answer, when it is shown again
ANSWER_ROOM = 96  # tokens of a model's window, for its chat template and the longest option


class Pick(NamedTuple):
    said: str  # the model's own words
    scores: tuple[float, ...] | None  # for each answer, the chosen one's highest; None if invalid


class ChoosingModel(Protocol):
    """A language model that chooses, whether it is local or on a server."""

    window: int | None  # the tokens that it can take, if that is known

    def count(self, text: str) -> int:
        """Count the text's tokens. An estimate should err on the high side."""

    def pick(self, prompt: str, answers: Sequence[str]) -> Pick: ...

    def write(self, prompt: str, tokens: int) -> str: ...


class Conversation:
    def __init__(
        self, model: ChoosingModel, builder: PromptBuilder, budget: int, count: Count
    ) -> None:
        self._model, self._builder, self._budget, self._count = model, builder, budget, count
        self.exchanges: list[Exchange] = []

    def pick(self, kind: str, answers: Sequence[str]) -> tuple[float, ...]:
        """Score the answers, asking again while the model's reply is none of them."""
        complaints = ""
        for _ in range(TRIES):
            prompt = self._prompt(complaints + self._builder.question(kind, answers))
            said, scores = self._model.pick(prompt, answers)
            self.exchanges.append(Exchange(kind, prompt, said, scores is not None))
            if scores is not None:
                return scores
            quoted = " ".join(said.split())[:QUOTED]
            complaints += f'{self._builder.script.headings["invalid"]} "{quoted}"\n'
        raise InvalidAnswer(
            f'{TRIES} invalid answers in a row, the last: "{quoted}"', self.exchanges
        )

    def write(self, kind: str, options: Sequence[str], tokens: int) -> str:
        prompt = self._prompt(self._builder.question(kind, options), tokens)
        said = self._model.write(prompt, tokens)
        self.exchanges.append(Exchange(kind, prompt, said, True))
        return " ".join(said.split())

    def _prompt(self, question: str, writing: int = 0) -> str:
        budget = self._budget
        if window := self._model.window:
            budget = min(budget, window - ANSWER_ROOM - writing)
        return self._builder.prompt(question, budget, self._count)
