"""What a page may ask of the console."""

from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field, TypeAdapter, ValidationError

from rag_base.errors import UserError


class _Message(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", strict=True)


class Move(_Message):
    do: Literal["step", "run", "pause"]


class Pick(_Message):
    do: Literal["pick"]
    offer: int  # the list that was on the page, since another tab may have moved on
    option: int


class GiveTask(_Message):
    do: Literal["task"]
    words: str | None  # None drops the task


class SwitchRetrieval(_Message):
    do: Literal["retrieval"]
    on: bool


class SetSpeed(_Message):
    do: Literal["speed"]
    keys: Annotated[int, Field(ge=1, le=1000)] | None  # a second; None for no limit


Order = Move | Pick | GiveTask | SwitchRetrieval | SetSpeed
_ORDER: TypeAdapter[Order] = TypeAdapter(Annotated[Order, Field(discriminator="do")])


def read_order(text: str | bytes) -> Order:
    try:
        return _ORDER.validate_json(text)
    except ValidationError as error:
        raise UserError(f"That is not an order: {error.errors()[0]['msg']}.") from error
