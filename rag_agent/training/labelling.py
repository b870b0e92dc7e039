"""A policy that labels each decision with what the teacher, `oracle`, would have done."""

from collections.abc import Sequence
from enum import StrEnum
from math import log1p

import numpy as np
from numpy.typing import NDArray

from rag_agent.facts.facts import Evidence, Facts
from rag_agent.memory.fight import Track
from rag_agent.memory.situation import Situation
from rag_agent.observation.geometry import distance
from rag_agent.policies.network import features
from rag_agent.policies.network.inputs import MONSTERS, Arrays, shown_monsters
from rag_agent.policies.network.model import MONSTER_ACTIONS, PolicyNetwork
from rag_agent.policies.network.policy import NetworkPolicy
from rag_agent.policies.policy import NEVER, Choice
from rag_agent.policies.rules.policy import RulesPolicy
from rag_agent.skills.option import Option
from rag_agent.training.dataset import OPTIONS_KEPT, UNKNOWN, Dataset, Sample, stack
from rag_agent.training.held_out import is_held_out

DISCOUNT, GAE_LAMBDA = 0.99, 0.9  # of generalised advantage estimation
DEPTH_REWARD = 0.1  # for a new level, where doubling the experience is worth 0.17


class Actor(StrEnum):
    """Whose choice is played. The value is part of the name of a game's files."""

    TEACHER = "oracle"  # for behaviour cloning
    NETWORK = "reader"  # for DAgger
    SAMPLED = "chance"  # for PPO: the network's, drawn by its own probabilities


class LabellingPolicy(NetworkPolicy):
    def __init__(self, network: PolicyNetwork, teacher: Facts, actor: Actor, seed: int) -> None:
        """`teacher` holds the facts from which the rules choose the labels."""
        super().__init__(network)
        self._rules, self._teacher = RulesPolicy(), teacher
        self._actor, self._rng = actor, np.random.default_rng(seed)
        self._samples: list[Sample | None] = []  # None for a decision that is held out
        self._values: list[float] = []
        self._progress: list[float] = []  # each rise in it is a reward
        self._deepest = 0
        self._watched: list[tuple[Track | None, int]] = []  # the last decision's monsters and turn

    def choose(self, situation: Situation, options: Sequence[Option], evidence: Evidence) -> Choice:
        inputs, hero = self._encode(situation, options, evidence), situation.hero
        taught = self._rules.choose(situation, options, Evidence(self._teacher))
        index, logits, value = taught.index, _advised_scores(inputs), 0.0
        if self._actor is not Actor.TEACHER:
            outputs = self._run(inputs)
            logits, value = outputs.options[0].numpy(), float(outputs.value[0])
            noise = self._rng.gumbel(size=len(options)) if self._actor is Actor.SAMPLED else 0
            index = int((logits + noise).argmax())
        self.taken(options[index], situation)

        if self._samples and (last := self._samples[-1]):
            actions = [_monster_action(*it, situation) for it in self._watched]
            last["monster_actions"][: len(actions)] = actions
        tracks, monsters = situation.fight.tracks, shown_monsters(situation, options)
        self._watched = [(tracks.get(it.position), hero.turn) for it in monsters]
        self._deepest = max(self._deepest, hero.depth)
        self._progress.append(log1p(hero.experience) / 4 + DEPTH_REWARD * self._deepest)
        self._values.append(value)
        self._samples.append(self._label(inputs, taught, index, logits))
        return Choice(index, taught.scores, goal=taught.goal)

    def dataset(
        self, reward: float, shaped: bool = False, truncated: bool = False
    ) -> Dataset | None:
        """Give the game's decisions with their advantages, or None if all were held out.

        `reward` is for how the game ended. If `shaped`, experience and depth are rewarded too.
        """
        rewards = np.diff(self._progress, append=self._progress[-1:]) * shaped
        following = reward + (self._values[-1] if truncated and self._values else 0)
        advantage = 0.0
        for at, value in reversed(list(enumerate(self._values))):
            error = rewards[at] + DISCOUNT * following - value
            advantage, following = error + DISCOUNT * GAE_LAMBDA * advantage, value
            if sample := self._samples[at]:
                sample.update(advantage=advantage, value=value)
        samples = list(filter(None, self._samples))
        return stack(samples, self._things.rows) if samples else None

    def _label(
        self, inputs: Arrays, taught: Choice, taken: int, logits: NDArray[np.float32]
    ) -> Sample | None:
        """Leave out held-out items. Give None if one is chosen or a held-out species is seen."""
        names, scores = self._things.names, np.array(taught.scores)
        held = np.array([is_held_out(names[it]) for it in inputs.targets[:, 1]])
        if held[[taken, taught.index]].any() or any(
            is_held_out(names[it]) for it in inputs.species
        ):
            return None
        # Keep the two choices, then everyone's favourites, then allowed options at random.
        priority = self._rng.random(len(scores)) + 2 * (scores > NEVER)
        for ranking, favourites in ((scores, 2), (logits, 5), (_advised_scores(inputs), 2)):
            priority[np.argsort(-ranking, kind="stable")[:favourites]] += 4
        priority[[taken, taught.index]] += 100
        kept = [at for at in np.argsort(-priority).tolist() if not held[at]][:OPTIONS_KEPT]
        assert taught.goal
        return inputs._asdict() | {
            "pack": np.array([it for it in inputs.pack if not is_held_out(names[it])], np.int32),
            "options": inputs.options[kept],
            "targets": inputs.targets[kept],
            "ratings": inputs.ratings[kept],
            "best": scores[kept] == scores.max(),
            "goal": features.GOALS.index(taught.goal),
            "monster_actions": np.full(MONSTERS, UNKNOWN, np.int8),  # until the next decision
            "taken": kept.index(taken),
            "logits": logits[kept],
        }


def _advised_scores(inputs: Arrays) -> NDArray[np.float32]:
    return inputs.ratings[:, 2]


def _monster_action(track: Track | None, turn: int, situation: Situation) -> int:
    """Tell what a monster has done since `turn`, as its place in `MONSTER_ACTIONS`."""
    if track is None:
        return UNKNOWN
    monster, hero = track.monster, situation.hero
    if track.seen < hero.turn or situation.fight.tracks.get(monster.position) is not track:
        return MONSTER_ACTIONS.index("vanishes")
    behaviour = situation.fight.behaviour.get(monster.species)
    if behaviour and behaviour.last_blow > turn and distance(monster.position, hero.position) == 1:
        return MONSTER_ACTIONS.index("strikes")
    if track.still_since <= turn:
        return MONSTER_ACTIONS.index("stays")
    return MONSTER_ACTIONS.index("nears" if track.closing else "leaves")
