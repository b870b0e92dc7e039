"""The transformer that picks an aim, and then an option. This is its only implementation."""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.functional import relu

from rag_agent.facts.readers.layers import MASKED, Block, mlp
from rag_agent.policies.network import aim_features, features, history, things
from rag_agent.policies.network.architecture import Architecture
from rag_agent.policies.network.course import URGES
from rag_agent.policies.network.inputs import STATE, VERBS, AimInputs, Inputs
from rag_agent.policies.network.scales import Layout

BINS = 12  # into which each amount is spread
PLANNER_WIDTH = 64
LOGIT_SCALE = 4  # a clear choice needs logits that are far apart
DEEPEST = 60


class Outputs(NamedTuple):
    options: Tensor  # logits, as are the next two
    urge: Tensor
    death: Tensor  # that the hero will die soon
    core: Tensor  # the recurrent state after the last decision
    # What the last layers see, for the side tasks of training.
    hero: Tensor
    hidden: Tensor


class Features(nn.Module):
    """A linear layer that first spreads each amount over bins, so that it can learn a threshold."""

    amounts: Tensor
    edges: Tensor

    def __init__(self, layouts: tuple[Layout, ...], width: int) -> None:
        super().__init__()
        marks = [mark for it in layouts for mark in [False] * it.flags + [True] * it.amounts]
        self.register_buffer("amounts", torch.tensor(marks).nonzero()[:, 0], persistent=False)
        self.register_buffer("edges", torch.arange(BINS) / BINS, persistent=False)
        self.plain = nn.Linear(len(marks), width)
        self.binned = nn.Linear(BINS * sum(marks), width, bias=False)

    def forward(self, rows: Tensor) -> Tensor:
        filled = (rows.index_select(-1, self.amounts)[..., None] - self.edges).clamp(0.0, 1 / BINS)
        # The scale is put on the weights, where a compiler applies it once and for all.
        result: Tensor = self.plain(rows) + filled.flatten(-2) @ (self.binned.weight.T * BINS / 2)
        return result


class Planner(nn.Module):
    """Scores the aims, which attend to each other and to the hero's progress."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.progress = Features((aim_features.PROGRESS,), 2 * width)
        self.shift_and_gate = nn.Linear(2 * width, 2 * width)
        self.aim = Features((aim_features.AIM,), width)
        self.gate = nn.Linear(aim_features.AIM.size, width)
        self.block = Block(width)
        self.score = nn.Sequential(nn.LayerNorm(width), mlp(width, 2 * width, 1))

    def forward(self, inputs: AimInputs[Tensor], padded: bool = True) -> Tensor:
        shift, gated = self.shift_and_gate(relu(self.progress(inputs.progress)))[:, None].chunk(
            2, -1
        )
        tokens = self.aim(inputs.aims) + shift + gated * self.gate(inputs.aims)
        mask = inputs.aims.any(-1) if padded else None
        logits: Tensor = self.score(self.block(tokens, self.block.key_value(tokens), mask))
        logits = LOGIT_SCALE * logits[..., 0]
        return logits if mask is None else logits.masked_fill(~mask, MASKED)


class PolicyNetwork(nn.Module):
    """Scores the options of a decision, and holds the `planner`, which scores aims.

    In the encoder, the hero and the monsters attend to each other and to memory. In the decoder
    each option attends to those, but to no other option, so that training may leave most out.
    """

    def __init__(self, architecture: Architecture) -> None:
        super().__init__()
        self.architecture, width, layers = architecture, architecture.width, architecture.layers
        self.planner = Planner(min(width, PLANNER_WIDTH))
        self.thing = mlp(things.SIZE, 3 * width, width)
        self.hero = nn.Sequential(
            Features(STATE, 3 * width), nn.ReLU(), nn.Linear(3 * width, width)
        )
        self.monster = Features((features.MONSTER,), width)
        self.option = Features((features.OPTION,), width)
        # Each verb has a vector, and gates for what it needs of the hero and of the item.
        self.verb = nn.Embedding(1 + len(VERBS), 3 * width)
        nn.init.normal_(self.verb.weight, std=0.5)
        self.encoder = nn.ModuleList(Block(width) for _ in range(layers))
        self.decoder = nn.ModuleList(Block(width) for _ in range(layers * architecture.streams))
        self.seen = nn.Sequential(nn.LayerNorm(width), nn.Linear(width, 2 * width))
        self.settled = nn.LayerNorm(width)
        self.heads = nn.Linear(width, len(URGES) + 1)
        self.urge = nn.Linear(len(URGES), width, bias=False)
        self.last = nn.Sequential(nn.LayerNorm(width), nn.Linear(width, width), nn.ReLU())
        self.score = nn.Linear(width, 1)
        # Memory is only attended to, so its layers give keys and values at once.
        memory, recent = architecture.memory, history.RECENT
        self.recent = _Recent(recent, width) if memory in (True, "short") else None
        self.lasting = _Lasting(width) if memory in (True, "long") else None
        self.core = nn.GRUCell(width, width) if architecture.recurrent else None

    def embed(self, rows: Tensor) -> Tensor:
        """Embed rows of `Things`. In play, this is done once for each."""
        if not self.architecture.passages:
            rows = rows.clone()
            rows[:, things.PASSAGES] = 0
        embedded: Tensor = self.thing(rows)
        return embedded

    def forward(
        self,
        inputs: Inputs[Tensor],
        core: Tensor,
        urge: Tensor | None = None,
        padded: bool = True,
    ) -> Outputs:
        """Score a batch of decisions, whose `species` and `means` are embedded already.

        `core` holds a recurrent state for each game, whose decisions follow one another in the
        batch. `urge` is one-hot, and takes the place of the network's own pick in training.
        A batch that is not `padded` needs no masks, which saves time in play.
        """
        state, options = inputs.state, inputs.options
        if not self.architecture.hierarchy:
            state = _without(state, -aim_features.COURSE.size, state.shape[-1])
            options = _without(options, features.TOWARDS, features.TOWARDS + 1)
        monsters = self.monster(inputs.monsters) + inputs.species
        actors = torch.cat([self.hero(state)[:, None], monsters], 1)
        parts = (self.recent, inputs.recent), (self.lasting, inputs.lasting)
        memory = [part(rows) for part, rows in parts if part]
        mask = None
        if padded:
            rows = state[:, None], inputs.monsters, *(rows for part, rows in parts if part)
            mask = torch.cat([it.any(-1) for it in rows], 1)
        for block in self.encoder:
            actors = block(actors, torch.cat([block.key_value(actors), *memory], 1), mask)  # type: ignore[operator]

        hero = self.settled(actors[:, 0])
        if self.core:
            steps = []
            for step in hero.unflatten(0, (len(core), -1)).unbind(1):
                steps.append(core := self.core(step, core))
            hero = hero + torch.stack(steps, 1).flatten(0, 1)
        heads = LOGIT_SCALE * self.heads(hero)
        urges, death = heads[:, :-1], heads[:, -1]
        if self.architecture.hierarchy:
            urge = (urges == urges.amax(-1, True)).float() if urge is None else urge
            hero = hero + self.urge(urge)

        verb, hero_gate, means_gate = self.verb(inputs.verbs).chunk(3, -1)
        aimed = actors.gather(1, inputs.targets[..., None].expand(-1, -1, actors.shape[-1]))
        options = self.option(options) + verb + aimed
        options = options + hero[:, None] * hero_gate + inputs.means * (1 + means_gate)
        keys_and_values = torch.cat([self.seen(actors), *memory], 1)
        for block in self.decoder or self.encoder:
            options = block(options, keys_and_values, mask)
        hidden = self.last(options)
        logits = LOGIT_SCALE * self.score(hidden)[..., 0]
        if padded:
            logits = logits.masked_fill(inputs.verbs == 0, MASKED)
        return Outputs(logits, urges, death, core, hero, hidden)


class _Recent(nn.Module):
    """The short-term memory: the last few verbs, and how each turned out."""

    def __init__(self, length: int, width: int) -> None:
        super().__init__()
        self.verb = nn.Embedding(1 + len(VERBS), width)
        self.outcome = nn.Linear(history.OUTCOME, width)
        self.key_value = mlp(width, width, 2 * width)
        self.age = nn.Embedding(length, 2 * width)

    def forward(self, rows: Tensor) -> Tensor:
        tokens = self.verb(rows[..., 0].long()) + self.outcome(rows[..., 1:])
        ages = torch.arange(rows.shape[1], device=rows.device)
        result: Tensor = self.key_value(tokens) + self.age(ages) / 4
        return result


class _Lasting(nn.Module):
    """The long-term memory: intrinsics, and the landmarks of levels that the hero has left."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.fact = nn.Embedding(history.FACT_KINDS, width)
        self.place = nn.Linear(2, width)
        self.key_value = mlp(width, width, 2 * width)

    def forward(self, rows: Tensor) -> Tensor:
        place = self.place(rows[..., 1:].clamp(max=DEEPEST) / 4)
        result: Tensor = self.key_value(self.fact(rows[..., 0].long()) + place)
        return result


def _without(rows: Tensor, start: int, stop: int) -> Tensor:
    kept = torch.ones(rows.shape[-1], device=rows.device)
    kept[start:stop] = 0
    return rows * kept
