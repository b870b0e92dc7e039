"""The transformer of formats 1 and 2."""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.functional import embedding

from rag_agent.facts.readers.layers import Block, mlp
from rag_agent.policies.advised import features, things
from rag_agent.policies.advised.inputs import Inputs
from rag_agent.policies.network import history
from rag_agent.policies.network.architecture import Architecture
from rag_agent.policies.network.inputs import VERBS

MONSTER_ACTIONS = ("stays", "nears", "leaves", "strikes", "vanishes")
DEEPEST = 60


class AdvisedArchitecture(Architecture):
    advice: bool  # it is shown how the rules would score each option


class Outputs(NamedTuple):
    options: Tensor  # logits, as are the next two
    goal: Tensor
    monster_actions: Tensor  # what each monster will do next
    value: Tensor  # the return that is expected from here
    state: Tensor | None  # of the recurrent core, after the last decision


class AdvisedNetwork(nn.Module):
    """Scores the options of a decision.

    In the encoder, the hero and the monsters attend to each other, to the pack and to memory. In
    the decoder each option attends to all of those, but to no other option.
    """

    def __init__(self, architecture: AdvisedArchitecture) -> None:
        super().__init__()
        self.architecture, width, layers = architecture, architecture.width, architecture.layers
        self.thing = mlp(things.SIZE, width, width)
        self.hero = mlp(features.HERO + features.ADVICE, width, width)
        self.monster = nn.Linear(features.MONSTER, width)
        self.verb = nn.Embedding(1 + len(VERBS), width)
        self.option = nn.Linear(features.OPTION + features.RATING, width)
        # The pack and memory are only attended to, so their layers give keys and values at once.
        self.carried = nn.Linear(width, 2 * width)
        self.outcome = nn.Linear(history.OUTCOME, width)
        self.recent = mlp(width, width, 2 * width)
        self.age = nn.Parameter(torch.zeros(history.RECENT, 2 * width))
        self.fact = nn.Embedding(history.FACT_KINDS, width)
        self.place = nn.Linear(2, width)
        self.lasting = mlp(width, width, 2 * width)
        self.encoder = nn.ModuleList(Block(width) for _ in range(layers))
        self.decoder = nn.ModuleList(Block(width) for _ in range(layers * architecture.streams))
        self.seen = nn.Sequential(nn.LayerNorm(width), nn.Linear(width, 2 * width))
        self.core = nn.GRU(width, width, batch_first=True) if architecture.recurrent else None
        self.heads = nn.Linear(width, len(features.GOALS) + len(MONSTER_ACTIONS) + 1)
        self.goal = nn.Linear(len(features.GOALS), width)
        self.score = nn.Linear(width, 1)
        self.trust = nn.Parameter(torch.zeros(()))  # the advised option's logit

    def forward(
        self,
        inputs: Inputs[Tensor],
        embedded: Tensor,
        state: Tensor | None = None,
    ) -> Outputs:
        """Score a batch of one decision.

        `embedded` holds `self.thing` of each thing, and `state` is where the recurrent core starts.
        """
        parts, advice, ratings = self.architecture, inputs.advice, inputs.ratings
        if not parts.advice:
            advice, ratings = torch.zeros_like(advice), torch.zeros_like(ratings)
        hero = self.hero(torch.cat([inputs.hero, advice], -1))
        monsters = self.monster(inputs.monsters) + embedding(inputs.species, embedded)
        actors = torch.cat([hero[:, None], monsters], 1)
        context = [self.carried(embedding(inputs.pack, embedded)), *self._memory(inputs)]
        for block in self.encoder:
            actors = block(actors, torch.cat([block.key_value(actors), *context], 1), None)  # type: ignore[operator]

        hero = actors[:, 0]
        if self.core:
            remembered, state = self.core(hero[:, None], state)
            hero = hero + remembered.flatten(0, 1)
            actors = torch.cat([hero[:, None], actors[:, 1:]], 1)
        heads, goals = self.heads(actors), len(features.GOALS)
        goal, monster_actions, value = heads[:, 0, :goals], heads[:, 1:, goals:-1], heads[:, 0, -1]
        if parts.hierarchy:
            hero = hero + self.goal(goal.softmax(-1))

        verbs, means, targets = inputs.targets.unbind(-1)
        aimed = actors.gather(1, targets.long()[..., None].expand(-1, -1, parts.width))
        options = self.option(torch.cat([inputs.options, ratings], -1))
        options = options + self.verb(verbs) + embedding(means, embedded) + aimed + hero[:, None]
        keys_and_values = torch.cat([self.seen(actors), *context], 1)
        for block in self.decoder or self.encoder:
            options = block(options, keys_and_values, None)
        logits = self.score(options).squeeze(-1) + self.trust * ratings[..., 0]
        return Outputs(logits, goal, monster_actions, value, state)

    def _memory(self, inputs: Inputs[Tensor]) -> list[Tensor]:
        """Give the keys and values of the recent decisions and of the lasting facts."""
        if not self.architecture.memory:
            return []
        recent = self.verb(inputs.recent[..., 0].int()) + self.outcome(inputs.recent[..., 1:])
        place = self.place(inputs.lasting[..., 1:].clamp(max=DEEPEST) / 4)
        lasting = self.fact(inputs.lasting[..., 0]) + place
        return [self.recent(recent) + self.age[: recent.shape[1]], self.lasting(lasting)]
