"""What to pick up, to buy and to drop."""

from rag_agent.facts.catalogue import (
    CROSSES_WATER,
    CURES,
    DIGS,
    HARMFUL_CORPSE,
    HARMS,
    HEALS,
    IMPROVES,
    TELEPORTS,
    UNLOCKS,
    WEIGHT,
)
from rag_agent.observation.glyphs import SHUFFLED, Category
from rag_agent.observation.hero import Burden, Condition, Hunger
from rag_agent.observation.things import Item
from rag_agent.policies.goals import Goal
from rag_agent.policies.rules import urgency
from rag_agent.policies.rules.errands import WALK
from rag_agent.policies.rules.fighting import PATIENCE
from rag_agent.policies.rules.kit import BASH, is_artifact
from rag_agent.policies.rules.outfitting import fetchable
from rag_agent.policies.rules.outlook import Outlook
from rag_agent.skills.option import Option

FULL_PACK = 48  # of the 52 letters
MISSILES = 5
POTIONS = 8  # they are heavy, and most are of no use
MEALS = 6  # the most that are worth paying for
LIGHT = 15  # the most that a missile may weigh
BROWSE_FROM = 50  # hit points; before that the hero has little to spend, and is easily cornered
PRICE_OF_A_MEAL = 30  # with less gold, a shop is no help against hunger
_WORTH_BUYING = (HEALS, IMPROVES, TELEPORTS)
_TOOL_USES = (UNLOCKS, CURES)

# The worth of carrying a thing. What is worth least is dropped first.
JUNK, SPARE, USEFUL, VITAL = range(4)


def worth(thing: Item, outlook: Outlook) -> int:
    kit, category = outlook.kit, thing.category
    if category is Category.COINS:
        return USEFUL
    if category is Category.FOOD:
        if not kit.keeps(thing) or (thing.name.form and kit.does(thing, HARMFUL_CORPSE)):
            return JUNK
        return SPARE if kit.meals > MEALS else USEFUL
    if category in SHUFFLED:
        return _magic_worth(thing, outlook)
    if category is Category.ARMOR:
        return SPARE if thing.letter and kit.armor_gain(thing) else JUNK
    if thing.wielded or (kit.digs(thing) and (kit.digger is None or kit.digger is thing)):
        return VITAL
    if category is Category.TOOL:
        return _tool_worth(thing, outlook)
    return _weapon_worth(thing, outlook) if category is not Category.OTHER else JUNK


def _magic_worth(thing: Item, outlook: Outlook) -> int:
    kit, category = outlook.kit, thing.category
    if category is Category.SPELLBOOK or kit.spent(thing):
        return JUNK
    if kit.does(thing, HEALS) or category is Category.WAND:
        return USEFUL
    if kit.does(thing, HARMS) and not kit.does(thing, CROSSES_WATER):
        return JUNK
    if category is Category.POTION and not thing.letter:
        held = sum(it.name.count for it in outlook.situation.pack if it.category is category)
        return SPARE if held < POTIONS else JUNK
    return SPARE


def _tool_worth(tool: Item, outlook: Outlook) -> int:
    kit = outlook.kit
    if kit.believed(tool, DIGS) is None:
        return JUNK if kit.tried(tool) else SPARE  # until applying it has shown what it does
    others = [
        it for it in outlook.situation.pack if it.category is Category.TOOL and it is not tool
    ]
    for use in _TOOL_USES:
        if kit.does(tool, use) and (tool.letter or not any(kit.does(it, use) for it in others)):
            return USEFUL
    return JUNK


def _weapon_worth(thing: Item, outlook: Outlook) -> int:
    situation, kit = outlook.situation, outlook.kit
    if thing.letter and (thing.name.base == situation.clues.first_weapon or is_artifact(thing)):
        return VITAL
    if any(kit.shoots(it, thing) for it in situation.pack if it.wielded):
        return USEFUL
    if thing.letter:
        return SPARE
    if thing.category is Category.STONE and thing.name.count == 1:
        return JUNK  # too few to kill with
    spare = (it for it in situation.pack if it.category in (Category.WEAPON, Category.STONE))
    held = sum(it.name.count for it in spare if not it.wielded)
    if thing.category is Category.STONE:
        return SPARE if not held and situation.since_progress > PATIENCE else JUNK
    if thing.name.base in situation.clues.thrown:
        return SPARE if held < 4 * MISSILES else JUNK
    light = (kit.believed(thing, WEIGHT) or 0) <= LIGHT
    return SPARE if held < MISSILES and light and kit.thrown_damage(thing) > BASH else JUNK


def pick_up(option: Option, outlook: Outlook) -> float:
    thing, situation = option.item, outlook.situation
    assert thing
    if not (outlook.at_leisure and fetchable(option, outlook)) or len(situation.pack) >= FULL_PACK:
        return urgency.NEVER
    value = worth(thing, outlook)
    if value == JUNK:
        return urgency.NEVER
    needed = thing.category is Category.FOOD and outlook.hero.hunger >= Hunger.HUNGRY
    return urgency.nearest_first(urgency.FEED if needed else urgency.COLLECT, option)


def drop(option: Option, outlook: Outlook) -> float:
    thing, situation, hero = option.item, outlook.situation, outlook.hero
    assert thing
    if thing.for_sale or (situation.escorted and thing.category is Category.COINS):
        return urgency.FEED + 0.9
    if hero.polymorphed or not outlook.danger.calm or hero.has(Condition.LEVITATING):
        return urgency.NEVER
    # Weakness from hunger makes a light load heavy for a while.
    burdened = hero.burden > (Burden.NONE if hero.hunger < Hunger.WEAK else Burden.BURDENED)
    if not (burdened or situation.body.bulky or situation.body.overloaded):
        return urgency.NEVER
    value = worth(thing, outlook)
    if value > (USEFUL if burdened else JUNK):
        return urgency.NEVER
    weight = (outlook.kit.believed(thing, WEIGHT) or 10) * thing.name.count
    weight /= 100 if thing.category is Category.COINS else 1
    return urgency.EQUIP + 0.9 - value / 4 + min(weight, 200) / 1000


def browse(option: Option, outlook: Outlook) -> float:
    hero = outlook.hero
    needy = outlook.goal is Goal.FIND_FOOD and hero.gold >= PRICE_OF_A_MEAL
    if not outlook.at_leisure or outlook.hurried or outlook.danger.foes or option.cost >= WALK:
        return urgency.NEVER
    return urgency.EXPLORE + 0.5 if needy or hero.hit_points >= BROWSE_FROM else urgency.NEVER


def buy(option: Option, outlook: Outlook) -> float:
    thing, kit = option.item, outlook.kit
    assert thing
    if not outlook.at_leisure or option.cost >= WALK or len(outlook.situation.pack) >= FULL_PACK:
        return urgency.NEVER
    if thing.category is Category.ARMOR:
        gain = kit.armor_gain(thing)
        return urgency.EXPLORE + 0.1 + min(gain, 6) / 20 if gain >= 1 else urgency.NEVER
    if thing.category is Category.FOOD:
        if kit.meals >= MEALS or not kit.worth_its_price(thing):
            return urgency.NEVER
        return urgency.EXPLORE + (0.6 if outlook.goal is Goal.FIND_FOOD else 0.2)
    if kit.digger is None and kit.digs(thing):
        return urgency.EXPLORE + 0.45
    helps = _magic_worth(thing, outlook) > JUNK and any(
        kit.does(thing, use) for use in _WORTH_BUYING
    )
    return urgency.EXPLORE + 0.1 if helps and thing.category in SHUFFLED else urgency.NEVER
