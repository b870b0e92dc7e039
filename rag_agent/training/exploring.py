"""Cut short trials from the crises of a real game, and try other options in them at random."""

import random
from collections.abc import Iterator, Sequence
from copy import copy
from functools import partial
from math import isnan

import numpy as np

from rag_agent.facts.facts import Facts
from rag_agent.policies.network.inputs import VERBS, Arrays, Scene
from rag_agent.policies.network.policy import NetworkPolicy
from rag_agent.policies.network.runtime import Runtime, Scores
from rag_agent.skills.option import Option
from rag_agent.training.dataset import Dataset, Sample, concatenate, stack
from rag_agent.training.deaths import Death
from rag_agent.training.fights import Position, positions
from rag_agent.training.labeller import Labeller
from rag_agent.training.teacher import Teacher

LEADS = 14, 9, 5, 2  # decisions before a crisis, at which trials begin
PROBES = 4  # rollouts that show whether a trial is too easy or too hard
FREE_DECISIONS, CURIOSITY = 10, 0.35  # of a rollout, that may differ; and the chance that each does
CONTENDERS = 10
SHORTEST, LONGEST = 15, 50  # turns of a rollout, which ends early once the hero is safe
RECOVERED = 0.5  # of the hit points
UNSETTLED_COST = 0.1  # of a fight that is only put off until the trial is over
ITEM_COSTS = {"quaff": 0.02, "read": 0.02, "zap": 0.01}
# Not prayer, whose wisdom turns on what came before and comes after a trial.
OF_A_FIGHT = {
    VERBS[verb]
    for verb in (
        *("melee", "throw", "fire", "zap", "cast", "quaff", "read", "rest", "flee"),
        *("write Elbereth", "hold a corridor", "take cover", "ascend", "descend"),
    )
}
Rollout = tuple[float, Dataset]  # its outcome, and the decisions at which it might have differed


def try_options(death: Death, facts: Facts, runtime: Runtime) -> Dataset | None:
    """Give the decisions of many rollouts, each with the option taken and how that turned out.

    A crisis's trials get harder as it comes nearer. One that the hero always survives is left
    after a few rollouts, and one that it never survives is the last.
    """
    crises = {
        crisis - lead: crisis for crisis in death.crises() for lead in LEADS if crisis >= lead
    }
    policy, tried, hopeless = ExploringPolicy(runtime, facts), list[Dataset](), set[int]()
    for position in positions(death, facts, crises):
        player = copy(policy)
        position.show(policy)
        if crises.get(position.number) not in (None, *hopeless) and policy.is_in_a_fight():
            rollouts = list(_rollouts(position, player, death.dice[:PROBES]))
            lived = {outcome > 0 for outcome, _ in rollouts}
            if len(lived) > 1:
                rollouts += _rollouts(position, player, death.dice[PROBES:])
                tried += _compared(rollouts)
            elif lived == {False}:
                hopeless.add(crises[position.number])
    return concatenate(tried) if tried else None


def _rollouts(position: Position, policy: "ExploringPolicy", seeds: list[int]) -> Iterator[Rollout]:
    for dice in (seed + position.number for seed in seeds):
        if rollout := position.with_dice(dice, partial(policy.explore, position, dice)):
            yield rollout


def _compared(rollouts: Sequence[Rollout]) -> Iterator[Dataset]:
    """Add each rollout's outcome to its rows, and the mean of the others."""
    total = sum(outcome for outcome, _ in rollouts)
    for outcome, rows in rollouts:
        usual = (total - outcome) / (len(rollouts) - 1)
        columns = {"outcome": outcome, "usual": usual, "death": outcome == 0}
        count = len(rows["turn"])
        yield rows | {name: np.full(count, it, np.float16) for name, it in columns.items()}


class ExploringPolicy(NetworkPolicy):
    """Plays as the network does, but for a rollout's first few decisions with a foe near."""

    def __init__(self, runtime: Runtime, facts: Facts) -> None:
        super().__init__(runtime)
        self._facts, self._left, self._spent = facts, 0, 0.0
        self._labeller, self._rows = Labeller(facts, 0), list[Sample]()

    def is_in_a_fight(self) -> bool:
        """Say whether the last decision was made against foes that training may meet."""
        return not (self._scene.threats.calm or self._labeller.faces_held_out(self._scene))

    def explore(self, position: Position, dice: int) -> Rollout | None:
        """Play a rollout, which uses the policy up. Give None if it has nothing to teach."""
        self._left, self._chance, self._began = FREE_DECISIONS, random.Random(dice), position.turn
        outcome = position.play_on(self, self._is_over)
        if isnan(outcome) or not self._rows:
            return None
        if outcome:
            outcome -= self._spent + UNSETTLED_COST * (not self._is_safe())
        return outcome, stack(self._rows, (), self._scene.things.rows)

    def _is_safe(self) -> bool:
        return self._scene.threats.calm and self._scene.situation.hero.health >= RECOVERED

    def _is_over(self) -> bool:
        turns = self._scene.situation.hero.turn - self._began
        return turns >= (SHORTEST if self._is_safe() else LONGEST)

    def _pick_option(
        self, options: Sequence[Option], inputs: Arrays, scores: Scores, scene: Scene
    ) -> int:
        self._scene, course = scene, self._course
        taken = super()._pick_option(options, inputs, scores, scene)
        if self._left and not scene.threats.calm:
            self._left -= 1
            teacher, contenders = Teacher(self._facts), self._contenders(inputs, scores, scene)
            teacher.observe(scene.situation, course)
            ranks = teacher.ranks(options, course)
            row = self._labeller.label(scene, inputs, teacher, ranks, contenders)
            if row and contenders[1:] and taken in row["kept"]:
                chances = np.zeros(len(options))
                chances[contenders] = CURIOSITY / (len(contenders) - 1)
                chances[taken] = 1 - CURIOSITY
                kept = chances[row["kept"]].tolist()
                [place] = self._chance.choices(range(len(kept)), kept)
                self._rows.append(row | {"chances": kept, "taken": place})
                taken = int(row["kept"][place])
        self._spent += ITEM_COSTS.get(options[taken].verb, 0) * bool(self._rows)
        return taken

    def _contenders(self, inputs: Arrays, scores: Scores, scene: Scene) -> list[int]:
        """List the network's option, and then its best for each other verb of a fight."""
        own, *others = np.argsort(-scores.options, kind="stable").tolist()
        verbs, held = inputs.verbs.tolist(), self._labeller.held_out_options(scene, inputs)
        by_verb = {verbs[own]: own}
        for at in (it for it in others if verbs[it] in OF_A_FIGHT and not held[it]):
            by_verb.setdefault(verbs[at], at)
        return list(by_verb.values())[:CONTENDERS]
