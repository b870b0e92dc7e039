"""Work out what a missile or a ray would meet, if it were aimed at a monster."""

from rag_agent.memory.situation import Situation
from rag_agent.observation.geometry import Position, distance, moved, neighbours, on_map, towards
from rag_agent.observation.glyphs import Terrain
from rag_agent.observation.hero import Branch
from rag_agent.observation.things import Attitude, Monster
from rag_agent.skills.combat import lets_through

FLIGHT = 13  # the furthest that a missile or a ray goes


def squares_beyond(at: Position, situation: Situation) -> list[Position]:
    """List the squares that a shot crosses if it misses, as far as the first wall."""
    aim, terrain = towards(situation.hero.position, at), situation.level.terrain
    squares: list[Position] = []
    while len(squares) < FLIGHT and on_map(at := moved(at, aim)):
        if terrain.item(at) != Terrain.UNKNOWN and not lets_through(terrain.item(at)):
            break
        squares.append(at)
    return squares


def room_to_the_wall(at: Position, situation: Situation) -> int:
    """Count the known squares that a ray aimed there would cross before it bounced."""
    grounds = map(situation.level.terrain.item, squares_beyond(at, situation))
    known: int = sum(ground != Terrain.UNKNOWN for ground in grounds)
    return distance(situation.hero.position, at) + known


def shot_would_offend(target: Monster, situation: Situation) -> bool:
    """Say whether the shot would cross a shop or, if it missed, reach a friend."""
    beyond = squares_beyond(target.position, situation)
    if any(map(situation.level.shop.item, (situation.hero.position, target.position, *beyond))):
        return True
    friends = (it for it in situation.monsters if it.attitude is not Attitude.HOSTILE)
    return any(friend.position in beyond for friend in friends)


def near_a_person(target: Monster, situation: Situation) -> bool:
    """Say whether a friendly person stands within two squares of the target or of the hero."""
    people = (it for it in situation.monsters if it.human and it.attitude is not Attitude.HOSTILE)
    ends = target.position, situation.hero.position
    return any(distance(it.position, at) <= 2 for it in people for at in ends)


def beside_a_person(monster: Monster, situation: Situation) -> bool:
    """Say whether a peaceful person stands next to it, and so would be caught if it exploded."""
    people = (it for it in situation.monsters if it.human and it.attitude is Attitude.PEACEFUL)
    return any(distance(it.position, monster.position) == 1 for it in people)


def behind_stuck_boulder(monster: Monster, situation: Situation) -> bool:
    """Say whether it stands behind a boulder that the hero has just failed to push."""
    here, level = situation.hero.position, situation.level
    if distance(here, monster.position) != 2:
        return False
    step = here, moved(here, towards(here, monster.position))
    return bool(level.boulders.item(step[1])) and step in level.failed_steps(situation.hero.turn)


def beyond_a_hole(monster: Monster, situation: Situation) -> bool:
    """Say whether it is on the far side of Sokoban's holes, where a missile would be lost."""
    in_sokoban = situation.hero.place[0] == Branch.SOKOBAN
    return in_sokoban and not any(map(situation.routes.allows, neighbours(monster.position)))
