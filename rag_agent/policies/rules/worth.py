"""Judge how much an item is worth carrying."""

from rag_agent.facts import catalogue
from rag_agent.observation.glyphs import SHUFFLED, Category, Slot
from rag_agent.observation.hero import Branch
from rag_agent.observation.relics import CANDLES
from rag_agent.observation.things import Item, worn_in
from rag_agent.policies.beliefs.endgame import candles
from rag_agent.policies.beliefs.items import BASH, RESERVE, USUAL_MEAL, is_artifact, unlikely
from rag_agent.policies.goals import Goal
from rag_agent.policies.rules.assessment import Assessment
from rag_agent.policies.rules.blockers import PATIENCE

MISSILES = 9
PEBBLES, PEBBLE_STACKS = 30, 9  # of what weighs next to nothing, to throw past a boulder
UNKNOWN_RINGS, REMEDIES = 5, 3
POTIONS = 8  # they are heavy, and most are of no use
MEALS = 6  # the most that are worth paying for
LARDER = 12_000  # nutrition, for the long way through Gehennom
LIGHT = 15  # the most that a missile may weigh
WORTH_BUYING = catalogue.HEALS, catalogue.IMPROVES, catalogue.TELEPORTS
_USES = (
    *(*WORTH_BUYING, catalogue.IDENTIFIES, catalogue.MAPS, catalogue.CROSSES_WATER),
    *(catalogue.OPENS_DRAWBRIDGE, catalogue.GRANTS_WISHES),
)
_TOOL_USES = catalogue.UNLOCKS, catalogue.CURES, catalogue.BLINDFOLDS, catalogue.PLAYS_TUNES

JUNK, SPARE, USEFUL, VITAL = range(4)  # the worth of carrying a thing


def worth_of(thing: Item, now: Assessment) -> int:
    items, category = now.items, thing.category
    if category is Category.COINS:
        return JUNK if now.clues.relics else USEFUL
    if thing.name.base in now.clues.prizes or thing.relic:
        return VITAL
    if now.late and (worth := _late_worth(thing, now)) is not None:
        return worth
    if category is Category.FOOD:
        if items.stays_fresh(thing) and items.is_remedy(thing):
            return VITAL if thing.name.count <= REMEDIES else USEFUL
        harmful = thing.name.form and items.does(thing, catalogue.HARMFUL_CORPSE)
        if harmful or not items.stays_fresh(thing):
            return JUNK
        return SPARE if items.meals > MEALS else USEFUL
    if category in SHUFFLED:
        return magic_worth(thing, now)
    if category is Category.ARMOR:
        stowed = thing.slot is Slot.SHIELD and not worn_in(now.situation.pack, thing.slot)
        return SPARE if thing.letter and (stowed or items.armor_gain(thing)) else JUNK
    if thing.wielded or (items.digs(thing) and (items.digger is None or items.digger is thing)):
        return VITAL
    if category is Category.TOOL:
        return tool_worth(thing, now)
    return JUNK if category is Category.OTHER else _weapon_worth(thing, now)


def _late_worth(thing: Item, now: Assessment) -> int | None:
    """Give the worth to a hero on the way to the Amulet, where that differs from the usual."""
    items, category, held = now.items, thing.category, bool(thing.letter)
    if category is Category.TOOL and items.does(thing, catalogue.FITS_CANDELABRUM):
        return VITAL if held or candles(now.situation, items) < CANDLES else JUNK
    if _is_needed_to_win(thing, now):
        return VITAL
    if category is Category.WAND and thing.unidentified and now.plan.leg.goal is Goal.CASTLE:
        return USEFUL  # it may be the one that the hero came for
    if not items.floater or category is Category.TOOL or thing.wielded or items.is_remedy(thing):
        return None
    if category is Category.WEAPON and (is_artifact(thing) or items.promising(thing)):
        return VITAL if held or is_artifact(thing) else JUNK
    if category is Category.FOOD:
        if thing.name.form or (items.value(thing, catalogue.NUTRITION) or 0) < USUAL_MEAL:
            return JUNK
        return USEFUL if held or items.provisions < LARDER else JUNK
    # One who has all that it needs is only slowed by more.
    if category not in SHUFFLED or thing.unidentified or not held:
        return USEFUL if not thing.unidentified and items.does(thing, catalogue.HEALS) else JUNK
    return None


def _is_needed_to_win(thing: Item, now: Assessment) -> bool:
    items, category = now.items, thing.category
    if category is Category.SCROLL:
        return items.does(thing, catalogue.UNCURSES) or items.does(thing, catalogue.RECHARGES)
    if category is Category.WAND:
        return items.grants_wishes(thing) and not now.clues.recharged
    if category is Category.AMULET:
        return items.does(thing, catalogue.SAVES_LIFE)
    if not thing.letter:
        return items.lifts(thing) and not items.floater
    if category is Category.TOOL and not items.digger and items.does(thing, catalogue.DIGS):
        return True  # though it is cursed: the Plane of Earth is solid rock
    bag = thing.name.base in now.clues.bags
    return bag or items.lifts(thing) or items.does(thing, catalogue.CAUSES_CONFLICT)


def magic_worth(thing: Item, now: Assessment) -> int:
    items, category = now.items, thing.category
    if category is Category.SPELLBOOK or items.spent(thing):
        return JUNK
    if category is Category.SCROLL and now.hero.place[0] == Branch.SOKOBAN:
        return SPARE  # a monster who reads one may spoil the puzzle
    if _is_useless(thing, now) or (items.cursed(thing) and thing.unidentified):
        return JUNK
    if category is Category.RING and thing.unidentified and not thing.letter:
        rings = sum(it.category is category and it.unidentified for it in now.situation.pack)
        return SPARE if rings < UNKNOWN_RINGS else JUNK
    if category is Category.WAND or any(items.does(thing, use) for use in WORTH_BUYING):
        return USEFUL
    if items.does(thing, catalogue.HARMS) and not items.does(thing, catalogue.CROSSES_WATER):
        return JUNK
    if category is Category.POTION and not thing.letter:
        held = sum(it.name.count for it in now.situation.pack if it.category is category)
        return SPARE if held < POTIONS else JUNK
    return SPARE


def _is_useless(thing: Item, now: Assessment) -> bool:
    """Say whether the facts rule out every use that the rules have for an item."""
    items = now.items
    if thing.unidentified or items.wounds(thing) or items.digs(thing) or items.is_remedy(thing):
        return False
    return all(unlikely(items.value(thing, use)) for use in _USES)


def tool_worth(tool: Item, now: Assessment) -> int:
    items = now.items
    if items.value(tool, catalogue.DIGS) is None:
        if tool.letter and items.plays_tunes(tool):
            return SPARE
        return JUNK if items.tried(tool) else SPARE  # until applying it has shown what it does
    held = [it for it in now.situation.pack if it.category is Category.TOOL]
    for use in _TOOL_USES:
        if items.does(tool, use) and (tool.letter or not any(items.does(it, use) for it in held)):
            return USEFUL
    return JUNK


def _weapon_worth(thing: Item, now: Assessment) -> int:
    situation, items = now.situation, now.items
    if is_artifact(thing):
        return VITAL
    if thing.name.base == now.clues.first_weapon:
        armed = any(it.name.base == thing.name.base or is_artifact(it) for it in situation.pack)
        if thing.letter or not armed:
            return VITAL
    if situation.weapon and items.shoots(situation.weapon, thing):
        return USEFUL
    weight = items.value(thing, catalogue.WEIGHT)
    if (weight or 0) <= LIGHT and items.thrown_damage(thing) > BASH:
        missiles = sum(it.name.count for it in items.throwable if items.thrown_damage(it) > BASH)
        if thing.letter:
            return USEFUL if missiles <= MISSILES else SPARE
        return SPARE if missiles < MISSILES * (1 + (thing.name.base in now.clues.thrown)) else JUNK
    # A monster behind a boulder, or one that must not be touched, can be reached in no other way.
    held = sum(it.name.count for it in items.throwable)
    pebble = thing.name.base.endswith(" gem") if weight is None else weight <= 1
    if thing.letter:
        return USEFUL if pebble and held <= 2 * PEBBLES else SPARE
    if pebble:
        room = thing.name.count > 1 or len(items.throwable) < PEBBLE_STACKS
        return USEFUL if held < PEBBLES and room else JUNK
    stuck = not held and situation.since_progress > PATIENCE and now.goal is not Goal.GROW
    short = held < RESERVE and now.goal is Goal.SOKOBAN and (weight or 0) <= LIGHT
    usable = thing.category is Category.WEAPON or thing.name.count > 1
    return SPARE if usable and (stuck or short) else JUNK
