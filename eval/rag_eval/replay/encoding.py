"""Encode a game for the replay page, and passages and scores for both it and the console."""

import base64
import gzip
import json
import math
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from rag_agent.episode.record import RecordedDecision
from rag_agent.policies.policy import NEVER
from rag_agent.runner.job import GameResult
from rag_eval.replay.frames import replay_frames

Fields = dict[str, object]


def quoted(passage: Any) -> Fields:
    """Give the text and the source of a passage, from the index or from a record.

    Only a web address is kept: a file's would show the user's folders to whoever gets the page.
    """
    url = passage.url if passage.url.lower().startswith(("http://", "https://")) else ""
    names = "text", "title", "section", "source", "licence"
    return {name: getattr(passage, name) for name in names} | {"url": url}


def passages_shown(read: Iterable[tuple[str, Any, bool]]) -> list[Fields]:
    """List a decision's passages, cited ones first, from (what it is about, passage, cited).

    A passage may answer several questions, and is listed once.
    """
    shown: dict[tuple[object, ...], Fields] = {}
    for about, passage, cited in sorted(read, key=lambda it: not it[2]):
        fields = quoted(passage)
        shown.setdefault(tuple(fields.values()), fields | {"about": about, "cited": cited})
    return list(shown.values())


def score_shown(score: float) -> float | None:
    """Round a score, or return None if its option was ruled out."""
    return round(score, 3) if math.isfinite(score) and score != NEVER else None


def encode_game(result: GameResult) -> tuple[str, str]:
    """Encode a game's screens and its decisions, as `recording.js` reads them.

    The screens are little-endian 16-bit words. For each frame: how many cells changed, their
    places, and the cells. The decisions are JSON, and refer to `values` by number for whatever
    repeats. Both are gzipped and in base64, so that no text in them can end an HTML element.
    """
    numbers: dict[str, int] = {}

    def number(value: object) -> int:
        return numbers.setdefault(json.dumps(value), len(numbers))

    screens, keys, depths, health = bytearray(), [], [], []
    decisions: list[Fields] = []
    for step, (frame, places, cells) in enumerate(replay_frames(result)):
        screens += np.concatenate(([len(places)], places, cells)).astype("<u2").tobytes()
        keys.append(frame.key)
        depths.append(frame.seen.hero.depth)
        health.append(round(100 * frame.seen.hero.health))
        decisions += [{"step": step} | _decision(it, number) for it in frame.decisions]
    game = {"keys": keys, "depths": depths, "health": health, "decisions": decisions}
    game["values"] = list(map(json.loads, numbers))
    return _compressed(screens), _compressed(json.dumps(game, separators=(",", ":")).encode())


def _decision(decision: RecordedDecision, number: Callable[[object], int]) -> Fields:
    passages = passages_shown((it.name, it, it.cited) for it in decision.passages)
    # The record has only the words of the choice without passages, which the chosen one may share.
    unaided = (at for at, option in enumerate(decision.options) if option == decision.instead_of)
    return {
        "turn": decision.turn,
        "aims": number({"task": decision.task, "goal": decision.goal, "thought": decision.thought}),
        "options": list(map(number, decision.options)),
        "scores": list(map(score_shown, decision.scores)),
        "chosen": decision.choice_index,
        "unaided": next((at for at in unaided if at != decision.choice_index), None),
        "passages": number(list(map(number, passages))),
        "messages": list(map(number, decision.messages)),
    }


def _compressed(content: bytes | bytearray) -> str:
    return base64.b64encode(gzip.compress(content, compresslevel=6, mtime=0)).decode()
