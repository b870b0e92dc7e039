"""Rules for getting out of a fight that goes badly, and for getting well again."""

from rag_agent.memory.attributes import Intrinsic
from rag_agent.memory.fight import ATTACK_REMEMBERED
from rag_agent.observation.glyphs import Category, Terrain
from rag_agent.observation.hero import Burden, Condition, Hunger
from rag_agent.policies.rules import prayer
from rag_agent.policies.rules.assessment import Assessment
from rag_agent.policies.rules.danger import NORMAL_SPEED
from rag_agent.policies.rules.priorities import NEVER, Priority, Rank, least_first
from rag_agent.skills.option import Option

WRITE_BELOW = 0.6  # of the hit points, a rest is taken on Elbereth even with nothing in view


def write_elbereth(option: Option, now: Assessment) -> Rank:
    danger = now.danger
    if not (now.recovering and danger.elbereth_helps and _can_write(now)):
        return NEVER
    if danger.grave:
        # Written blind, it comes out whole one time in three.
        return NEVER if now.hero.has(Condition.BLIND) and danger.beside else Priority.WRITE_ELBERETH
    if danger.near and not danger.beside:
        return Priority.WRITE_ELBERETH_EARLY
    return Priority.WRITE_ELBERETH_TO_REST if now.hero.health < WRITE_BELOW else NEVER


def rest(option: Option, now: Assessment) -> Rank:
    danger = now.danger
    if now.recovering:
        return Priority.REST_ON_ELBERETH if _sheltered(now) and not danger.calm else Priority.REST
    # Whoever steps up to the other is struck first.
    coming = (foe for foe in danger.coming if not (foe.shooting or foe.avoided))
    if not danger.beside and any(foe.gap == 2 or foe.thief for foe in coming):
        return Priority.WAIT_FOR_FOE
    return Priority.REST if now.hero.burden >= Burden.STRAINED else Priority.WAIT


def keep_away(option: Option, now: Assessment) -> Rank:
    assert option.monster
    foe = now.danger.foes.get(option.monster.position)
    return Priority.STEP_BACK if foe and foe.gap == 1 and foe.avoided else NEVER


def hold_corridor(option: Option, now: Assessment) -> Rank:
    under_fire = now.hero.turn - now.situation.fight.last_shot < ATTACK_REMEMBERED
    if now.recovering or now.danger.beside or len(now.danger.coming) < 2 or under_fire:
        return NEVER
    serious = sum(foe.rate for foe in now.danger.coming) > now.hero.hit_points / 8
    return Priority.HOLD_CORRIDOR if serious else NEVER


def flee(option: Option, now: Assessment) -> Rank:
    near = now.danger.near
    if not (near and cornered(now)) or now.hero.has(Condition.DIZZY):
        return NEVER
    fast = Intrinsic.SPEED in now.situation.attributes.intrinsics
    pace = NORMAL_SPEED * (4 / 3 if fast else 1) * (0.75 if now.hero.burden else 1)
    slower = all(foe.speed < pace or (foe.gap > 1 and foe.speed <= pace) for foe in near)
    return Priority.OUTRUN if slower else NEVER


def flee_by_stairs(cost: int, upwards: bool, now: Assessment) -> Rank:
    """Rank an exit as a way out of a fight. Few monsters follow, and only from the next square."""
    danger = now.danger
    if not danger.grave or _sheltered(now) or not danger.near:
        return NEVER
    if cost == 0 and (upwards or now.hurried or cornered(now)):
        return Priority.ESCAPE_BY_STAIRS
    in_reach = cost <= 3 * min(foe.gap for foe in danger.near)
    return least_first(Priority.RUN_TO_STAIRS, cost) if in_reach and cornered(now) else NEVER


def pray(option: Option, now: Assessment) -> Rank:
    situation, hero, danger = now.situation, now.hero, now.danger
    if hero.has(Condition.DYING):
        return Priority.PRAY_TO_SURVIVE
    if now.level.terrain.item(hero.position) == Terrain.ALTAR and not danger.mortal:
        return NEVER  # it may be another god's
    likely, sure = prayer.due(situation, prayer.LIKELY), prayer.due(situation, prayer.SURE)
    if prayer.low_on_hit_points(hero) and not hero.polymorphed:
        hurting = hero.turn - situation.fight.last_hurt <= 2
        if (danger.grave or hurting) and not _sheltered(now):
            if likely:
                return Priority.PRAY_TO_SURVIVE if sure else Priority.PRAY_A_LITTLE_EARLY
            if danger.mortal and prayer.due(situation, prayer.LAST_HOPE):
                return Priority.PRAY_AS_LAST_HOPE
        elif sure and hero.max_hit_points > 30:
            return Priority.PRAY_FOR_HIT_POINTS
    if likely and prayer.about_to_faint(situation):
        return Priority.PRAY_IN_TROUBLE if now.items.meals else Priority.PRAY_TO_SURVIVE
    if sure and hero.hunger is Hunger.WEAK:
        return Priority.PRAY_WHEN_WEAK
    troubled = prayer.due(situation, prayer.SAFE) and _in_lasting_trouble(now)
    return Priority.PRAY_IN_TROUBLE if troubled else NEVER


def needs_healing(now: Assessment) -> bool:
    """Say whether it is time to use up something that restores hit points."""
    if not now.danger.grave or now.hero.health > 0.5:
        return False
    if _sheltered(now):
        return prayer.low_on_hit_points(now.hero) and bool(now.danger.near)
    return now.danger.mortal or cornered(now)


def must_vanish(now: Assessment) -> bool:
    """Say whether it is time to use up something that takes the hero away."""
    trapped = (now.danger.mortal and not _sheltered(now)) or (now.danger.beside and cornered(now))
    return bool(trapped) and not now.in_shop


def cornered(now: Assessment) -> bool:
    """Say whether the hero is in grave danger, from which Elbereth is no way out."""
    if not now.danger.grave or _sheltered(now):
        return False
    return not (now.danger.elbereth_helps and _can_write(now)) or now.hero.has(Condition.BLIND)


def _sheltered(now: Assessment) -> bool:
    """Say whether the hero stands on Elbereth, and it is working."""
    unhurt = now.hero.turn - now.situation.fight.last_hurt > 1 or not now.danger.near
    protected = now.situation.on_elbereth and now.danger.elbereth_helps
    return protected and (unhurt or bool(now.danger.beside))


def _can_write(now: Assessment) -> bool:
    garbled = now.hero.has(Condition.DIZZY | Condition.HALLUCINATING | Condition.LEVITATING)
    return now.can_use_hands and not (garbled or now.situation.engulfed or now.items.hands_tied)


def _in_lasting_trouble(now: Assessment) -> bool:
    """Say whether the hero has one of the lasting troubles that a god always mends."""
    if Intrinsic.LYCANTHROPY in now.situation.attributes.intrinsics or now.items.hands_tied:
        return True
    stuck = (it for it in now.situation.pack if it.worn and it.name.blessing == "cursed")
    return any(it.name.base in now.clues.lifting or it.category is Category.TOOL for it in stuck)
