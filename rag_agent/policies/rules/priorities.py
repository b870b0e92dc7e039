"""The agent's strategy: all that it may do, in order of priority.

Each verb has a rule, which gives an option the priority that applies to it, or NEVER. The option
that stands highest in the list is taken. To change the strategy, move a line.
"""

from enum import IntEnum, auto
from functools import lru_cache
from math import inf

import numpy as np

from rag_agent.policies import policy


class Priority(IntEnum):
    FREE_ACTION = auto()  # it takes no game time

    OFFER = auto()

    # Survive the next few turns.
    REMOVE_STRANGLING_AMULET = auto()
    CURE_FATAL_ILLNESS = auto()
    PRAY_TO_SURVIVE = auto()
    BREAK_HOLD = auto()  # of something in the water
    CAST_HEALING_IN_DANGER = auto()
    QUAFF_HEALING = auto()
    ZAP_AT_DEADLY_FOE = auto()
    PRAY_A_LITTLE_EARLY = auto()  # a prayer that may fail comes after a potion that will not
    VANISH = auto()  # teleport, or zap a hole in the floor
    ESCAPE_BY_STAIRS = auto()
    RAISE_DRAWBRIDGE = auto()
    RUN_TO_STAIRS = auto()
    TAKE_COVER = auto()
    WRITE_ELBERETH = auto()

    # When the fight is all but lost, take a chance.
    PRAY_AS_LAST_HOPE = auto()
    OUTRUN = auto()
    QUAFF_POSSIBLE_HEALING = auto()
    ZAP_IN_DANGER = auto()
    ZAP_UNKNOWN_WAND = auto()
    USE_UNKNOWN_ITEM = auto()

    # Fight what is at hand, but do not faint meanwhile.
    PRAY_WHEN_WEAK = auto()
    WRITE_ELBERETH_TO_DIG = auto()
    DIG_UNDER_ELBERETH = auto()
    FALL_BACK = auto()
    WIELD_IN_FIGHT = auto()
    ZAP_STRONG_FOE = auto()
    WARD_OFF = auto()
    CLEAR_HEAD = auto()  # a dizzy hero's blows go astray
    EAT_WHEN_WEAK = auto()
    MAKE_READY = auto()  # a ring, an amulet or a potion that cannot wait
    CAST_AT_FOE = auto()
    FIRE_POINT_BLANK = auto()
    STRIKE_HOLDER = auto()
    STRIKE_DIRE_FOE = auto()
    DRESS_IN_FIGHT = auto()
    CLEAR_THE_WAY = auto()
    RUSH = auto()
    STRIKE_WORST_FOE = auto()
    STRIKE = auto()
    STRIKE_SLEEPER = auto()
    WRITE_ELBERETH_BY_MOAT = auto()
    LIE_IN_WAIT = auto()

    # Meet what is coming.
    TEST_WAND_ON_FOE = auto()
    FIRE = auto()
    THROW = auto()
    CAST_HEALING = auto()
    WRITE_ELBERETH_EARLY = auto()
    HOLD_CORRIDOR = auto()
    WAIT_FOR_FOE = auto()
    STRIKE_BLINDFOLDED = auto()
    CLOSE_ON_SHOOTER = auto()
    CHASE = auto()
    REST_ON_ELBERETH = auto()

    # Stay out of trouble, and stay fed.
    DROP_WHAT_IS_OWED = auto()
    FOLLOW_GUARD = auto()
    CURE_AILMENT = auto()
    EAT_FROM_FLOOR = auto()
    EAT_FROM_PACK = auto()
    FETCH_FOOD = auto()  # or a prize
    PRAY_IN_TROUBLE = auto()
    REMOVE_HINDRANCE = auto()

    # Put the pack in order, and get well.
    DROP_JUNK = auto()
    DROP_SPARE = auto()
    DROP_USEFUL = auto()
    EAT_DESPITE_HARM = auto()
    WEAR = auto()
    WIELD = auto()
    PUT_ON_OR_TAKE_OFF = auto()
    WRITE_ELBERETH_TO_REST = auto()
    REST = auto()

    # Take what the level has to give.
    GUARD_STAIRS = auto()
    LEAVE_STALE_LEVEL = auto()
    PICK_UP = auto()
    KILL_FOR_ARMOR = auto()
    LOOT = auto()
    UNLOCK_BOX = auto()
    KICK_BOX = auto()
    DONATE = auto()
    TEST_ON_ALTAR = auto()
    USE_OR_TRY_ITEM = auto()
    BUY_NEEDED_FOOD = auto()
    BROWSE = auto()
    BUY_TOOL = auto()
    BUY_ARMOR = auto()
    BUY_FOOD = auto()
    BUY_MAGIC = auto()
    OPEN_DRAWBRIDGE = auto()
    MAKE_FOR_LEAD = auto()
    EXPLORE = auto()
    HUNT_THIEF = auto()

    # Move on.
    FREEZE_WATER = auto()
    GO_ROUND_WATER = auto()
    ZAP_DOWN_BY_WATER = auto()  # a pick makes a pit first, and so may be flooded twice
    DIG_DOWN = auto()
    TAKE_KNOWN_EXIT = auto()
    TAKE_NEW_EXIT = auto()  # it may lead to another branch
    SHOOT_PAST_BOULDER = auto()
    BREAK_BOULDER = auto()
    PUSH_BOULDERS = auto()
    ZAP_DOWN = auto()
    READ_MAP = auto()
    LOOK_FOR_EXIT = auto()
    FOLLOW_LEAD = auto()

    # When the way is barred, force one.
    FIRE_AT_BLOCKER = auto()
    THROW_AT_BLOCKER = auto()
    ZAP_DRAWBRIDGE = auto()
    CROSS_WATER = auto()
    ZAP_BLOCKER = auto()
    STRIKE_BLOCKER = auto()
    SCARE_BLOCKER = auto()
    LEAVE_BY_ANY_MEANS = auto()
    TUNNEL = auto()
    DIG_DOWN_WHEN_STUCK = auto()

    # Pass the time.
    STEP_BACK = auto()
    PATROL = auto()
    WAIT_ON_STAIRS = auto()
    SEARCH = auto()
    WAIT = auto()


# A place in the list, so less is better. A fraction orders the options of one priority.
Rank = float
NEVER: Rank = inf

# Records show scores, and the shipped networks were trained on this scale of them. The priorities
# between two of these are spread evenly, so a new one needs no number.
TOP_SCORE = 20
_SCALE = {
    Priority.FREE_ACTION: TOP_SCORE,
    Priority.WRITE_ELBERETH: 17,
    Priority.PRAY_WHEN_WEAK: 16,
    Priority.STRIKE_SLEEPER: 15.2,
    Priority.REST_ON_ELBERETH: 13,
    Priority.PUT_ON_OR_TAKE_OFF: 11,
    Priority.USE_OR_TRY_ITEM: 8,
    Priority.EXPLORE: 7,
    Priority.LOOK_FOR_EXIT: 5,
    Priority.DIG_DOWN_WHEN_STUCK: 4,
    Priority.WAIT: 1,
}


def least_first(priority: Priority, amount: float) -> Rank:
    """Rank an option within its priority: the less of `amount`, such as its cost, the better."""
    return priority + amount / (amount + 10)


def most_first(priority: Priority, amount: float) -> Rank:
    """Rank an option within its priority: the more of `amount`, such as its gain, the better."""
    return priority + 10 / (amount + 11)


@lru_cache(maxsize=4096)
def score(rank: Rank) -> float:
    """Turn a rank into a score, of which more is better."""
    return round(float(np.interp(rank, [*_SCALE], [*_SCALE.values()], right=policy.NEVER)), 5)
