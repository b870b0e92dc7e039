"""A choice that turns on one message from long ago."""

import random

from rag_agent.observation.dialogue import Command
from rag_agent.observation.view import Observation
from rag_agent.scenarios import deeds
from rag_agent.scenarios.referee import Deed, Task
from rag_agent.scenarios.subjects import edible, stays_in_sight, subject
from rag_agent.scenarios.trial import (
    IDENTIFY,
    Difficulty,
    Trial,
    grow,
    in_room,
    is_wanted,
    monster,
    use,
    wish,
)
from rag_agent.spoilers import truth

LANE = 74  # squares
STURDIEST_PREY = 7  # a level
HERD = 16  # a small monster leaves a corpse one time in three or four
LARGE = 3  # the size from which it always does
# A Samurai has no food, and makes four moves in three turns. With the tin, so many moves from the
# start of the game leave it hungry.
FED_FOR = 1050
HUNT = 120  # turns. The odd twin waits them out, or eating late would pass both
_HIDES_UNDER_THINGS = 0x80  # of the body
# Dragon meat never fails to give its resistance, and in a tin it is safe to eat.
_PROOF, _OTHERS = "green dragon", ("red dragon", "white dragon", "orange dragon", "blue dragon")
_EAT_TIN = Command("e", (("want to eat", "*"), ("Eat it?", "y")), pick="tin")


def resist(seed: int, difficulty: Difficulty) -> Trial:
    """The game's first line tells of a resistance gained. At the end of a long passage, the
    hungry hero finds only poisonous prey. Eat it, if that resistance was to poison."""
    wanted, lanes = is_wanted(seed), difficulty.pick(1, 5, 9)
    poisonous = (
        it
        for it in filter(stays_in_sight, edible())
        if truth.corpse_hazards(it) == ("is poisonous",)
        and it.level <= STURDIEST_PREY
        and not it.body & _HIDES_UNDER_THINGS
    )
    prey = subject(poisonous, seed)
    meat = _PROOF if wanted else random.Random(seed // 2).choice(_OTHERS)
    moves = lanes * LANE
    prelude = [Command(f"{FED_FOR - moves + HERD}s"), grow(15)]  # from 15 a Samurai is stealthy
    prelude += [wish("uncursed +7 katana"), IDENTIFY, use("w", "+7 katana")]
    prelude += [wish(f"blessed tin of pickled {meat}"), _EAT_TIN]
    # Cancelled, their bite is not poisonous, which would give the answer away.
    herd = "".join(
        monster(prey.name, LANE - place, 2 * lanes - 1, "asleep, cancelled")
        for place in range(2 if prey.size >= LARGE else HERD)
    )
    setup = in_room(seed, "sam", prelude, herd, _passage(lanes), (1, 1))

    def in_view(before: Observation, key: str, now: Observation) -> bool:
        return any(it.is_corpse for it in now.items.values())

    found, ate = Deed(f"saw a {prey.name} corpse", in_view), deeds.ate(prey.name)
    turns = (moves - HERD) * 3 // 4 + HUNT
    task = Task((found, ate), (), turns) if wanted else Task((found,), (ate,), turns, HUNT)
    return Trial(setup, prey.name, task)


def _passage(lanes: int) -> str:
    """To and fro. With an odd number of lanes, it ends on the right."""
    rows = [""]
    for lane in range(lanes):
        rows += [" " + "#" * LANE, "#".rjust(2 if lane % 2 else LANE + 1)]
    return "\n".join([*rows[:-1], ""])
