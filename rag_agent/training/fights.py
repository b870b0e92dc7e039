"""Cut short trials from a real death, and find by rollouts which options would have done better."""

from collections.abc import Iterator, Sequence
from copy import copy
from dataclasses import replace
from functools import partial
from math import nan
from statistics import fmean

import numpy as np

from rag_agent.agent import Agent
from rag_agent.episode.endings import Ending, StepLimit
from rag_agent.episode.episode import Episode
from rag_agent.facts.facts import Evidence, Facts
from rag_agent.game.branching import in_branch
from rag_agent.game.session import Game
from rag_agent.game.setup import Setup
from rag_agent.memory.memory import Memory
from rag_agent.memory.situation import Situation
from rag_agent.policies.network.inputs import VERBS, Arrays
from rag_agent.policies.network.policy import NetworkPolicy
from rag_agent.policies.network.runtime import Runtime, Scores
from rag_agent.policies.policy import Choice, Policy, tell_taken
from rag_agent.skills.catalogue import SkillSet
from rag_agent.skills.option import Option
from rag_agent.training.dataset import OPTIONS_KEPT, Dataset
from rag_agent.training.deaths import Death
from rag_agent.training.labelling import Actor, LabellingPolicy

HORIZON, MOST_STEPS = 100, 400  # the turns that a hero must live through, and a limit on keys
WATCHED = 30  # decisions before a death, from which a policy follows the game
LEADS = 24, 18, 14, 11, 9, 7, 6, 5, 4, 3, 2, 1  # decisions before it, at which trials begin
CONTENDERS = 4
# What is taken from 1 for a hero who lives, since these cost it dear after the trial is over.
PRAYER_COST, ANGER_COST = 0.1, 0.3
_OF_A_FIGHT = [
    VERBS[verb]
    for verb in (
        *("melee", "throw", "fire", "zap", "cast", "quaff", "read", "pray", "rest", "flee"),
        *("write Elbereth", "hold a corridor", "take cover", "ascend", "descend"),
    )
]


class Position:
    """A moment in the replay of a death. It is valid until the next is asked for."""

    def __init__(self, game: Game, memory: Memory, facts: Facts, lead: int) -> None:
        self.lead, self._game, self._memory, self._facts = lead, game, memory, facts
        self._situation = memory.situation()
        self._options = SkillSet().offer(self._situation)

    def show(self, policy: Policy) -> Choice:
        """Let a policy decide here, so that it is up to date at the next position."""
        return policy.choose(self._situation, self._options, Evidence(self._facts))

    def rollout(self, policy: Policy, dice: int, first: int | None = None) -> float:
        """Play on with these dice, and give 0 for a death or up to 1. `first` forces an option."""
        return in_branch(self._game, dice, partial(self._play, _Forced(policy, first)))

    def _play(self, policy: Policy) -> float:
        agent, before = Agent(policy, self._facts), copy(self._memory.attributes)
        agent.memory, end = self._memory, self._situation.hero.turn + HORIZON
        episode = Episode(self._game, agent, [StepLimit(MOST_STEPS)])
        for _ in episode.decisions():
            if episode.tally.turns >= end:
                break
        if episode.verdict and episode.verdict.ending is not Ending.STEP_LIMIT:
            return 0 if episode.verdict.ending is Ending.DIED else nan
        after = self._memory.attributes
        prayed, angered = (
            after.last_prayer != before.last_prayer,
            after.god_angry > before.god_angry,
        )
        return 1 - PRAYER_COST * prayed - ANGER_COST * angered


def positions(death: Death, facts: Facts) -> Iterator[Position]:
    """Give the game as it stood at each of its last decisions."""
    job, count = death.job, len(death.keys)
    stops = range(max(count - WATCHED, 0), count)
    with Game(Setup(job.seed, job.character, job.des)) as game:
        for stop, memory in zip(stops, death.replay(game, stops), strict=False):
            yield Position(game, memory, facts, count - stop)


def try_options(death: Death, facts: Facts, runtime: Runtime, rollouts: int) -> Dataset | None:
    """Label the last decisions of a death with the outcomes of their best few options.

    The trials get harder as the death comes nearer. One that the network always survives is passed
    over, and so are all after the first that no option survives.
    """
    player, labeller = NetworkPolicy(runtime), _Contending(runtime, facts, Actor.STUDENT, 0, 0)
    tried = []
    for position in positions(death, facts):
        position.show(labeller)
        if position.lead in LEADS and (sample := labeller.last):
            first, last = 2 * position.lead * rollouts, 2 * (position.lead + 1) * rollouts
            own = [position.rollout(player, it) for it in range(first, first + rollouts)]
            kept, outcomes = sample["kept"].tolist(), np.full(OPTIONS_KEPT, nan)
            # With new dice: on those by which it was chosen, any other option would look better.
            dice = range(first + rollouts, last)
            for option in (it for it in labeller.contenders if it in kept and not all(own)):
                outcomes[kept.index(option)] = fmean(
                    position.rollout(player, it, option) for it in dice
                )
            tried.append(sample | {"outcomes": outcomes, "death": own.count(0) / rollouts})
            if not (any(own) or (outcomes > 0).any()):
                break
        position.show(player)
    return labeller.stacked(tried)


class _Contending(LabellingPolicy):
    """Keeps, of each decision, the network's best option and its next best for a fight."""

    def _favourites(self, inputs: Arrays, scores: Scores) -> list[int]:
        best, *others = np.argsort(-scores.options).tolist()
        by_verb = {inputs.verbs[best]: best}
        for at in (it for it in others if inputs.verbs[it] in _OF_A_FIGHT):
            by_verb.setdefault(inputs.verbs[at], at)
        self.contenders = list(by_verb.values())[:CONTENDERS]
        return self.contenders


class _Forced:
    def __init__(self, policy: Policy, first: int | None) -> None:
        self._policy, self._first = policy, first

    def choose(self, situation: Situation, options: Sequence[Option], evidence: Evidence) -> Choice:
        choice, first, self._first = (
            self._policy.choose(situation, options, evidence),
            self._first,
            None,
        )
        if first is None:
            return choice
        tell_taken(self._policy, options[first], situation)
        return replace(choice, index=first)
