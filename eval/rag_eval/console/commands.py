"""The commands that the console's page sends to its server, as JSON."""

from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field, TypeAdapter, ValidationError

from rag_base.errors import UserError


class _Strict(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", strict=True)


class SetMode(_Strict):
    do: Literal["step", "run", "pause"]


class Pick(_Strict):
    do: Literal["pick"]
    offer: int  # which list of options the page showed, since another tab may have moved on
    option: int


class SetTask(_Strict):
    do: Literal["task"]
    words: str | None  # None drops the task


class SetRetrieval(_Strict):
    do: Literal["retrieval"]
    on: bool


class SetSpeed(_Strict):
    do: Literal["speed"]
    keys: Annotated[int, Field(ge=1, le=1000)] | None  # a second; None for no limit


Command = SetMode | Pick | SetTask | SetRetrieval | SetSpeed
_COMMAND: TypeAdapter[Command] = TypeAdapter(Annotated[Command, Field(discriminator="do")])


def parse_command(text: str | bytes) -> Command:
    try:
        return _COMMAND.validate_json(text)
    except ValidationError as error:
        raise UserError(f"That is not a command: {error.errors()[0]['msg']}.") from error
