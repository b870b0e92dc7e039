"""The route from the Castle to the Astral Plane: which relic to fetch next, and from where."""

from collections.abc import Sequence
from typing import NamedTuple

from rag_agent.facts.catalogue import FITS_CANDELABRUM
from rag_agent.memory.dungeon import ENTRANCES, TOWER_HEIGHT
from rag_agent.memory.leads import FIRST_BOTTOM, may_hide_portal
from rag_agent.memory.situation import Situation
from rag_agent.observation.glyphs import Terrain
from rag_agent.observation.hero import Branch, Place
from rag_agent.observation.relics import CANDLES, Relic
from rag_agent.observation.things import relics_in
from rag_agent.policies.beliefs.items import ItemBeliefs
from rag_agent.policies.goals import Goal

QUEST_LEVEL, QUEST_ALIGNMENT = 14, 20  # the least that the leader accepts
LEAST_QUEST = 5  # levels
FALSE_TOWERS = range(1, 5)  # levels above the vibrating square
ON_EACH_LEVEL, SEARCH_OF_THE_DEAD = 250, 1500  # turns, of looking for a relic's bearer or its pile
_FLIGHTS = 0, 1, 0, 1, 2, 3, 4, 0, -1, -2  # levels that it may have fled, in the order of looking
SURFACE: Place = Branch.MAIN, 0
VALLEY: Place = Branch.GEHENNOM, 1
BELOW = Branch.GEHENNOM, Branch.TOWER  # the Castle
VLAD: Place = Branch.TOWER, 1
LATE_GOALS = Goal.QUEST, Goal.AMULET, Goal.WIN


def has_begun(situation: Situation, items: ItemBeliefs) -> bool:
    """Say whether the hero has taken the Castle, holds a relic, or is ready for the Quest."""
    if situation.dungeon.castle or situation.clues.relics:
        return True
    return situation.hero.xp_level >= QUEST_LEVEL and items.floater is not None


def next_step(situation: Situation, items: ItemBeliefs) -> tuple[Goal, Place]:
    hero, dungeon, had = situation.hero, situation.dungeon, situation.clues.relics
    if hero.place[0] == Branch.PLANES:
        return Goal.WIN, hero.place
    goal = Goal.WIN if Relic.AMULET in had else Goal.AMULET if Relic.BELL in had else Goal.QUEST
    if goal is Goal.WIN:
        return goal, SURFACE
    if goal is Goal.QUEST:
        return _quest(situation)
    if Relic.CANDELABRUM not in had or candles(situation, items) < CANDLES:
        return goal, _vlad(situation)
    if (bottom := dungeon.bottom()) is None:
        return goal, _deeper(Branch.GEHENNOM, FIRST_BOTTOM, situation)
    if Relic.BOOK not in had:
        return goal, _wizard(bottom, situation)
    return goal, (bottom[0], bottom[1] + dungeon[bottom].has(Terrain.STAIRS_DOWN))


def seeks_bearer(situation: Situation) -> bool:
    """Say whether a foe hereabouts holds a relic that the hero needs."""
    had, branch = situation.clues.relics, situation.hero.place[0]
    lairs = {
        Relic.BELL: branch == Branch.QUEST,
        Relic.CANDELABRUM: branch == Branch.TOWER,
        Relic.BOOK: situation.dungeon.in_tower,
    }
    needed = {Relic.AMULET} if Relic.AMULET in had else had
    stolen = bool(needed - relics_in(situation.pack).keys())
    return stolen or any(here and relic not in had for relic, here in lairs.items())


class Quarry(NamedTuple):
    """The bearer of a relic, and where and when it was last fought. It may flee upstairs."""

    species: str
    place: Place
    turn: int

    def at_large(self, situation: Situation) -> bool:
        """Say whether it must be hunted. If it was killed, another may have the relic."""
        return self._wanted(situation) and not self._just_killed(situation)

    def where_to_look(self, situation: Situation) -> Place | None:
        """Take turns at the levels to which it may have fled, or look for what it has dropped."""
        if not self.at_large(situation):
            return self.place if self._wanted(situation) else None
        (branch, number), since = self.place, situation.hero.turn - self.turn
        away = 1 if branch == Branch.TOWER or situation.dungeon.in_tower else -1
        place = branch, number + away * _FLIGHTS[since // ON_EACH_LEVEL % len(_FLIGHTS)]
        return place if place in situation.dungeon and branch != Branch.PLANES else self.place

    def _wanted(self, situation: Situation) -> bool:
        return situation.hero.place[0] == self.place[0] and seeks_bearer(situation)

    def _just_killed(self, situation: Situation) -> bool:
        seen = situation.fight.behaviour.get(self.species)
        return bool(seen and self.turn <= seen.killed_on > situation.hero.turn - SEARCH_OF_THE_DEAD)


def candles(situation: Situation, items: ItemBeliefs) -> int:
    """Count those on the Candelabrum and in the pack, or give enough once they have served."""
    bottom = situation.dungeon.bottom()
    if bottom and situation.dungeon[bottom].has(Terrain.STAIRS_DOWN):
        return CANDLES
    loose = (it for it in situation.pack if items.does(it, FITS_CANDELABRUM))
    return sum(it.name.count for it in loose) + sum(it.candles for it in situation.pack)


def _quest(situation: Situation) -> tuple[Goal, Place]:
    hero, dungeon = situation.hero, situation.dungeon
    if hero.place[0] == Branch.QUEST and (hero.place[1] > 1 or situation.level.led):
        return Goal.QUEST, _deeper(Branch.QUEST, LEAST_QUEST, situation)
    portal = dungeon.entrance(Branch.QUEST)
    if not portal and hero.place[0] != Branch.QUEST:
        unseen = (it for it in dungeon.possible_entrances(Branch.QUEST) if it not in dungeon)
        return Goal.QUEST, _nearest(list(unseen), situation) or hero.place
    if hero.xp_level < QUEST_LEVEL or situation.attributes.alignment < QUEST_ALIGNMENT:
        first, last = ENTRANCES[Branch.QUEST][1][0], (dungeon.castle or portal or hero.place)[1]
        levels = [(Branch.MAIN, it) for it in range(first, max(last, first + 1))]
        fresh = [it for it in levels if it not in dungeon or not dungeon[it].explored]
        return Goal.GROW, _nearest(fresh, situation) or portal or levels[0]
    found = hero.place[0] == Branch.QUEST or (portal and dungeon[portal].has(Terrain.PORTAL))
    return Goal.QUEST, (Branch.QUEST, 1) if found or not portal else portal


def _vlad(situation: Situation) -> Place:
    dungeon = situation.dungeon
    if situation.hero.place[0] == Branch.TOWER or dungeon.entrance(Branch.TOWER):
        return VLAD
    levels = dungeon.possible_entrances(Branch.TOWER)
    fresh = [it for it in levels if it not in dungeon or not dungeon[it].explored]
    return _nearest(fresh, situation) or min(
        levels, key=lambda it: dungeon[it].search_effort() // 100
    )


def _wizard(bottom: Place, situation: Situation) -> Place:
    dungeon = situation.dungeon
    if dungeon.tower and dungeon.in_tower:
        return Branch.GEHENNOM, dungeon.tower[1] - TOWER_HEIGHT + 1
    levels = [(Branch.GEHENNOM, bottom[1] - it) for it in FALSE_TOWERS]
    known = (it for it in levels if it in dungeon and dungeon[it].has(Terrain.PORTAL))
    possible = [it for it in levels if it not in dungeon or may_hide_portal(dungeon[it])]
    return next(known, None) or _nearest(possible, situation) or levels[0]


def _deeper(branch: Branch, least: int, situation: Situation) -> Place:
    """Give the next level on the way to a branch's last, which is `least` or deeper."""
    seen = [number for place, number in situation.dungeon if place == branch]
    deepest = branch, max(seen, default=0)
    if deepest[1] < least:
        return branch, least
    return branch, deepest[1] + situation.dungeon[deepest].has(Terrain.STAIRS_DOWN)


def _nearest(levels: Sequence[Place], situation: Situation) -> Place | None:
    """Give the nearest of some levels of one branch, or from outside it the first on the way."""
    branch, number = situation.hero.place
    if levels and branch != levels[0][0]:
        number = 0 if levels[0][0] == Branch.GEHENNOM else situation.hero.depth
    return min(levels, key=lambda it: abs(it[1] - number), default=None)
