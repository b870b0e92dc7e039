"""What to wear and to wield."""

from rag_agent.facts.catalogue import HARMS, IMPROVES
from rag_agent.observation.glyphs import Category
from rag_agent.observation.hero import Condition
from rag_agent.policies.goals import Goal
from rag_agent.policies.rules import urgency
from rag_agent.policies.rules.kit import BASH, UNARMED_ROLE
from rag_agent.policies.rules.outlook import Outlook
from rag_agent.skills.option import Option

FETCH_WITHIN, FETCH_IN_HASTE = 60, 12  # turns of walking
CLEAR_GAIN = 0.5  # in mean damage
RINGS = 2


def fetchable(option: Option, outlook: Outlook) -> bool:
    assert option.item
    if option.position is None:
        return True
    near = option.cost <= (FETCH_IN_HASTE if outlook.hurried else FETCH_WITHIN)
    left = (outlook.hero.place, option.item.name.base) in outlook.situation.clues.dropped
    return near and not left and not outlook.hero.has(Condition.LEVITATING)


def wear(option: Option, outlook: Outlook) -> float:
    assert option.item
    if not (outlook.at_leisure and fetchable(option, outlook)):
        return urgency.NEVER
    gain = outlook.kit.armor_gain(option.item)
    return (
        urgency.nearest_first(urgency.EQUIP + min(gain, 9) / 20, option) if gain else urgency.NEVER
    )


def put_on(option: Option, outlook: Outlook) -> float:
    jewel, kit = option.item, outlook.kit
    assert jewel
    worn = sum(it.worn and it.category is jewel.category for it in outlook.situation.pack)
    room = worn < (RINGS if jewel.category is Category.RING else 1)
    if not (outlook.at_leisure and room) or kit.cursed(jewel) or (jewel.name.enchantment or 0) < 0:
        return urgency.NEVER
    if kit.does(jewel, IMPROVES):
        return urgency.EQUIP
    # Most amulets help, and one that is not cursed comes off again.
    hopeful = jewel.category is Category.AMULET and jewel.unidentified and jewel.name.blessing
    untried = not (kit.does(jewel, HARMS) or jewel.name.base in outlook.situation.clues.ailing)
    return urgency.EXPERIMENT if hopeful and untried else urgency.NEVER


def take_off(option: Option, outlook: Outlook) -> float:
    item, hero = option.item, outlook.hero
    assert item
    if item.name.blessing == "cursed":
        return urgency.NEVER
    if item.category is Category.AMULET and hero.has(Condition.STRANGLED):
        return urgency.SURVIVE + 0.9
    if item.category is Category.TOOL and hero.has(Condition.BLIND):
        return urgency.FEED
    if item.name.base in outlook.situation.clues.lifting:
        return urgency.FEED if outlook.situation.footing else urgency.NEVER
    crossing = not outlook.situation.footing
    harmful = not crossing and outlook.at_leisure and outlook.kit.does(item, HARMS)
    return urgency.EQUIP if harmful else urgency.NEVER


def wield(option: Option, outlook: Outlook) -> float:
    weapon, old, kit = option.item, outlook.situation.weapon, outlook.kit
    assert weapon
    if outlook.situation.identity.role == UNARMED_ROLE and not old:
        return urgency.NEVER
    if not outlook.handy or (old and kit.cursed(old)) or not fetchable(option, outlook):
        return urgency.NEVER
    digging = old is not None and old is kit.digger and outlook.hurried
    if (digging and not outlook.danger.beside) or (option.position and not outlook.at_leisure):
        return urgency.NEVER
    gain = kit.hitting_power(weapon) - (kit.hitting_power(old) if old else BASH)
    if gain < CLEAR_GAIN or kit.cursed(weapon) or (old and kit.dippable and outlook.hero.lawful):
        return urgency.NEVER
    if outlook.danger.near:
        return urgency.FIGHT + 0.9 + min(gain, 9) / 100 if gain >= 2 else urgency.NEVER
    return urgency.EQUIP + min(gain, 9) / 10


def dip(option: Option, outlook: Outlook) -> float:
    wanted = outlook.goal is Goal.EQUIP and outlook.plan.destination == outlook.hero.place
    ready = outlook.at_leisure and outlook.fit
    return (
        urgency.EXPERIMENT
        if wanted and ready and option.item is outlook.kit.dippable
        else urgency.NEVER
    )
