"""Exploring a level, and leaving it."""

from rag_agent.facts.catalogue import CROSSES_WATER, UNLOCKS
from rag_agent.memory.routes import FORBIDDEN_COST, TRAP_COST
from rag_agent.observation.glyphs import Category, Terrain
from rag_agent.observation.hero import Branch, Condition
from rag_agent.policies.goals import Goal
from rag_agent.policies.rules import surviving, urgency
from rag_agent.policies.rules.fighting import DESPAIR
from rag_agent.policies.rules.outlook import Outlook
from rag_agent.policies.rules.strategy import GIVE_UP_AFTER, leads_towards, may_hold_the_fork
from rag_agent.skills.option import Option

WORTH_A_DETOUR = 140  # turns of walking to explore, once the way on is known
WAND_DIGS_FROM = 10  # the depth; above it, charges are kept for escapes
DAWDLING = 300  # turns without a new square, after which nothing here is worth staying for
TUNNEL_AFTER = 50  # turns of searching, which is the cheaper way through if it works
UNLOCK_WITHIN = 3  # turns of walking


def free(option: Option, outlook: Outlook) -> float:
    return urgency.FREE


def _barred(option: Option, outlook: Outlook) -> bool:
    return option.cost >= FORBIDDEN_COST and outlook.situation.since_progress < DESPAIR


def explore(option: Option, outlook: Outlook) -> float:
    if _barred(option, outlook):
        return urgency.NEVER
    if option.cost >= TRAP_COST and outlook.plan.destination == outlook.hero.place:
        return urgency.NEVER
    returning = outlook.hero.place[0] != outlook.plan.destination[0] != Branch.MINES
    returning |= (
        outlook.plan.agenda.errand is not None and outlook.plan.destination != outlook.hero.place
    )
    hurried = outlook.hurried and not may_hold_the_fork(outlook.situation)
    thorough = not (hurried or returning) and option.cost < WORTH_A_DETOUR
    return urgency.EXPLORE if thorough else urgency.LINGER


def search(option: Option, outlook: Outlook) -> float:
    """It is also how a hero who waits for monsters passes the time."""
    # One who floats waits to come down, and does not drift back over the water.
    return urgency.NEVER if outlook.hero.has(Condition.LEVITATING) else urgency.SEARCH


def leave(option: Option, outlook: Outlook) -> float:
    way, situation = option.exit, outlook.situation
    assert way
    afloat = outlook.hero.has(Condition.LEVITATING) and way.ground is not Terrain.STAIRS_UP
    if afloat or _barred(option, outlook) or any(it.for_sale for it in situation.pack):
        return urgency.NEVER
    if (escape := surviving.by_stairs(option, outlook)) > 0:
        return escape
    if leads_towards(way, outlook.plan.destination, situation):
        if situation.since_progress > DAWDLING and outlook.goal is not Goal.RECOVER:
            return urgency.nearest_first(urgency.COLLECT + 0.5, option)
        # A known way beats one that may lead to another branch.
        return urgency.nearest_first(urgency.MOVE_ON + 0.4 * bool(way.leads_to), option)
    # With the way on not to be found, any way down that is new will do.
    lost = (
        situation.since_progress > 2 * GIVE_UP_AFTER
        and outlook.plan.destination != outlook.hero.place
    )
    new = way.leads_to is None and way.ground is not Terrain.STAIRS_UP
    return urgency.FORCE_A_WAY if lost and new else urgency.NEVER


def _digs(option: Option, outlook: Outlook) -> bool:
    tool, kit = option.item, outlook.kit
    assert tool
    if tool.category is Category.WAND:
        return outlook.handy and kit.digs(tool) and not kit.spent(tool)
    return tool is kit.digger and not outlook.hero.has(Condition.LEVITATING)


def dig_down(option: Option, outlook: Outlook) -> float:
    if not _digs(option, outlook):
        return urgency.NEVER
    assert option.item
    hero, wand = outlook.hero, option.item.category is Category.WAND
    if wand and option.cost == 0 and (escape := surviving.vanish(outlook)) > 0:
        return escape
    if outlook.goal is Goal.RECOVER or outlook.danger.beside:
        return urgency.NEVER
    downwards = hero.place[0] == outlook.plan.destination[0] and outlook.hurried
    if downwards and (not wand or (hero.depth >= WAND_DIGS_FROM and hero.place[0] == Branch.MAIN)):
        return urgency.MOVE_ON + 0.95 if not wand else urgency.LINGER + 0.5
    stuck = (
        outlook.situation.since_progress > GIVE_UP_AFTER and outlook.plan.destination != hero.place
    )
    return urgency.FORCE_A_WAY - 0.2 if stuck else urgency.NEVER


def tunnel(option: Option, outlook: Outlook) -> float:
    bound = (
        outlook.plan.destination != outlook.hero.place and outlook.hero.place[0] != Branch.SOKOBAN
    )
    waited = 0 < outlook.situation.since_progress - TUNNEL_AFTER < GIVE_UP_AFTER or option.cost == 1
    return (
        urgency.FORCE_A_WAY - 0.1 if bound and waited and _digs(option, outlook) else urgency.NEVER
    )


def cross(option: Option, outlook: Outlook) -> float:
    means = option.item
    assert means
    works = means.name.base in outlook.situation.clues.lifting or outlook.kit.does(
        means, CROSSES_WATER
    )
    usable = not (outlook.kit.spent(means) or outlook.kit.cursed(means))
    return urgency.FORCE_A_WAY + 0.8 if works and usable else urgency.NEVER


def unlock(option: Option, outlook: Outlook) -> float:
    assert option.item
    watched = (
        outlook.hero.place[0] == Branch.MINES
        and outlook.situation.since_progress < GIVE_UP_AFTER / 2
    )
    if watched or option.cost > UNLOCK_WITHIN or not outlook.at_leisure:
        return urgency.NEVER
    return urgency.EXPERIMENT if outlook.kit.does(option.item, UNLOCKS) else urgency.NEVER


def follow(option: Option, outlook: Outlook) -> float:
    return urgency.FEED + 0.8
