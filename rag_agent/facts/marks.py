"""Mark an answer as right, wrong or unknown against the value that it should have."""

from enum import StrEnum
from math import isclose

from rag_agent.facts.catalogue import MELEE_DAMAGE
from rag_agent.facts.fact import AnswerType, Fact, Value

ROUNDING = 0.051  # a page gives a share or a mean to one decimal
# A list of attacks does not say who carries a weapon, or how hard a spell hits.
ATTACK_SLACK, ATTACK_SLACK_SHARE = 2.0, 0.2  # points, or this share if that is more
SURE = 0.4  # a chance is confident if it is at least this far from a half


class Mark(StrEnum):
    RIGHT = "right"
    WRONG = "wrong"
    UNKNOWN = "unknown"


def mark(fact: Fact, value: Value | None, truth: Value) -> Mark:
    if value is None:
        return Mark.UNKNOWN
    if isinstance(value, tuple) and isinstance(truth, tuple):
        # A page quotes a whole message, of which the true value is a part.
        same = any(it in said for it in truth for said in value) if truth else not value
    elif isinstance(value, tuple) or isinstance(truth, tuple):
        same = False
    elif fact.type is AnswerType.CHANCE:
        same = (value > 0.5) == (truth > 0.5)
    elif fact is MELEE_DAMAGE:
        same = isclose(value, truth, abs_tol=ATTACK_SLACK, rel_tol=ATTACK_SLACK_SHARE)
    else:
        same = isclose(value, truth, abs_tol=ROUNDING)
    return Mark.RIGHT if same else Mark.WRONG


def is_confident(fact: Fact, value: Value | None) -> bool:
    """Say whether a policy would act on a value without doubt, as it does on any figure."""
    if isinstance(value, float) and fact.type is AnswerType.CHANCE:
        return abs(value - 0.5) >= SURE
    return value is not None
