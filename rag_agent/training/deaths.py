"""Keep the keys of a game that ended in death, and play them again up to a moment before it."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from pydantic import BaseModel

from rag_agent.agent import Agent, Decision
from rag_agent.episode.replay import retype
from rag_agent.facts.facts import Facts
from rag_agent.game.session import Game
from rag_agent.memory.memory import Memory
from rag_agent.policies.policy import Policy
from rag_agent.runner.job import Job
from rag_base.atomic import write

SUFFIX = ".death"


class Death(BaseModel):
    job: Job
    cause: str
    keys: list[list[str]]  # of each decision's commands
    rollouts: int = 0  # of each option, once it is to be cut into trials

    def replay(self, game: Game, stops: Sequence[int]) -> Iterator[Memory]:
        """Play the keys in a new game, and pause before each of these decisions, in order."""
        memory = Memory(game.observation)
        for number, commands in enumerate(self.keys):
            if number in stops:
                yield memory
            if number == max(stops):  # whose last key may have no reply
                return
            retype(commands, game, memory)


class KeyKeepingAgent(Agent):
    """An agent that can save its game as a `Death`."""

    def __init__(self, policy: Policy, facts: Facts) -> None:
        super().__init__(policy, facts)
        self._keys_typed: list[list[str]] = []

    def take_decisions(self) -> list[Decision]:
        decisions = super().take_decisions()
        self._keys_typed += [decision.keys for decision in decisions]
        return decisions

    def save(self, path: Path, job: Job, cause: str) -> None:
        death = Death(job=job, cause=cause, keys=self._keys_typed)
        write(path, death.model_dump_json())
