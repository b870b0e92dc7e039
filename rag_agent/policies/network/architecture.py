"""The settings of the network: the `[network]` table of a training, kept in each checkpoint."""

from typing import Self

from pydantic import Field, model_validator

from rag_agent.defaults import ATTENTION_HEADS as HEADS
from rag_base.settings import Settings


class Architecture(Settings):
    reads: bool = True  # or else it is `memorizer`, which is given each name in place of its lines
    width: int = Field(64, ge=HEADS, le=1024, strict=True)
    layers: int = Field(1, ge=1, le=12, strict=True)  # in each stream
    advice: bool = True  # it is shown how the shared rules would score each option
    hierarchy: bool = True  # a goal head, whose answer the options are shown
    memory: bool = True  # of the last few decisions, and of the game's lasting facts
    streams: bool = True  # monsters have their own layers, and a head for what they do next
    recurrent: bool = False

    @model_validator(mode="after")
    def _divisible(self) -> Self:
        if self.width % HEADS:
            raise ValueError(f"`width` must be a multiple of {HEADS}.")
        return self
