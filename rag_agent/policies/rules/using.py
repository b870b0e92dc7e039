"""Rules for using potions, scrolls, wands, tools and spells, and for finding out what they do."""

from rag_agent.facts import catalogue
from rag_agent.facts.fact import Fact
from rag_agent.observation.glyphs import Category, Terrain
from rag_agent.observation.hero import Branch, Condition, Hunger, Plane
from rag_agent.observation.relics import CANDLES, Relic
from rag_agent.observation.things import Attitude, Item
from rag_agent.policies.beliefs.items import likely, unlikely
from rag_agent.policies.beliefs.ways import LONGEST_WALK
from rag_agent.policies.goals import Goal
from rag_agent.policies.rules.assessment import Assessment
from rag_agent.policies.rules.plan import REST_BELOW
from rag_agent.policies.rules.priorities import NEVER, Priority, Rank, least_first, most_first
from rag_agent.policies.rules.shooting import RELIABLE, cast_at, last_ditch, zap_at
from rag_agent.policies.rules.surviving import cornered, must_vanish, needs_healing
from rag_agent.policies.rules.winning import needs_uncursing
from rag_agent.skills.option import Option

WALLED_IN_AFTER = 600  # turns with no new square
MAPS_BELOW = 8  # the depth; above it, exploring is safe enough and brings experience
STURDY = 30  # hit points, with which an experiment that goes wrong can be survived
RETRY_CURE = 10  # turns after a tool had nothing to cure
USUAL_HEALING = 25  # hit points, which are no gain against foes that take more in a turn
BLIND_LUCK = 0.1  # the chance that an item about which nothing is known does what is hoped
_CURABLE = Condition.IMPAIRED | Condition.FOOD_POISONED | Condition.ILL


def quaff(option: Option, now: Assessment) -> Rank:
    potion = option.item
    assert potion
    if potion.for_sale:
        return NEVER
    heals = now.items.value(potion, catalogue.HEALS)
    if likely(heals):
        return Priority.QUAFF_HEALING if needs_healing(now) else NEVER
    stack = potion.unidentified and _several(potion, now)  # trying one shows what the rest are
    if _improves(potion, now) or (stack and _safe_to_try(potion, now)):
        return Priority.USE_OR_TRY_ITEM
    if heals is None and not potion.unidentified:  # a hero does not set out with harmful potions
        return Priority.QUAFF_POSSIBLE_HEALING if needs_healing(now) else NEVER
    return _gamble(potion, catalogue.HEALS, now)


def read(option: Option, now: Assessment) -> Rank:
    scroll, items = option.item, now.items
    assert scroll
    if scroll.category is Category.SPELLBOOK or scroll.for_sale or now.hero.has(Condition.BLIND):
        return NEVER
    if now.late and items.does(scroll, catalogue.UNCURSES):
        able = not (now.danger.beside or now.hero.has(Condition.IMPAIRED) or items.cursed(scroll))
        return (
            Priority.CURE_AILMENT if able and needs_uncursing(now, scroll.name.count > 1) else NEVER
        )
    if (
        now.clues.granting
        and not now.clues.recharged
        and now.at_leisure
        and items.does(scroll, catalogue.RECHARGES)
    ):
        wands = (it for it in now.situation.pack if it.name.base in now.clues.granting)
        empty = any(map(items.spent, wands)) and not items.cursed(scroll)
        return Priority.USE_OR_TRY_ITEM if empty else NEVER
    if items.does(scroll, catalogue.TELEPORTS):
        if _may_teleport(now) and must_vanish(now):
            return Priority.VANISH
        walled_in = now.stuck_for > WALLED_IN_AFTER and not now.arrived
        return Priority.LEAVE_BY_ANY_MEANS if walled_in and _may_teleport(now) else NEVER
    if _improves(scroll, now):
        return Priority.USE_OR_TRY_ITEM
    if now.at_leisure and items.does(scroll, catalogue.IDENTIFIES):
        unknown = any(it.unidentified and it is not scroll for it in now.situation.pack)
        return Priority.USE_OR_TRY_ITEM if unknown else NEVER
    if now.at_leisure and items.does(scroll, catalogue.MAPS):
        lost = now.hurried and now.hero.depth > MAPS_BELOW and not items.digger
        return Priority.READ_MAP if lost and not now.level.mapped else NEVER
    # The commonest scrolls are harmless, and so are most blessed ones. Some would spoil Sokoban.
    promising = _several(scroll, now) or scroll.name.blessing == "blessed"
    promising = promising or unlikely(items.value(scroll, catalogue.HARMS))
    if (
        scroll.unidentified
        and promising
        and _safe_to_try(scroll, now)
        and now.hero.place[0] != Branch.SOKOBAN
    ):
        return Priority.USE_OR_TRY_ITEM
    return _gamble(scroll, catalogue.TELEPORTS, now) if _may_teleport(now) else NEVER


def apply(option: Option, now: Assessment) -> Rank:
    tool, items, hero = option.item, now.items, now.hero
    assert tool
    if tool.relic:
        return (
            Priority.USE_OR_TRY_ITEM
            if tool.lit and hero.position != now.level.vibrating and now.at_leisure
            else NEVER
        )
    if now.clues.relics and items.does(tool, catalogue.FITS_CANDELABRUM):
        room = any(
            it.relic is Relic.CANDELABRUM and it.candles < CANDLES for it in now.situation.pack
        )
        return Priority.USE_OR_TRY_ITEM if room and now.at_leisure else NEVER
    routine = now.late and (tool is items.digger or items.does(tool, catalogue.HOLDS_ITEMS))
    if routine and not items.tried(tool):  # skills use it by themselves, once it is seen to work
        return NEVER if now.danger.beside else Priority.CURE_AILMENT
    attributes = now.situation.attributes
    if hero.has(_CURABLE) or (
        attributes.drained and now.at_leisure and items.does(tool, catalogue.CURES)
    ):
        futile = hero.turn - attributes.in_vain_on < RETRY_CURE and not hero.has(Condition.DYING)
        works = items.does(tool, catalogue.CURES) and not items.does_nothing(tool)
        if futile or not works or items.cursed(tool):
            return NEVER
        ill = hero.has(Condition.FOOD_POISONED | Condition.ILL)
        if ill:
            return Priority.CURE_FATAL_ILLNESS
        muddled = hero.has(Condition.DIZZY | Condition.HALLUCINATING) or (
            hero.place == Plane.ASTRAL and hero.has(Condition.BLIND)
        )
        return Priority.CLEAR_HEAD if muddled else Priority.CURE_AILMENT
    unknown = items.value(tool, catalogue.DIGS) is None and not items.tried(tool)
    return Priority.USE_OR_TRY_ITEM if unknown and now.at_leisure and not now.in_shop else NEVER


def zap(option: Option, now: Assessment) -> Rank:
    wand = option.item
    assert wand
    if option.monster:
        return zap_at(option.monster, wand, now)
    if now.items.spent(wand):
        return NEVER
    if now.items.does(wand, catalogue.TELEPORTS):
        return Priority.VANISH if _may_teleport(now) and must_vanish(now) else NEVER
    if now.at_leisure and now.items.grants_wishes(wand):
        return Priority.USE_OR_TRY_ITEM
    return Priority.USE_OR_TRY_ITEM if _improves(wand, now) and not now.items.tried(wand) else NEVER


def cast(option: Option, now: Assessment) -> Rank:
    spell = option.spell
    assert spell
    if spell.failure > RELIABLE or not now.can_use_hands:
        return NEVER
    if option.monster:
        return cast_at(option.monster, spell, now)
    if not now.recovering or now.hero.health > REST_BELOW or now.hero.hunger >= Hunger.FAINTING:
        return NEVER
    heals = now.evidence.value(catalogue.spell_page(spell.name), catalogue.HEALS)
    hopeful = spell.school == "healing" if heals is None else likely(heals)
    priority = Priority.CAST_HEALING_IN_DANGER if needs_healing(now) else Priority.CAST_HEALING
    return least_first(priority, spell.energy) if hopeful else NEVER


def engrave_with(option: Option, now: Assessment) -> Rank:
    wand = option.item
    assert wand
    untested = wand.unidentified and now.clues[wand.name.base].engraved is None
    ready = untested and now.at_leisure and now.healthy and not now.in_shop
    plain = ready and now.level.terrain.item(now.hero.position) in (Terrain.FLOOR, Terrain.CORRIDOR)
    return Priority.USE_OR_TRY_ITEM if plain else NEVER


def lay_on_altar(option: Option, now: Assessment) -> Rank:
    ready = now.goal is Goal.IDENTIFY and now.at_leisure and option.cost < LONGEST_WALK
    return Priority.TEST_ON_ALTAR if ready else NEVER


def _several(item: Item, now: Assessment) -> bool:
    return sum(it.name.count for it in now.situation.pack if it.name.base == item.name.base) > 1


def _may_teleport(now: Assessment) -> bool:
    barred = (
        now.hero.place[0] in (Branch.SOKOBAN, Branch.PLANES) or now.plan.leg.goal is Goal.CASTLE
    )
    barred = barred or (now.late and not last_ditch(now))
    return not (barred or now.level.no_teleport)


def _improves(item: Item, now: Assessment) -> bool:
    ready = now.at_leisure and not now.items.cursed(item)
    return ready and now.items.does(item, catalogue.IMPROVES)


def _safe_to_try(item: Item, now: Assessment) -> bool:
    alone = all(it.attitude is Attitude.TAME for it in now.situation.monsters)
    quiet = now.at_leisure and alone and not (now.in_shop or now.late)
    if not (quiet and now.healthy and now.hero.hit_points >= STURDY) or now.items.tried(item):
        return False
    return not (now.items.cursed(item) or now.items.does(item, catalogue.HARMS))


def _gamble(item: Item, hope: Fact, now: Assessment) -> Rank:
    """Rank an item as a last resort, by the chance that it does what is hoped."""
    if now.hero.has(Condition.DIZZY):
        return NEVER
    if not (now.danger.doomed and cornered(now)) or (chance := now.items.value(item, hope)) == 0:
        return NEVER
    if hope is catalogue.HEALS and now.danger.rate > USUAL_HEALING:
        return NEVER
    return most_first(Priority.USE_UNKNOWN_ITEM, chance or BLIND_LUCK)
