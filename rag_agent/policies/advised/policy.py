"""The policy in which a network of format 1 or 2 chooses."""

from collections.abc import Sequence
from functools import partial

import numpy as np
import torch

from rag_agent.facts.facts import Evidence, Facts
from rag_agent.memory.situation import Situation
from rag_agent.policies.advised import features
from rag_agent.policies.advised.inputs import Arrays, Inputs, encode
from rag_agent.policies.advised.model import AdvisedNetwork, Outputs
from rag_agent.policies.advised.things import Things
from rag_agent.policies.citations import cite
from rag_agent.policies.network.history import History
from rag_agent.policies.network.inputs import VERBS
from rag_agent.policies.policy import Choice
from rag_agent.policies.rules.plan import OPENING
from rag_agent.policies.rules.policy import advise
from rag_agent.policies.wishing import wish
from rag_agent.skills.option import Option


class AdvisedPolicy:
    """Takes the option that the network scores highest, given the rules' advice.

    Attributes are replaced and never changed in place, so that a shallow copy is a snapshot.
    """

    def __init__(self, network: AdvisedNetwork) -> None:
        self._network, self._plan, self._history = network, OPENING, History()
        self._facts: Facts | None = None  # from which the things were made
        self._state: torch.Tensor | None = None  # of a recurrent core

    def choose(self, situation: Situation, options: Sequence[Option], evidence: Evidence) -> Choice:
        outputs = self._run(self._encode(situation, options, evidence))
        # Rounded, so that the number of threads cannot tip a choice.
        chances = outputs.options[0].softmax(-1).double().numpy().round(4)
        index, goal = int(chances.argmax()), features.GOALS[int(outputs.goal.argmax())]
        self.taken(options[index], situation)
        return Choice(
            index,
            tuple(chances.tolist()),
            cite(options[index], situation, evidence),
            goal=goal if self._network.architecture.hierarchy else None,
            wish=partial(wish, situation, evidence, self._now.items, self._plan.leg.goal),
            eats=self._now.items.tin_is_safe,
        )

    def taken(self, option: Option, situation: Situation) -> None:
        """Remember the option that was played, which need not be the one that was chosen."""
        self._history = self._history.with_action(VERBS[option.verb], situation.hero)

    def _encode(
        self, situation: Situation, options: Sequence[Option], evidence: Evidence
    ) -> Arrays:
        if evidence.facts is not self._facts:  # so a copy with other facts adds none to ours
            self._facts, self._things = evidence.facts, Things()
            self._embedded = torch.zeros(0, self._network.architecture.width)  # a row for each
        advice = advise(self._plan, situation, options, evidence)
        self._plan, self._history = advice.assessment.plan, self._history.with_outcome(situation)
        self._now = advice.assessment
        return encode(situation, options, advice, evidence, self._things, self._history)

    @torch.inference_mode()
    def _run(self, inputs: Arrays) -> Outputs:
        """Run the network on one decision. Each thing is embedded once in a game."""
        if new := self._things.rows[len(self._embedded) :]:
            embedded = self._network.thing(torch.from_numpy(np.array(new)))
            self._embedded = torch.cat([self._embedded, embedded])
        batch = Inputs(*(torch.from_numpy(array[None]) for array in inputs))
        outputs: Outputs = self._network(batch, self._embedded, state=self._state)
        self._state = outputs.state
        return outputs
