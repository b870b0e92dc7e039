"""A reader that plays beside its teacher, and notes at each decision what that would have done."""

from collections.abc import Sequence
from enum import StrEnum
from math import log1p
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rag_agent.facts.facts import Evidence, Facts
from rag_agent.memory.fight import Track
from rag_agent.memory.situation import Situation
from rag_agent.observation.geometry import distance
from rag_agent.policies.network import features
from rag_agent.policies.network.inputs import MONSTERS, Arrays, cast_of
from rag_agent.policies.network.model import DEEDS, PolicyNetwork
from rag_agent.policies.network.policy import NetworkPolicy
from rag_agent.policies.policy import NEVER, Choice
from rag_agent.policies.rules.policy import RulesPolicy
from rag_agent.skills.option import Option
from rag_agent.training.decisions import OPTIONS_KEPT, UNKNOWN, Decisions, Labels, padded
from rag_agent.training.held_out import is_held_out

RIVALS = 5  # of the teacher's options, and of the reader's own, that are sure to be kept
DISCOUNT, TRACE = 0.99, 0.9  # for the advantage of a decision
DEPTH_WORTH = 0.1  # of a new level, where doubling the experience is worth 0.17


class Lead(StrEnum):
    """Whose choice is played."""

    ORACLE = "oracle"
    READER = "reader"
    CHANCE = "chance"  # the reader's, drawn by its own probabilities


class Apprentice(NetworkPolicy):
    def __init__(self, network: PolicyNetwork, teacher_facts: Facts, lead: Lead, seed: int) -> None:
        super().__init__(network)
        self._teacher, self._teacher_facts = RulesPolicy(), teacher_facts
        self._lead, self._dice = lead, np.random.default_rng(seed)
        self._notes: list[tuple[Arrays, Labels[Any]] | None] = []  # None for one that is dropped
        self._values: list[float] = []
        self._gains: list[float] = []
        self._deepest = 0
        self._watched: list[tuple[Track | None, int]] = []

    def choose(self, situation: Situation, options: Sequence[Option], evidence: Evidence) -> Choice:
        scene, hero = self._observe(situation, options, evidence), situation.hero
        taught = self._teacher.choose(situation, options, Evidence(self._teacher_facts))
        index, logits, value = taught.index, scene.ratings[:, 2], 0.0
        if self._lead is not Lead.ORACLE:
            choices = self._run(scene)
            logits, value = choices.options[0].numpy(), float(choices.value[0])
            luck = self._dice.gumbel(size=len(options)) if self._lead is Lead.CHANCE else 0
            index = int((logits + luck).argmax())
        self.taken(options[index], situation)

        if self._notes and (last := self._notes[-1]):
            last[1].deeds[: len(self._watched)] = [_deed(*it, situation) for it in self._watched]
        self._watched = [
            (situation.fight.tracks.get(it.position), hero.turn)
            for it in cast_of(situation, options)
        ]
        self._deepest = max(self._deepest, hero.depth)
        self._gains.append(log1p(hero.experience) / 4 + DEPTH_WORTH * self._deepest)
        self._values.append(value)
        self._notes.append(self._note(scene, taught, index, logits))
        return Choice(index, taught.scores, goal=taught.goal)

    def _note(
        self, scene: Arrays, taught: Choice, index: int, logits: NDArray[np.float32]
    ) -> tuple[Arrays, Labels[Any]] | None:
        """Held-out items are left out of it. None if it turns on one, or shows such a monster."""
        names, scores = self._things.names, np.array(taught.scores)
        held = np.array([is_held_out(names[it]) for it in scene.targets[:, 1]])
        if held[[index, taught.index]].any() or any(is_held_out(names[it]) for it in scene.species):
            return None
        priority = self._dice.random(len(scores)) + 2 * (scores > NEVER)
        for ranking in (scores, logits, scene.ratings[:, 2]):
            priority[np.argsort(-ranking, kind="stable")[: RIVALS if ranking is logits else 2]] += 4
        priority[[index, taught.index]] += 100
        kept = [at for at in np.argsort(-priority).tolist() if not held[at]][:OPTIONS_KEPT]
        scene = scene._replace(
            pack=np.array([it for it in scene.pack if not is_held_out(names[it])], np.int32),
            options=scene.options[kept],
            targets=scene.targets[kept],
            ratings=scene.ratings[kept],
        )
        assert taught.goal
        return scene, Labels(
            best=scores[kept] == scores.max(),
            goal=features.GOALS.index(taught.goal),
            deeds=np.full(MONSTERS, UNKNOWN, np.int8),
            taken=kept.index(index),
            logits=logits[kept],
            advantage=0.0,
            value=0.0,
        )

    def decisions(self, reward: float, with_gains: bool, cut_short: bool) -> Decisions | None:
        """`reward` is for how it ended. `with_gains`, experience and depth are rewarded too."""
        gains = np.diff(self._gains, append=self._gains[-1:]) * with_gains
        following, advantage = reward + (self._values[-1] if cut_short and self._values else 0), 0.0
        notes = []
        for note, gain, value in reversed([*zip(self._notes, gains, self._values, strict=True)]):
            advantage = gain + DISCOUNT * following - value + DISCOUNT * TRACE * advantage
            following = value
            if note:
                notes.append((note[0], note[1]._replace(advantage=advantage, value=value)))
        return padded(notes[::-1], self._things.rows) if notes else None


def _deed(track: Track | None, turn: int, situation: Situation) -> int:
    if track is None:
        return UNKNOWN
    monster, hero = track.monster, situation.hero
    if track.seen < hero.turn or situation.fight.tracks.get(monster.position) is not track:
        return DEEDS.index("vanishes")
    conduct = situation.fight.conduct.get(monster.species)
    if conduct and conduct.last_blow > turn and distance(monster.position, hero.position) == 1:
        return DEEDS.index("strikes")
    if track.still_since <= turn:
        return DEEDS.index("stays")
    return DEEDS.index("nears" if track.closing else "leaves")
