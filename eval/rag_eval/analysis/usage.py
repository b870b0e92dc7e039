"""Sums up a run's calls to its model server: tokens, speed, latency and cost."""

import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Literal, NamedTuple

import numpy as np
from pydantic import BaseModel, ValidationError

from rag_agent.llm.call_log import CALLS, Call, CallLog, Outcome
from rag_base.atomic import write
from rag_base.errors import UserError

USAGE = "usage.json"  # in a run's folder
_AMOUNT = r"\s*[$€£]?(\d{0,9}\.?\d{1,9})\s*"
_PRICE = re.compile(rf"{_AMOUNT}(?:[/,]{_AMOUNT})?", re.ASCII)


class Price(NamedTuple):
    """The price of a million tokens, in any currency."""

    prompt: float
    completion: float


def read_price(typed: str) -> Price:
    if not (found := _PRICE.fullmatch(typed)) or re.fullmatch(r"\s*\D?\d+,\d+\s*", typed):
        # "0,5" may be a half, or two prices.
        raise UserError(
            f"Cannot read the price {typed!r}. Give that of a million tokens, as 0.5, or for "
            "prompt and answer apart, as 0.15/0.6."
        )
    return Price(float(found[1]), float(found[2] or found[1]))


class Usage(BaseModel):
    format: Literal[1] = 1
    calls: int  # that the server answered
    cached: int
    failed: int
    retries: int
    estimated: int  # calls whose tokens the server did not count, or that were cut off
    prompt_tokens: int
    completion_tokens: int
    seconds: float  # during which any call was under way
    tokens_per_second: float | None
    completion_tokens_per_second: float | None
    latency_p50: float | None  # in seconds, with retries
    latency_p99: float | None
    price: Price | None
    cost: float | None

    def sentence(self) -> str:
        words = (
            f"The server answered {self.calls:,} calls and the cache {self.cached:,}, with "
            f"{self.retries:,} retries and {self.failed:,} failures: {self.prompt_tokens:,} tokens "
            f"of prompt and {self.completion_tokens:,} of answer"
        )
        words += f", estimated for {self.estimated:,} calls." if self.estimated else "."
        if self.tokens_per_second is not None:
            words += (
                f" {self.tokens_per_second:,.0f} tokens a second, "
                f"{self.completion_tokens_per_second:,.1f} of them written. "
                f"Latency p50 {self.latency_p50:.2f} s, p99 {self.latency_p99:.2f} s."
            )
        return words + (
            " For the cost, give --price." if self.cost is None else f" Cost {self.cost:,.4f}."
        )


def usage(calls: Sequence[Call], price: Price | None) -> Usage:
    outcomes = Counter(call.outcome for call in calls)
    answered = [it for it in calls if it.outcome in (Outcome.ANSWERED, Outcome.ESTIMATED)]
    prompt, completion = sum(it.prompt for it in calls), sum(it.completion for it in calls)
    busy, written = _busy_seconds(answered), sum(it.completion for it in answered)
    p50, p99 = np.percentile([it.seconds for it in answered], [50, 99]) if answered else [None] * 2
    return Usage(
        calls=len(answered),
        cached=outcomes[Outcome.CACHED],
        failed=outcomes[Outcome.FAILED],
        retries=sum(call.retries for call in calls),
        estimated=outcomes[Outcome.ESTIMATED] + outcomes[Outcome.OPEN],
        prompt_tokens=prompt,
        completion_tokens=completion,
        seconds=busy,
        tokens_per_second=(sum(it.prompt for it in answered) + written) / busy if busy else None,
        completion_tokens_per_second=written / busy if busy else None,
        latency_p50=p50,
        latency_p99=p99,
        price=price,
        cost=(prompt * price.prompt + completion * price.completion) / 1e6 if price else None,
    )


def _busy_seconds(calls: Sequence[Call]) -> float:
    total = until = 0.0
    for began, ended in sorted((call.began, call.began + call.seconds) for call in calls):
        total += max(ended - max(began, until), 0)
        until = max(until, ended)
    return total


def save_usage(run: Path, price: Price | None) -> Usage:
    """Write a run's usage. Without a price, keep the one that was given before."""
    earlier = saved_usage(run)  # which refuses a file of that name that is not ours
    found = usage(CallLog(run / CALLS).calls(), price or (earlier.price if earlier else None))
    write(run / USAGE, found.model_dump_json(indent=1) + "\n")
    return found


def saved_usage(run: Path) -> Usage | None:
    try:
        return Usage.model_validate_json((run / USAGE).read_bytes())
    except FileNotFoundError:
        return None
    except ValidationError as error:
        raise UserError(f"{run / USAGE} is not as nethack-rag wrote it. Move it away.") from error
