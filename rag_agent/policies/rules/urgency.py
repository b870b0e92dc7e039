"""The one scale on which the rules score. Within a step of it, the nearer option wins."""

from rag_agent.policies import policy
from rag_agent.skills.option import Option

NEVER = policy.NEVER
IDLE = 1.0
SEARCH = 2.0
STEP_BACK = 3.0
FORCE_A_WAY = 4.0
LINGER = 5.0  # explore, when the way on is not known or can wait
MOVE_ON = 6.0
EXPLORE = 7.0
EXPERIMENT = 8.0
COLLECT = 9.0
RECOVER = 10.0
EQUIP = 11.0
FEED = 12.0
CLOSE_IN = 13.0
SHOOT = 14.0
FIGHT = 15.0
GAMBLE = 16.0  # on something unknown, when the fight is all but lost
SHELTER = 17.0
ESCAPE = 18.0
SURVIVE = 19.0
FREE = 20.0  # it takes no game time

# A belief must be this far from even odds before it changes a habit.
LIKELY_ABOVE, UNLIKELY_BELOW = 0.6, 0.4


def nearest_first(urgency: float, option: Option) -> float:
    return urgency + 0.5 / (1 + option.cost)


def likely(chance: float | None) -> bool:
    return chance is not None and chance > LIKELY_ABOVE


def unlikely(chance: float | None) -> bool:
    return chance is not None and chance < UNLIKELY_BELOW
