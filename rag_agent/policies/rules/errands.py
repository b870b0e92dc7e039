"""Reasons to go back to a remembered fountain, altar or shop."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from rag_agent.memory.level import Level
from rag_agent.memory.situation import Situation
from rag_agent.observation.geometry import Position
from rag_agent.observation.glyphs import Category, Terrain
from rag_agent.observation.hero import Branch, Condition, Hero, Place
from rag_agent.observation.things import Item
from rag_agent.policies.goals import Goal
from rag_agent.policies.rules.kit import Kit
from rag_agent.skills.places import unappraised

DIP_FROM = 6  # a fountain rewards a lawful hero from level 5, and may also let loose monsters
ERRAND_TURNS = 1200  # after which one is given up for good
LEVELS_AWAY = 2  # the furthest trip to an altar or a shop
WALK = 150  # turns, the furthest within a level
WORTH_AN_ALTAR = 8  # items that may be cursed, for a trip to another level
WORTH_A_SHOP = 2  # points of armor


class Errand(NamedTuple):
    goal: Goal
    place: Place


class Agenda(NamedTuple):
    errand: Errand | None = None
    since: int = 0  # a turn
    failed: frozenset[Errand] = frozenset()
    # What looks possible from afar may prove out of reach, so each is worth only one trip.
    travelled: frozenset[Errand] = frozenset()

    def revised(self, wanted: Iterable[Errand], hero: Hero, may_travel: bool) -> "Agenda":
        """Keep to the errand in hand for as long as it is wanted."""
        held, failed, travelled = self.errand, self.failed, self.travelled
        if held and hero.turn - self.since > ERRAND_TURNS:
            failed |= {held}
        if held and held.place == hero.place:
            travelled |= {held}
        feasible = [
            it
            for it in wanted
            if it not in failed
            and (it.place == hero.place or it == held or (may_travel and it not in travelled))
        ]
        if held in feasible:
            return Agenda(held, self.since, failed, travelled)
        return Agenda(feasible[0] if feasible else None, hero.turn, failed, travelled)


def errands(situation: Situation, kit: Kit, starving: bool) -> Iterator[Errand]:
    """The most pressing first."""
    hero = situation.hero
    near = [
        (place, level)
        for place, level in situation.dungeon.items()
        if place[0] == hero.place[0] and abs(place[1] - hero.place[1]) <= LEVELS_AWAY
    ]
    wares = [(place, ware) for place, level in near for ware in _wares(place, level, situation)]
    if starving:
        yield from (Errand(Goal.FIND_FOOD, place) for place, it in wares if kit.worth_its_price(it))
        return
    yield from (Errand(Goal.EQUIP, place) for place in _fountains(situation, kit))
    for place, ware in wares:
        if ware.category is Category.ARMOR and kit.armor_gain(ware) >= WORTH_A_SHOP:
            yield Errand(Goal.EQUIP, place)
    for place, level in () if hero.has(Condition.UNSEEING) else near:
        if any(_within_reach(place, at, situation) for at in level.squares(Terrain.ALTAR)):
            unknown = len(unappraised(situation.pack, situation.clues.appraised))
            if unknown >= (1 if place == hero.place else WORTH_AN_ALTAR):
                yield Errand(Goal.IDENTIFY, place)


def _within_reach(place: Place, at: Position, situation: Situation) -> bool:
    return place != situation.hero.place or situation.routes.cost(at) < WALK


def _wares(place: Place, level: Level, situation: Situation) -> Iterator[Item]:
    """Those that the hero can pay for."""
    for at, pile in level.piles.items() if level.shop.any() and not level.unwelcome else ():
        for ware in pile:
            if 0 < (ware.price or 0) <= situation.hero.gold and _within_reach(place, at, situation):
                yield ware


def _fountains(situation: Situation, kit: Kit) -> list[Place]:
    hero, blade = situation.hero, kit.dippable
    if not (blade and hero.lawful and hero.xp_level >= DIP_FROM) or hero.place[0] != Branch.MAIN:
        return []
    # The watch of the Mines' town guards its fountains.
    places = [
        place
        for place, level in situation.dungeon.items()
        if place[0] == Branch.MAIN
        for at in level.squares(Terrain.FOUNTAIN)
        if _within_reach(place, at, situation)
    ]
    # Each dip rusts the blade and may dry the fountain up, so one fountain is a poor bet.
    enough = len(places) >= (1 if blade.name.erosion else 2)
    return sorted(places, key=lambda place: abs(place[1] - hero.place[1])) if enough else []
