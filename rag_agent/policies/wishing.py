"""Choose a wish: whatever the facts say gives the first thing that the hero lacks."""

from collections.abc import Iterable

from rag_agent.facts import catalogue
from rag_agent.facts.fact import Fact
from rag_agent.facts.facts import Evidence
from rag_agent.memory.situation import Situation
from rag_agent.observation.glyphs import SHUFFLED, Category
from rag_agent.observation.things import Item, item
from rag_agent.policies.beliefs.items import ItemBeliefs
from rag_agent.policies.goals import Goal

NEEDS = catalogue.RESISTS_MAGIC, catalogue.REFLECTS, catalogue.SAVES_LIFE  # the greatest first
_WORN = Category.ARMOR, Category.AMULET
SMALL_GAIN = 2  # points of armor, to which one more life is preferred
_SCROLLS = 2  # more are granted less often


def wish(situation: Situation, evidence: Evidence, items: ItemBeliefs, goal: Goal) -> str:
    """Give the words of a wish. With no facts it is for armor, and the game picks the piece."""
    at_castle = goal is Goal.CASTLE or situation.dungeon.castle
    wanted: list[tuple[Fact, tuple[Category, ...]]] = [(need, _WORN) for need in NEEDS]
    if at_castle:  # whose wand gives more wishes once it is recharged
        wanted.insert(2, (catalogue.CROSSES_WATER, (Category.RING,)))
        wanted.append((catalogue.UNCURSES, (Category.SCROLL,)))
        if not situation.clues.recharged:
            wanted.insert(0, (catalogue.RECHARGES, (Category.SCROLL,)))
    held = *situation.pack, *situation.clues.stowed.values()
    for need, groups in wanted:
        if not any(it.category in groups and items.does(it, need) for it in held):
            means = (
                it
                for it in _known(groups, evidence)
                if items.does(it, need) and _fits(it, situation.pack, items)
            )
            if best := max(means, key=lambda it: _protection(it, items), default=None):
                return _words(best)
    armor = (
        it
        for it in _known([Category.ARMOR], evidence)
        if it.slot and _fits(it, situation.pack, items)
    )
    best = max(armor, key=items.armor_gain, default=item(Category.ARMOR))
    spare = (
        it for it in _known([Category.AMULET], evidence) if items.does(it, catalogue.SAVES_LIFE)
    )
    if best.slot and items.armor_gain(best) > SMALL_GAIN:
        return _words(best)
    # Of the wands that end a fight, the dearest is taken to be the one that stops the Wizard.
    wands = (it for it in _known([Category.WAND], evidence) if items.does(it, catalogue.DISABLES))
    wand = max(wands, key=lambda it: items.value(it, catalogue.PRICE) or 0, default=None)
    return _words(wand if wand and at_castle else next(spare, best))


def _known(groups: Iterable[Category], evidence: Evidence) -> list[Item]:
    return [item(kind) for group in groups for kind in evidence.facts.kinds(group)]


def _words(thing: Item) -> str:
    count = f"{_SCROLLS} " * (thing.category is Category.SCROLL)
    return f"{count}blessed {'fixed +2 ' * (thing.category not in SHUFFLED)}{thing.text}"


def _protection(thing: Item, items: ItemBeliefs) -> float:
    return (items.value(thing, catalogue.ARMOR_CLASS) or 0) if thing.slot else 0


def _fits(thing: Item, pack: tuple[Item, ...], items: ItemBeliefs) -> bool:
    """Say whether it can be worn without giving up something that is needed, or is stuck."""
    if thing.slot and not items.armor_gain(thing):
        return False
    for held in pack if thing.category in _WORN else ():
        if (held.category, held.slot) == (thing.category, thing.slot):
            stays = held.worn and (items.cursed(held) or (not held.slot and items.is_good(held)))
            if stays or any(items.does(held, need) for need in NEEDS):
                return False
    return True
