"""Rules for wearing and wielding."""

from rag_agent.facts.catalogue import HARMS, REFLECTS
from rag_agent.observation.glyphs import Category, Slot
from rag_agent.observation.hero import Branch, Condition
from rag_agent.observation.things import worn_in
from rag_agent.policies.goals import Goal
from rag_agent.policies.rules.assessment import Assessment
from rag_agent.policies.rules.items import BASH, UNARMED_ROLE, is_artifact
from rag_agent.policies.rules.priorities import NEVER, Priority, Rank, most_first
from rag_agent.policies.rules.trips import DIP_FROM
from rag_agent.skills.option import Option

FETCH_WITHIN, FETCH_IN_HASTE = 60, 12  # turns of walking
CLEAR_GAIN, GAIN_IN_FIGHT = 0.5, 2  # in mean damage, that is worth the turn to change weapons
AT_HAND = 10  # a piece that needs no walk goes first, as if it gave this many points more
RINGS = 2


def fetchable(option: Option, now: Assessment) -> bool:
    """Say whether the option's item is in the pack, or else near and safe to pick up."""
    assert option.item
    if option.position is None:
        return True
    if option.cost > (FETCH_IN_HASTE if now.hurried else FETCH_WITHIN):
        return False
    left = (now.hero.place, option.item.name.base) in now.clues.dropped
    return not (left or now.hero.has(Condition.LEVITATING) or now.items.may_blast(option.item))


def wear(option: Option, now: Assessment) -> Rank:
    assert option.item
    digger = now.items.digger
    if (
        now.hurried
        and option.item.slot is Slot.SHIELD
        and digger
        and digger.name.base in now.clues.two_handed
    ):
        return NEVER
    gain = now.items.armor_gain(option.item) if now.at_leisure and fetchable(option, now) else 0
    return most_first(Priority.WEAR, gain + AT_HAND / (1 + option.cost)) if gain else NEVER


def put_on(option: Option, now: Assessment) -> Rank:
    jewel, items = option.item, now.items
    assert jewel
    worn = sum(it.worn and it.category is jewel.category for it in now.situation.pack)
    room = worn < (RINGS if jewel.category is Category.RING else 1)
    if not (now.at_leisure and room) or items.cursed(jewel) or (jewel.name.enchantment or 0) < 0:
        return NEVER
    if items.is_good(jewel):
        return most_first(Priority.PUT_ON_OR_TAKE_OFF, items.does(jewel, REFLECTS))
    # Most amulets help, and one that is not cursed comes off again.
    hopeful = jewel.category is Category.AMULET and jewel.unidentified and jewel.name.blessing
    harmful = items.does(jewel, HARMS) or jewel.name.base in now.clues.strangling
    return Priority.USE_OR_TRY_ITEM if hopeful and not harmful else NEVER


def take_off(option: Option, now: Assessment) -> Rank:
    item = option.item
    assert item
    if item.name.blessing == "cursed":
        return NEVER
    if item.category is Category.AMULET and now.hero.has(Condition.STRANGLED):
        return Priority.REMOVE_STRANGLING_AMULET
    if item.category is Category.TOOL and now.hero.has(Condition.BLIND):
        return NEVER if now.situation.fight.groping(now.hero.turn) else Priority.REMOVE_HINDRANCE
    if item.category is Category.AMULET and now.at_leisure and not now.items.is_good(item):
        spare = (it for it in now.situation.pack if it.category is item.category and not it.worn)
        if any(now.items.is_good(it) and not now.items.cursed(it) for it in spare):
            return Priority.PUT_ON_OR_TAKE_OFF
    if item.name.base in now.clues.lifting:
        return Priority.REMOVE_HINDRANCE if now.situation.on_solid_ground else NEVER
    bad = item.name.base in now.clues.clumsy or now.items.does(item, HARMS)
    harmful = now.at_leisure and bad and now.situation.on_solid_ground
    return Priority.PUT_ON_OR_TAKE_OFF if harmful else NEVER


def wield(option: Option, now: Assessment) -> Rank:
    weapon, old, items = option.item, now.items.weapon, now.items
    assert weapon
    if old and is_artifact(old) and not is_artifact(weapon):
        return NEVER
    settled = items.cursed(old) if old else now.situation.identity.role == UNARMED_ROLE
    if settled or not now.can_use_hands or not fetchable(option, now):
        return NEVER
    if weapon.name.base in now.clues.two_handed and worn_in(now.situation.pack, Slot.SHIELD):
        return NEVER
    if old and now.hurried and old is items.digger and not now.danger.near:
        return NEVER
    # An artifact is picked up first, or it could blast the hero twice with no rest between.
    if option.position and (is_artifact(weapon) or not now.at_leisure):
        return NEVER
    gain = items.wielded_damage(weapon) - (items.wielded_damage(old) if old else BASH)
    if gain < CLEAR_GAIN or items.cursed(weapon) or items.dippable:
        return NEVER
    if now.danger.near:
        return most_first(Priority.WIELD_IN_FIGHT, gain) if gain >= GAIN_IN_FIGHT else NEVER
    return NEVER if items.may_blast(weapon) else most_first(Priority.WIELD, gain)


def dip(option: Option, now: Assessment) -> Rank:
    ready = now.at_leisure and now.healthy and now.hero.xp_level >= DIP_FROM
    wanted = now.goal is Goal.EQUIP and now.arrived and option.item is now.items.dippable
    wanted = wanted and now.hero.place[0] == Branch.MAIN  # the watch guards those of the Mines
    return Priority.USE_OR_TRY_ITEM if ready and wanted else NEVER
