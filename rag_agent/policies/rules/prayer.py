"""Judge whether a prayer is likely to be answered."""

from rag_agent.memory.attributes import ABOUT_TO_FAINT
from rag_agent.memory.situation import Situation
from rag_agent.observation.hero import Branch, Hunger

# The gods first listen at about turn 100. After a prayer, the wait is 350 turns on average with a
# long tail. These many turns later it is over about 67, 87, 92 and 97 times in a hundred.
FIRST = 100
LAST_HOPE, LIKELY, SAFE, SURE = 250, 600, 850, 1200
HUNGRY_TO_WEAK = 100  # turns


def due(situation: Situation, turns: int) -> bool:
    """Say whether the god is at peace, and any last prayer was at least `turns` ago."""
    attributes = situation.attributes
    if situation.hero.place[0] == Branch.GEHENNOM:  # where no god but Moloch hears
        return False
    if attributes.god_angry or situation.hero.turn < max(FIRST, attributes.unlucky_until):
        return False
    since = situation.since_prayer
    return since is None or since >= turns


def in_time(situation: Situation) -> bool:
    """Say whether a hungry hero can count on a prayer before fainting."""
    return due(situation, SAFE - HUNGRY_TO_WEAK)


def about_to_faint(situation: Situation) -> bool:
    hero = situation.hero
    weak_for = hero.turn - situation.attributes.fed_until
    return hero.hunger is Hunger.FAINTING or weak_for >= ABOUT_TO_FAINT
