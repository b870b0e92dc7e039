"""The options for a language model and its server, which several commands share."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from rag_agent import defaults
from rag_base.errors import UserError
from rag_cli import folders
from rag_cli.terminal import notify

if TYPE_CHECKING:
    from rag_agent.policies.lm.server import Server

_PROMPTING = "mode", "guided", "prompts", "think", "look_ups", "context"
_SERVER_LIMITS = "timeout", "retries", "token_budget"


def _option(words: str, *names: str, default: object = False, **more: Any) -> Any:
    return Option(*names, help=words, show_default=str(default) if default else False, **more)


@dataclass(frozen=True)
class LmOptions:
    mode: Annotated[
        str | None,
        _option(
            "judge: lm answers the rules' questions. choose: lm picks each action itself.",
            default="choose with a task or a server, else judge",
        ),
    ] = None
    guided: Annotated[
        bool | None,
        _option("Give lm general advice on play.", "--guided/--unguided", default="guided"),
    ] = None
    prompts: Annotated[
        Path | None, _option("Your own prompts; see `nethack-rag prompts`.", metavar="FOLDER")
    ] = None
    think: Annotated[
        int | None, _option("Tokens that lm may write before it chooses.", metavar="TOKENS")
    ] = None
    look_ups: Annotated[
        int | None, _option("Searches that lm may make in one decision.", default=defaults.LOOK_UPS)
    ] = None
    context: Annotated[
        int | None, _option("The longest prompt.", default=defaults.CONTEXT, metavar="TOKENS")
    ] = None
    server: Annotated[
        str | None,
        _option(
            "An OpenAI-compatible server. Key: NETHACK_RAG_API_KEY, or OPENAI_API_KEY for OpenAI.",
            metavar="URL",
        ),
    ] = None
    timeout: Annotated[
        float | None,
        _option("Time limit of one request.", default=defaults.TIMEOUT, metavar="SECONDS"),
    ] = None
    retries: Annotated[
        int | None, _option("Retries after a time-out, a 429 or a 5xx.", default=defaults.RETRIES)
    ] = None
    token_budget: Annotated[int | None, _option("Stop before using more tokens.")] = None
    price: Annotated[
        str | None, _option("The price of a million tokens.", metavar="PROMPT/ANSWER")
    ] = None
    cache: Annotated[
        bool | None, _option("Reuse the server's answers.", "--cache/--no-cache", default="cache")
    ] = None

    def prompting(self) -> dict[str, Any]:
        """Return the prompt options that were given, for `plan_games` or a study."""
        return self._given(*_PROMPTING) | ({} if self.server is None else {"served": True})

    def connection(self) -> "Server | None":
        """Return the server's settings, or None for a local model."""
        if self.server is None:
            for name in self._given(*_SERVER_LIMITS, "price", "cache"):
                raise UserError(f"--{name.replace('_', '-')} needs a server. Add --server.")
            return None
        from rag_agent.policies.lm.server import Server
        from rag_eval.analysis.usage import read_price

        if self.price is not None:
            read_price(self.price)  # to refuse a bad one before any game
        cache = None if self.cache is False else folders.ANSWERS
        return Server(self.server, cache=cache, **self._given(*_SERVER_LIMITS))

    def model(self, typed: str | None) -> str | None:
        """Return the model's name, as the server spells it if there is one."""
        if not (server := self.connection()):
            return typed
        from rag_agent.llm.served import served_name

        return served_name(server, typed)

    @contextmanager
    def metered(self, run: Path) -> Iterator[None]:
        """Print the server's usage afterwards, however the games end."""
        try:
            yield
        finally:
            if self.server is not None:
                from rag_eval.analysis.usage import read_price, save_usage

                notify(save_usage(run, read_price(self.price) if self.price else None).sentence())

    def _given(self, *names: str) -> dict[str, Any]:
        return {name: value for name in names if (value := getattr(self, name)) is not None}
