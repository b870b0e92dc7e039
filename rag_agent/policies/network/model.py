"""The transformer that chooses a goal and an option."""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.functional import embedding

from rag_agent.facts.readers.layers import Block, two_layers
from rag_agent.facts.readers.reading import ABSENT
from rag_agent.policies.network import features, history, things
from rag_agent.policies.network.architecture import Architecture
from rag_agent.policies.network.inputs import VERBS, Scene

DEEDS = ("stays", "nears", "leaves", "strikes", "vanishes")  # what a monster may do next
TRUST = 6.0  # the logit that the advised option starts with, so that training begins from the rules
DEEPEST = 60


class Choices(NamedTuple):
    options: Tensor  # logits, as are the next two
    goal: Tensor
    deeds: Tensor  # for each monster
    value: Tensor  # the return that is expected from here
    advised: Tensor  # for each option, whether the rules score it highest
    state: Tensor | None  # of the recurrent core, after the last scene


class PolicyNetwork(nn.Module):
    """The hero and the monsters attend to each other, to the pack and to memory. Then each option
    attends to all of those, but to no other option, so that training may leave most of them out.
    """

    def __init__(self, shape: Architecture) -> None:
        super().__init__()
        self.shape, width = shape, shape.width
        self.thing = two_layers(things.SIZE, width, width)
        self.hero = two_layers(features.HERO + features.COUNSEL, width, width)
        self.monster = nn.Linear(features.MONSTER, width)
        self.verb = nn.Embedding(1 + len(VERBS), width)
        self.option = nn.Linear(features.OPTION + features.RATING, width)
        self.carried = nn.Linear(width, 2 * width)
        self.outcome = nn.Linear(features.OUTCOME, width)
        self.remembered = two_layers(width, width, 2 * width)
        self.age = nn.Parameter(torch.zeros(history.RECENT, 2 * width))
        self.fact = nn.Embedding(history.FACT_KINDS, width)
        self.place = nn.Linear(2, width)
        self.recalled = two_layers(width, width, 2 * width)
        self.watching = nn.ModuleList(Block(width) for _ in range(shape.layers))
        self.weighing = nn.ModuleList(Block(width) for _ in range(shape.layers * shape.streams))
        self.seen = nn.Sequential(nn.LayerNorm(width), nn.Linear(width, 2 * width))
        self.core = nn.GRU(width, width, batch_first=True) if shape.recurrent else None
        self.heads = nn.Linear(width, len(features.GOALS) + len(DEEDS) + 1)
        self.aim = nn.Linear(len(features.GOALS), width)
        self.score = nn.Linear(width, 1)
        self.trust = nn.Parameter(torch.tensor(TRUST * shape.advice))
        for table in (self.verb, self.fact):
            nn.init.normal_(table.weight, std=0.5)
        nn.init.zeros_(self.score.weight)

    def forward(
        self, scene: Scene[Tensor], embedded: Tensor, steps: int = 1, state: Tensor | None = None
    ) -> Choices:
        """Score a batch of scenes, of which each `steps` in a row are successive decisions.

        `embedded` holds `self.thing` of each thing, and `state` is where the recurrent core starts.
        """
        shape, advised = self.shape, float(self.shape.advice)
        hero = self.hero(torch.cat([scene.hero, scene.counsel * advised], -1))
        monsters = self.monster(scene.monsters) + embedding(scene.species, embedded)
        live = torch.cat([hero[:, None], monsters], 1)
        kept = [self.carried(embedding(scene.pack, embedded))]
        if shape.memory:
            recent = self.verb(scene.recent[..., 0].int()) + self.outcome(scene.recent[..., 1:])
            place = self.place(scene.lasting[..., 1:].clamp(max=DEEPEST) / 4)
            kept.append(self.remembered(recent) + self.age[: recent.shape[1]])
            kept.append(self.recalled(self.fact(scene.lasting[..., 0]) + place))
        present = self._present(scene)
        for block in self.watching:
            live = block(live, torch.cat([block.offer(live), *kept], 1), present)  # type: ignore[operator]

        hero = live[:, 0]
        if self.core:
            carried, state = self.core(hero.reshape(-1, steps, shape.width), state)
            hero = hero + carried.flatten(0, 1)
            live = torch.cat([hero[:, None], live[:, 1:]], 1)
        goals, deeds, values = self.heads(live).split([len(features.GOALS), len(DEEDS), 1], -1)
        if shape.hierarchy:
            hero = hero + self.aim(goals[:, 0].softmax(-1))

        verbs, means, targets = scene.targets.unbind(-1)
        aimed = live.gather(1, targets.long()[..., None].expand(-1, -1, shape.width))
        options = self.option(torch.cat([scene.options, scene.ratings * advised], -1))
        options = options + self.verb(verbs) + embedding(means, embedded) + aimed + hero[:, None]
        offered = torch.cat([self.seen(live), *kept], 1)
        for block in self.weighing or self.watching:
            options = block(options, offered, present)
        logits = self.score(options).squeeze(-1) + self.trust * advised * scene.ratings[..., 0]
        logits = logits.masked_fill(verbs == 0, ABSENT)
        return Choices(
            logits, goals[:, 0], deeds[:, 1:], values[:, 0, 0], scene.ratings[..., 0] > 0, state
        )

    def _present(self, scene: Scene[Tensor]) -> Tensor:
        parts = [torch.ones_like(scene.hero[:, :1]), scene.species, scene.pack]
        parts += [scene.recent[..., 0], scene.lasting[..., 0]] if self.shape.memory else []
        return torch.cat([part > 0 for part in parts], 1)
