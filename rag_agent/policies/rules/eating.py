"""The rule for what to eat, and when."""

from rag_agent.facts.catalogue import (
    CURES,
    DEADLY_CORPSE,
    GIVES_POISON_RESISTANCE,
    HARMFUL_CORPSE,
    NUTRITION,
    ONLY_POISONOUS,
    PETRIFIES,
)
from rag_agent.memory.attributes import Intrinsic
from rag_agent.observation.glyphs import Category
from rag_agent.observation.hero import Burden, Condition, Hunger
from rag_agent.observation.relics import Relic
from rag_agent.observation.things import Item
from rag_agent.policies.beliefs.items import feared, likely, unlikely
from rag_agent.policies.goals import Goal
from rag_agent.policies.rules import prayer
from rag_agent.policies.rules.assessment import Assessment
from rag_agent.policies.rules.plan import RESERVE
from rag_agent.policies.rules.priorities import NEVER, Priority, Rank, least_first
from rag_agent.skills.option import Option

FRESH_FOR = 40  # turns. A corpse may sicken from 40 turns of age, and kill from 60
HARDY = 45  # hit points, with which poison is worth eating for the chance of resisting it
WELL_STOCKED = 1200  # nutrition
MORSEL = 30  # nutrition; less is not worth the one chance in seven that a corpse is rotten


def eat(option: Option, now: Assessment) -> Rank:
    food, hunger, items = option.item, now.hero.hunger, now.items
    assert food
    if now.hero.polymorphed and now.hero.burden >= Burden.STRAINED:
        return NEVER
    if hunger is Hunger.SATIATED or (now.danger.near and hunger < Hunger.WEAK):
        return NEVER
    if (now.danger.den or (now.lying_low and option.cost)) and hunger < Hunger.HUNGRY:
        return NEVER
    if option.cost and now.hero.has(Condition.BLIND):  # to feel some corpses is death
        return NEVER
    pile = now.level.piles.get(option.position, ()) if option.position else ()
    if any(it.is_corpse and feared(items.value(it, PETRIFIES)) for it in pile):
        return NEVER  # rotten food may blind the hero, who would then feel the pile
    lasts = items.stays_fresh(food)
    fresh = option.age is not None and option.age + option.cost <= FRESH_FOR
    if not (lasts or fresh):
        return NEVER
    if feared(items.value(food, DEADLY_CORPSE)):
        return NEVER
    if lasts and items.is_remedy(food) and not _fainting(now):
        return NEVER
    harm = 0 if fresh and _hardens(food, now) else _chance_of_harm(food, now)
    if likely(harm):
        return least_first(Priority.EAT_DESPITE_HARM, option.cost) if _must(food, now) else NEVER
    if food.is_corpse and fresh and (hunger >= Hunger.HUNGRY or not lasts or items.meals):
        # With no facts, it pays to take the chance only when hungry.
        wanted = hunger >= Hunger.HUNGRY or (unlikely(harm) and _worth_it(food, option.cost, now))
        return least_first(Priority.EAT_FROM_FLOOR, option.cost) if wanted else NEVER
    if hunger >= Hunger.WEAK:
        priority = Priority.EAT_FROM_FLOOR if option.cost else Priority.EAT_WHEN_WEAK
        return least_first(priority, option.cost)
    if hunger is Hunger.NOT_HUNGRY or option.position:  # what lies on the floor is picked up first
        return NEVER
    return NEVER if saves_food(now) else Priority.EAT_FROM_PACK


def saves_food(now: Assessment) -> bool:
    """Say whether to pray in place of the next meal. The more is left, the less risk is taken.

    The last meal is kept for when a prayer would be risky: most that fail are made with no food.
    """
    left = now.items.provisions
    wait = prayer.SURE + int(0.75 * max(left - RESERVE, 0))
    return left < 2 * WELL_STOCKED and prayer.due(now.situation, wait)


def _chance_of_harm(food: Item, now: Assessment) -> float | None:
    name, situation = food.name.base, now.situation
    if food.name.form:  # it was a monster once
        if now.items.is_cannibalism(name):
            return 1.0
        immune = Intrinsic.POISON_RESISTANCE in situation.attributes.intrinsics
        if immune and now.items.does(food, ONLY_POISONOUS):
            return 0.0
    if name in now.clues.sickening:
        return 1.0
    harm = now.items.value(food, HARMFUL_CORPSE)
    if harm is not None or not food.name.form:
        return harm
    # With no facts, go by its namesakes and by what was eaten before.
    if now.items.has_bad_namesake(name):
        return 1.0
    return 0.0 if name in now.clues.wholesome else None


def _hardens(corpse: Item, now: Assessment) -> bool:
    """Say whether a corpse's poison is a fair price for the resistance that it may give.

    It takes away strength, so the hero must carry what restores that.
    """
    immune = Intrinsic.POISON_RESISTANCE in now.situation.attributes.intrinsics
    if immune or now.hero.hit_points < HARDY or not now.items.does(corpse, GIVES_POISON_RESISTANCE):
        return False
    tools = (it for it in now.situation.pack if it.category is Category.TOOL)
    return now.items.does(corpse, ONLY_POISONOUS) and any(now.items.does(it, CURES) for it in tools)


def _fainting(now: Assessment) -> bool:
    return prayer.about_to_faint(now.situation) and not prayer.due(now.situation, prayer.LIKELY)


def _worth_it(corpse: Item, cost: int, now: Assessment) -> bool:
    """Say whether a hero who is not hungry should go and eat a safe corpse."""
    nutrition = now.items.value(corpse, NUTRITION)
    if Relic.BOOK in now.clues.relics and now.items.provisions > 2 * WELL_STOCKED:
        return False  # the longer the way takes, the more often the Wizard comes back
    filling = nutrition is None or nutrition >= MORSEL or _hardens(corpse, now)
    return filling and not (now.recovering and cost > 3)


def _must(food: Item, now: Assessment) -> bool:
    """Say whether hunger is a greater danger than this harmful food."""
    if now.goal is not Goal.FIND_FOOD:
        lean = now.hero.hunger >= Hunger.HUNGRY and now.items.provisions < WELL_STOCKED
        return lean and not food.name.form and not food.is_corpse and now.healthy
    endured = Hunger.WEAK if now.hero.hit_points > 20 else Hunger.FAINTING
    return not food.is_corpse or now.hero.hunger >= endured
