"""The features from which the network picks an aim, and those of the aim that it has picked.

Each function gives its flags first, and then its amounts.
"""

from rag_agent.memory.dungeon import TOWNS
from rag_agent.memory.situation import Situation
from rag_agent.observation.glyphs import Category, Terrain
from rag_agent.observation.hero import Branch, Condition, Hunger
from rag_agent.policies.beliefs import ways
from rag_agent.policies.beliefs.items import ItemBeliefs
from rag_agent.policies.goals import Goal
from rag_agent.policies.network.aims import TRIPS, Aim, Purpose
from rag_agent.policies.network.course import URGES, Course
from rag_agent.policies.network.scales import Layout, linear, logarithmic

_GOALS, _PURPOSES = tuple(Goal), tuple(Purpose)
_BRANCHES = Branch.MAIN, Branch.MINES, Branch.SOKOBAN
PROGRESS = Layout(flags=22 + len(_PURPOSES), amounts=14)
AIM = Layout(flags=11 + len(_PURPOSES), amounts=9)
COURSE = Layout(flags=7 + len(_GOALS) + len(URGES), amounts=1)


def of_progress(situation: Situation, items: ItemBeliefs, course: Course) -> list[float]:
    """Describe how strong the hero is, and how much of the dungeon is behind it."""
    hero, dungeon, attributes = situation.hero, situation.dungeon, situation.attributes
    weapons = [it for it in situation.pack if it.category is Category.WEAPON]
    mines = (
        it for at, it in dungeon.items() if at[0] == Branch.MINES and at[1] >= ways.LEAST_MINES
    )
    prayed, town = situation.since_prayer, dungeon.get(TOWNS[-1])
    return [
        *[hero.place[0] == branch for branch in _BRANCHES],
        *[course.aim.purpose is purpose for purpose in _PURPOSES],
        *(hero.hunger >= Hunger.HUNGRY, hero.polymorphed, hero.has(Condition.UNSEEING)),
        *(attributes.god_angry, hero.turn < attributes.unlucky_until, items.meals > 0),
        *(situation.unexplored is None, items.digger is not None, items.dippable is not None),
        *(bool(items.dippable and items.dippable.name.erosion), any(map(items.promising, weapons))),
        *(bool(dungeon.town() or (town and town.explored)), ways.has_prize(situation)),
        any(it.explored and not it.has(Terrain.STAIRS_DOWN) for it in mines),
        *(situation.level.puzzle.impassable, any(it.puzzle.impassable for it in dungeon.values())),
        *(bool(situation.clues.relics), hero.depth < hero.xp_level),
        situation.level.has(Terrain.STAIRS_DOWN),
        # Amounts.
        *(linear(hero.xp_level, 0, 12), linear(hero.depth, 0, 12), linear(hero.depth, 12, 24)),
        *(linear(-hero.armor_class, -6, 6), linear(hero.max_hit_points / hero.xp_level, 4, 10)),
        linear(max(map(items.wielded_damage, weapons), default=0), 2, 14),
        *(linear(items.provisions, 0, 2400), linear(hero.gold / hero.xp_level, 0, 600)),
        1 if prayed is None else linear(prayed, 0, 1500),
        *(linear(situation.idle_for, 0, 1200), logarithmic(situation.since_progress, 3000)),
        *(linear(course.stuck_for(situation), 0, 3600), linear(hero.turn - course.began, 0, 3600)),
        linear(hero.xp_level, 12, 24),
    ]


def of_aim(aim: Aim, situation: Situation, course: Course) -> list[float]:
    hero, (branch, number), attempt = situation.hero, aim.target, course.attempt(aim)
    level, current = situation.dungeon.get(aim.target), course.aim
    below = number - hero.place[1] if branch == hero.place[0] else 0
    far = aim.purpose is Purpose.TEMPLE
    apart = situation.dungeon.apart(aim.target, hero.place) if far else abs(below)
    grows = aim.purpose is Purpose.GROW
    return [
        *[aim.purpose is purpose for purpose in _PURPOSES],
        (aim.purpose, aim.target) == (current.purpose, current.target),
        *(aim.target == hero.place, branch == hero.place[0], aim.target == aim.destination),
        *(below > 0, below < 0, attempt.turns > 0, attempt.reached),
        *(
            (True, level.explored, level.puzzle.seen and level.puzzle.solved)
            if level
            else (0, 0, 0)
        ),
        # Amounts.
        *(linear(apart, 0, 12), linear(aim.worth, 0, 12), linear(attempt.turns, 0, 3600)),
        linear(attempt.most_stuck, 0, 3600),
        *(
            (
                *(linear(number, 0, 12), linear(number, 12, 24)),
                *(linear(number - hero.xp_level, -6, 6), linear(number - course.deepest, -6, 6)),
            )
            if grows
            else (0, 0, 0, 0)
        ),
        linear(hero.xp_level, 0, 12),
    ]


def of_course(course: Course, situation: Situation) -> list[float]:
    """Describe the aim that is being pursued, and the urge of the last decision."""
    aim, (branch, number) = course.aim, situation.hero.place
    to_branch, to_number = aim.destination
    return [
        *[aim.goal is goal for goal in _GOALS],
        *[course.urge is urge for urge in URGES],
        *(aim.destination == (branch, number), to_number == ways.BOTTOM, to_branch == branch),
        *(to_number > number, branch not in (Branch.MAIN, to_branch)),
        *(aim.purpose in TRIPS, aim.purpose is Purpose.LOST_GEAR),
        logarithmic(course.stuck_for(situation), 4000),
    ]
