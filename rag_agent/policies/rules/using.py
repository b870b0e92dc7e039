"""When to use potions, scrolls, wands, tools and spells on the hero, and how to learn them."""

from rag_agent.facts.catalogue import (
    CURES,
    DIGS,
    HARMS,
    HEALS,
    IDENTIFIES,
    IMPROVES,
    MAPS,
    TELEPORTS,
    spell_page,
)
from rag_agent.facts.fact import Fact
from rag_agent.observation.glyphs import Category, Terrain
from rag_agent.observation.hero import Condition, Hunger
from rag_agent.observation.things import Item
from rag_agent.policies.goals import Goal
from rag_agent.policies.rules import fighting, surviving, urgency
from rag_agent.policies.rules.errands import WALK
from rag_agent.policies.rules.outlook import Outlook
from rag_agent.policies.rules.strategy import REST_BELOW
from rag_agent.skills.option import Option

WALLED_IN_AFTER = 600  # turns with no new square
MAPS_BELOW = 8  # the depth; above it, exploring is safe enough and brings experience
STURDY = 30  # hit points, with which an experiment that goes wrong can be survived


def _may_experiment(item: Item, outlook: Outlook) -> bool:
    hero, kit = outlook.hero, outlook.kit
    return (
        outlook.at_leisure
        and not outlook.in_shop
        and outlook.fit
        and hero.hit_points >= STURDY
        and not outlook.situation.monsters[1:]
        and not (kit.tried(item) or kit.cursed(item) or kit.does(item, HARMS))
    )


def _gamble(item: Item, hope: Fact, outlook: Outlook) -> float:
    chance = outlook.kit.believed(item, hope)
    if not (outlook.danger.mortal and surviving.cornered(outlook)) or chance == 0:
        return urgency.NEVER
    return urgency.GAMBLE + (chance or 0.1) / 2


def _improves(item: Item, outlook: Outlook) -> bool:
    kit = outlook.kit
    return outlook.at_leisure and not kit.cursed(item) and kit.does(item, IMPROVES)


def quaff(option: Option, outlook: Outlook) -> float:
    potion = option.item
    assert potion
    if potion.for_sale:
        return urgency.NEVER
    if outlook.kit.does(potion, HEALS):
        return surviving.heal(outlook)
    if _improves(potion, outlook):
        return urgency.EXPERIMENT
    if potion.unidentified and potion.name.count > 1 and _may_experiment(potion, outlook):
        return urgency.EXPERIMENT  # the rest of the stack is then known
    # A hero does not set out with harmful potions.
    if not potion.unidentified and outlook.kit.believed(potion, HEALS) is None:
        return max(surviving.heal(outlook) - 1.6, urgency.NEVER)
    return _gamble(potion, HEALS, outlook)


def read(option: Option, outlook: Outlook) -> float:
    scroll, kit, situation = option.item, outlook.kit, outlook.situation
    assert scroll
    if (
        scroll.category is Category.SPELLBOOK
        or scroll.for_sale
        or outlook.hero.has(Condition.BLIND)
    ):
        return urgency.NEVER
    if kit.does(scroll, TELEPORTS):
        walled_in = (
            situation.since_progress > WALLED_IN_AFTER
            and outlook.plan.destination != outlook.hero.place
        )
        return urgency.FORCE_A_WAY if walled_in else surviving.vanish(outlook)
    if _improves(scroll, outlook):
        return urgency.EXPERIMENT
    if outlook.at_leisure and kit.does(scroll, IDENTIFIES):
        unknown = any(it.unidentified and it is not scroll for it in situation.pack)
        return urgency.EXPERIMENT if unknown else urgency.NEVER
    if outlook.at_leisure and kit.does(scroll, MAPS):
        lost = outlook.hurried and outlook.hero.depth > MAPS_BELOW and not kit.digger
        return urgency.LINGER + 0.2 if lost and not situation.level.mapped else urgency.NEVER
    # The commonest scrolls are harmless.
    promising = scroll.name.count > 1 or urgency.unlikely(kit.believed(scroll, HARMS))
    if scroll.unidentified and promising and _may_experiment(scroll, outlook):
        return urgency.EXPERIMENT
    return _gamble(scroll, TELEPORTS, outlook)


def apply(option: Option, outlook: Outlook) -> float:
    tool, kit = option.item, outlook.kit
    assert tool
    if outlook.hero.has(Condition.IMPAIRED | Condition.FOOD_POISONED | Condition.ILL):
        cures = kit.does(tool, CURES) and not kit.cursed(tool)
        pressing = (
            urgency.SURVIVE + 0.7 if outlook.hero.has(Condition.DYING) else urgency.FEED + 0.7
        )
        return pressing if cures else urgency.NEVER
    unknown = kit.believed(tool, DIGS) is None and not kit.tried(tool)
    return (
        urgency.EXPERIMENT
        if unknown and outlook.at_leisure and not outlook.in_shop
        else urgency.NEVER
    )


def zap(option: Option, outlook: Outlook) -> float:
    wand, kit = option.item, outlook.kit
    assert wand
    if option.monster:
        return fighting.zap_at(option, outlook)
    if kit.spent(wand):
        return urgency.NEVER
    if kit.does(wand, TELEPORTS):
        return surviving.vanish(outlook)
    return urgency.EXPERIMENT if _improves(wand, outlook) and not kit.tried(wand) else urgency.NEVER


def cast(option: Option, outlook: Outlook) -> float:
    spell = option.spell
    assert spell
    if option.monster:
        return fighting.cast_at(option, outlook)
    if outlook.goal is not Goal.RECOVER or outlook.hero.health > REST_BELOW or not outlook.handy:
        return urgency.NEVER
    heals = outlook.evidence.value(spell_page(spell.name), HEALS)
    hopeful = spell.school == "healing" if heals is None else urgency.likely(heals)
    if spell.failure > fighting.RELIABLE or not hopeful or outlook.hero.hunger >= Hunger.FAINTING:
        return urgency.NEVER
    return max(surviving.heal(outlook) + 0.1, urgency.CLOSE_IN + 0.99) - spell.energy / 1000


def engrave_with(option: Option, outlook: Outlook) -> float:
    wand, situation = option.item, outlook.situation
    assert wand
    untested = wand.unidentified and situation.clues[wand.name.base].engraved is None
    plain = situation.level.terrain.item(outlook.hero.position) in (Terrain.FLOOR, Terrain.CORRIDOR)
    ready = outlook.at_leisure and plain and not outlook.in_shop and outlook.fit
    return urgency.EXPERIMENT if untested and ready else urgency.NEVER


def appraise(option: Option, outlook: Outlook) -> float:
    ready = outlook.goal is Goal.IDENTIFY and outlook.at_leisure and option.cost < WALK
    return urgency.EXPERIMENT + 0.5 if ready else urgency.NEVER
