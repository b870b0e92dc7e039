"""Rules for boxes."""

from rag_agent.facts.catalogue import UNLOCKS
from rag_agent.memory.attributes import Intrinsic
from rag_agent.observation.relics import CANDLES
from rag_agent.policies.beliefs.endgame import VLAD, candles
from rag_agent.policies.goals import Goal
from rag_agent.policies.rules.assessment import Assessment
from rag_agent.policies.rules.equipping import FETCH_WITHIN
from rag_agent.policies.rules.priorities import NEVER, Priority, Rank, least_first
from rag_agent.skills.option import Option

TRAPPED_BOX = 40  # hit points, with which its blast is survived. Its poison may kill outright


def loot(option: Option, now: Assessment) -> Rank:
    return least_first(Priority.LOOT, option.cost) if _may_open(option, now) else NEVER


def unlock_box(option: Option, now: Assessment) -> Rank:
    assert option.item
    works = _may_open(option, now) and now.items.does(option.item, UNLOCKS)
    return Priority.UNLOCK_BOX if works else NEVER


def kick_box(option: Option, now: Assessment) -> Rank:
    return Priority.KICK_BOX if _may_open(option, now) else NEVER


def _may_open(option: Option, now: Assessment) -> bool:
    if not (now.at_leisure and now.hero.hit_points > TRAPPED_BOX):
        return False
    if now.goal is Goal.CASTLE:
        return True
    if now.hero.place == VLAD:  # whose chests hold candles
        return candles(now.situation, now.items) < CANDLES
    immune = Intrinsic.POISON_RESISTANCE in now.situation.attributes.intrinsics
    return immune and option.cost < FETCH_WITHIN and not now.hurried
