"""A policy that has the teacher label variations of each decision, besides the real one."""

import random
from collections.abc import Sequence
from copy import copy

import numpy as np

from rag_agent.facts.facts import Evidence, Facts
from rag_agent.memory.situation import Situation
from rag_agent.policies.network.aims import Aim, offer_aims
from rag_agent.policies.network.inputs import encode_aims
from rag_agent.policies.network.runtime import Runtime
from rag_agent.policies.policy import Choice
from rag_agent.skills.catalogue import SKILLS
from rag_agent.skills.option import Option
from rag_agent.training.inventions import Inventor
from rag_agent.training.labelling import Actor, LabellingPolicy
from rag_agent.training.variations import vary, vary_progress

WANDERS = 0.25  # the chance that a variation is given an aim at random
AIM_VARIATIONS = 2  # of each review of the aim
RARE_VARIATIONS = 5  # of a decision for any verb but these
COMMON_VERBS = frozenset(
    (
        *("look", "explore", "search", "patrol", "rest", "wait on the stairs", "descend", "ascend"),
        *("melee", "throw", "fire", "write Elbereth", "keep away from", "hold a corridor"),
        *("pick up", "drop", "eat", "browse", "push boulders", "press on"),
    )
)


class VaryingPolicy(LabellingPolicy):
    """Labels so many `variations` of each decision, and more where it is rare."""

    def __init__(
        self, runtime: Runtime, facts: Facts, actor: Actor, seed: int, variations: int
    ) -> None:
        super().__init__(runtime, facts, actor, seed)
        self._chance, self._variations, self._wanders = random.Random(seed), variations, False
        self._inventor = Inventor(facts, self._chance)

    def choose(self, situation: Situation, options: Sequence[Option], evidence: Evidence) -> Choice:
        before = copy(self)
        before._teacher = copy(self._teacher)
        choice = super().choose(situation, options, evidence)
        if self._actor is Actor.RELAY:
            return choice
        count = 1 + bool(situation.fight.tracks)
        count = count if options[choice.index].verb in COMMON_VERBS else RARE_VARIATIONS
        for _ in range(self._variations * count):
            self._label_variation(situation, evidence.facts, before)
        for _ in range(AIM_VARIATIONS if before._course.review(situation) else 0):
            self._label_aim_variation(situation, evidence, before)
        return choice

    def _pursued(self, aims: Sequence[Aim], right: Sequence[bool], own: Aim) -> Aim:
        return self._chance.choice(aims) if self._wanders else super()._pursued(aims, right, own)

    def _label_variation(self, situation: Situation, facts: Facts, before: "VaryingPolicy") -> None:
        """Have the policy, as it was `before` the decision, decide in a varied situation."""
        other = copy(self)
        varied, other._course = vary(situation, before._course, self._chance, self._inventor)
        other._history, other._core = before._history, before._core
        other._teacher, other._decisions = copy(before._teacher), self._unplayed
        other._wanders = self._chance.random() < WANDERS
        options = [option for skill in SKILLS for option in skill.offer(varied)]
        LabellingPolicy.choose(other, varied, options, Evidence(facts))
        self._embedded = other._embedded

    def _label_aim_variation(
        self, situation: Situation, evidence: Evidence, before: "VaryingPolicy"
    ) -> None:
        """Label the aims of a hero who is stronger or weaker, and was perhaps bound elsewhere."""
        varied, course = vary_progress(situation, before._course, self._chance, self._inventor)
        pack, teacher = copy(self)._view_pack(varied, evidence), copy(before._teacher)
        aims = offer_aims(varied, pack.items)
        if self._chance.random() < WANDERS:
            course = course._replace(aim=self._chance.choice(aims))
        teacher.observe(varied, course)
        if any(right := teacher.right_aims(aims)):
            inputs = encode_aims(varied, aims, pack, course)
            self._reviews.append(inputs._asdict() | {"right": np.array(right), "wrong_aim": False})
