"""The policy in which the network chooses by itself. It plays `reader` and `memorizer`."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from rag_agent.facts.facts import Evidence
from rag_agent.memory.situation import Situation
from rag_agent.policies.beliefs.items import readied
from rag_agent.policies.citations import cite
from rag_agent.policies.network.aims import Aim, offer_aims
from rag_agent.policies.network.course import URGES, Course
from rag_agent.policies.network.history import History
from rag_agent.policies.network.inputs import VERBS, AimArrays, Arrays, Scene, encode, encode_aims
from rag_agent.policies.network.item_features import PackView, pack_state
from rag_agent.policies.network.runtime import Runtime, Scores
from rag_agent.policies.network.things import Things
from rag_agent.policies.policy import Choice
from rag_agent.policies.wishing import wish
from rag_agent.skills.option import Option


class NetworkPolicy:
    """Pursues the aim that the network scores highest, by the option that it scores highest.

    Attributes are replaced and never changed in place, so that a shallow copy is a snapshot.
    """

    def __init__(self, runtime: Runtime) -> None:
        self._runtime, self._core = runtime, runtime.first_core
        self._course, self._history = Course(), History()
        self._pack: PackView | None = None
        self.sees_passages = runtime.network.architecture.passages  # and not only the answers

    def choose(self, situation: Situation, options: Sequence[Option], evidence: Evidence) -> Choice:
        pack = self._view_pack(situation, evidence)
        if reviewed := self._course.review(situation):
            self._course, aims = reviewed, offer_aims(situation, pack.items)
            aim = self._pick_aim(aims, encode_aims(situation, aims, pack, reviewed))
            self._course = reviewed.pursuing(aim, situation)
        self._history = self._history.with_outcome(situation)
        scene = Scene(situation, options, evidence, pack)
        inputs = encode(situation, options, evidence, scene, pack, self._course, self._history)
        evidence.answers.update(pack.evidence.answers)

        scores = self._score(inputs, pack.things)
        chances = np.exp(scores.options - scores.options.max(), dtype=np.float64)
        index = self._pick_option(options, inputs, scores, scene)
        self.taken(options[index], situation)
        return Choice(
            index,
            tuple((chances / chances.sum()).round(4).tolist()),
            cite(options[index], situation, evidence),
            goal=self._course.goal if self._runtime.network.architecture.hierarchy else None,
            wish=partial(wish, situation, evidence, pack.items, self._course.aim.goal),
            eats=pack.items.tin_is_safe,
        )

    def taken(self, option: Option, situation: Situation) -> None:
        """Remember the option that was played, which need not be the one that was chosen."""
        self._history = self._history.with_action(VERBS[option.verb], situation.hero)

    def _pick_aim(self, aims: Sequence[Aim], inputs: AimArrays) -> Aim:
        return aims[int(self._runtime.score_aims(inputs).argmax())]

    def _pick_option(
        self, options: Sequence[Option], inputs: Arrays, scores: Scores, scene: Scene
    ) -> int:
        self._course = self._course._replace(urge=URGES[int(scores.urge.argmax())])
        return int(scores.options.argmax())

    def _view_pack(self, situation: Situation, evidence: Evidence) -> PackView:
        """Give the last decision's view of the items, unless they or the facts have changed."""
        pack, facts = self._pack, evidence.facts
        first = pack.items.readied if pack else readied(situation.pack)
        if pack is None or pack.evidence.facts is not facts:
            pack = PackView(situation, Evidence(facts), Things(), first)
            self._embedded = self._runtime.first_core[:0]  # a row for each thing
        elif pack.state != pack_state(situation):
            pack = PackView(situation, Evidence(facts), pack.things, first)
        self._pack = pack
        return pack

    def _score(self, inputs: Arrays, things: Things) -> Scores:
        if new := things.rows[len(self._embedded) :]:
            self._embedded = np.concatenate([self._embedded, self._runtime.embed(new)])
        scores = self._runtime.score_options(inputs, self._embedded, self._core)
        self._core = scores.core
        return scores
