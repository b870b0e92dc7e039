"""Encode a game for the replay page, and its reasons and scores for both it and the console."""

import base64
import gzip
import json
import math
from collections.abc import Callable
from itertools import islice
from typing import NamedTuple

import numpy as np

from rag_agent.episode.record import RecordedDecision, read_record
from rag_agent.policies.policy import NEVER
from rag_agent.runner.job import GameResult
from rag_eval.replay.explanation import Basis, Fields, quoted, why
from rag_eval.replay.frames import record_of, replay_frames

# Steps, beyond which a page leaves out the options that were ruled out. With a full pack there are
# hundreds at each decision, and a browser cannot parse so much.
LONG_GAME = 100_000


class Screens(NamedTuple):
    """What only playing a game's keys again can give, with an entry for each frame."""

    encoded: str
    keys: list[str]
    depths: list[int]
    health: list[int]


def passages_shown(decision: RecordedDecision, basis: Basis) -> list[Fields]:
    """List the passages that a decision's explanation does not quote, cited ones first.

    A passage may answer several questions, and is listed once.
    """
    quoted_ids = decision.explanation.passages if decision.explanation else ()
    # An older record cites passages for a choice that they did not change.
    idle = basis is not Basis.UNTESTED and decision.instead_of is None
    shown: dict[tuple[object, ...], Fields] = {}
    for passage in sorted(decision.passages, key=lambda it: idle or not it.cited):
        if passage.id not in quoted_ids:
            fields, cited = quoted(passage), passage.cited and not idle
            shown.setdefault(
                tuple(fields.values()), fields | {"about": passage.name, "cited": cited}
            )
    return list(shown.values())


def score_shown(score: float) -> float | None:
    """Round a score, or return None if its option was ruled out."""
    return round(score, 3) if math.isfinite(score) and score != NEVER else None


def encode_screens(result: GameResult, steps: int | None = None) -> Screens:
    """Encode a game's screens, or those up to a step, as `recording.js` reads them.

    They are little-endian 16-bit words. For each frame: how many cells changed, their places, and
    the cells.
    """
    words, keys, depths, health = bytearray(), [], [], []
    for frame, places, cells in islice(replay_frames(result), steps and steps + 1):
        words += np.concatenate(([len(places)], places, cells)).astype("<u2").tobytes()
        keys.append(frame.key)
        depths.append(frame.seen.hero.depth)
        health.append(round(100 * frame.seen.hero.health))
    return Screens(_compressed(words), keys, depths, health)


def encode_decisions(result: GameResult, screens: Screens, basis: Basis | None) -> str:
    """Encode the decisions up to the last screen. Without a `basis`, leave out their reasons.

    They are JSON, and refer to `values` by number for whatever repeats.
    """
    numbers: dict[str, int] = {}

    def number(value: object) -> int:
        return numbers.setdefault(json.dumps(value), len(numbers))

    decisions: list[Fields] = []
    step, brief = 0, is_long(result)
    for decision in read_record(record_of(result)):
        if step >= len(screens.keys):
            break
        fields = {"step": step, "turn": decision.turn, "did": number(decision.choice)}
        decisions.append(fields | (_reasons(decision, basis, number, brief) if basis else {}))
        step += sum(map(len, decision.keys))
    game = {"keys": screens.keys, "depths": screens.depths, "health": screens.health}
    game |= {"decisions": decisions, "values": list(map(json.loads, numbers))}
    return _compressed(json.dumps(game, separators=(",", ":")).encode())


def is_long(result: GameResult) -> bool:
    return result.steps > LONG_GAME


def _reasons(
    decision: RecordedDecision, basis: Basis, number: Callable[[object], int], brief: bool
) -> Fields:
    options, unaided = list(decision.options), decision.instead_of_index
    if unaided is None:  # an older record has only its words, which the chosen option may share
        alike = (at for at, option in enumerate(options) if option == decision.instead_of)
        unaided = next((at for at in alike if at != decision.choice_index), None)
    elif found := decision.explanation:
        options[decision.choice_index], options[unaided] = found.did, found.unread
    aims = decision.model_dump(include={"task", "goal", "thought", "retrieval"})
    marked, scores = (decision.choice_index, unaided, decision.proposed_index), decision.scores
    kept = [at for at, it in enumerate(scores) if it != NEVER or at in marked] if brief else []
    if kept:
        options, scores = [options[at] for at in kept], [scores[at] for at in kept]
    chosen, unaided, proposed = (kept.index(at) if at in kept else at for at in marked)
    by_hand = {"proposed": proposed, "picked": True} if decision.by_hand else {}
    return by_hand | {
        "aims": number(aims),
        "options": list(map(number, options)),
        "scores": list(map(score_shown, scores)),
        "chosen": chosen,
        "unaided": unaided,
        "why": number(why(decision, basis)._asdict()),
        "passages": number(list(map(number, passages_shown(decision, basis)))),
        "messages": list(map(number, decision.messages)),
    }


def _compressed(content: bytes | bytearray) -> str:
    """Gzip and put in base64, so that no text in it can end an HTML element."""
    return base64.b64encode(gzip.compress(content, compresslevel=6, mtime=0)).decode()
