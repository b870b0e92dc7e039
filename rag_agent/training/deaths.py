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
WELL, CRITICAL = 0.7, 0.4  # of the hit points: a close call is a fall from one to the other
LAST_FIGHT = 10  # decisions before a death


class Death(BaseModel):
    job: Job
    cause: str
    keys: list[list[str]]  # of each decision's commands
    health: list[float] = []  # at each decision
    dice: list[int] = []  # a seed for each rollout of a trial, once it is to be cut into trials

    def crises(self) -> list[int]:
        """Number the decisions that follow each close call, and the one that death prevented."""
        found, well = [], False
        for number, health in enumerate(self.health):
            if well and health <= CRITICAL:
                found.append(number + 2)
            well = health >= WELL or (well and health > CRITICAL)
        return [*(it for it in found if it < len(self.keys) - LAST_FIGHT), len(self.keys)]

    def replay(self, game: Game, stops: Sequence[int]) -> Iterator[Memory]:
        """Play the keys in a new game, and pause before each of these decisions, in order."""
        memory, wanted = Memory(game.observation), set(stops)
        for number, commands in enumerate(self.keys):
            if number in wanted:
                yield memory
            if number == stops[-1]:  # whose last key may have no reply
                return
            retype(commands, game, memory)


class KeyKeepingAgent(Agent):
    """An agent that can save its game as a `Death`."""

    def __init__(self, policy: Policy, facts: Facts) -> None:
        super().__init__(policy, facts)
        self._keys_typed: list[list[str]] = []
        self._health: list[float] = []

    def take_decisions(self) -> list[Decision]:
        decisions = super().take_decisions()
        self._keys_typed += [decision.keys for decision in decisions]
        self._health += [round(decision.hero.health, 2) for decision in decisions]
        return decisions

    def save(self, path: Path, job: Job, cause: str) -> None:
        death = Death(job=job, cause=cause, keys=self._keys_typed, health=self._health)
        write(path, death.model_dump_json())
