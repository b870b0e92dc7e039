"""Side trips to a remembered fountain, altar or shop, and hunts for lost gear."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from rag_agent.memory.routes import VETERAN
from rag_agent.memory.situation import Situation
from rag_agent.observation.glyphs import Category, Terrain
from rag_agent.observation.hero import Branch, Condition, Hero, Place, Plane
from rag_agent.policies.beliefs.items import ItemBeliefs
from rag_agent.policies.beliefs.ways import affordable, within_reach
from rag_agent.policies.goals import Goal
from rag_agent.skills.places import PROTECTION_PRICE, untested_on_altar

DIP_FROM = 7  # the experience level that survives the monsters which any fountain may let loose
TRIP_TURNS, HUNT_TURNS = 1200, 2500  # after which a trip is given up for good
BRIEF_HUNT = 300  # for a veteran, who has spares, and whom the Wizard gives no peace
LEVELS_AWAY = 2  # the furthest trip to an altar or a shop
LEVELS_TO_A_TEMPLE = 8
WORTH_AN_ALTAR = 8  # items that may be cursed, for a trip to another level
WORTH_A_SHOP = 2  # points of armor


class Trip(NamedTuple):
    goal: Goal
    place: Place
    is_hunt: bool = False  # for lost gear


class Trips(NamedTuple):
    """The trip under way, and those that are not to be made again."""

    current: Trip | None = None
    since: int = 0  # a turn
    failed: frozenset[Trip] = frozenset()
    # What looks possible from afar may prove out of reach, so each is worth only one journey.
    made: frozenset[Trip] = frozenset()

    def updated(self, wanted: Iterable[Trip], hero: Hero, may_travel: bool) -> "Trips":
        """Keep to the current trip for as long as it is wanted, unless gear has been lost."""
        current, since, failed, made = self
        hunt_turns = HUNT_TURNS if hero.xp_level < VETERAN else BRIEF_HUNT
        if current and hero.turn - since > (hunt_turns if current.is_hunt else TRIP_TURNS):
            failed |= {current}
        if current and current.place == hero.place:
            made |= {current}
        feasible = [
            it
            for it in wanted
            if it not in failed
            and (it.place == hero.place or it == current or (may_travel and it not in made))
        ]
        if current and current in feasible and (current.is_hunt or not feasible[0].is_hunt):
            return Trips(current, since, failed, made)
        return Trips(feasible[0] if feasible else None, hero.turn, failed, made)


def wanted_trips(situation: Situation, items: ItemBeliefs, starving: bool) -> Iterator[Trip]:
    """Yield the trips that are worth making, the most pressing first."""
    hero = situation.hero
    near = [
        (place, level)
        for place, level in situation.dungeon.items()
        if place[0] == hero.place[0] and abs(place[1] - hero.place[1]) <= LEVELS_AWAY
    ]
    wares = [(place, it) for place, level in near for it in affordable(place, level, situation)]
    if starving:
        yield from (Trip(Goal.FIND_FOOD, place) for place, it in wares if items.is_cheap_meal(it))
        return
    for place, level in near:
        if hero.place[0] == Branch.PLANES and (
            place != hero.place or place in (Plane.WATER, Plane.ASTRAL)
        ):
            continue  # there is no way back, or no time
        if any(it.worn or it.wielded or items.digs(it) for it in level.lost.values()):
            yield Trip(Goal.EQUIP, place, is_hunt=True)
    if situation.clues.relics:
        return
    yield from (Trip(Goal.EQUIP, place) for place in _fountains(situation, items))
    if hero.gold >= PROTECTION_PRICE * hero.xp_level and hero.place[0] != Branch.SOKOBAN:
        temples = (place for place, level in situation.dungeon.items() if level.temple)
        near_enough = (
            it for it in temples if situation.dungeon.apart(it, hero.place) <= LEVELS_TO_A_TEMPLE
        )
        yield from (Trip(Goal.EQUIP, place) for place in near_enough)
    for place, ware in wares:
        if ware.category is Category.ARMOR and items.armor_gain(ware) >= WORTH_A_SHOP:
            yield Trip(Goal.EQUIP, place)
    for place, level in () if hero.has(Condition.UNSEEING) else near:
        if any(within_reach(place, at, situation) for at in level.squares(Terrain.ALTAR)):
            unknown = len(untested_on_altar(situation.pack, situation.clues.altar_tested))
            if unknown >= (1 if place == hero.place else WORTH_AN_ALTAR):
                yield Trip(Goal.IDENTIFY, place)


def _fountains(situation: Situation, items: ItemBeliefs) -> list[Place]:
    """List where to dip the weapon, nearest first. The watch guards the fountains of the Mines."""
    hero = situation.hero
    if hero.xp_level < DIP_FROM or hero.place[0] != Branch.MAIN or not items.dippable:
        return []
    places = [
        place
        for place, level in situation.dungeon.items()
        if place[0] == Branch.MAIN
        for at in level.squares(Terrain.FOUNTAIN)
        if within_reach(place, at, situation)
    ]
    # Each dip rusts the weapon and may dry the fountain up, so one fountain is a poor bet.
    enough = len(places) >= (1 if items.dippable.name.erosion else 2)
    return sorted(places, key=lambda place: abs(place[1] - hero.place[1])) if enough else []
