"""Go back to a moment of a recorded game, and play on from it with other dice."""

from collections.abc import Callable, Collection, Iterator
from copy import copy
from math import nan
from typing import TypeVar

from rag_agent.agent import Agent
from rag_agent.episode.endings import Ending, StepLimit
from rag_agent.episode.episode import Episode
from rag_agent.facts.fact import FACTS
from rag_agent.facts.facts import Evidence, Facts
from rag_agent.game.branching import in_branch
from rag_agent.game.session import Game
from rag_agent.game.setup import Setup
from rag_agent.memory.memory import Memory
from rag_agent.policies.policy import Policy
from rag_agent.skills.catalogue import SkillSet
from rag_agent.training.deaths import Death

T = TypeVar("T")
HORIZON, MOST_STEPS = 100, 400  # the turns that a hero must live through, and a limit on keys
WATCHED = 8  # decisions before a trial, from which a policy follows the game
# What is taken from 1 for a hero who lives, since these cost it dear after the trial is over.
PRAYER_COST, ANGER_COST = 0.1, 0.3


class Position:
    """The game before one of its decisions. It is valid until the next is asked for."""

    def __init__(self, game: Game, memory: Memory, facts: Facts, number: int) -> None:
        self.number, self._game, self._memory, self._facts = number, game, memory, facts
        self._situation, self.turn = memory.situation(), memory.seen.hero.turn

    def show(self, policy: Policy) -> None:
        """Let a policy decide here, so that it is up to date at the next position."""
        policy.choose(self._situation, SkillSet().offer(self._situation), Evidence(self._facts))

    def with_dice(self, dice: int, trial: Callable[[], T]) -> T | None:
        """Give what `trial` returns, or None if it crashes. Only a trial may call `play_on`."""
        facts, known = self._facts, len(self._facts.answers)

        def with_what_was_read() -> tuple[T, list[tuple[str, int]]]:
            result = trial()
            return result, [(name, FACTS.index(fact)) for name, fact in [*facts.answers][known:]]

        result, read = in_branch(self._game, dice, with_what_was_read) or (None, [])
        for name, number in read:  # or each later branch would retrieve it again
            facts.answer(name, FACTS[number])
        return result

    def play_on(self, policy: Policy, is_over: Callable[[], bool] = lambda: False) -> float:
        """Give 0 if the hero dies, up to 1 if it lives, and NaN if the game ends otherwise."""
        agent, before = Agent(policy, self._facts), copy(self._memory.attributes)
        agent.memory, end = self._memory, self.turn + HORIZON
        episode = Episode(self._game, agent, [StepLimit(MOST_STEPS)])
        for _ in episode.decisions():
            if episode.tally.turns >= end or is_over():
                break
        if episode.verdict and episode.verdict.ending is not Ending.STEP_LIMIT:
            return 0 if episode.verdict.ending is Ending.DIED else nan
        after = self._memory.attributes
        prayed = after.last_prayer != before.last_prayer
        return 1 - PRAYER_COST * prayed - ANGER_COST * (after.god_angry > before.god_angry)


def positions(death: Death, facts: Facts, starts: Collection[int]) -> Iterator[Position]:
    """Give the game as it stood at these decisions, and at the few before each."""
    job = death.job
    stops = sorted({at for start in starts for at in range(max(start - WATCHED, 0), start + 1)})
    with Game(Setup(job.seed, job.character, job.des)) as game:
        for stop, memory in zip(stops, death.replay(game, stops), strict=False):
            yield Position(game, memory, facts, stop)
