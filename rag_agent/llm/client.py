"""Call an OpenAI-compatible server. The library retries, with backoff and `Retry-After`."""

import re
import time
from typing import Any

from pydantic import AliasChoices, BaseModel, Field, ValidationError

from rag_agent.llm.api_key import api_key, is_loopback, key_advice
from rag_agent.llm.call_log import CallLog, Outcome
from rag_agent.policies.lm.server import Server
from rag_agent.policies.policy import PromptTooLong, ServerDown
from rag_base.errors import UserError

try:
    import openai
except ModuleNotFoundError as missing:
    raise UserError(
        "--server needs the openai client. Run: pip install 'nethack-rag-agent[server]'"
    ) from missing

QUOTED = 300  # characters of a server's error message
_TRANSIENT = (408, 409, 429)  # and all from 500: the library has retried these
_TOO_LONG = re.compile(r"context|maximum model length|prompt is too long", re.IGNORECASE)
_OUT_OF_TOKENS = "output limit was reached"  # OpenAI's 400, in place of an answer that was cut


class BadRequest(UserError):
    """The server refused something in the request, and may take it in another form."""


class _Token(BaseModel):
    token: str
    logprob: float | None
    top_logprobs: list["_Token"] = []


class _LogProbs(BaseModel):
    content: list[_Token] | None = None


class _Message(BaseModel):
    content: str | None = None
    reasoning: Any = Field(
        default=None, validation_alias=AliasChoices("reasoning", "reasoning_content")
    )


class Answer(BaseModel):
    message: _Message
    logprobs: _LogProbs | None = None
    finish_reason: str | None = None

    @property
    def cut(self) -> bool:
        return self.finish_reason == "length"

    @property
    def reasoned(self) -> bool:
        """Whether the model began by reasoning: in a field, in tags, or out of sight."""
        content = self.message.content or ""
        return bool(self.message.reasoning) or "think>" in content or (self.cut and not content)


class _Usage(BaseModel):
    prompt_tokens: int = Field(ge=0, le=10**9)
    completion_tokens: int = Field(ge=0, le=10**9)


class _Completion(BaseModel):
    choices: list[Answer] = Field(min_length=1)
    usage: _Usage | None = None


class ModelInfo(BaseModel):
    id: str
    root: Any = None  # vLLM's name for the weights behind an alias
    meta: Any = None  # llama.cpp's sizes of them
    owned_by: Any = None
    created: Any = None


class _Listing(BaseModel):
    data: list[ModelInfo]


class Client:
    """Keeps the key out of every message: replies are redacted, and errors are not chained."""

    def __init__(self, server: Server) -> None:
        self._server, self._key = server, api_key(server.url)
        self.call_log = CallLog(server.call_log, server.token_budget)
        key = self._key or "none"  # given nothing, the library would read OPENAI_API_KEY
        self._api = openai.OpenAI(
            base_url=server.url,
            api_key=key,
            default_headers={"Authorization": f"Bearer {key}"},  # over OPENAI_CUSTOM_HEADERS
            timeout=server.timeout,
            max_retries=server.retries,
            # HTTP_PROXY would carry a request for loopback, and its key, to another machine.
            http_client=openai.DefaultHttpxClient(trust_env=not is_loopback(server.url)),
        )

    def models(self) -> list[ModelInfo]:
        """List the server's models, or none if it keeps no list."""
        try:
            reply = self._api.models.with_raw_response.list()
            return _Listing.model_validate_json(self._without_key(reply.text)).data
        except (ValidationError, openai.NotFoundError):
            return []
        except openai.APIError as error:
            fault = self._fault(error)
        if isinstance(fault, UserError):
            raise fault
        raise UserError(f"{fault}. Start it, or check --server.")

    def ask(self, request: dict[str, Any], estimate: int) -> Answer:
        """Send a chat request and log the call. `estimate` is the prompt's length in tokens."""
        tokens = estimate, request.get("max_tokens") or request["max_completion_tokens"]
        call, began = self.call_log.open(*tokens), time.perf_counter()
        fault: Exception
        try:
            reply = self._api.chat.completions.with_raw_response.create(**request)
            completion = _Completion.model_validate_json(self._without_key(reply.text))
        except openai.APIError as error:
            if _OUT_OF_TOKENS in error.message:
                self.call_log.close(call, Outcome.ESTIMATED, time.perf_counter() - began, tokens, 0)
                return Answer(message=_Message(), finish_reason="length")
            fault = self._fault(error)
            retries = self._server.retries if isinstance(fault, ServerDown) else 0
        except ValidationError:
            fault = ServerDown(f"The server at {self._server.url} sent no chat completion")
            retries = reply.retries_taken
        else:
            if usage := completion.usage:
                tokens = usage.prompt_tokens, usage.completion_tokens
            outcome = Outcome.ANSWERED if usage else Outcome.ESTIMATED
            self.call_log.close(
                call, outcome, time.perf_counter() - began, tokens, reply.retries_taken
            )
            return completion.choices[0]
        self.call_log.close(call, Outcome.FAILED, time.perf_counter() - began, (0, 0), retries)
        raise fault

    def _fault(self, error: openai.APIError) -> Exception:
        server, tries = f"The server at {self._server.url}", self._server.retries + 1
        after = f"in {tries} {'try' if tries == 1 else 'tries'}"
        if isinstance(error, openai.APITimeoutError):
            return ServerDown(f"{server} gave no answer within {self._server.timeout:g} s, {after}")
        if not isinstance(error, openai.APIStatusError):
            return ServerDown(f"{server} could not be reached {after}")
        status = error.status_code
        said = error.body.get("message") if isinstance(error.body, dict) else None
        words = " ".join(self._without_key(str(said or error.response.text)).split())[:QUOTED]
        if status in _TRANSIENT or status >= 500:
            return ServerDown(f"{server} failed {after}, last with {status}: {words}")
        if "logprobs" in words:
            return BadRequest(f"{server} gives a judge no log-probabilities. Give --mode choose.")
        if status in (401, 403):
            return UserError(f"{server} refused the key ({status}). {key_advice(self._server.url)}")
        if status in (400, 413) and _TOO_LONG.search(words):
            return PromptTooLong(f"{server} has no room for the prompt; lower --context: {words}")
        return (BadRequest if status in (400, 422) else UserError)(
            f"{server} refused the request with {status}: {words} Check --server and --model."
        )

    def _without_key(self, text: str) -> str:
        # A placeholder such as "x" or "EMPTY" is no secret, and taking it out would spoil answers.
        return text.replace(self._key, "[key]") if len(self._key) >= 8 else text
