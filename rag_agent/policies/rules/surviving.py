"""Getting out of a fight that goes badly, and getting well again."""

from rag_agent.memory.body import Intrinsic
from rag_agent.memory.fight import ATTACK_REMEMBERED
from rag_agent.observation.glyphs import Category, Terrain
from rag_agent.observation.hero import Burden, Condition, Hunger
from rag_agent.policies.goals import Goal
from rag_agent.policies.rules import fighting, prayer, urgency
from rag_agent.policies.rules.danger import NORMAL_SPEED
from rag_agent.policies.rules.outlook import Outlook
from rag_agent.skills.option import Option
from rag_agent.skills.stairs import Ascend

WARD_BELOW = 0.6  # of the hit points, a rest is taken on Elbereth even with nothing in view


def sheltered(outlook: Outlook) -> bool:
    """On Elbereth, and it is working."""
    situation = outlook.situation
    unhurt = outlook.hero.turn - situation.fight.last_hurt > 1 or not outlook.danger.near
    return situation.warded and outlook.danger.wardable and (unhurt or bool(outlook.danger.beside))


def can_write(outlook: Outlook) -> bool:
    garbled = Condition.DIZZY | Condition.HALLUCINATING | Condition.LEVITATING
    hindered = outlook.hero.has(garbled) or outlook.situation.engulfed or outlook.kit.hands_tied
    return outlook.handy and not hindered


def cornered(outlook: Outlook) -> bool:
    """In grave danger, from which Elbereth is no way out."""
    danger = outlook.danger
    if not danger.grave or sheltered(outlook):
        return False
    return not (danger.wardable and can_write(outlook)) or outlook.hero.has(Condition.BLIND)


def ward(option: Option, outlook: Outlook) -> float:
    danger = outlook.danger
    if not (can_write(outlook) and danger.wardable):
        return urgency.NEVER
    if danger.grave:
        # Written blind, it comes out whole one time in three.
        hopeless = outlook.hero.has(Condition.BLIND) and danger.beside
        return urgency.NEVER if hopeless else urgency.SHELTER
    if outlook.goal is not Goal.RECOVER:
        return urgency.NEVER
    if danger.near and not danger.beside:
        return urgency.CLOSE_IN + 0.9
    return urgency.RECOVER + 0.5 if outlook.hero.health < WARD_BELOW else urgency.NEVER


def rest(option: Option, outlook: Outlook) -> float:
    if outlook.goal is Goal.RECOVER:
        if sheltered(outlook) and not outlook.danger.calm:
            return urgency.CLOSE_IN
        return urgency.RECOVER
    if fighting.lies_in_wait(outlook):
        return urgency.CLOSE_IN + 0.7
    return urgency.RECOVER if outlook.hero.burden >= Burden.STRAINED else urgency.IDLE


def keep_away(option: Option, outlook: Outlook) -> float:
    assert option.monster
    foe = outlook.danger.foes.get(option.monster.position)
    if foe and foe.gap == 1 and fighting.avoided(foe, outlook):
        return urgency.STEP_BACK
    return urgency.NEVER


def hold_corridor(option: Option, outlook: Outlook) -> float:
    danger, hero = outlook.danger, outlook.hero
    coming = [foe for foe in danger.near if foe.track and foe.track.approaches(hero.turn)]
    under_fire = outlook.hero.turn - outlook.situation.fight.last_shot < ATTACK_REMEMBERED
    if outlook.goal is Goal.RECOVER or danger.beside or len(coming) < 2 or under_fire:
        return urgency.NEVER
    serious = sum(foe.rate for foe in coming) > hero.hit_points / 8
    return urgency.CLOSE_IN + 0.8 if serious else urgency.NEVER


def flee(option: Option, outlook: Outlook) -> float:
    danger = outlook.danger
    if not cornered(outlook) or outlook.hero.has(Condition.DIZZY) or not danger.near:
        return urgency.NEVER
    fast = Intrinsic.SPEED in outlook.situation.body.intrinsics
    pace = NORMAL_SPEED * (4 / 3 if fast else 1) * (0.75 if outlook.hero.burden else 1)
    if all(foe.speed < pace or (foe.gap > 1 and foe.speed <= pace) for foe in danger.near):
        return urgency.GAMBLE + 0.9
    return urgency.NEVER


def by_stairs(option: Option, outlook: Outlook) -> float:
    """Few monsters follow the hero to another level, and then only from the next square."""
    danger = outlook.danger
    if not danger.grave or sheltered(outlook) or not danger.near:
        return urgency.NEVER
    up = option.verb == Ascend.verb
    if option.cost == 0 and (up or outlook.hurried or cornered(outlook)):
        return urgency.ESCAPE + 0.1 * up
    head_start = min(foe.gap for foe in danger.near)
    if cornered(outlook) and option.cost <= 3 * head_start:
        return urgency.nearest_first(urgency.SHELTER, option)
    return urgency.NEVER


def heal(outlook: Outlook) -> float:
    """The urgency of something that restores hit points and is then gone."""
    hero, danger = outlook.hero, outlook.danger
    if not danger.grave or hero.health > 0.5:
        return urgency.NEVER
    if sheltered(outlook):
        return urgency.ESCAPE if prayer.low_on_hit_points(hero) and danger.near else urgency.NEVER
    return urgency.ESCAPE + 0.5 if danger.mortal or cornered(outlook) else urgency.NEVER


def vanish(outlook: Outlook) -> float:
    """The urgency of something that takes the hero away."""
    danger = outlook.danger
    trapped = (danger.mortal and not sheltered(outlook)) or (cornered(outlook) and danger.beside)
    return urgency.ESCAPE + 0.3 if trapped and not outlook.in_shop else urgency.NEVER


def pray(option: Option, outlook: Outlook) -> float:
    situation, hero, danger = outlook.situation, outlook.hero, outlook.danger
    if hero.has(Condition.DYING):
        return urgency.SURVIVE + 0.5
    if situation.level.terrain.item(hero.position) == Terrain.ALTAR and not danger.mortal:
        return urgency.NEVER  # it may be another god's
    if prayer.low_on_hit_points(hero) and not hero.polymorphed:
        hurting = hero.turn - situation.fight.last_hurt <= 2
        if (danger.grave or hurting) and not sheltered(outlook):
            if prayer.due(situation, prayer.LIKELY):
                # A prayer that may fail comes after a potion that will not.
                sure = prayer.due(situation, prayer.SURE)
                return urgency.SURVIVE if sure else urgency.ESCAPE + 0.4
            if prayer.due(situation, prayer.LAST_HOPE) and danger.mortal:
                return urgency.GAMBLE + 0.95
        elif prayer.due(situation, prayer.SURE) and hero.max_hit_points > 30:
            return urgency.SHELTER + 0.5
    if prayer.about_to_faint(situation) and prayer.due(situation, prayer.LIKELY):
        return urgency.SURVIVE if not outlook.kit.meals else urgency.FEED
    if hero.hunger is Hunger.WEAK and prayer.due(situation, prayer.SURE):
        return urgency.FIGHT + 0.95
    return urgency.FEED if prayer.due(situation, prayer.SAFE) and _beset(outlook) else urgency.NEVER


def _beset(outlook: Outlook) -> bool:
    """By one of the lasting troubles that a god always mends."""
    situation = outlook.situation
    if Intrinsic.LYCANTHROPY in situation.body.intrinsics or outlook.kit.hands_tied:
        return True
    stuck = [item for item in situation.pack if item.worn and item.name.blessing == "cursed"]
    return any(
        item.name.base in situation.clues.lifting or item.category is Category.TOOL
        for item in stuck
    )
