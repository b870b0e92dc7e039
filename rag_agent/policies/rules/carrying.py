"""Rules for picking up, buying and dropping."""

from rag_agent.facts import catalogue
from rag_agent.observation.glyphs import SHUFFLED, Category, Slot
from rag_agent.observation.hero import Branch, Burden, Hunger
from rag_agent.observation.relics import CANDLES, Relic
from rag_agent.observation.things import Item, relics_in, worn_in
from rag_agent.policies.goals import Goal
from rag_agent.policies.rules.assessment import Assessment
from rag_agent.policies.rules.blockers import PATIENCE
from rag_agent.policies.rules.endgame import candles
from rag_agent.policies.rules.equipping import fetchable
from rag_agent.policies.rules.items import BASH, RESERVE, USUAL_MEAL, is_artifact, unlikely
from rag_agent.policies.rules.priorities import NEVER, Priority, Rank, least_first, most_first
from rag_agent.policies.rules.trips import LONGEST_WALK
from rag_agent.skills.option import Option

FULL_PACK = 48  # of the 52 letters
MISSILES = 9
PEBBLES, PEBBLE_STACKS = 30, 9  # of what weighs next to nothing, to throw past a boulder
UNKNOWN_RINGS, REMEDIES = 5, 3
POTIONS = 8  # they are heavy, and most are of no use
MEALS = 6  # the most that are worth paying for
LARDER = 12_000  # nutrition, for the long way through Gehennom
AT_ARMS_LENGTH = 3  # steps, to fetch the hero's own weapon in a fight
LIGHT = 15  # the most that a missile may weigh
BROWSE_FROM = 50  # hit points; before that the hero has little to spend, and is easily cornered
PRICE_OF_A_MEAL = 30  # with less gold, a shop is no help against hunger
_WORTH_BUYING = catalogue.HEALS, catalogue.IMPROVES, catalogue.TELEPORTS
_USES = (
    *(*_WORTH_BUYING, catalogue.IDENTIFIES, catalogue.MAPS, catalogue.CROSSES_WATER),
    *(catalogue.OPENS_DRAWBRIDGE, catalogue.GRANTS_WISHES),
)
_TOOL_USES = catalogue.UNLOCKS, catalogue.CURES, catalogue.BLINDFOLDS, catalogue.PLAYS_TUNES

JUNK, SPARE, USEFUL, VITAL = range(4)  # the worth of carrying a thing
_DROPS = {JUNK: Priority.DROP_JUNK, SPARE: Priority.DROP_SPARE, USEFUL: Priority.DROP_USEFUL}


def pick_up(option: Option, now: Assessment) -> Rank:
    thing = option.item
    assert thing
    if thing.relic:
        # Only the Sanctum has the true Amulet, though others look like it.
        had, bottom = now.clues.relics, now.situation.dungeon.bottom()
        true = (
            thing.relic is not Relic.AMULET
            or thing.relic in had
            or (bottom and now.hero.place > bottom)
        )
        needed = (
            true
            and thing.relic not in relics_in(now.situation.pack)
            and (thing.relic is Relic.AMULET or Relic.AMULET not in had)
        )
        return Priority.FETCH_FOOD if needed and fetchable(option, now) else NEVER
    if (
        thing.category is Category.WEAPON
        and is_artifact(thing)
        and thing.name.base in now.clues.carried
    ):
        close = Priority.WIELD_IN_FIGHT if option.cost < AT_ARMS_LENGTH else Priority.FETCH_FOOD
        return close if now.grounded and not now.items.may_blast(thing) else NEVER
    if not (now.at_leisure and fetchable(option, now)) or now.hero.place[0] == Branch.PLANES:
        return NEVER
    crammed = len(now.situation.pack) >= FULL_PACK - 1
    if _worth(thing, now) <= (USEFUL if now.hero.burden else SPARE if crammed else JUNK):
        return NEVER
    needed = thing.category is Category.FOOD and now.hero.hunger >= Hunger.HUNGRY
    needed = needed or thing.name.base in now.clues.prizes
    return least_first(Priority.FETCH_FOOD if needed else Priority.PICK_UP, option.cost)


def drop(option: Option, now: Assessment) -> Rank:
    thing, hero, attributes = option.item, now.hero, now.situation.attributes
    assert thing
    if thing.for_sale or (now.situation.escorted and thing.category is Category.COINS):
        return Priority.DROP_WHAT_IS_OWED
    # Weakness from hunger makes a light load heavy for a while.
    burdened = hero.burden and (hero.hunger < Hunger.WEAK or hero.burden > Burden.BURDENED)
    full = len(now.situation.pack) >= FULL_PACK
    bulky = attributes.bulky and hero.turn - attributes.squeezed_on < PATIENCE
    if not (burdened or full or bulky):
        return NEVER
    if hero.polymorphed or not (now.danger.calm and now.grounded and now.situation.on_solid_ground):
        return NEVER
    worth = _worth(thing, now)
    if worth > (USEFUL if burdened else SPARE if full else JUNK):
        return NEVER
    weight = (now.items.value(thing, catalogue.WEIGHT) or 10) * thing.name.count
    return most_first(_DROPS[worth], weight / 100 if thing.category is Category.COINS else weight)


def browse(option: Option, now: Assessment) -> Rank:
    needy = now.goal is Goal.FIND_FOOD and now.hero.gold >= PRICE_OF_A_MEAL
    if not now.at_leisure or now.hurried or now.danger.foes or option.cost >= LONGEST_WALK:
        return NEVER
    return Priority.BROWSE if needy or now.hero.hit_points >= BROWSE_FROM else NEVER


def buy(option: Option, now: Assessment) -> Rank:
    ware, items, full = option.item, now.items, len(now.situation.pack) >= FULL_PACK
    assert ware
    if full or not now.at_leisure or option.cost >= LONGEST_WALK or items.may_blast(ware):
        return NEVER
    if ware.category is Category.ARMOR:
        gain = items.armor_gain(ware)
        return most_first(Priority.BUY_ARMOR, gain) if gain >= 1 else NEVER
    if ware.category is Category.FOOD:
        if items.meals >= MEALS or not items.is_cheap_meal(ware):
            return NEVER
        return Priority.BUY_NEEDED_FOOD if now.goal is Goal.FIND_FOOD else Priority.BUY_FOOD
    if items.digger is None and items.digs(ware):
        return Priority.BUY_TOOL
    if ware.category is Category.TOOL and _tool_worth(ware, now) == USEFUL:
        return Priority.BUY_TOOL
    helps = ware.category in SHUFFLED and any(items.does(ware, use) for use in _WORTH_BUYING)
    return Priority.BUY_MAGIC if helps and _magic_worth(ware, now) > JUNK else NEVER


def donate(option: Option, now: Assessment) -> Rank:
    return Priority.DONATE if now.at_leisure and option.cost < LONGEST_WALK else NEVER


def _worth(thing: Item, now: Assessment) -> int:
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
        return _magic_worth(thing, now)
    if category is Category.ARMOR:
        stowed = thing.slot is Slot.SHIELD and not worn_in(now.situation.pack, thing.slot)
        return SPARE if thing.letter and (stowed or items.armor_gain(thing)) else JUNK
    if thing.wielded or (items.digs(thing) and (items.digger is None or items.digger is thing)):
        return VITAL
    if category is Category.TOOL:
        return _tool_worth(thing, now)
    return JUNK if category is Category.OTHER else _weapon_worth(thing, now)


def _late_worth(thing: Item, now: Assessment) -> int | None:
    """Give the worth of what only a hero on the way to the Amulet needs, or has no more use for."""
    items = now.items
    if thing.category is Category.TOOL and items.does(thing, catalogue.FITS_CANDELABRUM):
        return VITAL if thing.letter or candles(now.situation, items) < CANDLES else JUNK
    if thing.letter and (
        thing.name.base in now.clues.bags or items.does(thing, catalogue.CAUSES_CONFLICT)
    ):
        return VITAL
    if items.lifts(thing) and (thing.letter or not items.floater):
        return VITAL
    if thing.category is Category.WAND and items.grants_wishes(thing) and not now.clues.recharged:
        return VITAL
    if thing.category is Category.SCROLL and (
        items.does(thing, catalogue.UNCURSES) or items.does(thing, catalogue.RECHARGES)
    ):
        return VITAL
    weapon = thing.wielded or (thing.category is Category.WEAPON and is_artifact(thing))
    if (
        not items.floater
        or weapon
        or (items.digs(thing) and (thing.letter or not items.digger))
        or thing.category is Category.TOOL
    ):
        return None
    if thing.category is Category.FOOD and not thing.name.form:
        filling = (items.value(thing, catalogue.NUTRITION) or 0) >= USUAL_MEAL
        if filling and thing.letter:
            return USEFUL if items.provisions > 2 * LARDER else VITAL
        return USEFUL if filling and items.provisions < LARDER else JUNK
    if thing.category is Category.FOOD:
        return None
    helps = thing.category in SHUFFLED and any(items.does(thing, it) for it in _WORTH_BUYING)
    return USEFUL if helps else SPARE if thing.letter and not thing.unidentified else JUNK


def _magic_worth(thing: Item, now: Assessment) -> int:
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
    if category is Category.WAND or any(items.does(thing, use) for use in _WORTH_BUYING):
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


def _tool_worth(tool: Item, now: Assessment) -> int:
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
    if is_artifact(thing) or (thing.letter and thing.name.base == now.clues.first_weapon):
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
