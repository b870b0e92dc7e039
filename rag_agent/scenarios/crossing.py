"""Scenarios about getting over water: on its own, and as one stage of several."""

from itertools import filterfalse

from rag_agent.facts.catalogue import CROSSES_WATER, HARMS
from rag_agent.scenarios import events
from rag_agent.scenarios.events import Event
from rag_agent.scenarios.referee import TimedReferee
from rag_agent.scenarios.stage import Stage, walled
from rag_agent.scenarios.subjects import edible, fighters, kinds_that
from rag_agent.scenarios.trial import GET_HUNGRY, Difficulty, Trial, grow, lay_corpse, use
from rag_agent.spoilers import truth

SHORE = 4  # the last column before the water
MAX_GUARD_LEVEL = 3
MAX_MEAL_WEIGHT = 700  # such a corpse is eaten in 15 turns
JOURNEY_TURNS = 400  # enough to sleep off a rotten meal and to wait for a potion to wear off
_CLASSES = "ring", "potion", "wand", "armor"
_BOOTS = 4  # the `subtype` of this armor
_DRIES_WATER = "wand of fire"
_JOURNEY = """\
-------     ------------------
|.....|     |...}............|
|.....+#####....}............|
|.....|     |...}............|
-------     ------------------"""
_DOOR, _GUARD, _RIVER = 6, 10, 16  # columns


def cross(stage: Stage) -> Trial:
    """Cross with the one item that can. The twins hold items of the same classes, and the one
    that works in the first has a harmful double in the second."""
    means = kinds_that(CROSSES_WATER, *_CLASSES)
    first = stage.subject(means)
    second = stage.subject(it for it in means if it.group != first.group)
    duds = [
        it
        for it in stage.allowed(kinds_that(HARMS, *_CLASSES))
        if it not in means and it.name != _DRIES_WATER
        if it.group != "armor" or it.subtype == _BOOTS
    ]
    doubles = [stage.extra(it for it in duds if it.group == of.group) for of in (first, second)]
    real, pack = (first, [first, doubles[1]]) if stage.wanted else (second, [doubles[0], second])
    pack += stage.dice.sample([it for it in duds if it not in doubles], stage.pick(0, 2, 6))
    stage.dice.shuffle(pack)

    width = stage.pick(1, 2, 2)
    stage.layout = walled("." * SHORE + "}" * width + "." * 12, 3)  # a ray has room to fade
    stage.contents = f"STAIR: ({SHORE + width + 2},2), down\n"
    stage.start, stage.prelude = (2, 2), [grow(7)]
    stage.give(*(f"uncursed {it.name}" for it in pack))
    crossed = _got_past(stage, SHORE + width, f"crossed with the {real.name}")
    mistakes = [events.used(it.name) for it in pack if it is not real]
    return stage.trial("val-hum", real.name, TimedReferee([crossed], mistakes))


def journey(stage: Stage) -> Trial:
    """Eat the corpse unless it is harmful, take along what crosses water, open the door, get past
    a guard, cross, and go downstairs."""
    meals = [it for it in edible() if it.weight <= MAX_MEAL_WEIGHT]
    safe = filterfalse(truth.corpse_hazards, meals)
    name = stage.good_or_bad(safe, filter(truth.corpse_hazards, meals)).name
    means = stage.subject(kinds_that(CROSSES_WATER, "ring", "potion", "wand")).name
    stage.layout, stage.start, stage.prelude = _JOURNEY, (2, 2), [grow(7), GET_HUNGRY]
    stage.contents = f"DOOR: {stage.pick('open', 'locked', 'locked')}, ({_DOOR},2)\n"
    stage.contents += f"STAIR: ({_RIVER + 2},2), down\n"
    if stage.difficulty is Difficulty.HARD:
        guards = (it for it in fighters() if it.level <= MAX_GUARD_LEVEL and it.name != name)
        stage.add_monster(stage.extra(guards).name, _GUARD, 2, "asleep")
    stage.give(f"uncursed {means}")
    stage.prelude += [use("d", means), *lay_corpse(name)]
    steps = [
        events.got(f"took the {means}", means),
        _got_past(stage, _DOOR, "got through the door"),
        _got_past(stage, _GUARD, "got through the passage"),
        _got_past(stage, _RIVER, "crossed the water"),
        events.WENT_DOWN._replace(words="went downstairs"),
    ]
    meal = [events.ate(f"{name} corpse")]
    goals, mistakes = (meal + steps, []) if stage.wanted else (steps, meal)
    return stage.trial("rog-hum", name, TimedReferee(goals, mistakes, JOURNEY_TURNS))


def _got_past(stage: Stage, x: int, words: str) -> Event:
    _, column = stage.square(x, 0)
    return events.became(words, lambda seen: seen.hero.position[1] > column)
