"""A Gymnasium wrapper that adds the retrieved passages to an NLE or MiniHack observation."""

import json
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple, SupportsFloat

import gymnasium
import numpy as np
from gymnasium import spaces
from nle.env.tasks import NetHackChallenge
from numpy.typing import NDArray

from rag_agent.facts.catalogue import query_about
from rag_agent.facts.fact import Query
from rag_agent.facts.knowledge import Knowledge
from rag_base.errors import UserError
from rag_eval.adapters.in_view import InView
from rag_eval.adapters.settings import AdapterSettings

KEY, LEFT_OUT = "passages", "passages_left_out"
SIZE = 32_768  # bytes: about a hundred passages, or three each for a crowded view and a full pack
_QUERIES_KEPT = 1024

Obs = dict[str, Any]


class Passage(NamedTuple):
    about: str  # the name that the game shows
    text: str
    title: str
    url: str
    licence: str

    def __str__(self) -> str:
        source = ", ".join(filter(None, (self.title, self.url, self.licence)))
        return f"{self.about}: {self.text} [{source}]"


def read_passages(array: NDArray[np.uint8]) -> list[Passage]:
    """Decode the `obs["passages"]` of one environment."""
    if np.ndim(array) != 1:
        raise UserError('Give read_passages one row of obs["passages"] at a time.')
    rows = np.asarray(array, np.uint8).tobytes().partition(b"\0")[0].splitlines()
    return [Passage(*json.loads(row)) for row in rows]


class WithPassages(gymnasium.Wrapper[Obs, Any, Obs, Any], gymnasium.utils.RecordConstructorArgs):
    """Adds the passages about the monsters and items in view, as `obs["passages"]`.

    `settings` are those of `plan_games`: `knowledge`, `passages`, `method`, … The text is an
    array of bytes, like NLE's own, so that it stacks and fits shared memory.
    """

    def __init__(
        self,
        env: gymnasium.Env[Any, Any],
        index: str | Path,
        device: str = "auto",
        size: int = SIZE,
        **settings: Any,
    ) -> None:
        gymnasium.utils.RecordConstructorArgs.__init__(
            self, index=index, device=device, size=size, **settings
        )
        gymnasium.Wrapper.__init__(self, env)
        self._view, self._size = InView(env), size
        assert isinstance(env.observation_space, spaces.Dict)
        if size < 1:
            raise UserError(f"The size is {size}. Give a number of bytes, such as {SIZE}.")
        if KEY in env.observation_space.spaces:
            raise UserError(f"The observation already has {KEY}. Wrap the environment only once.")
        self._settings = AdapterSettings(index, device, settings)
        self.observation_space = spaces.Dict(
            {**env.observation_space.spaces, KEY: spaces.Box(0, 255, (size,), np.uint8)}
        )
        self._knowledge: Knowledge | None = None
        self._rows = lru_cache(_QUERIES_KEPT)(self._retrieve)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Obs, dict[str, Any]]:
        # Loaded here, because a vector environment makes one copy before it forks its workers.
        self._knowledge = self._settings.resources.knowledge(self._settings.next_job(seed))
        self._rows.cache_clear()
        game: Any = self.env.unwrapped
        if seed is not None and not isinstance(game, NetHackChallenge):  # which forbids it
            word = seed % 2**64
            game.seed(word, word, False, word)  # NLE's reset seeds only Gymnasium's generator
        return self._add(*self.env.reset(seed=seed, options=options))

    def step(self, action: Any) -> tuple[Obs, SupportsFloat, bool, bool, dict[str, Any]]:
        obs, reward, terminated, truncated, info = self.env.step(action)
        obs, info = self._add(obs, info)
        return obs, reward, terminated, truncated, info

    def _add(self, obs: Obs, info: dict[str, Any]) -> tuple[Obs, dict[str, Any]]:
        queries = dict.fromkeys(map(query_about, self._view.things()))
        rows = [row for query in queries if query.name for row in self._rows(query)]
        kept = int(np.searchsorted(np.cumsum([len(row) for row in rows]), self._size, "right"))
        packed = bytearray(b"".join(rows[:kept]).ljust(self._size, b"\0"))
        return {**obs, KEY: np.frombuffer(packed, np.uint8)}, {**info, LEFT_OUT: len(rows) - kept}

    def _retrieve(self, query: Query) -> list[bytes]:
        if self._knowledge is None:
            raise UserError("The game was begun before it was wrapped. Call reset() first.")
        lines = self._knowledge.lines(query)
        passages = (Passage(query.name, it.text, it.title, it.url, it.licence) for it in lines)
        return [f"{json.dumps(it, ensure_ascii=False)}\n".encode() for it in passages]
