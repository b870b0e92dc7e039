"""Rules for armor and weapons."""

from rag_agent.observation.glyphs import Category, Slot
from rag_agent.observation.hero import Branch
from rag_agent.observation.things import worn_in
from rag_agent.policies.beliefs.items import BASH, UNARMED_ROLE, is_artifact
from rag_agent.policies.goals import Goal
from rag_agent.policies.rules.assessment import Assessment
from rag_agent.policies.rules.priorities import NEVER, Priority, Rank, most_first
from rag_agent.policies.rules.trips import DIP_FROM
from rag_agent.skills.option import Option

FETCH_WITHIN, FETCH_IN_HASTE = 60, 12  # turns of walking
CLEAR_GAIN, GAIN_IN_FIGHT = 0.5, 2  # in mean damage, that is worth the turn to change weapons
WORTH_A_TURN = 5  # points of armor, for one who has been stripped in a fight
SLIPPERY_FOR = 8  # turns, which is about how long grease stays on the fingers
AT_HAND = 10  # a piece that needs no walk goes first, as if it gave this many points more


def fetchable(option: Option, now: Assessment) -> bool:
    """Say whether the option's item is in the pack, or else near and safe to pick up."""
    assert option.item
    if option.position is None:
        return True
    if option.cost > (FETCH_IN_HASTE if now.hurried else FETCH_WITHIN):
        return False
    left = (now.hero.place, option.item.name.base) in now.clues.dropped
    return not (left or not now.grounded or now.items.may_blast(option.item))


def wear(option: Option, now: Assessment) -> Rank:
    assert option.item
    digger = now.items.digger
    if (
        now.diving
        and option.item.slot is Slot.SHIELD
        and digger
        and digger.name.base in now.clues.two_handed
    ):
        return NEVER
    if now.in_shop and option.item.slot is Slot.CLOAK:
        return NEVER  # a shopkeeper lets no one out whom he cannot see
    stripped = now.late and not (option.position or worn_in(now.situation.pack, option.item.slot))
    if (
        stripped
        and now.can_use_hands
        and (gain := now.items.armor_gain(option.item)) >= WORTH_A_TURN
    ):
        return most_first(
            Priority.DRESS_IN_FIGHT, gain + AT_HAND * (option.item.slot is Slot.SHIELD)
        )
    gain = now.items.armor_gain(option.item) if now.at_leisure and fetchable(option, now) else 0
    return most_first(Priority.WEAR, gain + AT_HAND / (1 + option.cost)) if gain else NEVER


def wield(option: Option, now: Assessment) -> Rank:
    weapon, old, items = option.item, now.items.weapon, now.items
    assert weapon
    if now.late and weapon.category is Category.TOOL and weapon is not items.digger:
        return NEVER  # it may take both hands, while the shield is off
    if now.hero.turn - now.situation.attributes.slipped_on < SLIPPERY_FOR:
        return NEVER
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
    if weapon.name.base == now.clues.first_weapon and items.promising(weapon):
        gain = max(gain, CLEAR_GAIN)  # however rusty, it is worth a dip
    elif _misses_own(now) and not (weapon.name.blessing or is_artifact(weapon)):
        return NEVER  # it may be cursed, and stick to the hand
    if gain < CLEAR_GAIN or items.cursed(weapon) or (items.dippable and not is_artifact(weapon)):
        return NEVER
    if now.danger.near:
        return most_first(Priority.WIELD_IN_FIGHT, gain) if gain >= GAIN_IN_FIGHT else NEVER
    return NEVER if items.may_blast(weapon) else most_first(Priority.WIELD, gain)


def _misses_own(now: Assessment) -> bool:
    """Say whether the hero looks for a weapon that it lost here, and can do without for now."""
    trip = now.plan.trips.current
    looking = bool(trip and trip.is_hunt) and not now.danger.overmatched
    return looking and now.level.holds_lost_weapon


def dip(option: Option, now: Assessment) -> Rank:
    ready = now.at_leisure and now.healthy and now.hero.xp_level >= DIP_FROM
    wanted = now.goal is Goal.EQUIP and now.arrived and option.item is now.items.dippable
    wanted = wanted and now.hero.place[0] == Branch.MAIN  # the watch guards those of the Mines
    return Priority.USE_OR_TRY_ITEM if ready and wanted else NEVER
