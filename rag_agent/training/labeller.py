"""Turn one decision into a row of the dataset, without what is held out of training."""

from collections.abc import Sequence

import numpy as np

from rag_agent.facts.facts import Facts
from rag_agent.policies.network.course import URGES
from rag_agent.policies.network.inputs import Arrays, Scene
from rag_agent.policies.rules.priorities import Rank
from rag_agent.training.dataset import OPTIONS_KEPT, Sample
from rag_agent.training.held_out import held_out_of
from rag_agent.training.teacher import Teacher

FAVOURITES = 4  # options of the teacher's, and of the student's, that are kept of each decision


class Labeller:
    """Labels the decisions of one game."""

    def __init__(self, facts: Facts, seed: int) -> None:
        self._is_held_out, self._rng = held_out_of(facts.knowledge), np.random.default_rng(seed)
        self._held = np.zeros(0, bool)  # for each thing

    def faces_held_out(self, scene: Scene) -> bool:
        """Say whether a held-out species is a foe at close quarters."""
        foes = *scene.situation.attackers, *(it.monster.species for it in scene.threats.near)
        return any(map(self._is_held_out, foes))

    def held_out_options(self, scene: Scene, inputs: Arrays) -> np.ndarray:
        """Mark the options that involve a held-out item or monster."""
        if new := scene.things.names[len(self._held) :]:
            self._held = np.append(self._held, [*map(self._is_held_out, new)])
        monsters = np.append(False, self._held[inputs.species])
        marked: np.ndarray = self._held[inputs.means] | monsters[inputs.targets]
        return marked

    def label(
        self,
        scene: Scene,
        inputs: Arrays,
        teacher: Teacher,
        given_ranks: Sequence[Rank],
        favourites: Sequence[int],
    ) -> Sample | None:
        """Give the row, or None if the teacher's option or a close foe is held out.

        The student's `favourites` are among the options that are kept.
        """
        held, ranks = self.held_out_options(scene, inputs), np.array(given_ranks)
        if held[ranks.argmin()] or np.isinf(ranks.min()) or self.faces_held_out(scene):
            return None
        # Keep the favourites, and others at random: the likelier, the fewer share their verb.
        alike = np.bincount(inputs.verbs)[inputs.verbs]
        priority = self._rng.random(len(ranks)) ** (alike**0.7)
        liked = ranks.argsort(kind="stable")[:FAVOURITES]
        priority[liked[np.isfinite(ranks[liked])]] += 2
        priority[list(favourites)] += 2
        priority[liked[0]] += 4
        order = np.argsort(-priority)
        kept, shown = order[~held[order]][:OPTIONS_KEPT], ~self._held[inputs.species]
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
            "urge": URGES.index(teacher.urge),
            "verdicts": teacher.verdicts(),
            "mistake": mistake(inputs, ranks, favourites[0]) if favourites else 0,
            "turn": scene.situation.hero.turn,
            "death": np.nan,
            "kept": kept,
        }


def mistake(inputs: Arrays, ranks: Sequence[Rank] | np.ndarray, own: int) -> int:
    """Give the verb of the student's option if the teacher's has a higher priority, or else 0."""
    return int(inputs.verbs[own]) if ranks[own] >= min(ranks) // 1 + 1 else 0
