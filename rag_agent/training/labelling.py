"""A policy that labels each decision with what its teacher, the rules, would have done."""

from collections.abc import Sequence
from enum import StrEnum

import numpy as np

from rag_agent.facts.facts import Evidence, Facts
from rag_agent.memory.situation import Situation
from rag_agent.policies.network.aims import Aim
from rag_agent.policies.network.inputs import AimArrays, Arrays, Scene
from rag_agent.policies.network.policy import NetworkPolicy
from rag_agent.policies.network.runtime import Runtime, Scores
from rag_agent.policies.policy import Choice
from rag_agent.skills.option import Option
from rag_agent.training.dataset import Dataset, Sample, stack
from rag_agent.training.labeller import FAVOURITES, Labeller, mistake
from rag_agent.training.teacher import Teacher

SOON = 30  # turns before a death
# A student that is caught in a loop teaches nothing new, so the teacher steps in for a while
# after so many mistakes, of which each decision forgives a part.
MOST_MISTAKES, FORGIVEN, HELPED_FOR = 8, 0.05, 20
MOST_WRONG_AIMS = 10  # in a row
HANDOVERS = 7, 8, 9, 10  # the experience levels at which a relay passes to the student, by seed


class Actor(StrEnum):
    """Whose choice is played. The value is part of the name of a game's files."""

    TEACHER = "teacher"  # for behaviour cloning
    STUDENT = "student"  # for DAgger
    RELAY = "relay"  # the teacher's, unrecorded, and then the student's: DAgger in the late game


class LabellingPolicy(NetworkPolicy):
    def __init__(self, runtime: Runtime, facts: Facts, actor: Actor, seed: int) -> None:
        super().__init__(runtime)
        self._teacher, self._labeller, self._actor = Teacher(facts), Labeller(facts, seed), actor
        self._decisions: list[Sample] = []
        self._unplayed: list[Sample] = []  # decisions that were made up, which no death follows
        self._reviews: list[Sample] = []
        self._mistakes, self._help_left, self._wrong_aims = 0.0, 0, 0
        self._handover = HANDOVERS[seed % len(HANDOVERS)]

    def choose(self, situation: Situation, options: Sequence[Option], evidence: Evidence) -> Choice:
        if self._actor is Actor.RELAY and situation.hero.xp_level >= self._handover:
            self._actor = Actor.STUDENT
        self._teacher.observe(situation, self._course)
        choice = super().choose(situation, options, evidence)
        if self._actor is Actor.RELAY:
            self._decisions, self._reviews = [], []
        return choice

    def dataset(self, died_on: int | None) -> Dataset | None:
        """Give the game's decisions, or None if none was kept. `died_on` is a turn."""
        for sample in self._decisions:
            sample["death"] = float(died_on is not None and died_on - sample["turn"] <= SOON)
        rows = self._decisions + self._unplayed
        return stack(rows, self._reviews, self._pack.things.rows) if rows and self._pack else None

    def _pick_aim(self, aims: Sequence[Aim], inputs: AimArrays) -> Aim:
        right, own = self._teacher.right_aims(aims), super()._pick_aim(aims, inputs)
        if not any(right):
            return own if self._actor is Actor.STUDENT else self._course.aim
        wrong = self._actor is Actor.STUDENT and not right[aims.index(own)]
        self._reviews.append(inputs._asdict() | {"right": np.array(right), "wrong_aim": wrong})
        self._wrong_aims = self._wrong_aims + 1 if wrong else 0
        return self._pursued(aims, right, own)

    def _pursued(self, aims: Sequence[Aim], right: Sequence[bool], own: Aim) -> Aim:
        if self._actor is Actor.STUDENT and self._wrong_aims <= MOST_WRONG_AIMS:
            return own
        taught = [aim for aim, is_right in zip(aims, right, strict=True) if is_right]
        return next((it for it in taught if it.purpose is self._course.aim.purpose), taught[0])

    def _pick_option(
        self, options: Sequence[Option], inputs: Arrays, scores: Scores, scene: Scene
    ) -> int:
        ranks, plays = self._teacher.ranks(options, self._course), self._actor is Actor.STUDENT
        own = super()._pick_option(options, inputs, scores, scene)
        favourites = np.argsort(-scores.options)[: FAVOURITES * plays].tolist()
        if sample := self._labeller.label(scene, inputs, self._teacher, ranks, favourites):
            self._decisions.append(sample)

        wrong = plays and bool(mistake(inputs, ranks, own))
        self._mistakes = (self._mistakes + wrong) * (1 - FORGIVEN)
        self._help_left = HELPED_FOR if self._mistakes > MOST_MISTAKES else self._help_left - 1
        if plays and self._help_left <= 0:
            return own
        self._course = self._course._replace(urge=self._teacher.urge)
        return ranks.index(min(ranks))
