"""The `reader` at play."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from rag_agent.memory.situation import Situation
from rag_agent.policies.network import features, history, things
from rag_agent.policies.network.deciding import Deciding
from rag_agent.policies.network.judge import TrainedJudge, Vectors
from rag_agent.policies.network.quick import Quick, Weighed, softmax
from rag_agent.policies.network.scene import VERBS, Arrays, scene_of
from rag_agent.policies.policy import Choice
from rag_agent.policies.ruled import Advice, Adviser
from rag_agent.retrieval.knowledge import Evidence
from rag_agent.skills.option import Option


class _Kept(NamedTuple):
    """What the network has made of each thing, and the key-value cache of each tier of memory."""

    embedded: Vectors  # two views of the things: as they are, and with nothing read
    carried: Vectors  # likewise, their keys and values when in the pack
    recent: Vectors
    lasting: Vectors
    facts: bytes  # that `lasting` was made from
    state: Vectors


class ReaderPolicy(Adviser):
    """Attributes are replaced and never changed, so that a shallow copy is a snapshot."""

    def __init__(self, judge: TrainedJudge, network: Deciding) -> None:
        super().__init__(judge)
        self._reading, self._network = judge, Quick(network)
        self._things = things.Things(judge, self._knowledge, self._beliefs)
        self._history = history.History()
        width = network.shape.width
        embedded, offered = (np.zeros((2, 0, it), np.float32) for it in (width, 2 * width))
        state = np.zeros((1, width), np.float32)
        self._kept = _Kept(embedded, offered, offered[0], offered[0], b"", state)

    def choose(self, situation: Situation, options: Sequence[Option], evidence: Evidence) -> Choice:
        scene, shape = self._observe(situation, options, evidence), self._network.shape
        reading = shape.reads and self._beliefs.has_read
        choices = self._weigh(scene, self._habits(situation, options) if reading else None)
        # Rounded, so that the number of threads cannot tip a choice.
        chances = softmax(choices.options, -1).astype(float).round(4)
        index, habit = chances.argmax(-1)[[0, -1]].tolist()
        self.taken(options[index], situation)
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
            kept = self._kept
            self._kept = kept._replace(embedded=kept.embedded[:, :0], carried=kept.carried[:, :0])
        self._history = self._history.brought_to(situation)
        return scene_of(situation, options, advice, self._things, self._history)

    def taken(self, option: Option, situation: Situation) -> None:
        self._history = self._history.begun(VERBS[option.verb], situation.hero)

    def _weigh(self, scene: Arrays, habits: Advice | None = None) -> Weighed:
        """With `habits`, there is a second view of the scene, in which nothing was read."""
        kept, counsel, ratings = self._updated(scene), [scene.counsel], [scene.ratings]
        if habits:
            counsel.append(np.array(features.counsel(habits.outlook), np.float32))
            ratings.append(features.ratings(habits.scores))
        weighed = self._network.weigh(
            scene._replace(counsel=np.array(counsel), ratings=np.array(ratings)),
            (kept.embedded[: len(counsel)], kept.carried[: len(counsel)]),
            (kept.recent, kept.lasting),
            kept.state,
        )
        self._kept = _Kept(*kept[:-1], weighed.state[:1])
        return weighed

    def _updated(self, scene: Arrays) -> _Kept:
        """Only what is new since the last decision goes through the network."""
        network, (embedded, carried, recent, lasting, facts, state) = self._network, self._kept
        if new := self._things.rows[embedded.shape[1] :]:
            views = np.array([new, new])
            views[1, :, things.SEEN :] = 0
            views = network.thing(views)
            embedded = np.concatenate([embedded, views], 1)
            carried = np.concatenate([carried, network.carried(views)], 1)
        if network.shape.memory and len(scene.recent):
            latest = network.remember(scene.recent[:1])
            recent = np.concatenate([latest, recent[: history.RECENT - 1]])
        if network.shape.memory and scene.lasting.tobytes() != facts:
            lasting = network.recall(scene.lasting)
        return _Kept(embedded, carried, recent, lasting, scene.lasting.tobytes(), state)
