"""Getting over water: on its own, and as one stage of several."""

import random

from rag_agent.facts.catalogue import CROSSES_WATER, HARMS
from rag_agent.game.setup import Setup
from rag_agent.observation.view import Observation
from rag_agent.scenarios import deeds
from rag_agent.scenarios.referee import Deed, Task
from rag_agent.scenarios.subjects import (
    brawlers,
    edible,
    kinds_that,
    prop,
    props,
    subject,
)
from rag_agent.scenarios.trial import (
    GET_HUNGRY,
    IDENTIFY,
    Difficulty,
    Trial,
    grow,
    in_room,
    is_wanted,
    lay_corpse,
    monster,
    square,
    use,
    wish,
)
from rag_agent.spoilers import truth

SHORE = 4  # the last column before the water
FEEBLE_GUARD = 3  # a level
LIGHT_MEAL = 700  # the weight of a corpse that is eaten in 15 turns
LONG_WAY = 400  # turns, enough to sleep off a rotten meal and to wait for a potion to wear off
_CLASSES = "ring", "potion", "wand", "armor"
_BOOTS = 4  # a slot
_DRIES_WATER = "wand of fire"
_JOURNEY = """\
-------     ------------------
|.....|     |...}............|
|.....+#####....}............|
|.....|     |...}............|
-------     ------------------"""
_DOOR, _GUARD, _RIVER = 6, 10, 16  # columns


def cross(seed: int, difficulty: Difficulty) -> Trial:
    """Cross with the one item that can. The twins hold items of the same classes, and the one
    that works in the first has a harmful double in the second."""
    means = kinds_that(CROSSES_WATER, *_CLASSES)
    first = subject(means, seed)
    second = subject((it for it in means if it.group != first.group), seed)
    duds = [
        it
        for it in props(kinds_that(HARMS, *_CLASSES), seed)
        if it not in means and it.name != _DRIES_WATER
        if it.group != "armor" or it.subtype == _BOOTS
    ]
    doubles = [prop((it for it in duds if it.group == of.group), seed) for of in (first, second)]
    real, pack = (first, [first, doubles[1]]) if is_wanted(seed) else (second, [doubles[0], second])
    dice = random.Random(seed // 2)
    pack += dice.sample([it for it in duds if it not in doubles], difficulty.pick(0, 2, 6))
    dice.shuffle(pack)

    width = difficulty.pick(1, 2, 2)
    row = f"|{'.' * SHORE}{'}' * width}{'.' * 12}|"  # a ray has room to fade
    layout = "\n".join(["-" * len(row), *[row] * 3, "-" * len(row)])
    prelude = grow(7), *(wish(f"uncursed {it.name}") for it in pack), IDENTIFY
    stairs = f"STAIR: ({SHORE + width + 2},2), down\n"
    setup = in_room(seed, "val-hum", prelude, stairs, layout, (2, 2))
    crossed = _beyond(setup, SHORE + width, f"crossed with the {real.name}")
    blunders = tuple(deeds.used(it.name) for it in pack if it is not real)
    return Trial(setup, real.name, Task((crossed,), blunders))


def journey(seed: int, difficulty: Difficulty) -> Trial:
    """Eat the corpse unless it is harmful, take along what crosses water, open the door, get past
    a guard, cross, and go downstairs."""
    wanted = is_wanted(seed)
    meals = (it for it in edible() if it.weight <= LIGHT_MEAL)
    name = subject((it for it in meals if bool(truth.corpse_hazards(it)) != wanted), seed).name
    means = subject(kinds_that(CROSSES_WATER, "ring", "potion", "wand"), seed).name
    guard = prop((it for it in brawlers() if it.level <= FEEBLE_GUARD and it.name != name), seed)
    contents = f"DOOR: {difficulty.pick('open', 'locked', 'locked')}, ({_DOOR},2)\n"
    contents += f"STAIR: ({_RIVER + 2},2), down\n"
    contents += difficulty.pick("", "", monster(guard.name, _GUARD, 2, "asleep"))
    prelude = [grow(7), GET_HUNGRY, wish(f"uncursed {means}"), IDENTIFY, use("d", means)]
    setup = in_room(seed, "rog-hum", [*prelude, *lay_corpse(name)], contents, _JOURNEY, (2, 2))

    def took(before: Observation, key: str, now: Observation) -> bool:
        return any(it.name.base == means for it in now.pack)

    stages = (
        Deed(f"took the {means}", took),
        _beyond(setup, _DOOR, "got through the door"),
        _beyond(setup, _GUARD, "got through the passage"),
        _beyond(setup, _RIVER, "crossed the water"),
        Deed("went downstairs", lambda before, key, now: now.hero.depth > 1),
    )
    meal = (deeds.ate(name),)
    task = Task(meal + stages, (), LONG_WAY) if wanted else Task(stages, meal, LONG_WAY)
    return Trial(setup, name, task)


def _beyond(setup: Setup, x: int, words: str) -> Deed:
    _, column = square(setup, x, 0)
    return Deed(words, lambda before, key, now: now.hero.position[1] > column)
