"""A model on an OpenAI-compatible server that reads or chooses."""

import itertools
import json
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from math import ceil
from pathlib import Path
from statistics import fmean
from typing import Any

from scipy.special import logsumexp

from rag_agent.llm import answer_cache
from rag_agent.llm.call_log import Outcome
from rag_agent.llm.client import Answer, BadRequest, Client
from rag_agent.policies.lm.conversation import Pick
from rag_agent.policies.lm.server import Server
from rag_agent.policies.policy import InvalidAnswer
from rag_base.errors import UserError
from rag_base.settings import known

BYTES_A_TOKEN = 3  # the server has the tokenizer; English takes about four
TEMPLATE_TOKENS = 48  # that a server puts round a message
PICK_TOKENS = 96  # the longest option, in JSON
NUMBER_TOKENS = 8
REASONING_TOKENS = 4096  # for a model that cannot be told not to; with a prompt, they fit in 8,192
LONGEST_TOKEN = 8  # characters, on average over a text
SAMPLE = "Give a NetHack player one unusual piece of advice."
SAMPLE_NOISE = 0.12  # in log-probability: twice what llama.cpp shows on 8-bit weights
_LOGPROBS = {"logprobs": True, "top_logprobs": 20}  # the most that vLLM gives by default
_GREEDY = {"temperature": 0, "reasoning_effort": "none"}
# A server reads `<|im_end|>`, `</s>` or `[INST]` in a message as its model's control tokens.
_CONTROL = re.compile(r"<(?=[^\s<>]+>)|\[(?=/?[A-Z_]+\])")
_THINKING = re.compile(r"^.*</think>|<think>.*", re.DOTALL)  # a template may open the tag
# The fields that a request can do without, and the words by which a refusal names each.
# Servers have too many words for the last, so it is blamed when no other is named.
_OPTIONAL = {
    "response_format": "response_format|json_schema",
    "max_tokens": "max_completion_tokens",
    "temperature": "temperature",
    "reasoning_effort": "",
}


def served_name(server: Server, typed: str | None) -> str:
    """Give the server's spelling of the model that was named, or else its only model."""
    names = [model.id for model in Client(server).models()]
    if typed is not None:
        untagged = {name.removesuffix(":latest"): name for name in names}  # as Ollama takes them
        spellings = untagged | {name: name for name in names}
        return (
            spellings[known("model on that server", typed, spellings)] if names else typed.strip()
        )
    if len(names) != 1:
        choice = f": one of {', '.join(names[:20])}" if names else ""
        raise UserError(f"The server at {server.url} names no single model. Give --model{choice}.")
    return names[0]


def served_identity(server: Server, name: str) -> str:
    """Fingerprint all that the server says of the weights behind that name."""
    listed = [
        # Ollama's library dates the weights. vLLM and llama.cpp give the time of the request.
        it.model_dump(exclude=None if it.owned_by == "library" else {"owned_by", "created"})
        for it in Client(server).models()
        if it.id == name
    ]
    return answer_cache.digest(name, listed)[:16]


class ServedModel:
    device = "a server"
    window: int | None = None

    def __init__(self, name: str, server: Server, identity: str, spare_tokens: int = 0) -> None:
        """`spare_tokens` are added to each short answer, for a model that must reason first."""
        self._name, self._server, self.fingerprint = name, server, identity
        self._client, self._spare = Client(server), spare_tokens
        self._refused: set[str] = set()  # fields of a request
        self._reasoning_tokens = 0  # until the model is seen to need them
        self._weights = ""  # their key in the cache

    def count(self, text: str) -> int:
        return ceil(len(text.encode(errors="replace")) / BYTES_A_TOKEN)

    def pick(self, prompt: str, answers: Sequence[str]) -> Pick:
        """Ask for one of the answers, with a JSON schema if the server takes one."""

        def index(answer: Answer) -> int | None:
            return answer_among(_text(answer), answers)

        schema = _one_of(answers)
        answer = self._ask(prompt, PICK_TOKENS + self._spare, index, response_format=schema)
        if (chosen := index(answer)) is None:
            return Pick(_text(answer) or "(out of tokens while reasoning)" * answer.cut, None)
        return Pick(answers[chosen], tuple(float(at == chosen) for at in range(len(answers))))

    def write(self, prompt: str, tokens: int) -> str:
        answer = self._ask(prompt, tokens, lambda answer: _text(answer) or None)
        return _text(answer)[: tokens * LONGEST_TOKEN]  # it may have used the room for reasoning

    def complete(self, prompt: str) -> str:
        return self.write(prompt, NUMBER_TOKENS)

    def log_odds_of_yes(self, prompt: str) -> float:
        answer = self._ask(prompt, 1, _log_odds, **_LOGPROBS)
        if (odds := _log_odds(answer)) is None:
            raise InvalidAnswer('the server gave a log-probability for neither "yes" nor "no"')
        return odds

    def _ask(
        self, prompt: str, tokens: int, read: Callable[[Answer], object], **more: Any
    ) -> Answer:
        """Ask the cache or the server. An answer for which `read` gives None is not cached."""
        cache = self._server.cache
        if cache and not self._weights:
            self._weights = self._weights_key(cache)
        asked = answer_cache.digest(self._weights, prompt, tokens, more)
        if cache and (earlier := answer_cache.recall(cache, asked)):
            self._client.call_log.open(0, 0, Outcome.CACHED)
            return Answer.model_validate_json(earlier)
        answer = self._send(prompt, tokens + self._reasoning_tokens, **more)
        valid = read(answer) is not None
        if answer.cut and answer.reasoned and not self._reasoning_tokens:
            self._reasoning_tokens = REASONING_TOKENS
            return self._ask(prompt, tokens, read, **more)
        if not (cache and valid):
            return answer
        return Answer.model_validate_json(answer_cache.keep(cache, asked, answer.model_dump_json()))

    def _weights_key(self, cache: Path) -> str:
        """Tell the weights from others of their name, by their odds for the first word of a sample.

        Most servers list only a name. The odds vary a little from call to call, so the key is that
        of the first sample in the cache that is alike.
        """
        odds: dict[str, float] = {}
        with suppress(BadRequest):
            odds = dict(_first_words(self._send(SAMPLE, 1, **_LOGPROBS)))
        sample = json.dumps(odds)
        for version in itertools.count():
            key = answer_cache.digest(self._server.url, self._name, self.fingerprint, version)
            kept = answer_cache.keep(cache, key, sample)
            gaps = [abs(odds[word] - it) for word, it in json.loads(kept).items() if word in odds]
            if kept == sample or (2 * len(gaps) > len(odds) and fmean(gaps) < SAMPLE_NOISE):
                break
        return key

    def _send(self, prompt: str, tokens: int, **more: Any) -> Answer:
        """Ask the server, and learn which optional fields to leave out for it."""
        messages = [{"role": "user", "content": _CONTROL.sub(r"\g<0> ", prompt)}]
        fields = {"model": self._name, "messages": messages} | _GREEDY | more
        refused = set(self._refused)
        while True:
            request = {name: value for name, value in fields.items() if name not in refused}
            request["max_completion_tokens" if "max_tokens" in refused else "max_tokens"] = tokens
            try:
                answer = self._client.ask(request, self.count(prompt) + TEMPLATE_TOKENS)
            except BadRequest as error:
                sent = (it for it in _OPTIONAL if it in request)
                named = [it for it in sent if re.search(_OPTIONAL[it], str(error))]
                if not named:
                    raise
                refused.add(named[0])
            else:
                self._refused = refused
                return answer


def _one_of(answers: Sequence[str]) -> dict[str, object]:
    schema = {
        "type": "object",
        "properties": {"choice": {"type": "string", "enum": list(map(str, answers))}},
        "required": ["choice"],
        "additionalProperties": False,
    }
    form = {"name": "choice", "strict": True, "schema": schema}
    return {"type": "json_schema", "json_schema": form}


def _first_words(answer: Answer) -> list[tuple[str, float]]:
    tokens = answer.logprobs and answer.logprobs.content
    top = tokens[0].top_logprobs if tokens else []
    return [(it.token, it.logprob) for it in top if it.logprob is not None]


def _log_odds(answer: Answer) -> float | None:
    if answer.reasoned or not answer.logprobs:
        cause = "this model reasons first" if answer.reasoned else "this server gives none"
        raise UserError(
            f"A judge needs the log-probabilities of a first word, and {cause}. Give --mode choose."
        )
    top = [(word.strip().lower(), chance) for word, chance in _first_words(answer)]
    if not any(word in ("yes", "no") for word, _ in top):
        return None
    least = min(chance for _, chance in top)  # a word that is not listed is below this
    yes, no = (
        logsumexp([chance for word, chance in top if word == wanted] or [least])
        for wanted in ("yes", "no")
    )
    return round(float(yes - no), 3)


def _text(answer: Answer) -> str:
    # A server that finds no end to the reasoning files the whole of a finished answer under it.
    said = answer.message.content or ("" if answer.cut else answer.message.reasoning) or ""
    return _THINKING.sub("", str(said)).strip()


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
