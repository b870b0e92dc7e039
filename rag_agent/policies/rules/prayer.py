"""Judge whether a prayer is likely to be answered."""

from rag_agent.memory.attributes import ABOUT_TO_FAINT
from rag_agent.memory.situation import Situation
from rag_agent.observation.hero import Hero, Hunger

# The gods first listen at about turn 100. After a prayer, the wait is 350 turns on average with a
# long tail. These many turns later it is over about 67, 87, 92 and 97 times in a hundred.
FIRST = 100
LAST_HOPE, LIKELY, SAFE, SURE = 250, 600, 850, 1200
HUNGRY_TO_WEAK = 100  # turns


def due(situation: Situation, turns: int) -> bool:
    """Say whether the god is at peace, and any last prayer was at least `turns` ago."""
    if situation.attributes.god_angry or situation.hero.turn < FIRST:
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


def low_on_hit_points(hero: Hero) -> bool:
    """Say whether a god sees the hero as in trouble. This is exact up to experience level 13."""
    fraction = 5 if hero.xp_level < 6 else 6
    most = min(hero.max_hit_points, 15 * hero.xp_level)
    return hero.health < 1 and (hero.hit_points <= 5 or hero.hit_points * fraction <= most)
