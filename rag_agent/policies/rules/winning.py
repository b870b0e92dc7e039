"""Rules for the last stages: the leader, hidden ways, the relics, their curses and the offering."""

from rag_agent.facts.catalogue import CURES, DIGS, HEALS, UNCURSES
from rag_agent.memory.leads import is_swamp
from rag_agent.observation.glyphs import Category, Slot, Terrain
from rag_agent.observation.hero import Branch, Condition, Plane
from rag_agent.observation.relics import CANDLES, Relic
from rag_agent.observation.things import Attitude, Item, relics_in
from rag_agent.policies.beliefs.endgame import BELOW, LATE_GOALS, VALLEY
from rag_agent.policies.goals import Goal
from rag_agent.policies.rules.assessment import Assessment
from rag_agent.policies.rules.priorities import NEVER, Priority, Rank
from rag_agent.skills.option import Option


def press_on(option: Option, now: Assessment) -> Rank:
    hero, tool, blocker = now.hero, option.item, option.monster
    if not _follows_leads(now) or hero.has(Condition.DIZZY) or now.danger.held:
        return NEVER
    if tool and not (_is_walled(now) and _digs(tool, now)):
        return NEVER
    if blocker and blocker.attitude is Attitude.HOSTILE:
        foe = now.danger.foes.get(blocker.position)
        if not foe or foe.paralysing or (foe.petrifying and not now.items.weapon):
            return NEVER
    if hero.place == Plane.ASTRAL:  # its hosts are endless, so strike only what bars the way
        waits = blocker and blocker.attitude is Attitude.PEACEFUL
        return Priority.MAKE_FOR_LEAD if waits else Priority.RUSH
    if now.recovering:
        return NEVER
    swamp = is_swamp(now.level, hero.place)
    if swamp and len(now.danger.near) > 2 and not any(it.thief for it in now.danger.beside):
        return Priority.RUSH
    direct = hero.place[0] == Branch.PLANES or swamp or tool is not None
    order = 0 if tool and tool.category is Category.WAND else 1 / 3 if tool else 2 / 3
    return (Priority.MAKE_FOR_LEAD if direct else Priority.FOLLOW_LEAD) + order


def _follows_leads(now: Assessment) -> bool:
    """Say whether the level's leads are to where the hero is bound."""
    place, dungeon, plan = now.hero.place, now.situation.dungeon, now.plan
    if plan.trips.current:
        return False
    if is_swamp(now.level, place):
        return not now.arrived and plan.leg.goal is not Goal.QUEST
    if place == dungeon.castle:
        return now.diving
    if place == VALLEY:
        return plan.destination[0] in BELOW
    return dungeon.in_tower or (now.arrived and plan.leg.goal in LATE_GOALS)


def _is_walled(now: Assessment) -> bool:
    """Say whether the level's leads may lie behind rock or a hidden door."""
    place, dungeon = now.hero.place, now.situation.dungeon
    if place in (dungeon.castle, VALLEY, Plane.EARTH):
        return True
    return place[0] == Branch.GEHENNOM and bool(dungeon.bottom()) and not is_swamp(now.level, place)


def _digs(tool: Item, now: Assessment) -> bool:
    if tool.category is not Category.WAND:
        return tool is now.items.digger
    # Elsewhere a wand digs a single square, and its charges are kept.
    usable = now.hero.place == Plane.EARTH and not now.items.spent(tool)
    return usable and now.items.digs(tool) and not now.items.cursed(tool)


def chat(option: Option, now: Assessment) -> Rank:
    assert option.monster
    leader = option.monster.species[:1].isupper() and not now.level.led
    return Priority.MAKE_FOR_LEAD if leader and now.goal is Goal.QUEST else NEVER


def invoke(option: Option, now: Assessment) -> Rank:
    candelabrum = relics_in(now.situation.pack)[Relic.CANDELABRUM]
    if now.level.has(Terrain.STAIRS_DOWN) or candelabrum.candles < CANDLES or now.recovering:
        return NEVER
    ready = option.cost or not (now.danger.beside or now.hero.has(Condition.IMPAIRED))
    return Priority.MAKE_FOR_LEAD if ready else NEVER


def offer(option: Option, now: Assessment) -> Rank:
    assert option.position
    own = now.level.altars[option.position] == now.situation.identity.alignment
    return Priority.OFFER if own and now.hero.place == Plane.ASTRAL and not option.cost else NEVER


def fetch_relic(relic: Relic, now: Assessment) -> Rank:
    """Rank picking one up. Only the Sanctum has the true Amulet, though others look like it."""
    had, bottom = now.clues.relics, now.situation.dungeon.bottom()
    if Relic.AMULET in had:
        needed = relic is Relic.AMULET
    else:
        needed = relic is not Relic.AMULET or bool(bottom and now.hero.place > bottom)
    lacking = relic not in relics_in(now.situation.pack)
    return Priority.FETCH_FOOD if needed and lacking and now.grounded else NEVER


def stow(option: Option, now: Assessment) -> Rank:
    """Keep the means against curses until they are needed, and healing until the Astral Plane."""
    thing, items = option.item, now.items
    assert thing
    kept = items.does(thing, UNCURSES) or (items.does(thing, HEALS) and now.danger.godless)
    safe = now.late and not (
        now.danger.beside or now.hero.has(Condition.IMPAIRED) or now.recovering
    )
    new = thing.name.base not in now.clues.stowed
    return Priority.CURE_AILMENT if kept and safe and new and not _needed(thing, now) else NEVER


def take_out(option: Option, now: Assessment) -> Rank:
    assert option.item
    if not _needed(option.item, now) or now.hero.has(Condition.DIZZY):
        return NEVER
    if now.items.does(option.item, HEALS):
        return Priority.MAKE_READY
    return NEVER if now.danger.beside else Priority.CURE_AILMENT


def _needed(thing: Item, now: Assessment) -> bool:
    if now.items.does(thing, UNCURSES):
        return needs_uncursing(now, spare=thing.name.count > 1)
    return now.hero.place == Plane.ASTRAL or now.danger.grave


def needs_uncursing(now: Assessment, spare: bool) -> bool:
    """Say whether to remove curses. Without a `spare` means, keep it for the invocation."""
    situation, items = now.situation, now.items
    if now.level.vibrating == now.hero.position and not now.level.has(Terrain.STAIRS_DOWN):
        return Relic.BOOK in situation.clues.relics and not situation.attributes.purged
    cursed = [it for it in situation.pack if items.cursed(it)]
    if any(it.worn and it.name.base in now.clues.lifting for it in cursed):
        return True
    return (spare or now.plan.leg.goal is Goal.WIN) and any(_matters(it, now) for it in cursed)


def _matters(cursed: Item, now: Assessment) -> bool:
    hampers = cursed.wielded or (cursed.worn and cursed.slot is Slot.HANDS)
    in_the_way = cursed.worn and cursed.category is Category.AMULET and not cursed.relic
    useless = now.items.lifts(cursed) or now.items.does(cursed, CURES)
    useless = useless or (now.hero.place == Plane.EARTH and now.items.does(cursed, DIGS))
    return hampers or useless or (in_the_way and now.hero.place[0] == Branch.PLANES)
