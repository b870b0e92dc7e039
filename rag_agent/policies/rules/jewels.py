"""Rules for putting on rings and amulets, and for taking off whatever is worn."""

from rag_agent.facts.catalogue import CAUSES_CONFLICT, HARMS, REFLECTS, SAVES_LIFE
from rag_agent.observation.glyphs import Category, Terrain
from rag_agent.observation.hero import Branch, Condition, Plane
from rag_agent.observation.things import RINGS, Item
from rag_agent.policies.rules.assessment import Assessment
from rag_agent.policies.rules.priorities import NEVER, Priority, Rank, most_first
from rag_agent.skills.option import Option
from rag_agent.skills.walking import ALOFT

MOB = 5  # foes, who are worth setting against each other
SHORE = 2  # squares from water or lava, within which a floating hero stays up


def put_on(option: Option, now: Assessment) -> Rank:
    jewel, items = option.item, now.items
    assert jewel
    worn = sum(it.worn and it.category is jewel.category for it in now.situation.pack)
    if worn >= (RINGS if jewel.category is Category.RING else 1):
        return NEVER
    if jewel.relic or (jewel.category is Category.AMULET and _seeks_portal(now)):
        return Priority.MAKE_READY if jewel.relic and _seeks_portal(now) else NEVER
    if now.late and items.does(jewel, SAVES_LIFE):  # a curse does not spoil it
        return Priority.MAKE_READY
    if items.cursed(jewel) or (jewel.name.enchantment or 0) < 0:
        return NEVER
    if now.late and _cannot_wait(jewel, now):
        return Priority.MAKE_READY + items.is_good(jewel) / 2
    if not now.at_leisure:
        return NEVER
    if items.is_good(jewel):
        return most_first(Priority.PUT_ON_OR_TAKE_OFF, items.does(jewel, REFLECTS))
    if _may_lift(jewel, now):
        return Priority.PUT_ON_OR_TAKE_OFF
    # Most amulets help, and one that is not cursed comes off again.
    hopeful = jewel.category is Category.AMULET and jewel.unidentified and jewel.name.blessing
    harmful = items.does(jewel, HARMS) or jewel.name.base in now.clues.strangling
    return Priority.USE_OR_TRY_ITEM if hopeful and not harmful else NEVER


def take_off(option: Option, now: Assessment) -> Rank:
    item, astral = option.item, now.hero.place == Plane.ASTRAL
    assert item
    if item.name.blessing == "cursed":
        return NEVER
    if item.category is Category.AMULET:
        if now.hero.has(Condition.STRANGLED):
            return Priority.REMOVE_STRANGLING_AMULET
        if (change := _change_amulet(item, now)) != NEVER:
            return change
    if item.category is Category.TOOL and now.hero.has(Condition.BLIND):
        return NEVER if now.situation.fight.groping(now.hero.turn) else Priority.REMOVE_HINDRANCE
    if item.name.base in now.clues.lifting:
        if _stays_aloft(now):
            return NEVER
        return Priority.MAKE_READY if astral else Priority.REMOVE_HINDRANCE
    bad = item.name.base in now.clues.clumsy or now.items.does(item, HARMS)
    harmful = now.at_leisure and bad and now.situation.on_solid_ground and not astral
    return Priority.PUT_ON_OR_TAKE_OFF if harmful else NEVER


def _change_amulet(worn: Item, now: Assessment) -> Rank:
    items = now.items
    spare = [it for it in now.situation.pack if it.category is worn.category and not it.worn]
    if _seeks_portal(now):
        return Priority.MAKE_READY if not worn.relic and any(it.relic for it in spare) else NEVER
    if not (worn.relic or now.at_leisure) or items.is_good(worn):
        return NEVER
    if not any(items.is_good(it) and not items.cursed(it) for it in spare):
        return NEVER
    return Priority.MAKE_READY if worn.relic else Priority.PUT_ON_OR_TAKE_OFF


def _seeks_portal(now: Assessment) -> bool:
    """Say whether to wear the Amulet, which grows warm near a portal."""
    return now.hero.place[0] == Branch.PLANES and now.hero.place != Plane.ASTRAL


def _cannot_wait(jewel: Item, now: Assessment) -> bool:
    """Say whether it is worth a turn of a fight, for a hero on the way to the Amulet."""
    items, place = now.items, now.hero.place
    if items.does(jewel, CAUSES_CONFLICT):
        return place == Plane.ASTRAL or (now.danger.godless and len(now.danger.near) >= MOB)
    if place == Plane.ASTRAL:
        return items.is_good(jewel)
    return place in ALOFT and (jewel.name.base in now.clues.lifting or _may_lift(jewel, now))


def _may_lift(jewel: Item, now: Assessment) -> bool:
    """Say whether to see that it lifts the hero, after which routes count on it."""
    untried = jewel.name.base not in now.clues.lifting
    uncursed = jewel.name.blessing or jewel.name.base in now.clues.wished
    return untried and bool(uncursed) and now.items.lifts(jewel)


def _stays_aloft(now: Assessment) -> bool:
    """Say whether to go on floating, since the next few steps may be over water or lava."""
    terrain, (row, column) = now.level.terrain, now.hero.position
    over_a_hole = terrain.item(row, column) == Terrain.HOLE and not now.diving
    if not now.situation.on_solid_ground or over_a_hole or now.hero.place in ALOFT:
        return True
    if now.situation.floater is None or (now.recovering and not now.danger.godless):
        return False
    rows, columns = (slice(max(it - SHORE, 0), it + SHORE + 1) for it in (row, column))
    return Terrain.LIQUID.value in terrain[rows, columns]
