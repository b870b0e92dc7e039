"""Rules for attacking from afar: with missiles, wands and spells."""

from rag_agent.facts.catalogue import (
    BOUNCES,
    DISABLES,
    OPENS_DRAWBRIDGE,
    POLYMORPHS,
    REFLECTS,
    TELEPORTS,
    UNHOLY,
    WEIGHT,
    WOUNDS,
    spell_page,
)
from rag_agent.memory.attributes import Spell
from rag_agent.observation.hero import Branch, Condition, Plane
from rag_agent.observation.things import Attitude, Item, Monster
from rag_agent.policies.beliefs.items import BASH, RESERVE, is_artifact, likely, unlikely
from rag_agent.policies.beliefs.shots import (
    behind_stuck_boulder,
    beyond_a_hole,
    near_a_person,
    room_to_the_wall,
    shot_would_offend,
    squares_beyond,
)
from rag_agent.policies.rules.assessment import Assessment
from rag_agent.policies.rules.blockers import PATIENCE, must_get_past
from rag_agent.policies.rules.danger import Foe
from rag_agent.policies.rules.fighting import left_asleep, sheltering_from, would_sink_relic
from rag_agent.policies.rules.priorities import NEVER, Priority, Rank, least_first, most_first
from rag_agent.skills.option import Option

RAY_ROOM, SLANTING_ROOM = 6, 5  # squares to the wall, from which a ray seldom gets back
WAND_DAMAGE = 10  # the mean of a blow, less its bonuses, that does as much as a usual wand
SAVES_FROM = 6  # the experience level from which missiles are saved up for Sokoban
GAMBLE = 0.25  # the least chance of ending a lost fight that is worth a turn
LAST_DITCH = 0.4  # of the hit points
RELIABLE = 0.35  # the most that a spell's chance of failure may be


def throw(option: Option, now: Assessment) -> Rank:
    assert option.item and option.monster
    missile = option.item
    needed = now.items.digs(missile) or missile.name.base == now.clues.first_weapon
    if not now.can_use_hands or is_artifact(missile) or (needed and missile.name.count == 1):
        return NEVER
    damage = now.items.thrown_damage(missile)
    if _stops_a_boulder(option.monster, now):
        return most_first(Priority.SHOOT_PAST_BOULDER, damage)
    foe = _clear_shot(option.monster, now)
    if foe is None or not foe.monster.species:
        return NEVER
    rank = least_first(Priority.THROW, foe.gap + 1 / (1 + damage))  # then the best missile
    if not foe.avoided:
        if now.late:  # to fetch it again takes longer than a blow
            return NEVER
        if now.hero.lawful and "poisoned " in missile.text:  # each hit costs alignment
            return NEVER
        if beyond_a_hole(foe.monster, now.situation) and not foe.shooting:
            return NEVER
        # Of what comes in bundles, some breaks at each hit.
        held = sum(it.name.count for it in now.items.throwable)
        frail = (now.items.value(missile, WEIGHT) or 10) <= 1 and not foe.thief
        if frail and held <= RESERVE and now.hero.xp_level >= SAVES_FROM:
            return NEVER
        return rank if foe.gap > 1 and damage > BASH and foe.awake else NEVER
    # Some explode, so point-blank is for when there is no room to step back.
    if foe.gap > 1 and (damage > BASH or must_get_past(foe.monster, PATIENCE // 3, now)):
        return NEVER if now.recovering else rank
    return Priority.THROW_AT_BLOCKER if must_get_past(foe.monster, PATIENCE // 2, now) else NEVER


def fire(option: Option, now: Assessment) -> Rank:
    missile, launcher = option.item, now.items.weapon
    assert missile and launcher and option.monster
    foe = _clear_shot(option.monster, now) if now.items.shoots(launcher, missile) else None
    if foe is None or left_asleep(foe, now):
        return NEVER
    if foe.gap > 1 or not foe.avoided:
        priority = Priority.FIRE if foe.gap > 1 else Priority.FIRE_POINT_BLANK
        return least_first(priority, foe.gap - missile.quivered / 2)  # then what is in the quiver
    return Priority.FIRE_AT_BLOCKER if must_get_past(foe.monster, PATIENCE // 2, now) else NEVER


def zap_at(monster: Monster, wand: Item, now: Assessment) -> Rank:
    foe, items, danger = _clear_shot(monster, now), now.items, now.danger
    if foe and _worth_a_saved_charge(foe, wand, now):
        return most_first(Priority.ZAP_IN_DANGER, foe.rate)
    if now.late and items.does(wand, TELEPORTS):  # its charges are kept for the last crowds
        blocker = danger.foes.get(monster.position) if monster in now.blockers else None
        clears = now.hero.place == Plane.ASTRAL and not (items.spent(wand) or items.cursed(wand))
        return (
            Priority.CLEAR_THE_WAY
            if clears and blocker and not blocker.dire and _worth_a_beam(blocker, now)
            else NEVER
        )
    if foe is None or items.spent(wand) or not now.can_use_hands:
        return NEVER
    if now.hero.place == now.situation.dungeon.town() and not danger.mortal:
        return NEVER  # it may reach a watchman whom the hero cannot see
    safe = unlikely(items.value(wand, BOUNCES)) or _room_for_a_ray(foe, now)
    safe = safe or items.worn_that(REFLECTS)
    breaks = not unlikely(items.value(wand, OPENS_DRAWBRIDGE))  # and so might a boulder
    if breaks and now.hero.place[0] == Branch.SOKOBAN and not danger.mortal:
        line = monster.position, *squares_beyond(monster.position, now.situation)
        if any(map(now.level.boulders.item, line)):
            return NEVER
    if _stops_a_boulder(monster, now) and items.wounds(wand):
        return Priority.SHOOT_PAST_BOULDER if now.healthy and not breaks and safe else NEVER
    deadly = danger.overmatched and foe.fearless and foe.awake and not now.late
    if (
        deadly
        and (safe or not items.wounds(wand))
        and (chance := _ends_a_fight(wand, now)) > GAMBLE
    ):
        return most_first(Priority.ZAP_AT_DEADLY_FOE, foe.rate * chance)
    if not items.wounds(wand):
        unknown = items.value(wand, WOUNDS) is None and not items.tried(wand)
        if unknown and safe and now.healthy and foe.gap > 1 and danger.near == [foe]:
            return Priority.TEST_WAND_ON_FOE  # the safest time to find out
        helps = unknown or items.does(wand, TELEPORTS)
        return Priority.ZAP_UNKNOWN_WAND if helps and danger.grave and foe.gap == 1 else NEVER
    decisive = items.does(wand, DISABLES)
    if decisive and now.late:  # its charges are kept for the Wizard, who keeps coming back
        mortal = foe in danger.bearers and unlikely(now.evidence.value(monster.species, UNHOLY))
        return Priority.ZAP_IN_DANGER if mortal and safe else NEVER
    # In reach of a good weapon, a wand that only wounds does no more than a blow.
    better = foe.awake and (
        decisive or (foe.gap > 1 and not now.late) or items.blow_damage() < WAND_DAMAGE
    )
    if better and danger.grave and (safe or danger.mortal):
        return Priority.ZAP_IN_DANGER + (not decisive) / 2
    if better and safe and (foe.thief or _costly(foe, now)):
        return most_first(Priority.ZAP_STRONG_FOE, foe.rate * (1 + decisive))
    blocks = safe and foe.avoided and must_get_past(monster, PATIENCE, now)
    return Priority.ZAP_BLOCKER if blocks else NEVER


def last_ditch(now: Assessment) -> bool:
    """Say whether a hero on the way to the Amulet must spend the charges that it has saved."""
    return now.late and now.danger.grave and now.hero.health < LAST_DITCH


def _worth_a_saved_charge(foe: Foe, wand: Item, now: Assessment) -> bool:
    items = now.items
    witless = now.late and foe.eats_brains and now.situation.attributes.drained
    if not (last_ditch(now) or witless) or foe.gap > 1 or foe in now.danger.bearers:
        return False
    ray_works = items.worn_that(REFLECTS) and unlikely(
        now.evidence.value(foe.monster.species, UNHOLY)
    )
    works = items.does(wand, TELEPORTS) or ray_works
    return works and likely(_ends_a_fight(wand, now)) and not items.spent(wand)


def _ends_a_fight(wand: Item, now: Assessment) -> float:
    """Give the chance that one zap rids the hero of a foe. A doubtful wand gets one try."""
    chance = sum(now.items.value(wand, it) or 0 for it in (DISABLES, TELEPORTS, POLYMORPHS))
    return chance if likely(chance) or not now.items.tried(wand) else 0


def cast_at(monster: Monster, spell: Spell, now: Assessment) -> Rank:
    foe, book, attack = _clear_shot(monster, now), spell_page(spell.name), spell.school == "attack"
    if foe is None:
        return NEVER
    wounds = now.evidence.value(book, WOUNDS)
    if wounds is None:
        return Priority.CAST_AT_FOE if attack else NEVER
    if not likely(wounds) or not (foe.awake or (foe.avoided and attack)):
        return NEVER
    safe = unlikely(now.evidence.value(book, BOUNCES)) or _room_for_a_ray(foe, now)
    # Energy comes back slowly, so the last of it is kept for a foe that matters.
    plenty = now.hero.energy >= 3 * spell.energy
    matters = foe.rate > now.hero.hit_points / 10 or foe.avoided
    return Priority.CAST_AT_FOE if safe and (plenty or matters) else NEVER


def _stops_a_boulder(monster: Monster, now: Assessment) -> bool:
    """Say whether it is in the way of a push that has just failed, and may be shot for that."""
    if not behind_stuck_boulder(monster, now.situation):
        return False
    # One that is peaceful, or unseen outside Sokoban, is given time to move on.
    patient = monster.attitude is not Attitude.HOSTILE or now.hero.place[0] != Branch.SOKOBAN
    if patient and (monster.human or now.stuck_for < 3 * PATIENCE or now.level.shop.any()):
        return False
    return not now.recovering


def _worth_a_beam(blocker: Foe, now: Assessment) -> bool:
    """Say whether it would take several blows to get through it and those behind it."""
    line = (
        blocker.monster.position,
        *squares_beyond(blocker.monster.position, now.situation)[:RAY_ROOM],
    )
    points = sum(now.danger.foes[at].hit_points for at in line if at in now.danger.foes)
    return points > 3 * now.items.blow_damage()


def _costly(foe: Foe, now: Assessment) -> bool:
    """Say whether melee with it, and with its company, would cost many hit points."""
    blows = foe.hit_points / now.items.blow_damage()
    return blows > 1.5 and blows * max(foe.rate, now.danger.rate) > now.hero.hit_points / 2


def _clear_shot(monster: Monster, now: Assessment) -> Foe | None:
    """Give the monster as a foe, if it can be shot at without harm to a friend or a shop."""
    if monster not in now.clear_shots:
        now.clear_shots[monster] = _line_up(monster, now)
    return now.clear_shots[monster]


def _line_up(monster: Monster, now: Assessment) -> Foe | None:
    foe = now.danger.foes.get(monster.position)
    if foe is None or sheltering_from(foe, now) or now.hero.has(Condition.DIZZY):
        return None
    if foe.gazing or would_sink_relic(foe, now):
        return None
    if near_a_person(monster, now.situation) and not (now.danger.grave or now.late):
        return None  # it may keep a shop that the hero has not yet entered, or be caught in a blast
    return None if shot_would_offend(monster, now.situation) else foe


def _room_for_a_ray(foe: Foe, now: Assessment) -> bool:
    """Say whether the wall behind the foe is too far off for a ray to bounce back."""
    here, there = now.hero.position, foe.monster.position
    slanting = here[0] != there[0] and here[1] != there[1]
    return room_to_the_wall(there, now.situation) >= (SLANTING_ROOM if slanting else RAY_ROOM)
