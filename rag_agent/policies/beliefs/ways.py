"""Work out the way to a level, and what kind of level the hero is on."""

from collections.abc import Iterator
from math import inf

from rag_agent.facts.catalogue import REFLECTS
from rag_agent.memory.dungeon import ENTRANCES, UPWARD, Exit
from rag_agent.memory.level import Level
from rag_agent.memory.memory import PRIZE_LEVEL
from rag_agent.memory.routes import TRAP_COST
from rag_agent.memory.situation import Situation
from rag_agent.observation.geometry import Position, neighbours
from rag_agent.observation.glyphs import Terrain
from rag_agent.observation.hero import Branch, Place
from rag_agent.observation.relics import Relic
from rag_agent.observation.things import Item, Monster
from rag_agent.policies.beliefs import endgame
from rag_agent.policies.beliefs.items import ItemBeliefs
from rag_agent.policies.goals import Goal

LEAST_MINES, MOST_MINES = 8, 9  # levels
FIRST_MEDUSA_DEPTH, FIRST_CASTLE_DEPTH = 21, 25
CASTLE_GATE = 14  # its column
BOTTOM = 99  # a destination deeper than any level
SEARCHED_AFTER = 400  # turns of searching one level for a branch's stairs
LONGEST_WALK = 150  # turns, within a level


def is_castle(situation: Situation) -> bool:
    """Say whether the hero is on the main dungeon's last level, whose floor cannot be dug.

    Below Medusa, a hero who lands at the western edge assumes so: to try would leave it in a pit.
    """
    level, (branch, number) = situation.level, situation.hero.place
    if branch != Branch.MAIN or number < FIRST_CASTLE_DEPTH:
        return False
    if level.hard_floor or level.drawbridge:
        return True
    above = (situation.dungeon.get((branch, it)) for it in range(FIRST_MEDUSA_DEPTH, number))
    below_medusa = any(it and it.has(Terrain.LIQUID) for it in above)
    return below_medusa and may_be_castle(situation) and situation.unexplored is not None


def may_be_castle(situation: Situation) -> bool:
    """Say whether the hero is deep enough, and has seen only the western edge of the level."""
    level, (branch, number) = situation.level, situation.hero.place
    if branch != Branch.MAIN or number < FIRST_CASTLE_DEPTH:
        return False
    return not level.visited[:, CASTLE_GATE:].any() and not level.has(Terrain.STAIRS_DOWN)


def medusa_above(situation: Situation, items: ItemBeliefs) -> bool:
    """Say whether the stairs up may end beside Medusa, and the hero has nothing against her gaze.

    Her level is known by its water, but a hero may fall through it without seeing any.
    """
    dungeon, (branch, number) = situation.dungeon, situation.hero.place
    if branch != Branch.MAIN or number <= FIRST_MEDUSA_DEPTH or items.worn_that(REFLECTS):
        return False
    seen = {
        it: dungeon[it] for it in dungeon if (branch, FIRST_MEDUSA_DEPTH) <= it <= (branch, number)
    }
    wet = [
        place
        for place, level in seen.items()
        if level.has(Terrain.LIQUID) and not level.hard_floor and not level.drawbridge
    ]
    above = seen.get((branch, number - 1))
    came_down = above is not None and situation.hero.place in above.links.values()
    return not came_down and (not wet or (branch, number - 1) in wet)


def way_into(place: Place, situation: Situation) -> Place | None:
    """Give the place if its branch has been found, or else the level on which to look for that."""
    dungeon, branch, here = situation.dungeon, Branch(place[0]), situation.hero.place
    if here[0] == branch or dungeon.entrance(branch):
        return place
    possible = dungeon.possible_entrances(branch)
    unseen = [it for it in possible if it not in dungeon or not dungeon[it].explored]
    unsearched = [
        it for it in possible if it not in dungeon or dungeon[it].search_effort() < SEARCHED_AFTER
    ]
    # One that was searched and is still not all seen has a part that is hard to reach.
    likeliest = [it for it in unseen if it in unsearched]
    nearest = sorted(unsearched, key=lambda it: abs(it[1] - here[1]))
    return next(iter(likeliest + nearest + unseen), None)


def leads_towards(way: Exit, destination: Place, situation: Situation) -> bool:
    """Say whether an exit is on the way: out of a wrong branch, to an entrance, or to a level."""
    (branch, number), dungeon = situation.hero.place, situation.dungeon
    if dungeon.in_tower:
        if Relic.BOOK not in situation.clues.relics and destination[1] == number:
            return False
        upwards = Relic.BOOK not in situation.clues.relics and destination[1] < number
        return (way.ground is Terrain.STAIRS_UP) == upwards
    side = destination[0]
    if side == branch:
        wanted = destination
    elif side in ENTRANCES and ENTRANCES[Branch(side)][0] == branch:
        side = Branch(side)
        wanted = dungeon.entrance(side) or (branch, ENTRANCES[side][1][0])
        if wanted == situation.hero.place:
            stairs = Terrain.STAIRS_UP if side in UPWARD else Terrain.STAIRS_DOWN
            inwards = Terrain.PORTAL if side is Branch.QUEST else stairs
            return way.ground is inwards and (way.leads_to or destination)[0] == side
    else:
        if way.leads_to and way.leads_to[0] != branch:
            return way.leads_to[0] < branch  # a branch is numbered after the one that it leaves
        return way.ground is (Terrain.STAIRS_DOWN if branch in UPWARD else Terrain.STAIRS_UP)
    if way.ground is Terrain.PORTAL:
        for_the_book = dungeon.bottom() is not None and Relic.BOOK not in situation.clues.relics
        return for_the_book and branch == Branch.GEHENNOM and wanted[1] == number
    if way.leads_to and way.leads_to[0] != branch:
        return False
    if way.ground is Terrain.HOLE:
        return wanted[1] == BOTTOM
    if way.ground is Terrain.STAIRS_UP:
        return wanted[1] < number
    return wanted[1] > number


def late_step(situation: Situation, items: ItemBeliefs) -> tuple[Goal, Place]:
    """Give the next step of the endgame. The way to Gehennom is down through the Castle."""
    hero = situation.hero
    goal, destination = endgame.next_step(situation, items)
    if not situation.dungeon.castle and goal is not Goal.WIN and is_castle(situation):
        return Goal.CASTLE, hero.place
    if destination[0] in endgame.BELOW and hero.place[0] not in endgame.BELOW:
        return Goal.DESCEND, (Branch.MAIN, BOTTOM)
    return goal, destination


def has_prize(situation: Situation) -> bool:
    """Say whether the hero has taken Sokoban's prize."""
    prizes, top = situation.clues.prizes, situation.dungeon.get(PRIZE_LEVEL)
    lying = {it.name.base for at in top.warded for it in top.piles.get(at, ())} if top else set()
    return bool(prizes & situation.clues.carried - lying)


def within_reach(place: Place, at: Position, situation: Situation) -> bool:
    return place != situation.hero.place or situation.routes.cost(at) < LONGEST_WALK


def affordable(place: Place, level: Level, situation: Situation) -> Iterator[Item]:
    """Yield the goods of a level's shops that the hero could go and pay for."""
    for at, pile in level.piles.items() if level.shop.any() and not level.shop_barred else ():
        for ware in pile:
            if 0 < (ware.price or 0) <= situation.hero.gold and within_reach(place, at, situation):
                yield ware


def bars_the_way(monster: Monster, situation: Situation) -> bool:
    """Say whether the monster stands on the stairs, or between the hero and part of the level."""
    terrain, routes = situation.level.terrain, situation.routes
    if terrain.item(monster.position) in (Terrain.STAIRS_UP, Terrain.STAIRS_DOWN):
        return True
    if monster.position in situation.level.puzzle.needed():
        return True
    # A square that another monster holds is cut off only if the hero cannot get beside it.
    blocked = set(situation.level.monsters.blocked(situation.hero.turn))
    held = set(filter(routes.beside, blocked.intersection(neighbours(monster.position))))
    stand = routes.beside(monster.position)
    too_far = routes.cost(stand) + TRAP_COST if stand else inf  # a way round over a trap is none
    return any(
        terrain.item(at) == Terrain.UNKNOWN
        or (
            terrain.item(at) >= Terrain.CLOSED_DOOR
            and routes.cost(at) >= too_far
            and at not in held
        )
        for at in neighbours(monster.position)
    )
