"""The features of the pack and of each item, which are kept until the pack or a clue changes."""

from collections import Counter

from rag_agent.facts import catalogue
from rag_agent.facts.fact import Fact
from rag_agent.facts.facts import Evidence
from rag_agent.memory.item_clues import NO_CLUE
from rag_agent.memory.situation import Situation
from rag_agent.observation.glyphs import Category, Slot
from rag_agent.observation.things import Item
from rag_agent.policies.beliefs.items import BASH, WORST_BLAST, ItemBeliefs, is_artifact
from rag_agent.policies.network.scales import Layout, linear, logarithmic
from rag_agent.policies.network.things import OF_ITEM, Things

PACK = Layout(flags=15, amounts=9)
_CATEGORIES, _SLOTS = tuple(Category), tuple(Slot)
_AFFLICTIONS = "stoning", "sliming", "sickness", "lycanthropy"
_ARMS = Category.WEAPON, Category.TOOL, Category.STONE


def pack_state(situation: Situation) -> tuple[object, ...]:
    """Give all that a `PackView` depends on, in a form that is quick to compare."""
    hero, clues, attributes = situation.hero, situation.clues, situation.attributes
    return (
        *(situation.pack, hero.place, hero.polymorphed, hero.hit_points > WORST_BLAST),
        *(attributes.identity, attributes.idle_uses.total(), len(situation.fight.people)),
        [*clues.values()],
        [len(it) for it in vars(clues).values() if isinstance(it, set | dict)],
    )


class PackView:
    """What the network is told of items, for as long as `pack_state` stays the same.

    `evidence` is its own log of what it has read, which each decision adds to its own.
    """

    def __init__(
        self, situation: Situation, evidence: Evidence, things: Things, readied: tuple[str, str]
    ) -> None:
        self.state, self.evidence, self.things = pack_state(situation), evidence, things
        self.items = items = ItemBeliefs(situation, evidence, readied)
        self._situation, self._clues, pack = situation, situation.clues, situation.pack
        self._numbers: dict[int, tuple[int, Item]] = {}  # by `id`, which the item keeps its own
        self._held, self._classes = Counter[str](), Counter[Category]()
        for item in pack:
            self._held[item.name.base] += item.name.count
            self._classes[item.category] += item.name.count
        self._worn = Counter(it.slot or it.category for it in pack if it.worn)
        self._tools = [it for it in pack if it.category is Category.TOOL]
        self._in_hand = items.wielded_damage(items.weapon) if items.weapon else BASH
        self.features = self._of_pack()

    def number(self, item: Item) -> int:
        """Give the item's row in `things`."""
        if known := self._numbers.get(id(item)):
            return known[0]
        name, clue, found = item.name.base, self._clues[item.name.base], self._found(item)
        narrowed = item.unidentified and clue is not NO_CLUE and (clue, len(self._clues.carried))
        key = item.text, bool(item.letter), found, narrowed, self._situation.identity
        number = self.things.read(
            key, name, self.evidence, lambda own: self._read(item, found, own)
        )
        number = self.things.in_context(number, self._context(item))
        self._numbers[id(item)] = number, item
        return number

    def _of_pack(self) -> list[float]:
        items, pack, weapon = self.items, self._situation.pack, self.items.weapon
        stuck = [it for it in pack if it.worn and it.name.blessing == "cursed"]
        missiles = (it for it in items.throwable if items.thrown_damage(it) > BASH)
        return [
            *(weapon is None, bool(weapon and items.cursed(weapon)), items.hands_tied),
            *(bool(weapon and is_artifact(weapon)), items.digger is not None),
            *(weapon is not None and weapon is items.digger, items.dippable is not None),
            *(items.floater is not None, items.meals > 0, bool(self._worn[Slot.SHIELD])),
            any(it.for_sale for it in pack),
            sum(it.unidentified for it in pack) > 1,
            any(
                it.name.base in self._clues.lifting or it.category is Category.TOOL for it in stuck
            ),
            any(items.does(it, catalogue.CURES) for it in self._tools),
            bool(items.throwable),
            # Amounts.
            *(linear(len(pack), 40, 52), linear(items.meals, 0, 12)),
            *(linear(items.provisions, 0, 2400), linear(items.blow_damage(), 0, 18)),
            logarithmic(sum(it.name.count for it in items.throwable), 70),
            *(
                linear(sum(it.name.count for it in missiles), 0, 24),
                linear(len(items.throwable), 0, 12),
            ),
            linear(self._classes[Category.POTION], 0, 12),
            linear(sum(it.category is Category.RING and it.unidentified for it in pack), 0, 6),
        ]

    def _found(self, item: Item) -> tuple[bool, ...]:
        """Give what the hero has found out about an item in this game."""
        name, clues, items = item.name.base, self._clues, self.items
        clue = clues[name]
        return (
            *(clue.used is not None, clue.engraved is not None, name in clues.digging),
            *(name in clues.wounding, name in clues.lifting, name in clues.sickening),
            *(name in clues.wholesome, name in clues.thrown, name == clues.first_weapon),
            *(name in clues.clumsy or name in clues.strangling, name in clues.two_handed),
            *(name in clues.prizes, name in clues.musical, name in clues.granting),
            *(name in clues.wished, name in clues.bashing, name in clues.bags),
            *(items.spent(item), items.cursed(item), items.does_nothing(item)),
            bool(item.name.form) and items.has_bad_namesake(name),
        )

    def _read(
        self, item: Item, found: tuple[bool, ...], evidence: Evidence
    ) -> tuple[dict[Fact, float | None], list[float]]:
        name, category = item.name, item.category
        items = ItemBeliefs(self._situation, evidence, self.items.readied)
        asked, food = OF_ITEM.get(category, ()), category is Category.FOOD
        usable = asked and not item.unidentified and not item.slot and category not in _ARMS[::2]
        cures = (usable and evidence.phrases(name.base, catalogue.REMEDIES)) or ()
        seen = [
            *[category is it for it in _CATEGORIES],
            *[item.slot is slot for slot in _SLOTS],
            *[affliction in cures for affliction in _AFFLICTIONS],
            *found,
            *(bool(name.blessing), name.blessing == "blessed", (name.enchantment or 0) / 3),
            *(name.count > 1, logarithmic(name.count - 1, 20), name.erosion / 3),
            *(bool(item.letter), item.is_corpse, bool(name.form), item.worn, item.wielded),
            *(item.quivered, item.for_sale, item.unidentified, is_artifact(item)),
            *(item.relic is not None, item.lit, "poisoned " in item.text),
            *(
                food and items.stays_fresh(item),
                food and item.for_sale and items.is_cheap_meal(item),
            ),
            food and bool(name.form) and items.is_cannibalism(name.base),
            category is Category.WEAPON and items.promising(item),
            category in _ARMS[::2] and items.thrown_damage(item) > BASH,
        ]
        return {fact: items.value(item, fact) for fact in asked}, seen

    def _context(self, item: Item) -> tuple[float, ...]:
        """Compare an item with what the hero wears, wields and carries."""
        items, category, name = self.items, item.category, item.name.base
        armor = items.armor_gain(item) if item.slot and not item.worn else 0
        gain = thrown = fits = 0.0
        if category in _ARMS:
            gain, thrown = items.wielded_damage(item) - self._in_hand, items.thrown_damage(item)
            fits = bool(items.weapon and items.shoots(items.weapon, item))
        spare = self._held[name] > (item.name.count if item.letter else 0)
        if category is Category.TOOL and not item.letter:
            uses = [it for it in OF_ITEM[category][1:] if items.does(item, it)]
            spare = spare or any(items.does(it, use) for it in self._tools for use in uses)
        return (
            *(armor > 0, min(armor, 6) / 2, gain > 0, max(min(2 * gain, 2), -1)),
            *(linear(gain, 0, 8), thrown / 4, fits, item is items.digger, spare),
            *(self._held[name] > 1, min(self._worn[item.slot or category], 2)),
            (self._situation.hero.place, name) in self._clues.dropped,
            *(items.may_blast(item), name in self._clues.stowed),
        )
