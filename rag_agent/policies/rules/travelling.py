"""Rules for exploring a level, and for leaving it."""

from rag_agent.facts.catalogue import CROSSES_WATER, UNLOCKS
from rag_agent.memory.routes import FORBIDDEN_COST, TRAP_COST
from rag_agent.observation.glyphs import Category, Terrain
from rag_agent.observation.hero import Branch, Condition
from rag_agent.observation.things import Item
from rag_agent.policies.beliefs.ways import leads_towards, may_be_castle, medusa_above
from rag_agent.policies.goals import Goal
from rag_agent.policies.rules.assessment import Assessment
from rag_agent.policies.rules.blockers import DESPAIR
from rag_agent.policies.rules.priorities import NEVER, Priority, Rank, least_first
from rag_agent.policies.rules.route import GIVE_UP_AFTER
from rag_agent.policies.rules.shafts import came_back, turns_back
from rag_agent.policies.rules.surviving import digs_out, flee_by_stairs, must_vanish
from rag_agent.skills.option import Option

WORTH_A_DETOUR = 140  # turns of walking to explore, once the way on is known
WAND_DIGS_FROM = 10  # the depth; above it, charges are kept for escapes
STALE_AFTER = 300  # turns without a new square, after which nothing here is worth staying for
TUNNEL_AFTER = 50  # turns of searching, which is the cheaper way through if it works
SEARCH_FOR = 150  # turns, for hidden rooms on a level where the hero stays to grow
PATROL_FOR = 150  # turns, after twice as many with nothing to fight
UNLOCK_WITHIN = 3  # turns of walking
_SEEKING = Goal.MINES, Goal.SOKOBAN, Goal.CASTLE


def explore(option: Option, now: Assessment) -> Rank:
    # What lies beyond a trap is worth the risk only when the hero looks for something, in vain.
    seeks = now.late or (now.goal in _SEEKING and now.stuck_for > GIVE_UP_AFTER)
    if _too_dangerous(option, now) or (option.cost >= TRAP_COST and now.arrived and not seeks):
        return NEVER
    on_a_trip = now.plan.trips.current and not now.arrived
    strayed = now.hero.place[0] not in (Branch.MAIN, now.plan.destination[0])
    passing = now.hurried or strayed or on_a_trip
    thorough = not passing and option.cost < WORTH_A_DETOUR
    return Priority.EXPLORE if thorough else Priority.LOOK_FOR_EXIT


def search(option: Option, now: Assessment) -> Rank:
    # One who floats waits to come down, and does not drift back over the water.
    return Priority.SEARCH if now.grounded else NEVER


def patrol(option: Option, now: Assessment) -> Rank:
    """Look for a thief, or for monsters that cannot find their way to a hero who waits for them."""
    trip = now.plan.trips.current
    if not (now.arrived and now.grounded):
        return NEVER
    if trip and trip.is_hunt:
        return Priority.HUNT_THIEF
    idle = now.situation.idle_for % (3 * PATROL_FOR) > 2 * PATROL_FOR
    return (
        Priority.PATROL
        if now.goal in (Goal.GROW, Goal.QUEST, Goal.AMULET) and (idle or now.level.robbed)
        else NEVER
    )


def wait_on_stairs(option: Option, now: Assessment) -> Rank:
    if now.guards_stairs and not now.danger.grave:
        alone = option.cost and all(it in now.danger.bearers for it in now.danger.beside)
        return Priority.RUSH if alone else Priority.GUARD_STAIRS
    idle = now.goal is Goal.GROW and now.arrived and now.situation.since_progress > SEARCH_FOR
    found = now.level.has(Terrain.STAIRS_DOWN)
    return Priority.WAIT_ON_STAIRS if idle and found and option.cost < TRAP_COST else NEVER


def leave(option: Option, now: Assessment) -> Rank:
    way, situation = option.exit, now.situation
    assert way
    upwards = way.ground is Terrain.STAIRS_UP
    afloat = not (now.grounded or upwards or way.ground is Terrain.PORTAL)
    falls = now.hero.place[0] == Branch.SOKOBAN and not upwards  # to the very level that is wanted
    if (
        afloat
        or (_too_dangerous(option, now) and not falls)
        or any(it.for_sale for it in situation.pack)
    ):
        return NEVER
    if now.hero.place[0] == Branch.PLANES or (upwards and medusa_above(situation, now.items)):
        return NEVER
    new_puzzle = upwards and not way.leads_to and now.plan.leg.goal is Goal.SOKOBAN
    if new_puzzle and now.hero.has(Condition.HALLUCINATING):
        return NEVER  # its map would show no boulders
    if (
        way.ground is not Terrain.PORTAL
        and (escape := flee_by_stairs(way, option.cost, now)) != NEVER
    ):
        return escape
    if (
        way.leads_to
        and situation.dungeon[way.leads_to].left_behind
        and not (now.healthy or now.late)
    ):
        return NEVER
    if upwards and turns_back(now):
        crowded = len(now.danger.near) > 1 and not now.danger.held
        return least_first(Priority.RUSH if crowded else Priority.GO_ROUND_WATER, option.cost)
    if not upwards and came_back(now):
        jumps = way.ground is Terrain.HOLE and now.healthy
        return least_first(Priority.GO_ROUND_WATER, option.cost) if jumps else NEVER
    if leads_towards(way, now.plan.destination, situation):
        if now.plan.leg.goal is Goal.WIN and len(now.danger.near) > 1 and not now.danger.held:
            return least_first(Priority.RUSH, option.cost)  # the Wizard summons without end
        if now.stuck_for > STALE_AFTER and not now.recovering:
            return least_first(Priority.LEAVE_STALE_LEVEL, option.cost)
        priority = Priority.TAKE_KNOWN_EXIT if way.leads_to else Priority.TAKE_NEW_EXIT
        return least_first(priority, option.cost)
    # With the way on not to be found, any way down that is new will do.
    lost = (
        now.stuck_for > 2 * GIVE_UP_AFTER
        and not now.arrived
        and now.plan.destination[1] > now.hero.place[1] * now.late
    )
    return Priority.LEAVE_BY_ANY_MEANS if lost and not (way.leads_to or upwards) else NEVER


def dig_down(option: Option, now: Assessment) -> Rank:
    assert option.item
    hard = now.hero.place[0] == Branch.SOKOBAN or now.plan.leg.goal is Goal.CASTLE
    hard = (
        hard or now.hero.place[0] == Branch.PLANES or now.hero.place == now.situation.dungeon.castle
    )
    if hard or not _can_dig_with(option.item, now):
        return NEVER
    branch, wand = now.hero.place[0], option.item.category is Category.WAND
    if wand and option.cost == 0 and must_vanish(now) and not now.level.has(Terrain.LIQUID):
        return NEVER if may_be_castle(now.situation) else Priority.VANISH
    if turns_back(now):
        return NEVER
    if now.situation.on_elbereth and not option.cost and digs_out(now):
        return Priority.DIG_UNDER_ELBERETH + (not wand) / 2
    if now.recovering or now.danger.beside:
        return NEVER
    downwards = branch == now.plan.destination[0] and now.diving
    if downwards and (not wand or (now.hero.depth >= WAND_DIGS_FROM and branch == Branch.MAIN)):
        if wand and now.level.has(Terrain.LIQUID):
            return Priority.ZAP_DOWN_BY_WATER
        return Priority.ZAP_DOWN if wand else Priority.DIG_DOWN
    below = now.plan.destination[0] == branch and now.plan.destination[1] > now.hero.place[1]
    stuck = below and now.stuck_for > (TUNNEL_AFTER if branch == Branch.GEHENNOM else GIVE_UP_AFTER)
    return Priority.DIG_DOWN_WHEN_STUCK if stuck else NEVER


def zap_water(option: Option, now: Assessment) -> Rank:
    wand, items = option.item, now.items
    assert wand
    digging = now.diving and any(_can_dig_with(it, now) for it in now.situation.pack)
    works = items.does(wand, CROSSES_WATER) and not items.spent(wand)
    return Priority.FREEZE_WATER if digging and works and not now.danger.beside else NEVER


def tunnel(option: Option, now: Assessment) -> Rank:
    assert option.item
    bound = not now.arrived and now.hero.place[0] != Branch.SOKOBAN
    waited = 0 < now.stuck_for - TUNNEL_AFTER < GIVE_UP_AFTER or option.cost == 1
    usable = _can_dig_with(option.item, now) and worth_wielding(option.item, now)
    return Priority.TUNNEL if bound and waited and usable else NEVER


def worth_wielding(tool: Item, now: Assessment) -> bool:
    """Say whether a short cut is worth the risk that the tool is cursed, and sticks to the hand."""
    safe = tool.category is Category.WAND or tool.name.blessing or now.items.tried(tool)
    return bool(safe) or (not now.arrived and now.stuck_for > GIVE_UP_AFTER / 2)


def cross(option: Option, now: Assessment) -> Rank:
    means, items = option.item, now.items
    assert means
    works = means.name.base in now.clues.lifting or items.does(means, CROSSES_WATER)
    usable = not (items.spent(means) or items.cursed(means))
    return Priority.CROSS_WATER if works and usable else NEVER


def unlock(option: Option, now: Assessment) -> Rank:
    assert option.item
    watched = now.hero.place[0] == Branch.MINES and now.situation.since_progress < GIVE_UP_AFTER / 2
    if watched or option.cost > UNLOCK_WITHIN or not now.at_leisure:
        return NEVER
    return Priority.USE_OR_TRY_ITEM if now.items.does(option.item, UNLOCKS) else NEVER


def _too_dangerous(option: Option, now: Assessment) -> bool:
    # A hero who is locked in has no choice.
    ways_out = (now.situation.nearest(it) for it in (Terrain.STAIRS_UP, Terrain.STAIRS_DOWN))
    if option.cost < FORBIDDEN_COST:
        return False
    free = any(at and now.situation.routes.cost(at) < FORBIDDEN_COST for at in ways_out)
    return now.stuck_for < (DESPAIR if free else GIVE_UP_AFTER)


def _can_dig_with(tool: Item, now: Assessment) -> bool:
    if tool.category is Category.WAND:
        return now.can_use_hands and now.items.digs(tool) and not now.items.spent(tool)
    return tool is now.items.digger and now.grounded
