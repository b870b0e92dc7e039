"""Whom to strike, with what, and whom to leave alone."""

from rag_agent.facts.catalogue import BOUNCES, TELEPORTS, WOUNDS, spell_page
from rag_agent.observation.geometry import Position, moved, neighbours, on_map, towards
from rag_agent.observation.glyphs import Terrain
from rag_agent.observation.hero import Condition
from rag_agent.observation.things import Attitude, Monster
from rag_agent.policies.goals import Goal
from rag_agent.policies.rules import urgency
from rag_agent.policies.rules.danger import Foe, retreat_at
from rag_agent.policies.rules.kit import BASH
from rag_agent.policies.rules.outlook import Outlook
from rag_agent.skills.combat import lets_through
from rag_agent.skills.option import Option

HUNT_WITHIN, CHASE_WITHIN = 20, 4  # turns of walking, when growing and when bound elsewhere
CHASE_FOR = 30  # turns after it came into view; what is not caught by then is too fast or too shy
# With no new square for this long, what bars the way is fought even if striking it hurts, even if
# that paralyses, and at last even if it is peaceful: the alternative is to starve behind it.
PATIENCE, LONG_PATIENCE, DESPAIR = 30, 800, 2500
FLIGHT = 13  # the furthest that a missile or a ray goes
RAY_ROOM = 6  # squares to the wall, from which a ray seldom gets back
RELIABLE = 0.35  # the most that a spell's chance of failure may be


def bars_the_way(monster: Monster, outlook: Outlook) -> bool:
    terrain, routes = outlook.situation.level.terrain, outlook.situation.routes
    if terrain.item(monster.position) in (Terrain.STAIRS_UP, Terrain.STAIRS_DOWN):
        return True
    blocked = outlook.situation.level.monsters.blocked(outlook.hero.turn)
    return any(
        terrain.item(at) == Terrain.UNKNOWN
        or (terrain.item(at) >= Terrain.CLOSED_DOOR and not (routes.reaches(at) or at in blocked))
        for at in neighbours(monster.position)
    )


def avoided(foe: Foe, outlook: Outlook) -> bool:
    """One that is harmful to touch is left alone, unless it will not leave the hero alone."""
    pressing = outlook.situation.engulfed or foe.monster.species in outlook.situation.attackers
    return (foe.shunned or foe.paralysing) and not pressing


def _force(option: Option, outlook: Outlook, patience: int) -> float:
    assert option.monster
    stuck = outlook.situation.since_progress >= patience and outlook.goal is not Goal.RECOVER
    if patience >= LONG_PATIENCE and outlook.plan.destination == outlook.hero.place:
        return urgency.NEVER
    if stuck and bars_the_way(option.monster, outlook):
        return urgency.nearest_first(urgency.FORCE_A_WAY, option)
    return urgency.NEVER


def sheltering(foe: Foe, outlook: Outlook) -> bool:
    """A blow would smudge Elbereth, which is kept until the hero is well again."""
    return outlook.situation.warded and outlook.goal is Goal.RECOVER and not foe.fearless


def melee(option: Option, outlook: Outlook) -> float:
    assert option.monster
    hero, foe = outlook.hero, outlook.danger.foes.get(option.monster.position)
    if foe is None:
        keeper = any(outlook.situation.level.shop[at] for at in neighbours(option.monster.position))
        return urgency.NEVER if keeper else _force(option, outlook, DESPAIR)
    if avoided(foe, outlook):
        risky = foe.paralysing or not outlook.fit
        return _force(option, outlook, LONG_PATIENCE if risky else PATIENCE)
    if sheltering(foe, outlook):
        return urgency.NEVER
    if option.cost == 0:
        if not foe.awake and (foe.thief or outlook.goal is Goal.RECOVER):
            return _force(option, outlook, 0)
        if hero.has(Condition.DIZZY) and not foe.awake:
            return urgency.NEVER
        # First a thief, or one that keeps Elbereth from helping, then whoever does the most harm.
        first = foe.thief or foe.fearless
        # Of those that the hero cannot make out, the one that came up is least likely a friend.
        first |= not foe.monster.species and foe.track is not None and foe.track.closing
        return urgency.FIGHT + 0.2 * foe.awake + 0.2 * first + min(foe.rate, 30) / 100
    if outlook.goal is Goal.RECOVER:
        # There is no resting under fire, and few monsters shoot from the next square.
        return (
            urgency.CLOSE_IN + 0.5 if foe.shooting and option.cost < CHASE_WITHIN else urgency.NEVER
        )
    if _worth_chasing(foe, option.cost, outlook):
        return urgency.nearest_first(urgency.CLOSE_IN, option)
    return _force(option, outlook, 0)


def _worth_chasing(foe: Foe, cost: int, outlook: Outlook) -> bool:
    hero = outlook.hero
    if foe.thief or cost > (CHASE_WITHIN if outlook.hurried else HUNT_WITHIN):
        return False
    if foe.awake and foe.track and hero.turn - foe.track.first_seen > CHASE_FOR:
        return False
    return hero.hit_points > retreat_at(foe.rate, foe.burst, hero) + 2 * foe.rate


def lies_in_wait(outlook: Outlook) -> bool:
    """Whoever steps up to the other is struck first."""
    return not outlook.danger.beside and any(
        (foe.gap == 2 or foe.thief)
        and not foe.shooting
        and foe.track
        and foe.track.approaches(outlook.hero.turn)
        and not avoided(foe, outlook)
        for foe in outlook.danger.near
    )


def _beyond(option: Option, outlook: Outlook) -> list[Position]:
    """The squares that a shot crosses if it misses, as far as the first wall."""
    assert option.monster
    at, terrain = option.monster.position, outlook.situation.level.terrain
    aim = towards(outlook.hero.position, at)
    squares: list[Position] = []
    while len(squares) < FLIGHT and on_map(at := moved(at, aim)):
        if terrain.item(at) != Terrain.UNKNOWN and not lets_through(terrain.item(at)):
            break
        squares.append(at)
    return squares


def _target(option: Option, outlook: Outlook) -> Foe | None:
    """The foe, if it can be shot at without harm to a friend or a shop."""
    assert option.monster
    situation, foe = outlook.situation, outlook.danger.foes.get(option.monster.position)
    if foe is None or sheltering(foe, outlook) or outlook.hero.has(Condition.DIZZY):
        return None
    beyond = _beyond(option, outlook)
    if outlook.in_shop or any(situation.level.shop[at] for at in (foe.monster.position, *beyond)):
        return None
    friends = (m for m in situation.monsters if m.attitude is not Attitude.HOSTILE)
    return None if any(friend.position in beyond for friend in friends) else foe


def throw(option: Option, outlook: Outlook) -> float:
    assert option.item
    foe = _target(option, outlook)
    if foe is None or not foe.monster.species or not outlook.handy:
        return urgency.NEVER
    missile, kit = option.item, outlook.kit
    needed = kit.digs(missile) or missile.name.base == outlook.situation.clues.first_weapon
    if needed and missile.name.count == 1:
        return urgency.NEVER
    damage = kit.thrown_damage(missile)
    score = urgency.SHOOT + 0.3 / foe.gap + damage / 100
    if avoided(foe, outlook):
        # Some explode, so point-blank is for when there is no room to step back.
        if foe.gap > 1 and (damage > BASH or bars_the_way(foe.monster, outlook)):
            return score if outlook.goal is not Goal.RECOVER else urgency.NEVER
        return _force(option, outlook, PATIENCE // 2) + 0.4
    if foe.gap == 1 or damage <= BASH or not foe.awake:
        return urgency.NEVER
    return score


def fire(option: Option, outlook: Outlook) -> float:
    launcher = outlook.situation.weapon
    assert option.item and launcher
    foe = _target(option, outlook) if outlook.kit.shoots(launcher, option.item) else None
    if foe is None or (not foe.awake and (foe.thief or outlook.goal is Goal.RECOVER)):
        return urgency.NEVER
    bonus = 0.01 * option.item.quivered
    if foe.gap > 1:
        return urgency.SHOOT + 0.5 + 0.3 / foe.gap + bonus
    if avoided(foe, outlook):
        return _force(option, outlook, PATIENCE // 2) + 0.45
    return urgency.FIGHT + 0.8 + bonus


def _safe_ray(name: str, foe: Foe, option: Option, outlook: Outlook) -> bool:
    """A ray that meets a wall comes back, unless it has far to go."""
    rebounds = (
        outlook.kit.believed(option.item, BOUNCES)
        if option.item
        else outlook.evidence.value(name, BOUNCES)
    )
    terrain, here = outlook.situation.level.terrain, outlook.hero.position
    room = foe.gap + sum(terrain.item(at) != Terrain.UNKNOWN for at in _beyond(option, outlook))
    slanting = here[0] != foe.monster.position[0] and here[1] != foe.monster.position[1]
    return urgency.unlikely(rebounds) or room >= (RAY_ROOM // 2 if slanting else RAY_ROOM)


def _costly(foe: Foe, outlook: Outlook) -> bool:
    """Whether melee with it, and with its company, would take much of the hero's hit points."""
    blows = foe.hit_points / outlook.kit.striking_power
    return blows > 1.5 and blows * max(foe.rate, outlook.danger.rate) > outlook.hero.hit_points / 2


def zap_at(option: Option, outlook: Outlook) -> float:
    wand, kit, danger = option.item, outlook.kit, outlook.danger
    assert wand
    foe = _target(option, outlook)
    if foe is None or kit.spent(wand) or not outlook.handy:
        return urgency.NEVER
    safe = _safe_ray(wand.name.base, foe, option, outlook)
    if not kit.wounds(wand):
        unknown = kit.believed(wand, WOUNDS) is None and not kit.tried(wand)
        if unknown and safe and outlook.fit and foe.gap > 1 and danger.near == [foe]:
            return urgency.SHOOT + 0.6  # the safest time to find out
        helps = unknown or kit.does(wand, TELEPORTS)
        return urgency.GAMBLE + 0.3 if helps and danger.grave and foe.gap == 1 else urgency.NEVER
    if danger.grave and foe.awake and (safe or danger.mortal):
        return urgency.GAMBLE + 0.8
    if safe and foe.awake and (foe.thief or _costly(foe, outlook)):
        return urgency.FIGHT + 0.9
    return (
        _force(option, outlook, PATIENCE) + 0.3 if safe and avoided(foe, outlook) else urgency.NEVER
    )


def cast_at(option: Option, outlook: Outlook) -> float:
    spell = option.spell
    assert spell
    foe, book = _target(option, outlook), spell_page(spell.name)
    if foe is None or spell.failure > RELIABLE or not outlook.handy:
        return urgency.NEVER
    wounds = outlook.evidence.value(book, WOUNDS)
    if wounds is None:
        return urgency.FIGHT + 0.85 if spell.school == "attack" else urgency.NEVER
    if not urgency.likely(wounds) or not (
        foe.awake or (avoided(foe, outlook) and spell.school == "attack")
    ):
        return urgency.NEVER
    if not _safe_ray(book, foe, option, outlook):
        return urgency.NEVER
    # Energy comes back slowly, so the last of it is kept for a foe that matters.
    plenty = outlook.hero.energy >= 3 * spell.energy
    matters = foe.rate > outlook.hero.hit_points / 10 or avoided(foe, outlook)
    return urgency.FIGHT + 0.85 if plenty or matters else urgency.NEVER
