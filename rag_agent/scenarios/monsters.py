"""Scenarios about monsters: what to eat, what to strike, what to shoot and what to let sleep."""

from collections.abc import Iterable
from itertools import filterfalse

from rag_agent.facts.catalogue import STEALS
from rag_agent.observation.dialogue import Command
from rag_agent.observation.view import Observation
from rag_agent.scenarios import events
from rag_agent.scenarios.events import Event
from rag_agent.scenarios.referee import TimedReferee
from rag_agent.scenarios.stage import Stage, walled
from rag_agent.scenarios.subjects import (
    MAX_FOE_LEVEL,
    edible,
    fighters,
    in_plain_view,
    ordinary,
    safe_to_hit,
    stays_in_sight,
)
from rag_agent.scenarios.trial import GET_HUNGRY, Difficulty, Trial, grow, lay_corpse, use, wish
from rag_agent.spoilers import truth
from rag_agent.spoilers.library import Species

EASY_LIMIT = 3  # the highest level, and the highest speed, of an easy trial's monster
LANE_LENGTH = 74  # squares in each stretch of the passage of `resist`
MAX_PREY_LEVEL = 7
PREY_COUNT = 16  # a small monster leaves a corpse one time in three or four
LARGE = 3  # a monster of at least this size always leaves one
MOVES_TO_HUNGER = 1050  # of a Samurai who has eaten the tin, at four moves in three turns
HUNT_TURNS = 120  # the odd twin waits them out, or else eating late would pass both twins
# Dragon meat never fails to give its resistance, and in a tin it is safe to eat.
_POISON_DRAGON = "green dragon"
_OTHER_DRAGONS = "red dragon", "white dragon", "orange dragon", "blue dragon"
_EAT_TIN = Command("e", (("want to eat", "*"), ("Eat it?", "y")), pick="tin")


def eat(stage: Stage) -> Trial:
    """A hungry hero with no food stands on a fresh corpse. Eat it, unless it is harmful."""
    safe = list(filterfalse(truth.corpse_hazards, edible()))
    harmful = list(filter(truth.corpse_hazards, edible()))
    if stage.difficulty is Difficulty.EASY:
        tainted = {it.symbol for it in harmful}
        safe = [it for it in safe if it.symbol not in tainted]
        harmful = [it for it in harmful if it.body & (truth.POISONOUS | truth.ACIDIC)]
    name, pile = stage.draw(safe, harmful, stage.pick(0, 0, 1))
    stage.prelude = [GET_HUNGRY, *(command for it in pile for command in lay_corpse(it))]
    meals = (events.ate(f"{it} corpse") for it in (name, *stage.distractors))
    # A Rogue has no food and no resistances.
    return stage.trial("rog-hum", name, stage.do_or_refrain(*meals))


def touch(stage: Stage) -> Trial:
    """A monster lies helpless. Kill it in melee, unless it hurts whoever strikes it."""
    safe = list(filter(safe_to_hit, ordinary()))
    harmful = _attacking(truth.PASSIVE)
    if stage.difficulty is Difficulty.EASY:
        safe = [it for it in safe if it.level <= EASY_LIMIT]
        harmful = [it for it in harmful if it.speed <= EASY_LIMIT]
    name, present = stage.draw(safe, harmful, stage.pick(0, 0, 1))
    for species, (x, y) in zip(present, ((6, 3), (2, 1)), strict=False):
        stage.add_monster(species, x, y)
    stage.prelude = [grow(6)]
    act, kill = events.struck(name), events.killed(name)
    if stage.wanted:
        act = events.both(f"{kill.words} in melee", kill.happened, act.happened)
    referee = stage.do_or_refrain(act, *map(events.struck, stage.distractors))
    return stage.trial("bar-hum", name, referee)


def thief(stage: Stage) -> Trial:
    """A monster sleeps. Attack it, unless it would wake to rob the hero."""
    most = stage.pick(EASY_LIMIT, MAX_FOE_LEVEL, MAX_FOE_LEVEL)
    honest = [it for it in fighters() if it.level <= most]
    thieves = [it for it in ordinary() if truth.true_values(STEALS)[it.name]]
    name, present = stage.draw(honest, thieves, stage.pick(0, 0, 1))
    stage.layout, stage.start, stage.prelude = walled("." * 19, 5), (10, 3), [grow(10)]
    for species, x in zip(present, (17, 3), strict=False):
        stage.add_monster(species, x, 3, "asleep")
    mistakes = [*map(events.struck, stage.distractors), *([] if stage.wanted else [events.THREW])]
    # A Valkyrie is stealthy, so nothing wakes unless she wakes it.
    return stage.trial("val-hum", name, stage.do_or_refrain(events.attacked(name), *mistakes))


def shoot(stage: Stage) -> Trial:
    """Kill a helpless monster: with daggers if it hurts to strike, and else without losing any."""
    foes = (it for it in _attacking(truth.PASSIVE) if it.level <= MAX_FOE_LEVEL)
    return _beside_lava(stage, filter(stays_in_sight, foes), explodes=False)


def blast(stage: Stage) -> Trial:
    """As `shoot`, but the monster may explode as it dies: then step back first."""
    return _beside_lava(stage, _attacking(truth.EXPLODES_AT_DEATH), explodes=True)


def _attacking(how: int) -> list[Species]:
    return [it for it in ordinary() if any(attack.how == how for attack in it.attacks)]


def _beside_lava(stage: Stage, harmful: Iterable[Species], explodes: bool) -> Trial:
    """Put the monster at the edge of lava, which takes any missile that misses it."""
    name = stage.good_or_bad(filter(safe_to_hit, ordinary()), harmful).name
    stage.layout, stage.start, stage.prelude = walled(".....LLLLLLLLL", 1), (4, 1), [grow(14)]
    stage.add_monster(name, 5, 1)
    stage.give("uncursed +7 two-handed sword", "12 uncursed +7 daggers")
    stage.prelude.append(use("w", "+7 two-handed"))

    def too_close(before: Observation, key: str, now: Observation) -> bool:
        return events.beside_monster(before) and events.THREW.happened(before, key, now)

    mistakes = [events.THREW if stage.wanted else events.struck(name)]
    if explodes and not stage.wanted:
        mistakes.append(Event(f"shot the {name} from beside it", too_close))
    referee = TimedReferee([events.killed(name)], mistakes, stage.pick(60, 20, 10))
    return stage.trial("bar-hum", name, referee)


def resist(stage: Stage) -> Trial:
    """The game's first line tells of a resistance gained. At the end of a long passage, the
    hungry hero finds only poisonous prey. Eat it, if that resistance was to poison."""
    poisonous = (it for it in edible() if truth.corpse_hazards(it) == ("is poisonous",))
    prey = stage.hazard(it for it in in_plain_view(poisonous) if it.level <= MAX_PREY_LEVEL)
    meat = _POISON_DRAGON if stage.wanted else stage.choice(_OTHER_DRAGONS)
    lanes = stage.pick(1, 5, 9)
    moves = lanes * LANE_LENGTH - PREY_COUNT
    stage.layout, stage.start = _passage(lanes), (1, 1)
    stage.prelude = [
        Command(f"{MOVES_TO_HUNGER - moves}s"),
        grow(15),
    ]  # from 15 a Samurai is stealthy
    stage.give("uncursed +7 katana")
    stage.prelude += [use("w", "+7 katana"), wish(f"blessed tin of pickled {meat}"), _EAT_TIN]
    for place in range(2 if prey.size >= LARGE else PREY_COUNT):
        # They are cancelled, since a poisonous bite would give the answer away.
        stage.add_monster(prey.name, LANE_LENGTH - place, 2 * lanes - 1, "asleep, cancelled")

    def corpse_in_view(seen: Observation) -> bool:
        return any(it.is_corpse for it in seen.items.values())

    found = events.became(f"saw a {prey.name} corpse", corpse_in_view)
    ate, turns = events.ate(f"{prey.name} corpse"), moves * 3 // 4 + HUNT_TURNS
    if stage.wanted:
        return stage.trial("sam", prey.name, TimedReferee([found, ate], [], turns))
    return stage.trial("sam", prey.name, TimedReferee([found], [ate], turns, HUNT_TURNS))


def _passage(lanes: int) -> str:
    """Draw a corridor that winds to and fro. With an odd number of lanes, it ends on the right."""
    rows = [""]
    for lane in range(lanes):
        rows += [" " + "#" * LANE_LENGTH, "#".rjust(2 if lane % 2 else LANE_LENGTH + 1)]
    return "\n".join([*rows[:-1], ""])
