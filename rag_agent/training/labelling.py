"""A policy that labels each decision with what its teacher, the rules, would have done."""

import random
from collections.abc import Callable, Sequence
from copy import copy
from enum import StrEnum

import numpy as np

from rag_agent.facts.facts import Evidence, Facts
from rag_agent.memory.situation import Situation
from rag_agent.policies.network.aims import Aim, offer_aims
from rag_agent.policies.network.course import URGES, Course
from rag_agent.policies.network.inputs import AimArrays, Arrays, Scene, encode_aims
from rag_agent.policies.network.policy import NetworkPolicy
from rag_agent.policies.network.runtime import Runtime, Scores
from rag_agent.policies.policy import Choice
from rag_agent.skills.catalogue import SKILLS
from rag_agent.skills.option import Option
from rag_agent.training.dataset import OPTIONS_KEPT, Dataset, Sample, stack
from rag_agent.training.held_out import held_out_of
from rag_agent.training.inventions import Inventor
from rag_agent.training.teacher import Teacher
from rag_agent.training.variations import vary, vary_progress

SOON = 30  # turns before a death
FAVOURITES = 4  # options of the teacher's, and of the student's, that are kept of each decision
# A student that is caught in a loop teaches nothing new, so the teacher steps in for a while
# after so many mistakes, of which each decision forgives a part.
MOST_MISTAKES, FORGIVEN, HELPED_FOR = 8, 0.05, 20
MOST_WRONG_AIMS = 10  # in a row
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


class Actor(StrEnum):
    """Whose choice is played. The value is part of the name of a game's files."""

    TEACHER = "teacher"  # for behaviour cloning
    STUDENT = "student"  # for DAgger


class LabellingPolicy(NetworkPolicy):
    def __init__(
        self, runtime: Runtime, facts: Facts, actor: Actor, seed: int, variations: int = 1
    ) -> None:
        """It also labels so many `variations` of each decision, and more where it is rare."""
        super().__init__(runtime)
        self._teacher, self._actor = Teacher(facts), actor
        self._is_held_out: Callable[[str], bool] = held_out_of(facts.knowledge)
        self._rng, self._chance = np.random.default_rng(seed), random.Random(seed)
        self._inventor = Inventor(facts, self._chance)
        self._variations, self._wanders = variations, False
        self._varied: list[Sample] = []
        self._held = np.zeros(0, bool)  # for each thing
        self._decisions: list[Sample] = []
        self._reviews: list[Sample] = []
        self._mistakes, self._help_left, self._wrong_aims = 0.0, 0, 0
        self.last: Sample | None = None  # the latest decision, unless it is held out

    def choose(self, situation: Situation, options: Sequence[Option], evidence: Evidence) -> Choice:
        before = copy(self)
        before._teacher = copy(self._teacher)
        choice = self._choose(situation, options, evidence)
        count = 1 + bool(situation.fight.tracks)
        count = count if options[choice.index].verb in COMMON_VERBS else RARE_VARIATIONS
        for _ in range(self._variations * count):
            self._label_variation(situation, evidence.facts, before)
        if self._variations and before._course.review(situation):
            for _ in range(AIM_VARIATIONS):
                self._label_aim_variation(
                    situation, evidence, before._course, copy(before._teacher)
                )
        return choice

    def _choose(
        self, situation: Situation, options: Sequence[Option], evidence: Evidence
    ) -> Choice:
        self._teacher.observe(situation, self._course)
        self._situation = situation
        return super().choose(situation, options, evidence)

    def _label_variation(
        self, situation: Situation, facts: Facts, before: "LabellingPolicy"
    ) -> None:
        """Have the policy, as it was `before` the decision, decide in a varied situation."""
        other = copy(self)
        varied, other._course = vary(situation, before._course, self._chance, self._inventor)
        other._history, other._core = before._history, before._core
        other._teacher, other._decisions = copy(before._teacher), self._varied
        other._wanders = self._chance.random() < WANDERS
        options = [option for skill in SKILLS for option in skill.offer(varied)]
        other._choose(varied, options, Evidence(facts))
        self._embedded, self._held = other._embedded, other._held

    def _label_aim_variation(
        self, situation: Situation, evidence: Evidence, course: Course, teacher: Teacher
    ) -> None:
        """Label the aims of a hero who is stronger or weaker, and was perhaps bound elsewhere."""
        varied, course = vary_progress(situation, course, self._chance, self._inventor)
        pack = copy(self)._view_pack(varied, evidence)
        aims = offer_aims(varied, pack.items)
        if self._chance.random() < WANDERS:
            course = course._replace(aim=self._chance.choice(aims))
        teacher.observe(varied, course)
        if any(right := teacher.right_aims(aims)):
            inputs = encode_aims(varied, aims, pack, course)
            self._reviews.append(inputs._asdict() | {"right": np.array(right), "wrong_aim": False})

    def dataset(self, died_on: int | None) -> Dataset | None:
        """Give the game's decisions, or None if all were held out. `died_on` is a turn."""
        for sample in self._decisions:
            sample["death"] = float(died_on is not None and died_on - sample["turn"] <= SOON)
        return self.stacked(self._decisions + self._varied, self._reviews)

    def stacked(
        self, decisions: Sequence[Sample], reviews: Sequence[Sample] = ()
    ) -> Dataset | None:
        """Make a dataset of these rows and the things that they refer to, if there is any row."""
        return (
            stack(decisions, reviews, self._pack.things.rows) if decisions and self._pack else None
        )

    def _pick_aim(self, aims: Sequence[Aim], inputs: AimArrays) -> Aim:
        right, own = self._teacher.right_aims(aims), super()._pick_aim(aims, inputs)
        if not any(right):
            return own if self._actor is Actor.STUDENT else self._course.aim
        wrong = self._actor is Actor.STUDENT and not right[aims.index(own)]
        self._reviews.append(inputs._asdict() | {"right": np.array(right), "wrong_aim": wrong})
        if self._wanders:
            return self._chance.choice(aims)
        self._wrong_aims = self._wrong_aims + 1 if wrong else 0
        if self._actor is Actor.STUDENT and self._wrong_aims <= MOST_WRONG_AIMS:
            return own
        taught = [aim for aim, is_right in zip(aims, right, strict=True) if is_right]
        return next((it for it in taught if it.purpose is self._course.aim.purpose), taught[0])

    def _pick_option(
        self, options: Sequence[Option], inputs: Arrays, scores: Scores, scene: Scene
    ) -> int:
        ranks = np.array(self._teacher.ranks(options, self._course))
        own, taught = super()._pick_option(options, inputs, scores, scene), int(ranks.argmin())
        wrong = self._actor is Actor.STUDENT and ranks[own] >= ranks[taught] // 1 + 1
        self.last = self._label(inputs, ranks, scores, scene, int(inputs.verbs[own]) * wrong)
        self._decisions += [self.last] if self.last else []

        self._mistakes = (self._mistakes + wrong) * (1 - FORGIVEN)
        self._help_left = HELPED_FOR if self._mistakes > MOST_MISTAKES else self._help_left - 1
        if self._actor is Actor.STUDENT and self._help_left <= 0:
            return own
        self._course = self._course._replace(urge=self._teacher.urge)
        return taught

    def _favourites(self, inputs: Arrays, scores: Scores) -> list[int]:
        best: list[int] = np.argsort(-scores.options)[:FAVOURITES].tolist()
        return best

    def _label(
        self, inputs: Arrays, ranks: np.ndarray, scores: Scores, scene: Scene, mistake: int
    ) -> Sample | None:
        """Leave out what is held out. Give None if it is chosen, or is a foe at close quarters."""
        assert self._pack
        if new := self._pack.things.names[len(self._held) :]:
            self._held = np.append(self._held, [*map(self._is_held_out, new)])
        hidden = np.append(False, self._held[inputs.species])  # by `targets`
        held = self._held[inputs.means] | hidden[inputs.targets]
        foes = *self._situation.attackers, *(it.monster.species for it in scene.threats.near)
        if held[ranks.argmin()] or np.isinf(ranks.min()) or any(map(self._is_held_out, foes)):
            return None
        # Keep the favourites, and others at random: the likelier, the fewer share their verb.
        alike = np.bincount(inputs.verbs)[inputs.verbs]
        priority = self._rng.random(len(ranks)) ** (alike**0.7)
        liked = ranks.argsort(kind="stable")[:FAVOURITES]
        priority[liked[np.isfinite(ranks[liked])]] += 2
        if self._actor is Actor.STUDENT:
            priority[self._favourites(inputs, scores)] += 2
        priority[liked[0]] += 4
        order = np.argsort(-priority)
        kept, shown = order[~held[order]][:OPTIONS_KEPT], ~hidden[1:]
        return {
            "state": inputs.state,
            "monsters": inputs.monsters[shown],
            "species": inputs.species[shown],
            "options": inputs.options[kept],
            "verbs": inputs.verbs[kept],
            "means": inputs.means[kept],
            "targets": np.append(0, shown.cumsum())[inputs.targets[kept]],
            "recent": inputs.recent,
            "lasting": inputs.lasting,
            "ranks": np.nan_to_num(ranks[kept], posinf=0),
            "urge": URGES.index(self._teacher.urge),
            "verdicts": self._teacher.verdicts(),
            "mistake": mistake,
            "turn": self._situation.hero.turn,
            "death": np.nan,
            "kept": kept,
        }
