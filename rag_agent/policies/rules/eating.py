"""What to eat, and when."""

from rag_agent.facts.catalogue import DEADLY_CORPSE, HARMFUL_CORPSE, NUTRITION, ONLY_POISONOUS, RACE
from rag_agent.memory.body import Intrinsic
from rag_agent.observation.hero import Burden, Hunger
from rag_agent.observation.things import Item
from rag_agent.policies.goals import Goal
from rag_agent.policies.rules import prayer, urgency
from rag_agent.policies.rules.outlook import Outlook
from rag_agent.skills.option import Option

FRESH_FOR = 40  # turns. A corpse may sicken from 40 turns of age, and kill from 60
WELL_STOCKED = 3  # meals; with fewer, a sure prayer is spent before the next one
CANNIBAL_ROLES = ("Caveman", "Cavewoman")  # who may eat their own kind
MORSEL = 30  # nutrition; less is not worth the one chance in seven that a corpse is rotten


def eat(option: Option, outlook: Outlook) -> float:
    food, hunger = option.item, outlook.hero.hunger
    assert food
    if outlook.hero.burden >= Burden.STRAINED and outlook.hero.polymorphed:
        return urgency.NEVER
    if hunger is Hunger.SATIATED or (outlook.danger.near and hunger < Hunger.WEAK):
        return urgency.NEVER
    keeps = outlook.kit.keeps(food)
    fresh = option.age is not None and option.age + option.cost <= FRESH_FOR
    if not (keeps or fresh):
        return urgency.NEVER
    harm = _harm(food, outlook)
    if urgency.likely(harm):
        return _despite_harm(option, outlook)
    if food.is_corpse and fresh and (hunger >= Hunger.HUNGRY or not keeps or outlook.kit.meals):
        return _corpse(option, outlook, harm)
    if hunger is Hunger.NOT_HUNGRY or (option.position and hunger < Hunger.WEAK):
        return urgency.NEVER  # what lies on the floor is picked up first
    if hunger >= Hunger.WEAK:
        return urgency.nearest_first(
            urgency.FEED + 0.2 if option.cost else urgency.FIGHT + 0.4, option
        )
    saving = outlook.kit.meals < WELL_STOCKED and prayer.due(outlook.situation, prayer.SURE)
    return urgency.NEVER if saving else urgency.FEED + 0.1


def _corpse(option: Option, outlook: Outlook, harm: float | None) -> float:
    assert option.item
    if outlook.hero.hunger is Hunger.NOT_HUNGRY:
        nutrition = outlook.kit.believed(option.item, NUTRITION)
        # With no belief, it pays to take the chance only when hungry.
        if not urgency.unlikely(harm) or (nutrition is not None and nutrition < MORSEL):
            return urgency.NEVER
        if outlook.goal is Goal.RECOVER and option.cost > 3:
            return urgency.NEVER
    return urgency.nearest_first(urgency.FEED + 0.2, option)


def _harm(food: Item, outlook: Outlook) -> float | None:
    situation, kit = outlook.situation, outlook.kit
    if food.name.form:  # it was a monster once
        kin = outlook.evidence.phrases(food.name.base, RACE) or ()
        if situation.identity.race in kin and situation.identity.role not in CANNIBAL_ROLES:
            return 1.0
        if Intrinsic.POISON_RESISTANCE in situation.body.intrinsics and kit.does(
            food, ONLY_POISONOUS
        ):
            return 0.0
    harm = kit.believed(food, HARMFUL_CORPSE)
    return 1.0 if food.name.base in situation.clues.sickening else harm


def _despite_harm(option: Option, outlook: Outlook) -> float:
    assert option.item
    hunger = outlook.hero.hunger
    if outlook.kit.does(option.item, DEADLY_CORPSE) or outlook.goal is not Goal.FIND_FOOD:
        return urgency.NEVER
    if not option.item.is_corpse or (hunger >= Hunger.WEAK and outlook.hero.hit_points > 20):
        return urgency.nearest_first(urgency.FEED - 0.6, option)
    return urgency.FEED - 0.6 if hunger is Hunger.FAINTING else urgency.NEVER
