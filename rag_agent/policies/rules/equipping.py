"""Rules for wearing and wielding."""

from rag_agent.facts.catalogue import CAUSES_CONFLICT, HARMS, REFLECTS
from rag_agent.observation.glyphs import Category, Slot, Terrain
from rag_agent.observation.hero import Branch, Condition, Plane
from rag_agent.observation.things import RINGS, Item, worn_in
from rag_agent.policies.goals import Goal
from rag_agent.policies.rules.assessment import Assessment
from rag_agent.policies.rules.items import BASH, UNARMED_ROLE, is_artifact
from rag_agent.policies.rules.priorities import NEVER, Priority, Rank, most_first
from rag_agent.policies.rules.trips import DIP_FROM
from rag_agent.policies.rules.winning import seeks_portal
from rag_agent.skills.option import Option

FETCH_WITHIN, FETCH_IN_HASTE = 60, 12  # turns of walking
CLEAR_GAIN, GAIN_IN_FIGHT = 0.5, 2  # in mean damage, that is worth the turn to change weapons
SHORE = 2  # squares
AT_HAND = 10  # a piece that needs no walk goes first, as if it gave this many points more


def fetchable(option: Option, now: Assessment) -> bool:
    """Say whether the option's item is in the pack, or else near and safe to pick up."""
    assert option.item
    if option.position is None:
        return True
    if option.item.relic:
        return now.grounded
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
    gain = now.items.armor_gain(option.item) if now.at_leisure and fetchable(option, now) else 0
    return most_first(Priority.WEAR, gain + AT_HAND / (1 + option.cost)) if gain else NEVER


def put_on(option: Option, now: Assessment) -> Rank:
    jewel, items = option.item, now.items
    assert jewel
    worn = sum(it.worn and it.category is jewel.category for it in now.situation.pack)
    room = worn < (RINGS if jewel.category is Category.RING else 1)
    if jewel.relic or (jewel.category is Category.AMULET and seeks_portal(now)):
        return Priority.HEED_AMULET if room and jewel.relic and seeks_portal(now) else NEVER
    if now.hero.place == Plane.ASTRAL and room and not items.cursed(jewel):
        helps = items.is_good(jewel) or items.does(jewel, CAUSES_CONFLICT)
        return Priority.HEED_AMULET + items.is_good(jewel) / 2 if helps else NEVER
    if _worth_trying_on(jewel, now) and room:
        return (
            Priority.HEED_AMULET
            if now.hero.place in (Plane.AIR, Plane.FIRE)
            else Priority.PUT_ON_OR_TAKE_OFF
        )
    if not (now.at_leisure and room) or items.cursed(jewel) or (jewel.name.enchantment or 0) < 0:
        return NEVER
    if items.is_good(jewel):
        return most_first(Priority.PUT_ON_OR_TAKE_OFF, items.does(jewel, REFLECTS))
    # Most amulets help, and one that is not cursed comes off again.
    hopeful = jewel.category is Category.AMULET and jewel.unidentified and jewel.name.blessing
    harmful = items.does(jewel, HARMS) or jewel.name.base in now.clues.strangling
    return Priority.USE_OR_TRY_ITEM if hopeful and not harmful else NEVER


def _worth_trying_on(jewel: Item, now: Assessment) -> bool:
    """Say whether to see that it lifts the hero, after which routes count on it."""
    untried = jewel.category is Category.RING and jewel.name.base not in now.clues.lifting
    if not (untried and now.items.lifts(jewel) and jewel.name.blessing) or now.items.cursed(jewel):
        return False
    return now.at_leisure or now.hero.place[0] == Branch.PLANES


def _stays_aloft(now: Assessment) -> bool:
    """Say whether to go on floating, since the next few steps may be over water or lava."""
    over_a_hole = now.level.terrain.item(now.hero.position) == Terrain.HOLE and not (
        now.diving and now.hero.place[0] == Branch.MAIN
    )
    if (
        not now.situation.on_solid_ground
        or over_a_hole
        or now.hero.place in (Plane.AIR, Plane.FIRE)
    ):
        return True
    row, column = now.hero.position
    around = now.level.terrain[
        max(row - SHORE, 0) : row + SHORE + 1, max(column - SHORE, 0) : column + SHORE + 1
    ]
    rests = now.recovering and not now.danger.godless
    return now.situation.floater is not None and Terrain.LIQUID.value in around and not rests


def take_off(option: Option, now: Assessment) -> Rank:
    item = option.item
    assert item
    if item.name.blessing == "cursed":
        return NEVER
    if item.category is Category.AMULET and now.hero.has(Condition.STRANGLED):
        return Priority.REMOVE_STRANGLING_AMULET
    if item.category is Category.TOOL and now.hero.has(Condition.BLIND):
        return NEVER if now.situation.fight.groping(now.hero.turn) else Priority.REMOVE_HINDRANCE
    if item.category is Category.AMULET and now.hero.place[0] == Branch.PLANES:
        spare = (it for it in now.situation.pack if it.category is item.category and not it.worn)
        wanted = (
            it.relic if seeks_portal(now) else now.items.is_good(it) and not now.items.cursed(it)
            for it in spare
        )
        return (
            Priority.HEED_AMULET if bool(item.relic) != seeks_portal(now) and any(wanted) else NEVER
        )
    if item.category is Category.AMULET and now.at_leisure and not now.items.is_good(item):
        spare = (it for it in now.situation.pack if it.category is item.category and not it.worn)
        if any(now.items.is_good(it) and not now.items.cursed(it) for it in spare):
            return Priority.PUT_ON_OR_TAKE_OFF
    if item.name.base in now.clues.lifting:
        return (
            NEVER
            if _stays_aloft(now)
            else Priority.HEED_AMULET
            if now.hero.place == Plane.ASTRAL
            else Priority.REMOVE_HINDRANCE
        )
    bad = item.name.base in now.clues.clumsy or now.items.does(item, HARMS)
    harmful = (
        now.at_leisure and bad and now.hero.place != Plane.ASTRAL and now.situation.on_solid_ground
    )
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
