"""`Deciding` in NumPy, for play. On one small scene, PyTorch's time is mostly its own overhead.

A test holds the two to the same scores.
"""

from collections.abc import Callable
from functools import reduce
from typing import NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray
from torch import Tensor, nn

from rag_agent.policies.network import features
from rag_agent.policies.network.deciding import DEEPEST, Deciding
from rag_agent.policies.network.judge import Vectors
from rag_agent.policies.network.layers import Block
from rag_agent.policies.network.scene import Arrays
from rag_agent.policies.network.shape import HEADS

Layer = Callable[[Vectors], Vectors]


class Weighed(NamedTuple):
    """Each has a row for every view of the scene."""

    options: Vectors  # logits, as is the next
    goal: Vectors
    value: Vectors
    state: Vectors  # of the recurrent core


class Quick:
    def __init__(self, network: Deciding) -> None:
        self.shape = network.shape
        self.thing, self.carried = _layer(network.thing), _layer(network.carried)
        self._hero, self._monster = _layer(network.hero), _layer(network.monster)
        self._option, self._seen = _layer(network.option), _layer(network.seen)
        self._outcome, self._remembered = _layer(network.outcome), _layer(network.remembered)
        self._place, self._recalled = _layer(network.place), _layer(network.recalled)
        self._heads, self._aim = _layer(network.heads), _layer(network.aim)
        self._score, self._trust = _layer(network.score), network.trust.item()
        self._verb, self._fact = _array(network.verb.weight), _array(network.fact.weight)
        self._age, self._core = _array(network.age), network.core and _recurrence(network.core)
        self._watching = [_Block(it) for it in network.watching]
        self._weighing = [_Block(it) for it in network.weighing] or self._watching

    def remember(self, recent: Vectors) -> Vectors:
        return self._remembered(self._verb[recent[:, 0].astype(int)] + self._outcome(recent[:, 1:]))

    def recall(self, lasting: NDArray[np.int32]) -> Vectors:
        place = self._place((lasting[:, 1:].clip(max=DEEPEST) / 4).astype(np.float32))
        return self._recalled(self._fact[lasting[:, 0]] + place)

    def weigh(
        self,
        scene: Arrays,
        things: tuple[Vectors, Vectors],
        memory: tuple[Vectors, Vectors],
        state: Vectors,
    ) -> Weighed:
        """A scene may have several views, which differ in what was read.

        Its `counsel` and `ratings` have a row for each, as do `things`, which are `thing` and
        `carried` of every row. `memory` is what was kept of `remember` and `recall`.
        """
        (embedded, carried), (recent, lasting), views = things, memory, len(scene.counsel)
        counsel, ratings = (it * self.shape.advice for it in (scene.counsel, scene.ratings))
        hero = self._hero(np.concatenate([scene.hero[None].repeat(views, 0), counsel], -1))
        monsters = self._monster(scene.monsters) + embedded.take(scene.species, 1)
        live = np.concatenate([hero[:, None], monsters], 1)
        recalled = np.concatenate([recent + self._age[: len(recent)], lasting])
        kept = carried.take(scene.pack, 1), recalled[None].repeat(views, 0)
        for block in self._watching:
            live = block(live, np.concatenate([block.offer(live), *kept], 1))

        if self._core:
            state = self._core(live[:, 0], state)
            live[:, 0] += state
        hero = live[:, 0]
        heads = self._heads(hero)
        goals = heads[:, : len(features.GOALS)]
        if self.shape.hierarchy:
            hero = hero + self._aim(softmax(goals, -1))

        verbs, means, targets = scene.targets.T
        options = self._option(np.concatenate([scene.options[None].repeat(views, 0), ratings], -1))
        options += self._verb.take(verbs, 0)
        options += embedded.take(means, 1)
        options += (live + hero[:, None]).take(targets, 1)
        offered = np.concatenate([self._seen(live), *kept], 1)
        for block in self._weighing:
            options = block(options, offered)
        logits = self._score(options)[..., 0] + self._trust * ratings[..., 0]
        return Weighed(logits, goals, heads[:, -1], state)


class _Block:
    def __init__(self, block: nn.Module) -> None:
        assert isinstance(block, Block)
        self.offer, self._ask = _layer(block.offer), _layer(block.ask)
        self._take, self._think = _layer(block.take), _layer(block.think)

    def __call__(self, tokens: Vectors, offered: Vectors) -> Vectors:
        views, count, width = tokens.shape
        queries = self._ask(tokens).reshape(views, count, HEADS, -1).transpose(0, 2, 3, 1)
        keys, values = offered.reshape(views, -1, 2, HEADS, width // HEADS).transpose(2, 0, 3, 1, 4)
        attention = softmax((keys * (width // HEADS) ** -0.5) @ queries, -2)
        heard = (attention.swapaxes(-1, -2) @ values).swapaxes(1, 2).reshape(tokens.shape)
        told = tokens + self._take(heard)
        return told + self._think(told)


def softmax(logits: Vectors, axis: int) -> Vectors:
    odds: Vectors = np.exp(logits - np.maximum.reduce(logits, axis, keepdims=True))
    odds /= np.add.reduce(odds, axis, keepdims=True)
    return odds


def _array(weights: Tensor) -> Vectors:
    return np.ascontiguousarray(weights.detach().numpy())


def _layer(module: nn.Module) -> Layer:
    if isinstance(module, nn.Sequential):
        layers = list(map(_layer, module))
        return lambda x: reduce(lambda passed, layer: layer(passed), layers, x)
    if isinstance(module, nn.ReLU):
        return lambda x: np.maximum(x, 0, out=x)
    assert isinstance(module, nn.Linear | nn.LayerNorm)
    weight, bias = _array(module.weight.t()), _array(module.bias)
    if isinstance(module, nn.Linear):
        return lambda x: np.add(x @ weight, bias)
    return lambda x: _normalised(x, weight, bias, module.eps)


@njit(cache=True, fastmath=True)
def _normalised(tokens: Vectors, gain: Vectors, shift: Vectors, epsilon: float) -> Vectors:
    out, width = np.empty_like(tokens), len(gain)
    for view, token in np.ndindex(tokens.shape[:2]):
        total = squares = np.float32(0)
        for at in range(width):
            total += tokens[view, token, at]
        mean = total / np.float32(width)
        for at in range(width):
            squares += (tokens[view, token, at] - mean) ** 2
        scale = np.float32((squares / width + epsilon) ** -0.5)
        for at in range(width):
            out[view, token, at] = (tokens[view, token, at] - mean) * scale * gain[at] + shift[at]
    return out


def _recurrence(core: nn.GRU) -> Callable[[Vectors, Vectors], Vectors]:
    incoming, held, incoming_bias, held_bias = (_array(it.t()) for it in core.parameters())

    def step(hero: Vectors, state: Vectors) -> Vectors:
        new, old = np.split(hero @ incoming + incoming_bias, 3, -1), state @ held + held_bias
        reset, update, candidate = np.split(old, 3, -1)
        reset, update = ((1 + np.tanh(it / 2)) / 2 for it in (new[0] + reset, new[1] + update))
        following: Vectors = (1 - update) * np.tanh(new[2] + reset * candidate) + update * state
        return following

    return step
