"""Judge what items are good for, from their facts and from what they were seen to do."""

from functools import cached_property

from rag_agent.facts import catalogue
from rag_agent.facts.fact import Fact
from rag_agent.facts.facts import Evidence
from rag_agent.memory.situation import Situation
from rag_agent.observation.glyphs import Category, Slot
from rag_agent.observation.things import Item, worn_in, worn_over

LIKELY_ABOVE, UNLIKELY_BELOW = 0.6, 0.4  # a chance between these changes no habit
GRAVE_RISK = 0.15  # the most chance that is taken of a harm that kills outright
BASH = 1.5  # the mean damage of whatever is not made for melee
USUAL_WEAPON, OWN_WEAPON = 3.0, 4.5  # and of a weapon about which nothing is believed
ARTIFACT_BONUS = 5.0
MOST_IDLE_USES = 10  # in a row. A true cure fails about one time in three
WORST_BLAST = 40  # the most damage that any artifact does to a hero who may not touch it
PRACTICE = 2.0  # without practice a weapon deals 2 points less, and hits less often
RISKY = 0.2  # the chance of harm above which a piece is worn only if it can be taken off again
VITAL_POWER, OTHER_POWER = 6, 2  # the points of armor that a piece's magic is worth
BARGAIN = 4  # nutrition for a gold piece
USUAL_MEAL = 400  # nutrition
RESERVE = 10  # missiles, kept for what cannot be reached in any other way
AMMUNITION = 4  # with fewer, a launcher is not worth holding
UNARMED_ROLE = "Monk"  # fights best with bare hands and no suit or shield
CANNIBAL_ROLES = ("Caveman", "Cavewoman")  # who may eat their own kind
ARCHER_ROLE = "Ranger"  # fights best with a launcher


class ItemBeliefs:
    """What the hero believes of the items in the pack and on the floor, at one decision."""

    def __init__(self, situation: Situation, evidence: Evidence, readied: tuple[str, str]) -> None:
        self._situation, self._evidence, self.readied = situation, evidence, readied
        self._pack, self._clues, self.weapon = situation.pack, situation.clues, situation.weapon
        self._role = situation.identity.role

    def value(self, item: Item, fact: Fact) -> float | None:
        return self._evidence.of_item(item, fact, self._clues)

    def does(self, item: Item, fact: Fact) -> bool:
        return likely(self._evidence.of_item(item, fact, self._clues))

    def is_good(self, jewel: Item) -> bool:
        return jewel.name.base in self._clues.prizes or self.does(jewel, catalogue.IMPROVES)

    def worn_that(self, fact: Fact) -> bool:
        return any(it.worn and self.does(it, fact) for it in self._pack)

    def plays_tunes(self, tool: Item) -> bool:
        return tool.name.base in self._clues.musical or self.does(tool, catalogue.PLAYS_TUNES)

    def spent(self, item: Item) -> bool:
        empty = any(note.endswith(":0") for note in item.name.notes)
        return empty or (item.letter, item.name.base) in self._clues.empty_wands

    def does_nothing(self, tool: Item) -> bool:
        """Say whether it has so often left the hero as it was that what is said of it is false."""
        return self._situation.attributes.idle_uses[tool.name.base] >= MOST_IDLE_USES

    def tried(self, item: Item) -> bool:
        return self._clues[item.name.base].used is not None

    def cursed(self, item: Item) -> bool:
        if item.name.blessing or item.letter:
            return item.name.blessing == "cursed"
        return (self._situation.hero.place, item.name.base) in self._clues.pet_avoided

    def may_blast(self, item: Item) -> bool:
        """Say whether it is an artifact that could kill at a touch, or is not worth a blast."""
        sturdy = self._situation.hero.hit_points > WORST_BLAST
        return is_artifact(item) and not (sturdy and item.category is Category.WEAPON)

    def wounds(self, wand: Item) -> bool:
        return wand.name.base in self._clues.wounding or self.does(wand, catalogue.WOUNDS)

    def digs(self, item: Item) -> bool:
        if item.name.blessing == "cursed" and item.category is not Category.WAND:
            return False
        return item.name.base in self._clues.digging or self.does(item, catalogue.DIGS)

    @cached_property
    def digger(self) -> Item | None:
        """The digging tool in the pack, if the hero can wield it. A wand would run out."""
        if self._situation.hero.polymorphed or (self.weapon and self.cursed(self.weapon)):
            return None
        tools = (it for it in self._pack if it.category in (Category.TOOL, Category.WEAPON))
        diggers = filter(self.digs, tools)
        return min(diggers, key=lambda it: it.name.base in self._clues.two_handed, default=None)

    def lifts(self, item: Item) -> bool:
        """Say whether wearing it makes the hero float."""
        ring = item.category is Category.RING and self.does(item, catalogue.CROSSES_WATER)
        return ring or item.name.base in self._clues.lifting

    @cached_property
    def floater(self) -> Item | None:
        return next(filter(self.lifts, self._pack), None)

    def grants_wishes(self, wand: Item) -> bool:
        return wand.name.base in self._clues.granting or self.does(wand, catalogue.GRANTS_WISHES)

    @cached_property
    def dippable(self) -> Item | None:
        """The wielded weapon, if a fountain may make it an artifact for this hero."""
        return self.weapon if self.weapon and self.promising(self.weapon) else None

    def promising(self, weapon: Item) -> bool:
        """Say whether a fountain may make it an artifact for this hero."""
        if is_artifact(weapon) or not self.does(weapon, catalogue.BECOMES_ARTIFACT):
            return False
        rewarded = self._evidence.phrases(weapon.name.base, catalogue.ARTIFACT_ALIGNMENT)
        own = ("lawful",) if self._situation.hero.lawful else ("neutral", "chaotic")
        return not rewarded or any(it in rewarded for it in own)

    @property
    def hands_tied(self) -> bool:
        """Whether a cursed weapon is stuck in both hands, or in one beside a cursed shield."""
        if self.weapon is None or not self.cursed(self.weapon):
            return False
        shield = worn_in(self._pack, Slot.SHIELD)
        return _in_both_hands(self.weapon) or (shield is not None and self.cursed(shield))

    def stays_fresh(self, food: Item) -> bool:
        return not food.is_corpse or self.does(food, catalogue.NEVER_ROTS)

    def is_cannibalism(self, species: str) -> bool:
        """Say whether it is of the hero's race: with no facts, if it bears that race's name."""
        race, kin = self._situation.identity.race, self._evidence.phrases(species, catalogue.RACE)
        related = bool(race) and species.startswith(race[:4]) if kin is None else race in kin
        return related and self._role not in CANNIBAL_ROLES

    def has_bad_namesake(self, species: str) -> bool:
        """Say whether it was seen as a person, or is named like one whose corpse did harm."""
        alike = (it in species or species in it for it in self._clues.sickening)
        return species in self._situation.fight.people or any(alike)

    def tin_is_safe(self, species: str) -> bool:
        """Say whether a tin that smells of this is safe. Tinning takes away the lesser harms."""
        deadly = feared(self._evidence.value(species, catalogue.DEADLY_CORPSE))
        return not (deadly or self.is_cannibalism(species))

    @cached_property
    def _meals(self) -> list[Item]:
        food = (it for it in self._pack if it.category is Category.FOOD and self.stays_fresh(it))
        safe = (it for it in food if not self.does(it, catalogue.HARMFUL_CORPSE))
        return [it for it in safe if not self.is_remedy(it)]

    @cached_property
    def meals(self) -> int:
        return sum(it.name.count for it in self._meals)

    @cached_property
    def throwable(self) -> list[Item]:
        """The weapons and stones in the pack, but for the one in hand."""
        kinds = Category.WEAPON, Category.STONE
        return [it for it in self._pack if it.category in kinds and not it.wielded]

    def is_remedy(self, item: Item) -> bool:
        return not item.unidentified and bool(
            self._evidence.phrases(item.name.base, catalogue.REMEDIES)
        )

    @cached_property
    def provisions(self) -> float:
        """The nutrition of the meals in the pack."""
        food = ((it, self.value(it, catalogue.NUTRITION)) for it in self._meals)
        return sum(it.name.count * (USUAL_MEAL if size is None else size) for it, size in food)

    def is_cheap_meal(self, ware: Item) -> bool:
        prepared = ware.category is Category.FOOD and not ware.name.form
        if not prepared or self.does(ware, catalogue.HARMFUL_CORPSE):
            return False
        nutrition = self.value(ware, catalogue.NUTRITION)
        return nutrition is None or nutrition * ware.name.count >= BARGAIN * (ware.price or 0)

    def shoots(self, launcher: Item, missile: Item) -> bool:
        """Say whether one fires the other. With no facts, an archer trusts what it set out with."""
        fits = self._evidence.phrases(launcher.name.base, catalogue.LAUNCHER)
        if fits is None:
            pair = launcher.name.base, missile.name.base
            return self._role == ARCHER_ROLE and pair == self.readied
        return bool(
            fits
            and not self.value(launcher, catalogue.MISSILE_DAMAGE)
            and self.value(missile, catalogue.MISSILE_DAMAGE)
            and fits == self._evidence.phrases(missile.name.base, catalogue.LAUNCHER)
        )

    def thrown_damage(self, item: Item) -> float:
        """Give the mean damage by hand. With no facts, a stack is taken to be made for throwing."""
        damage = self.value(item, catalogue.MISSILE_DAMAGE)
        if damage is None:
            return USUAL_WEAPON if item.category is Category.WEAPON and item.name.count > 1 else 1
        launched = self._evidence.phrases(item.name.base, catalogue.LAUNCHER)
        return min(damage, BASH) if launched else damage

    def wielded_damage(self, weapon: Item) -> float:
        """Give the mean damage that the hero would deal with this in hand."""
        name = weapon.name
        if self._role == ARCHER_ROLE:
            shots = sum(it.name.count for it in self._pack if self.shoots(weapon, it))
            if shots >= AMMUNITION:
                return 2 * OWN_WEAPON
        own = name.base == self._clues.first_weapon
        damage = self.value(weapon, catalogue.DAMAGE)
        unwieldy = weapon.category is Category.TOOL or (name.count > 1 and not own)
        if name.base in self._clues.bashing or (damage is None and unwieldy):
            return BASH
        if damage is None:
            damage = OWN_WEAPON if own else USUAL_WEAPON
        elif damage <= BASH:
            return damage
        damage += (name.enchantment or 0) - name.erosion + ARTIFACT_BONUS * is_artifact(weapon)
        return damage + PRACTICE * own

    def blow_damage(self) -> float:
        """Give the mean damage of the hero's blows as things stand."""
        if self.weapon is None:
            return OWN_WEAPON if self._role == UNARMED_ROLE else BASH
        return max(self.wielded_damage(self.weapon) - PRACTICE / 2, BASH)

    def armor_gain(self, piece: Item) -> float:
        """Give the points that wearing it would add, or 0 if that is unwise or not known."""
        hampers = self._role == UNARMED_ROLE and piece.slot in (Slot.SUIT, Slot.SHIELD)
        if (
            hampers
            or self.cursed(piece)
            or piece.name.base in self._clues.lifting | self._clues.clumsy
        ):
            return 0
        if any(map(self.cursed, worn_over(self._pack, piece.slot))):
            return 0
        harm = self.value(piece, catalogue.HARMS) or 0
        if harm > (LIKELY_ABOVE if piece.name.blessing else RISKY):
            return 0
        old, offered = worn_in(self._pack, piece.slot), self._protection(piece)
        if old is None:
            hands_full = piece.slot is Slot.SHIELD and self.weapon and _in_both_hands(self.weapon)
            return 0 if hands_full else 1 if offered is None else max(offered, 0.5)
        worn = self._protection(old)
        if offered is None or worn is None or self.cursed(old) or offered < worn + 1:
            return 0
        return offered - worn

    def _protection(self, piece: Item) -> float | None:
        base = self.value(piece, catalogue.ARMOR_CLASS)
        if base is None:
            return None
        base += (piece.name.enchantment or 0) - min(piece.name.erosion, base)
        vital = self.does(piece, catalogue.REFLECTS) or self.does(piece, catalogue.RESISTS_MAGIC)
        return base + (VITAL_POWER if vital else OTHER_POWER * self.does(piece, catalogue.IMPROVES))


def likely(chance: float | None) -> bool:
    return chance is not None and chance > LIKELY_ABOVE


def unlikely(chance: float | None) -> bool:
    return chance is not None and chance < UNLIKELY_BELOW


def feared(chance: float | None) -> bool:
    """Say whether a harm that kills outright is likely enough to be avoided."""
    return chance is not None and chance > GRAVE_RISK


def readied(pack: tuple[Item, ...]) -> tuple[str, str]:
    """Name what the pack marks as the alternate weapon and as being in the quiver."""
    alternate = (it.name.base for it in pack if "(alternate weapon" in it.text)
    return next(alternate, ""), next((it.name.base for it in pack if it.quivered), "")


def is_artifact(item: Item) -> bool:
    """Say whether it has a name of its own."""
    titled = item.category is Category.WEAPON and item.name.base[:1].isupper()
    return titled or bool(item.name.nickname)


def _in_both_hands(weapon: Item) -> bool:
    return "weapon in hands" in weapon.name.notes
