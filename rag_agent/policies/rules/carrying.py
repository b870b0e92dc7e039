"""Rules for picking up, buying and dropping."""

from rag_agent.facts import catalogue
from rag_agent.observation.glyphs import SHUFFLED, Category
from rag_agent.observation.hero import Branch, Burden, Hunger
from rag_agent.policies.beliefs.items import is_artifact
from rag_agent.policies.beliefs.ways import LONGEST_WALK
from rag_agent.policies.goals import Goal
from rag_agent.policies.rules.assessment import Assessment
from rag_agent.policies.rules.blockers import PATIENCE
from rag_agent.policies.rules.equipping import fetchable
from rag_agent.policies.rules.priorities import NEVER, Priority, Rank, least_first, most_first
from rag_agent.policies.rules.winning import fetch_relic
from rag_agent.policies.rules.worth import (
    JUNK,
    MEALS,
    SPARE,
    USEFUL,
    WORTH_BUYING,
    magic_worth,
    tool_worth,
    worth_of,
)
from rag_agent.skills.option import Option

FULL_PACK = 48  # of the 52 letters
AT_ARMS_LENGTH = 3  # steps, to fetch the hero's own weapon in a fight
BROWSE_FROM = 50  # hit points; before that the hero has little to spend, and is easily cornered
PRICE_OF_A_MEAL = 30  # with less gold, a shop is no help against hunger
_DROPS = {JUNK: Priority.DROP_JUNK, SPARE: Priority.DROP_SPARE, USEFUL: Priority.DROP_USEFUL}


def pick_up(option: Option, now: Assessment) -> Rank:
    thing = option.item
    assert thing
    if thing.relic:
        false = thing.relic in now.clues.named and not thing.name.nickname
        return NEVER if false else fetch_relic(thing.relic, now)
    if (
        thing.category is Category.WEAPON
        and is_artifact(thing)
        and thing.name.base in now.clues.carried
    ):
        close = Priority.WIELD_IN_FIGHT if option.cost < AT_ARMS_LENGTH else Priority.FETCH_FOOD
        return close if now.grounded and not now.items.may_blast(thing) else NEVER
    booty = option.position == now.level.booty and 0 < option.cost < AT_ARMS_LENGTH
    if booty and now.grounded and now.level.holds_lost_weapon:
        return Priority.WIELD_IN_FIGHT  # the hero's weapon lies under this
    if not (now.at_leisure and fetchable(option, now)) or now.hero.place[0] == Branch.PLANES:
        return NEVER
    crammed = len(now.situation.pack) >= FULL_PACK - 1
    if worth_of(thing, now) <= (USEFUL if now.hero.burden else SPARE if crammed else JUNK):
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
    to_throw = thing.category is Category.STONE and now.goal is Goal.SOKOBAN
    if to_throw and hero.burden <= Burden.BURDENED and now.level.stuck_boulders():
        return NEVER
    worth = worth_of(thing, now)
    if worth > (USEFUL if burdened else SPARE if full else JUNK):
        return NEVER
    weight = (now.items.value(thing, catalogue.WEIGHT) or 10) * thing.name.count
    return most_first(_DROPS[worth], weight / 100 if thing.category is Category.COINS else weight)


def browse(option: Option, now: Assessment) -> Rank:
    needy = now.goal is Goal.FIND_FOOD and now.hero.gold >= PRICE_OF_A_MEAL
    if not now.at_leisure or now.hurried or now.danger.foes or option.cost >= LONGEST_WALK:
        return NEVER
    # A shopkeeper in the doorway steps aside only for a hero who comes into line.
    shut_in = now.in_shop and now.stuck_for > PATIENCE
    return Priority.BROWSE if needy or shut_in or now.hero.hit_points >= BROWSE_FROM else NEVER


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
    if ware.category is Category.TOOL and tool_worth(ware, now) == USEFUL:
        return Priority.BUY_TOOL
    helps = ware.category in SHUFFLED and any(items.does(ware, use) for use in WORTH_BUYING)
    return Priority.BUY_MAGIC if helps and magic_worth(ware, now) > JUNK else NEVER


def donate(option: Option, now: Assessment) -> Rank:
    return Priority.DONATE if now.at_leisure and option.cost < LONGEST_WALK else NEVER
