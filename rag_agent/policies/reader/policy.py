"""The `reader` at play."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from rag_agent.memory.situation import Situation
from rag_agent.policies.policy import Choice
from rag_agent.policies.reader import features, history, things
from rag_agent.policies.reader.deciding import Choices, Deciding
from rag_agent.policies.reader.judge import TrainedJudge
from rag_agent.policies.reader.scene import VERBS, Arrays, Scene, scene_of
from rag_agent.policies.ruled import Advice, Adviser
from rag_agent.retrieval.knowledge import Evidence
from rag_agent.skills.option import Option


class _Kept(NamedTuple):
    """What the network has made of each thing, and the key-value cache of each tier of memory."""

    embedded: Tensor  # two rows for each thing: as it is, and with nothing read
    recent: Tensor
    lasting: Tensor
    facts: bytes = b""  # that `lasting` was made from
    state: Tensor | None = None


class ReaderPolicy(Adviser):
    """Attributes are replaced and never changed, so that a shallow copy is a snapshot."""

    def __init__(self, judge: TrainedJudge, network: Deciding) -> None:
        super().__init__(judge)
        self._reading, self._network = judge, network
        self._things = things.Things(judge, self._knowledge, self._beliefs)
        self._history = history.History()
        width = network.shape.width
        self._kept = _Kept(torch.zeros(0, width), *torch.zeros(2, 1, 0, 2 * width))

    def choose(self, situation: Situation, options: Sequence[Option], evidence: Evidence) -> Choice:
        scene, shape = self._observe(situation, options, evidence), self._network.shape
        reading = shape.reads and self._beliefs.has_read
        choices = self._weigh(scene, self._habits(situation, options) if reading else None)
        # Rounded, so that the number of threads cannot tip a choice.
        chances = choices.options.softmax(-1).numpy().astype(float).round(4)
        index, habit = chances.argmax(-1)[[0, -1]].tolist()
        self._begin(options[index], situation)
        rivals = [options[index], options[habit]]
        aimed = habit != index or rivals[0].monster or rivals[0].item or rivals[0].spell
        return Choice(
            index,
            tuple(chances[0].tolist()),
            self._grounds(rivals, situation, evidence) if reading and aimed else (),
            None if habit == index else habit,
            features.GOALS[int(choices.goal[0].argmax())] if shape.hierarchy else None,
        )

    def _observe(
        self, situation: Situation, options: Sequence[Option], evidence: Evidence
    ) -> Arrays:
        advice = self._advise(situation, options, evidence)
        if evidence.knowledge is not self._things.knowledge:
            self._things = things.Things(self._reading, evidence.knowledge, self._beliefs)
            self._kept = self._kept._replace(embedded=self._kept.embedded[:0])
        self._history = self._history.brought_to(situation)
        return scene_of(situation, options, advice, self._things, self._history)

    def _begin(self, option: Option, situation: Situation) -> None:
        self._history = self._history.begun(VERBS[option.verb], situation.hero)

    @torch.inference_mode()
    def _weigh(self, scene: Arrays, habits: Advice | None = None) -> Choices:
        """With `habits`, a second row of the batch is the same scene with nothing read."""
        kept, rows = self._updated(scene), 2 if habits else 1
        batch = Scene(*(part[None].repeat(rows, 0) for part in scene))
        for numbers in (batch.species, batch.pack, batch.targets[..., 1]):
            numbers *= 2
            numbers[1:] += 1
        if habits:
            batch.counsel[1] = features.counsel(habits.outlook)
            batch.ratings[1] = features.ratings(habits.scores)
        memory = kept.recent.expand(rows, -1, -1), kept.lasting.expand(rows, -1, -1)
        state = None if kept.state is None else kept.state.repeat(1, rows, 1)
        tensors = Scene(*map(torch.from_numpy, batch))
        choices: Choices = self._network(tensors, kept.embedded, memory, state)
        self._kept = kept if choices.state is None else kept._replace(state=choices.state[:, :1])
        return choices

    def _updated(self, scene: Arrays) -> _Kept:
        """Only what is new since the last decision goes through the network."""
        network, (embedded, recent, lasting, facts, state) = self._network, self._kept
        if new := self._things.rows[len(embedded) // 2 :]:
            both = np.repeat(new, 2, 0)
            both[1::2, things.SEEN :] = 0
            embedded = torch.cat([embedded, network.thing(torch.from_numpy(both))])
        if network.shape.memory and len(scene.recent):
            latest = network.remember(torch.from_numpy(scene.recent[None, :1]))
            recent = torch.cat([latest, recent[:, : history.RECENT - 1]], 1)
        if network.shape.memory and scene.lasting.tobytes() != facts:
            lasting = network.recall(torch.from_numpy(scene.lasting[None]))
        return _Kept(embedded, recent, lasting, scene.lasting.tobytes(), state)
