"""The settings of the network: the `[network]` table of a training, kept in each checkpoint."""

from typing import Literal, Self

from pydantic import Field, model_validator

from rag_agent.defaults import ATTENTION_HEADS as HEADS
from rag_base.settings import Settings


class Architecture(Settings):
    reads: bool = True  # or else it is `memorizer`, which recalls the facts from each name
    width: int = Field(64, ge=HEADS, le=1024, strict=True)
    layers: int = Field(1, ge=1, le=12, strict=True)  # in each stream
    passages: bool = True  # it is given a vector of each thing's passages, besides the answers
    hierarchy: bool = True  # the options are shown the goal that it has picked
    # Attention over the last few decisions ("short"), over the game's lasting facts, or both.
    memory: bool | Literal["short", "long"] = False
    streams: bool = True  # the options have layers of their own, apart from the scene's
    recurrent: bool = False

    @model_validator(mode="after")
    def _divisible(self) -> Self:
        if self.width % HEADS:
            raise ValueError(f"`width` must be a multiple of {HEADS}.")
        return self
