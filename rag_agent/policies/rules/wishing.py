"""Choose a wish: whatever the facts say gives the first thing that the hero lacks."""

from rag_agent.facts import catalogue
from rag_agent.observation.glyphs import Category
from rag_agent.observation.things import Item, item
from rag_agent.policies.rules.assessment import Assessment

NEEDS = catalogue.RESISTS_MAGIC, catalogue.REFLECTS, catalogue.SAVES_LIFE  # the greatest first
_WORN = Category.ARMOR, Category.AMULET


def wish(now: Assessment) -> str:
    """Give the words of a wish. With no facts it is for armor, and the game picks the piece."""
    known = [item(kind) for group in _WORN for kind in now.evidence.facts.kinds(group)]
    for need in NEEDS:
        if not any(now.items.does(it, need) for it in now.situation.pack):
            means = (it for it in known if now.items.does(it, need) and _fits(it, now))
            if best := max(means, key=lambda it: _protection(it, now), default=None):
                return _words(best)
    armor = (it for it in known if it.slot and _fits(it, now))
    return _words(max(armor, key=now.items.armor_gain, default=item(Category.ARMOR)))


def _words(thing: Item) -> str:
    return f"blessed {'' if thing.category is Category.AMULET else 'fixed +2 '}{thing.text}"


def _protection(thing: Item, now: Assessment) -> float:
    return (now.items.value(thing, catalogue.ARMOR_CLASS) or 0) if thing.slot else 0


def _fits(thing: Item, now: Assessment) -> bool:
    """Say whether it can be worn without giving up something that is needed, or is stuck."""
    items = now.items
    if thing.slot and not items.armor_gain(thing):
        return False
    for held in now.situation.pack:
        if (held.category, held.slot) == (thing.category, thing.slot):
            stays = held.worn and (items.cursed(held) or (not held.slot and items.is_good(held)))
            if stays or any(items.does(held, need) for need in NEEDS):
                return False
    return True
