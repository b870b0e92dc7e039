"""A model on an OpenAI-compatible server that reads or chooses."""

import json
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from math import ceil
from typing import Any

from scipy.special import logsumexp

from rag_agent.llm import answer_cache
from rag_agent.llm.call_log import Outcome
from rag_agent.llm.client import Answer, Client, NoSchema
from rag_agent.policies.lm.conversation import Pick
from rag_agent.policies.lm.server import Server
from rag_agent.policies.policy import InvalidAnswer
from rag_base.errors import UserError
from rag_base.settings import known

BYTES_A_TOKEN = 3  # the server has the tokenizer; English takes about four
TEMPLATE_TOKENS = 48  # that a server puts round a message
PICK_TOKENS = 96  # the longest option, in JSON
NUMBER_TOKENS = 8
TOP_LOGPROBS = 20  # the most that vLLM gives by default
# A server reads `<|im_end|>`, `</s>` or `[INST]` in a message as its model's control tokens.
_CONTROL = re.compile(r"<(?=[^\s<>]+>)|\[(?=/?[A-Z_]+\])")
_THINKING = re.compile(r"<think>.*?(?:</think>|$)", re.DOTALL)


def served_name(server: Server, typed: str | None) -> str:
    """Give the server's spelling of the model that was named, or else its only model."""
    names = [model.id for model in Client(server).models()]
    if typed is not None:
        return known("model on that server", typed, names) if names else typed.strip()
    if len(names) != 1:
        choice = f": one of {', '.join(names[:20])}" if names else ""
        raise UserError(f"The server at {server.url} names no single model. Give --model{choice}.")
    return names[0]


def served_identity(server: Server, name: str) -> str:
    """Fingerprint all that the server says of the weights behind that name."""
    listed = [it.model_dump() for it in Client(server).models() if it.id == name]
    return answer_cache.digest(name, listed)[:16]


class ServedModel:
    device = "a server"
    window: int | None = None

    def __init__(self, name: str, server: Server, identity: str, spare_tokens: int = 0) -> None:
        """`spare_tokens` are added to each short answer, for a model that must reason first."""
        self._name, self._server, self.fingerprint = name, server, identity
        self._client, self._spare = Client(server), spare_tokens
        self._takes_schema = True

    def count(self, text: str) -> int:
        return ceil(len(text.encode(errors="replace")) / BYTES_A_TOKEN)

    def pick(self, prompt: str, answers: Sequence[str]) -> Pick:
        """Ask for one of the answers, with a JSON schema if the server takes one."""

        def index(answer: Answer) -> int | None:
            return answer_among(_text(answer), answers)

        schema = {"response_format": _one_of(answers)} if self._takes_schema else {}
        try:
            answer = self._ask(prompt, PICK_TOKENS + self._spare, index, **schema)
        except NoSchema:
            if not schema:
                raise
            self._takes_schema = False
            return self.pick(prompt, answers)
        if (chosen := index(answer)) is None:
            return Pick(_text(answer), None)
        return Pick(answers[chosen], tuple(float(at == chosen) for at in range(len(answers))))

    def write(self, prompt: str, tokens: int) -> str:
        return _text(self._ask(prompt, tokens, lambda answer: _text(answer) or None))

    def complete(self, prompt: str) -> str:
        return self.write(prompt, NUMBER_TOKENS)

    def log_odds_of_yes(self, prompt: str) -> float:
        answer = self._ask(prompt, 1, _log_odds, logprobs=True, top_logprobs=TOP_LOGPROBS)
        if (odds := _log_odds(answer)) is None:
            raise InvalidAnswer('the server gave a log-probability for neither "yes" nor "no"')
        return odds

    def _ask(
        self, prompt: str, tokens: int, read: Callable[[Answer], object], **more: Any
    ) -> Answer:
        """Ask the cache or the server. An answer for which `read` gives None is not cached."""
        messages = [{"role": "user", "content": _CONTROL.sub(r"\g<0> ", prompt)}]
        request = {"model": self._name, "messages": messages, "max_tokens": tokens} | more
        request["temperature"] = 0
        cache = self._server.cache
        asked = answer_cache.digest(self._server.url, self.fingerprint, request)
        if cache and (earlier := answer_cache.recall(cache, asked)):
            self._client.call_log.open(0, 0, Outcome.CACHED)
            return Answer.model_validate_json(earlier)
        answer = self._client.ask(request, self.count(prompt) + TEMPLATE_TOKENS)
        if not cache or read(answer) is None:
            return answer
        return Answer.model_validate_json(answer_cache.keep(cache, asked, answer.model_dump_json()))


def _one_of(answers: Sequence[str]) -> dict[str, object]:
    schema = {
        "type": "object",
        "properties": {"choice": {"type": "string", "enum": list(map(str, answers))}},
        "required": ["choice"],
        "additionalProperties": False,
    }
    form = {"name": "choice", "strict": True, "schema": schema}
    return {"type": "json_schema", "json_schema": form}


def _log_odds(answer: Answer) -> float | None:
    if not answer.logprobs:
        raise UserError(
            "A judge needs log-probabilities, and this server gives none. Give --mode choose."
        )
    first = answer.logprobs.content[0].top_logprobs if answer.logprobs.content else []
    top = [(it.token.strip().lower(), it.logprob) for it in first if it.logprob is not None]
    if not any(word in ("yes", "no") for word, _ in top):
        return None
    least = min(chance for _, chance in top)  # a word that is not listed is below this
    yes, no = (
        logsumexp([chance for word, chance in top if word == wanted] or [least])
        for wanted in ("yes", "no")
    )
    return round(float(yes - no), 3)


def _text(answer: Answer) -> str:
    return _THINKING.sub("", answer.message.content or "").strip()


def answer_among(said: str, answers: Sequence[str]) -> int | None:
    """Find which answer was given, bare or in JSON. A merely similar one does not count."""
    with suppress(ValueError, TypeError, KeyError, RecursionError):
        said = str(json.loads(said.strip("`").removeprefix("json"))["choice"])
    if said in answers:
        return answers.index(said)
    alike = [at for at, answer in enumerate(answers) if _bare(answer) == _bare(said)]
    return alike[0] if len(alike) == 1 else None


def _bare(words: str) -> str:
    return " ".join(words.lower().split()).strip("-*`\"'. ")
