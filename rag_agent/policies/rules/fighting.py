"""Rules for melee: whom to strike first, whom to chase and whom to leave alone."""

from rag_agent.facts.catalogue import BLINDFOLDS, PARALYSES, WEARS_ARMOR
from rag_agent.memory.attributes import TREACHERY, WITNESS
from rag_agent.memory.routes import FORBIDDEN_COST
from rag_agent.observation.geometry import neighbours
from rag_agent.observation.glyphs import Terrain
from rag_agent.observation.hero import Condition
from rag_agent.observation.things import Attitude, Monster
from rag_agent.policies.beliefs.endgame import seeks_bearer
from rag_agent.policies.beliefs.items import likely
from rag_agent.policies.beliefs.shots import beside_a_person
from rag_agent.policies.goals import Goal
from rag_agent.policies.rules.assessment import Assessment
from rag_agent.policies.rules.blockers import DESPAIR, LONG_PATIENCE, PATIENCE, must_get_past
from rag_agent.policies.rules.castle import by_the_drawbridge
from rag_agent.policies.rules.danger import Foe, retreat_at
from rag_agent.policies.rules.priorities import NEVER, Priority, Rank, least_first, most_first
from rag_agent.skills.option import Option

HUNT_WITHIN, CHASE_WITHIN = 20, 4  # turns of walking, when growing and when bound elsewhere
WELL_ARMORED = -4  # an armor class
ROBS_FROM, MOST_ANGERED = 45, 3  # hit points, and peaceful monsters
WARY_PATIENCE = 250  # turns, with a blocker of which nothing is known: to strike it may paralyse
SLEEPER_PATIENCE = 400  # turns, with a peaceful blocker, which must be asleep to stay so long
CHASE_FOR = 30  # turns after it came into view; what is not caught by then is too fast or too shy


def melee(option: Option, now: Assessment) -> Rank:
    assert option.monster
    monster, foe = option.monster, now.danger.foes.get(option.monster.position)
    if option.cost >= FORBIDDEN_COST:
        return NEVER
    if foe is None:
        if any(now.level.shop[at] for at in neighbours(monster.position)):
            return NEVER
        if option.cost <= HUNT_WITHIN and _worth_killing(monster, now):
            return least_first(Priority.KILL_FOR_ARMOR, option.cost)
        forgivable = not monster.human and now.situation.attributes.alignment >= TREACHERY
        patience = SLEEPER_PATIENCE if forgivable and not _watched(now) else DESPAIR
    elif (
        (foe.petrifying and (now.items.weapon is None or now.hero.polymorphed))
        or would_sink_relic(foe, now)
        or would_escape(foe, now)
    ) or (not monster.species and _may_keep_shop(monster, now)):
        return NEVER
    elif foe.gazing:
        patience = DESPAIR
    elif foe.avoided:
        if beside_a_person(monster, now.situation):
            return NEVER  # who would blame the hero if it exploded
        patience = PATIENCE if now.healthy else LONG_PATIENCE
        if now.evidence.value(monster.species, PARALYSES) is None:
            patience = max(patience, WARY_PATIENCE)
        if foe.paralysing:  # go up to it, but only to scare it off
            patience = 3 * PATIENCE if option.cost else DESPAIR
    elif sheltering_from(foe, now) or (foe.swimming and wards_off_swimmers(now)):
        return NEVER
    elif option.cost == 0 and not left_asleep(foe, now):
        return _strike(foe, now)
    elif now.danger.held:
        return NEVER
    elif now.recovering:
        # There is no resting under fire, and few monsters shoot from the next square.
        alone = now.danger.near == [foe]
        closes = foe.shooting and alone and option.cost < CHASE_WITHIN
        return Priority.CLOSE_ON_SHOOTER if closes else NEVER
    elif _worth_chasing(foe, option.cost, now):
        return least_first(Priority.CHASE, option.cost)
    else:
        patience = 0
    blocks = must_get_past(monster, patience, now)
    return least_first(Priority.STRIKE_BLOCKER, option.cost) if blocks else NEVER


def _may_keep_shop(unseen: Monster, now: Assessment) -> bool:
    by_a_shop = any(now.level.shop[at] for at in neighbours(unseen.position))
    return by_a_shop and now.hero.has(Condition.UNSEEING) and not now.danger.grave


def _worth_killing(friend: Monster, now: Assessment) -> bool:
    """Say whether a peaceful monster's gear is worth its blows, and the alignment that it costs."""
    hero, situation = now.hero, now.situation
    if (
        now.late
        or now.goal is Goal.CASTLE
        or (now.items.digger and (hero.armor_class <= WELL_ARMORED or now.hurried))
    ):
        return False
    fit = now.at_leisure and now.healthy and hero.hit_points >= ROBS_FROM and not now.danger.foes
    friends = [it for it in situation.monsters if it.attitude is Attitude.PEACEFUL]
    if not fit or _watched(now) or situation.on_elbereth or len(friends) > MOST_ANGERED:
        return False
    if situation.attributes.alignment < TREACHERY + WITNESS * len(friends):
        return False
    return likely(now.evidence.value(friend.species, WEARS_ARMOR))


def _watched(now: Assessment) -> bool:
    """Say whether an attack on a friend would anger people too, who cannot be fought."""
    friends = (it for it in now.situation.monsters if it.attitude is Attitude.PEACEFUL)
    return any(it.human for it in friends) or now.hero.place == now.situation.dungeon.town()


def strike_blindfolded(option: Option, now: Assessment) -> Rank:
    assert option.monster and option.item
    foe, items = now.danger.foes.get(option.monster.position), now.items
    if not (foe and foe.gazing and now.healthy and now.danger.calm):
        return NEVER
    works = items.does(option.item, BLINDFOLDS) and not items.does_nothing(option.item)
    return Priority.STRIKE_BLINDFOLDED if works and not items.cursed(option.item) else NEVER


def _strike(foe: Foe, now: Assessment) -> Rank:
    """Rank first a thief or one that ignores Elbereth, and then whoever does the most harm."""
    if now.hero.has(Condition.DIZZY) and not foe.awake:
        return NEVER
    fight = now.situation.fight
    if now.danger.held and foe.monster.species == fight.holder:
        return Priority.STRIKE_HOLDER + (foe.monster.position == fight.not_holding) / 2
    # Of those that the hero cannot make out, the one that came up is least likely a friend.
    stranger = not foe.monster.species and foe.closing
    if foe.eats_brains:
        return Priority.STRIKE_DIRE_FOE
    if now.late and (foe.dire or foe in now.danger.bearers or (foe.thief and now.level.robbed)):
        return most_first(Priority.STRIKE_DIRE_FOE, foe.rate)
    if foe.thief or foe.fearless or foe.petrifying or stranger:
        return most_first(Priority.STRIKE_WORST_FOE if foe.awake else Priority.STRIKE, foe.rate)
    return most_first(Priority.STRIKE if foe.awake else Priority.STRIKE_SLEEPER, foe.rate)


def wards_off_swimmers(now: Assessment) -> bool:
    """Say whether to meet what is in the water with Elbereth: in a long fight it may drown one."""
    futile = now.stuck_for > LONG_PATIENCE and not now.situation.on_elbereth
    return now.can_use_hands and not (
        futile
        or now.danger.held
        or now.danger.godless
        or now.hero.has(Condition.IMPAIRED | Condition.LEVITATING)
    )


def would_sink_relic(foe: Foe, now: Assessment) -> bool:
    """Say whether it is over water or lava, and may hold a relic that the hero needs."""
    return foe.swimming and foe in now.danger.bearers and seeks_bearer(now.situation)


def would_escape(foe: Foe, now: Assessment) -> bool:
    """Say whether it holds a relic, and once hurt would get to the stairs before the hero."""
    on_stairs = now.level.terrain.item(now.hero.position) in (
        Terrain.STAIRS_UP,
        Terrain.STAIRS_DOWN,
    )
    patient = now.guards_stairs and now.stuck_for < LONG_PATIENCE and not now.danger.grave
    return patient and not on_stairs and foe in now.danger.bearers


def left_asleep(foe: Foe, now: Assessment) -> bool:
    return not foe.awake and (now.recovering or (foe.thief and not now.level.robbed))


def sheltering_from(foe: Foe, now: Assessment) -> bool:
    """Say whether the hero is better off on Elbereth, which an attack would smudge."""
    shunned = foe.swimming or foe.eats_brains or foe in now.danger.infectious
    sheltered = now.situation.on_elbereth and (now.recovering or shunned)
    return sheltered and not foe.fearless and (now.danger.elbereth_helps or not foe.shooting)


def _worth_chasing(foe: Foe, cost: int, now: Assessment) -> bool:
    if foe.thief:  # all that it stole is got back by killing it
        return now.level.robbed or (foe.awake and cost < CHASE_WITHIN)
    if now.guards_stairs:
        return False
    if foe in now.danger.bearers and seeks_bearer(now.situation):
        return True
    if by_the_drawbridge(now) or cost > (CHASE_WITHIN if now.hurried else HUNT_WITHIN):
        return False
    if foe.swimming or foe in now.danger.infectious or (now.danger.den and not now.healthy):
        return False
    if foe.awake and foe.track and now.hero.turn - foe.track.first_seen > CHASE_FOR:
        return False
    return now.hero.hit_points > retreat_at(foe.rate, foe.burst, now.hero) + 2 * foe.rate
