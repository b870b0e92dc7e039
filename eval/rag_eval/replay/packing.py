"""Packs a game into the two blocks that `recording.js` unpacks.

`screens` is little-endian 16-bit words. For each frame: how many cells changed, their places, and
the cells. `story` is JSON, in which a text, a passage or a list of passages that repeats is stored
once and given by its number.
"""

import base64
import gzip
import json
import math
from collections.abc import Hashable
from typing import NamedTuple

import numpy as np

from rag_agent.episode.record import RecordedDecision
from rag_agent.policies.policy import NEVER
from rag_agent.runner.job import GameResult
from rag_eval.replay.frames import changes


class Packed(NamedTuple):
    """Both are gzipped and in base64, so no text in them can end their element."""

    screens: str
    story: str


class _Numbering(dict[Hashable, int]):
    def __missing__(self, key: Hashable) -> int:
        self[key] = number = len(self)
        return number


class _Story:
    def __init__(self) -> None:
        self.texts, self.passages, self.readings = _Numbering(), _Numbering(), _Numbering()
        self.decisions: list[dict[str, object]] = []

    def add(self, decision: RecordedDecision, step: int) -> None:
        # One line may answer several questions, and is shown once: as cited, if it ever is.
        lines = {
            (it.text, it.title, it.section, it.source, it.licence, it.url): it
            for it in sorted(decision.passages, key=lambda it: it.cited)
        }
        reading = tuple(
            (self.passages[line], self.texts[it.name], it.cited) for line, it in lines.items()
        )
        self.decisions.append(
            {
                "step": step,
                "turn": decision.turn,
                "goal": self.texts[_aim(decision)],
                "thought": self.texts[decision.thought and f"Thought: {decision.thought}"],
                "options": [self.texts[option] for option in decision.options],
                "scores": [shown_score(score) for score in decision.scores],
                "chosen": decision.choice_index,
                "habit": _habit(decision),
                "reading": self.readings[reading],
                "messages": [self.texts[message] for message in decision.messages],
            }
        )


def pack(result: GameResult) -> Packed:
    screens, story, keys = bytearray(), _Story(), []
    depths, health = [], []
    for step, (frame, places, cells) in enumerate(changes(result)):
        screens += np.concatenate(([len(places)], places, cells)).astype("<u2").tobytes()
        keys.append(frame.key)
        depths.append(frame.seen.hero.depth)
        health.append(round(100 * frame.seen.hero.health))
        for decision in frame.decisions:
            story.add(decision, step)
    told = {
        "keys": "".join(keys),
        "depths": depths,
        "health": health,
        "decisions": story.decisions,
        "texts": list(story.texts),
        "passages": list(story.passages),
        "readings": list(story.readings),
    }
    return Packed(_block(screens), _block(json.dumps(told, separators=(",", ":")).encode()))


def shown_score(score: float) -> float | None:
    """None for an option that was ruled out."""
    return round(score, 3) if math.isfinite(score) and score != NEVER else None


def _aim(decision: RecordedDecision) -> str:
    if decision.task:
        return f"Task: {decision.task}"
    return f"Goal: {decision.goal}" if decision.goal else ""


def _habit(decision: RecordedDecision) -> int | None:
    """The record has its words, which the chosen option may share."""
    others = (at for at in range(len(decision.options)) if at != decision.choice_index)
    return next((at for at in others if decision.options[at] == decision.instead_of), None)


def _block(content: bytes | bytearray) -> str:
    return base64.b64encode(gzip.compress(content, compresslevel=6, mtime=0)).decode()
