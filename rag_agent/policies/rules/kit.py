"""What the things in the pack and on the floor are taken to be good for."""

from functools import cached_property

from rag_agent.facts.catalogue import (
    ARMOR_CLASS,
    BECOMES_ARTIFACT,
    DAMAGE,
    DIGS,
    HARMFUL_CORPSE,
    HARMS,
    IMPROVES,
    LAUNCHER,
    MISSILE_DAMAGE,
    NEVER_ROTS,
    NUTRITION,
    WOUNDS,
)
from rag_agent.facts.fact import Fact
from rag_agent.facts.facts import Evidence
from rag_agent.memory.situation import Situation
from rag_agent.observation.glyphs import Category, Slot
from rag_agent.observation.things import Item, worn_in
from rag_agent.policies.rules.urgency import LIKELY_ABOVE, likely

BASH = 1.5  # the mean damage of whatever is not made for melee
USUAL_WEAPON, OWN_WEAPON = 3.0, 4.5  # and of a weapon about which nothing is believed
ARTIFACT_BONUS = 5.0
# Without practice a weapon deals 2 points less, and hits less often.
PRACTICE = 2.0
RISKY = 0.2  # the chance of harm above which a piece is worn only if it can be taken off again
BARGAIN = 4  # nutrition for a gold piece
AMMUNITION = 4  # with fewer, a launcher is not worth holding
UNARMED_ROLE = "Monk"  # fights best with bare hands and no suit or shield
ARCHER_ROLE = "Ranger"  # starts with a launcher, the second of its weapons, and what it shoots


class Kit:
    def __init__(self, situation: Situation, evidence: Evidence) -> None:
        self._situation, self._evidence = situation, evidence
        self._pack, self._clues = situation.pack, situation.clues

    def believed(self, item: Item, question: Fact) -> float | None:
        return self._evidence.of_item(item, question, self._clues)

    def does(self, item: Item, question: Fact) -> bool:
        return likely(self._evidence.of_item(item, question, self._clues))

    def spent(self, item: Item) -> bool:
        empty = any(note.endswith(":0") for note in item.name.notes)
        return empty or (item.letter, item.name.base) in self._clues.spent

    def tried(self, item: Item) -> bool:
        return self._clues[item.name.base].used is not None

    def digs(self, item: Item) -> bool:
        if item.name.blessing == "cursed" and item.category is not Category.WAND:
            return False
        return item.name.base in self._clues.digging or self.does(item, DIGS)

    @cached_property
    def digger(self) -> Item | None:
        """One that does not run out."""
        tools = (it for it in self._pack if it.category in (Category.TOOL, Category.WEAPON))
        found = next(filter(self.digs, tools), None)
        weapon = self._situation.weapon
        welded = weapon and weapon.name.blessing == "cursed"
        return None if welded or self._situation.hero.polymorphed else found

    @cached_property
    def dippable(self) -> Item | None:
        weapon = self._situation.weapon
        if weapon and not is_artifact(weapon) and self.does(weapon, BECOMES_ARTIFACT):
            return weapon
        return None

    @property
    def hands_tied(self) -> bool:
        """A cursed weapon is stuck in both, or in one with a cursed shield on the other."""
        weapon = self._situation.weapon
        if weapon is None or not self.cursed(weapon):
            return False
        shield = worn_in(self._pack, Slot.SHIELD)
        return in_both_hands(weapon) or (shield is not None and self.cursed(shield))

    def keeps(self, food: Item) -> bool:
        return not food.is_corpse or self.does(food, NEVER_ROTS)

    @cached_property
    def meals(self) -> int:
        food = (it for it in self._pack if it.category is Category.FOOD)
        return sum(
            it.name.count for it in food if self.keeps(it) and not self.does(it, HARMFUL_CORPSE)
        )

    def shoots(self, launcher: Item, missile: Item) -> bool:
        fits = self._evidence.phrases(launcher.name.base, LAUNCHER)
        if fits is None:
            archer = self._situation.identity.role == ARCHER_ROLE
            return archer and launcher.letter == "b" and missile.letter in ("c", "d")
        return bool(
            fits
            and not self.believed(launcher, MISSILE_DAMAGE)
            and self.believed(missile, MISSILE_DAMAGE)
            and fits == self._evidence.phrases(missile.name.base, LAUNCHER)
        )

    def thrown_damage(self, item: Item) -> float:
        """By hand. With no belief, what comes in stacks is taken to be made for throwing."""
        damage = self.believed(item, MISSILE_DAMAGE)
        if damage is None:
            return USUAL_WEAPON if item.category is Category.WEAPON and item.name.count > 1 else 1
        launched = self._evidence.phrases(item.name.base, LAUNCHER)
        return min(damage, BASH) if launched else damage

    def hitting_power(self, weapon: Item) -> float:
        """The mean damage with this in hand."""
        name = weapon.name
        if self._situation.identity.role == ARCHER_ROLE:
            shots = sum(it.name.count for it in self._pack if self.shoots(weapon, it))
            if shots >= AMMUNITION:
                return 2 * OWN_WEAPON
        own = name.base == self._clues.first_weapon
        damage = self.believed(weapon, DAMAGE)
        if name.base in self._clues.bashing or (
            damage is None and (weapon.category is Category.TOOL or (name.count > 1 and not own))
        ):
            return BASH
        if damage is None:
            damage = OWN_WEAPON if own else USUAL_WEAPON
        elif damage <= BASH:
            return damage
        damage += (name.enchantment or 0) - name.erosion + ARTIFACT_BONUS * is_artifact(weapon)
        return damage + PRACTICE * own

    @property
    def striking_power(self) -> float:
        """The mean damage of the hero's blows."""
        weapon = self._situation.weapon
        if weapon is None:
            return OWN_WEAPON if self._situation.identity.role == UNARMED_ROLE else BASH
        return max(self.hitting_power(weapon) - PRACTICE / 2, BASH)

    def protection(self, piece: Item) -> float | None:
        base = self.believed(piece, ARMOR_CLASS)
        if base is None:
            return None
        base += (piece.name.enchantment or 0) - min(piece.name.erosion, base)
        return base + 2 * self.does(piece, IMPROVES)

    def armor_gain(self, piece: Item) -> float:
        """The points that wearing it would add. Nothing, if it is unwise or not known."""
        role, held = self._situation.identity.role, self._situation.weapon
        hampers = role == UNARMED_ROLE and piece.slot in (Slot.SUIT, Slot.SHIELD)
        if hampers or self.cursed(piece) or piece.name.base in self._clues.lifting:
            return 0
        harm = self.believed(piece, HARMS) or 0
        if harm > (LIKELY_ABOVE if piece.name.blessing else RISKY):
            return 0
        old, offered = worn_in(self._pack, piece.slot), self.protection(piece)
        if old is None:
            hands_full = piece.slot is Slot.SHIELD and held and in_both_hands(held)
            return 0 if hands_full else 1 if offered is None else max(offered, 0.5)
        worn = self.protection(old)
        if offered is None or worn is None or self.cursed(old) or offered < worn + 1:
            return 0
        return offered - worn

    def worth_its_price(self, ware: Item) -> bool:
        """As food."""
        if ware.category is not Category.FOOD or ware.name.form or self.does(ware, HARMFUL_CORPSE):
            return False
        nutrition = self.believed(ware, NUTRITION)
        return nutrition is None or nutrition * ware.name.count >= BARGAIN * (ware.price or 0)

    def wounds(self, wand: Item) -> bool:
        return wand.name.base in self._clues.wounding or self.does(wand, WOUNDS)

    def cursed(self, item: Item) -> bool:
        if item.name.blessing or item.letter:
            return item.name.blessing == "cursed"
        return (self._situation.hero.place, item.name.base) in self._clues.shunned


def in_both_hands(weapon: Item) -> bool:
    return "weapon in hands" in weapon.name.notes


def is_artifact(weapon: Item) -> bool:
    return bool(weapon.name.nickname) or weapon.name.base[:1].isupper()
