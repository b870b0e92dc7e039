"""Rules for getting out of a fight that goes badly, and for getting well again."""

from rag_agent.memory.attributes import Intrinsic
from rag_agent.memory.dungeon import Exit
from rag_agent.memory.fight import ATTACK_REMEMBERED
from rag_agent.observation.glyphs import Category, Terrain
from rag_agent.observation.hero import Branch, Burden, Condition, Hunger
from rag_agent.policies.beliefs.threats import hero_speed, low_on_hit_points
from rag_agent.policies.goals import Goal
from rag_agent.policies.rules import prayer
from rag_agent.policies.rules.assessment import Assessment
from rag_agent.policies.rules.blockers import may_scare_off
from rag_agent.policies.rules.castle import by_the_drawbridge, lies_in_wait
from rag_agent.policies.rules.eating import saves_food
from rag_agent.policies.rules.fighting import would_sink_relic
from rag_agent.policies.rules.priorities import NEVER, Priority, Rank, least_first
from rag_agent.policies.rules.shafts import came_back
from rag_agent.skills.option import Option

WRITE_BELOW = 0.6  # of the hit points, a rest is taken on Elbereth even with nothing in view
STAND_OFF = 30  # turns for which a crowd is waited for, or a shot is remembered
RETREAT, SPRINT = 70, 8  # steps to the stairs: the most, and the most with a faster foe behind
CLEARLY_SLOWER = 0.9  # of the hero's speed, which varies from turn to turn
SWARM = 4  # monsters in view
WARD_WITHIN = 2  # squares
FALL_BACK_WITHIN = 2  # steps


def write_elbereth(option: Option, now: Assessment) -> Rank:
    danger = now.danger
    if not option.cost and _can_write(now):
        if danger.held and now.situation.fight.drowning:
            return Priority.BREAK_HOLD
        unarmed = now.items.weapon is None or now.hero.polymorphed
        if unarmed and any(foe.petrifying for foe in danger.near):
            return Priority.WRITE_ELBERETH
        if any(
            foe.paralysing and foe.monster.species in now.situation.attackers
            for foe in danger.beside
        ):
            return Priority.WARD_OFF if danger.elbereth_helps else Priority.WRITE_ELBERETH_EARLY
        drained = now.situation.attributes.drained and danger.elbereth_helps
        if drained and any(foe.eats_brains for foe in danger.beside):
            return Priority.WARD_OFF
        if any(foe.gap <= WARD_WITHIN for foe in danger.infectious) and danger.elbereth_helps:
            return Priority.WARD_OFF
        if any(
            it.swimming and it.monster.species in now.situation.attackers for it in danger.beside
        ):
            return Priority.WRITE_ELBERETH_EARLY
        if digs_out(now) and not now.level.has(Terrain.LIQUID):
            return Priority.WRITE_ELBERETH_TO_DIG
        if may_scare_off(now):
            return Priority.SCARE_BLOCKER
        if by_the_drawbridge(now) and all(foe.swimming for foe in danger.beside):
            return Priority.WRITE_ELBERETH if danger.beside else Priority.WRITE_ELBERETH_BY_MOAT
    if not (now.recovering and danger.elbereth_helps and _can_write(now)):
        return NEVER
    if danger.grave:
        # Written blind, it comes out whole one time in three.
        lone = now.hero.has(Condition.BLIND) and len(danger.beside) == 1
        return NEVER if lone else Priority.WRITE_ELBERETH
    if (danger.near or now.lying_low or now.hero.has(Condition.BLIND)) and not danger.beside:
        return Priority.WRITE_ELBERETH_EARLY
    return Priority.WRITE_ELBERETH_TO_REST if now.hero.health < WRITE_BELOW else NEVER


def rest(option: Option, now: Assessment) -> Rank:
    danger = now.danger
    if danger.held and now.situation.fight.drowning and now.situation.on_elbereth:
        return Priority.BREAK_HOLD  # it lets go at its next move
    if lies_in_wait(now):
        return Priority.LIE_IN_WAIT
    if now.recovering:
        return Priority.REST_ON_ELBERETH if _sheltered(now) and not danger.calm else Priority.REST
    if now.situation.on_elbereth and danger.infectious:
        return Priority.WAIT_FOR_FOE
    # Whoever steps up to the other is struck first.
    coming = (foe for foe in danger.coming if not (foe.shooting or foe.avoided))
    if not danger.beside and any(foe.gap == 2 or foe.thief for foe in coming):
        return Priority.WAIT_FOR_FOE
    if not (danger.beside or now.late) and danger.crowd and now.situation.idle_for < STAND_OFF:
        return Priority.WAIT_FOR_FOE
    if now.situation.on_elbereth and may_scare_off(now):
        return Priority.SCARE_BLOCKER
    awaited = any(now.situation.dungeon[it].left_behind for it in now.level.links.values())
    if (now.goal is Goal.CASTLE or danger.den or awaited or came_back(now)) and not now.healthy:
        return Priority.REST
    return Priority.REST if now.hero.burden >= Burden.STRAINED else Priority.WAIT


def keep_away(option: Option, now: Assessment) -> Rank:
    assert option.monster
    foe = now.danger.foes.get(option.monster.position)
    if foe and foe.gap == 1 and would_sink_relic(foe, now):
        return Priority.FALL_BACK
    if not (foe and foe.gap == 1 and foe.avoided):
        return NEVER
    if foe.paralysing and foe.rate and foe.awake:
        return Priority.FALL_BACK
    return Priority.STEP_BACK if foe.speed or now.items.throwable else NEVER


def hold_corridor(option: Option, now: Assessment) -> Rank:
    danger, hero = now.danger, now.hero
    if (
        danger.held
        or by_the_drawbridge(now)
        or hero.has(Condition.DIZZY)
        or now.plan.leg.goal is Goal.WIN
    ):
        return NEVER
    if danger.den and hero.has(Condition.UNSEEING) and option.cost:
        return Priority.FALL_BACK  # the blast that did it has woken them all
    if (
        not danger.crowd
        or (now.late and not danger.beside)
        or (now.recovering and not cornered(now))
    ):
        return NEVER
    if danger.beside:  # a step back costs a blow or two, and being surrounded costs many
        within = FALL_BACK_WITHIN * (1 + danger.den + (not _any_faster(now)))
        return Priority.FALL_BACK if 0 < option.cost <= within and len(danger.near) > 2 else NEVER
    under_fire = hero.turn - now.situation.fight.last_shot < ATTACK_REMEMBERED
    waiting = now.situation.idle_for < STAND_OFF and not (under_fire and not option.cost)
    return Priority.HOLD_CORRIDOR if waiting and (danger.den or not under_fire) else NEVER


def flee(option: Option, now: Assessment) -> Rank:
    near = now.danger.near
    if not (near and cornered(now)) or now.danger.held or now.hero.has(Condition.IMPAIRED):
        return NEVER
    return NEVER if _any_faster(now) else Priority.OUTRUN


def take_cover(option: Option, now: Assessment) -> Rank:
    """Leave the line of fire rather than rest in it, unless the shooter can be closed with."""
    danger = now.danger
    if not now.recovering or danger.held or now.hero.has(Condition.DIZZY):
        return NEVER
    chasers = (foe for foe in danger.near if foe.gap <= 2 or foe.monster.human)
    cannot_see = now.hero.has(Condition.BLIND) and danger.beside
    if cannot_see or sum(foe.rate for foe in chasers) > now.hero.hit_points / 4:
        return NEVER
    if danger.beside:
        return Priority.HOLD_CORRIDOR if now.situation.on_elbereth and danger.grave else NEVER
    lone = len(danger.near) == 1 and danger.near[0].shooting and danger.near[0].gap <= 3
    return NEVER if lone and not danger.grave else Priority.TAKE_COVER


def flee_by_stairs(way: Exit, cost: int, now: Assessment) -> Rank:
    """Rank an exit as a way out of a fight. Few monsters follow, and only from the next square."""
    danger, upwards = now.danger, way.ground is Terrain.STAIRS_UP
    waiting = now.situation.dungeon[way.leads_to].left_behind if way.leads_to else 0
    if (
        danger.held
        or (now.late and (now.hero.health > WRITE_BELOW or now.hero.depth == 1 or danger.bearers))
        or waiting >= len(danger.near) + danger.mortal > 0
    ):
        return NEVER
    if cost == 0 and danger.outmatched and upwards:
        return Priority.ESCAPE_BY_STAIRS
    if (
        now.recovering
        and (upwards or way.leads_to)
        and not waiting
        and _better_rest_elsewhere(cost, now)
    ):
        return least_first(Priority.RUN_TO_STAIRS, cost)
    if not danger.grave or _sheltered(now) or not danger.near:
        return NEVER
    if cost == 0 and (upwards or now.diving or cornered(now)):
        return Priority.ESCAPE_BY_STAIRS
    in_reach = cost <= 3 * min(foe.gap for foe in danger.near)
    return least_first(Priority.RUN_TO_STAIRS, cost) if in_reach and cornered(now) else NEVER


def _better_rest_elsewhere(cost: int, now: Assessment) -> bool:
    """Say whether to walk to the stairs. Elbereth stops no shot, nor a foe that is hemmed in."""
    danger, hero = now.danger, now.hero
    under_fire = hero.turn - now.situation.fight.last_shot < STAND_OFF and bool(danger.foes)
    if not (under_fire or len(danger.near) > 2) or hero.has(Condition.DIZZY) or cost > RETREAT:
        return False
    close = any(foe.gap <= 2 for foe in danger.near)
    return cost == 0 or not (close or (cost > SPRINT and _any_faster(now)))


def _any_faster(now: Assessment) -> bool:
    pace = hero_speed(now.situation)
    return not all(
        it.speed < CLEARLY_SLOWER * pace or (it.gap > 1 and it.speed <= pace)
        for it in now.danger.near
    )


def pray(option: Option, now: Assessment) -> Rank:
    situation, hero, danger = now.situation, now.hero, now.danger
    if (
        hero.has(Condition.DYING)
        and not situation.attributes.god_angry
        and hero.place[0] != Branch.GEHENNOM
    ):
        return Priority.PRAY_TO_SURVIVE
    if now.level.terrain.item(hero.position) == Terrain.ALTAR and not danger.mortal:
        return NEVER  # it may be another god's
    likely, sure = prayer.due(situation, prayer.LIKELY), prayer.due(situation, prayer.SURE)
    if low_on_hit_points(hero) and not hero.polymorphed:
        hurting = hero.turn - situation.fight.last_hurt <= 2
        if (danger.grave or hurting) and not _sheltered(now):
            if likely:
                return Priority.PRAY_TO_SURVIVE if sure else Priority.PRAY_A_LITTLE_EARLY
            if danger.mortal and prayer.due(situation, prayer.LAST_HOPE):
                return Priority.PRAY_AS_LAST_HOPE
    if likely and prayer.about_to_faint(situation):
        return Priority.PRAY_IN_TROUBLE if now.items.meals else Priority.PRAY_TO_SURVIVE
    if sure and hero.hunger is Hunger.WEAK and (not now.items.meals or saves_food(now)):
        return Priority.PRAY_WHEN_WEAK
    infected = Intrinsic.LYCANTHROPY in situation.attributes.intrinsics
    if infected and not danger.beside and prayer.due(situation, prayer.SAFE):
        return Priority.PRAY_WHEN_WEAK  # the first change of shape may burst the armor
    troubled = likely and danger.calm and _in_lasting_trouble(now)
    return Priority.PRAY_IN_TROUBLE if troubled else NEVER


def digs_out(now: Assessment) -> bool:
    """Say whether a hero who is bound downwards had better dig on Elbereth than face a crowd."""
    danger, level = now.danger, now.level
    if not (now.diving and now.items.digger and danger.elbereth_helps) or level.hard_floor:
        return False
    soft = level.terrain.item(now.hero.position) in (Terrain.FLOOR, Terrain.CORRIDOR)
    crowd = sum(foe.awake for foe in danger.foes.values()) >= SWARM or danger.crowd
    return crowd and soft and not (now.in_shop or now.hero.has(Condition.BLIND))


def needs_healing(now: Assessment) -> bool:
    """Say whether it is time to use up something that restores hit points."""
    if not now.danger.grave or now.hero.health > 0.5:
        return False
    if _sheltered(now):
        return low_on_hit_points(now.hero) and bool(now.danger.near)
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
    return now.can_use_hands and not (
        garbled or now.danger.godless or now.situation.engulfed or now.items.hands_tied
    )


def _in_lasting_trouble(now: Assessment) -> bool:
    """Say whether the hero has one of the lasting troubles that a god always mends."""
    if Intrinsic.LYCANTHROPY in now.situation.attributes.intrinsics or now.items.hands_tied:
        return True
    stuck = (it for it in now.situation.pack if it.worn and it.name.blessing == "cursed")
    return any(it.name.base in now.clues.lifting or it.category is Category.TOOL for it in stuck)
