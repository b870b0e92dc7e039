"""What the hero has observed of items, such as prices and effects. It identifies nothing."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from rag_agent.observation.dialogue import Reply
from rag_agent.observation.glyphs import Slot
from rag_agent.observation.hero import Condition, Hero, Place
from rag_agent.observation.relics import Relic
from rag_agent.observation.things import Item, item, relics_in
from rag_agent.observation.view import Observation

QUOTES_KEPT = 3

_ASKED = re.compile(
    r"What do you want to (drink|read|write with|zap|use or apply|drop|throw|wield)\?"
)
_PART_DROPPED = re.compile(r"d\d+(.)")
_AVOIDED = re.compile(r"reluctantly over (.+?)\.(?:  |$)")
_WOUNDED = re.compile(r"You (?:kill|destroy) | hits the ")
_MEAL = re.compile(r"There (?:is|are) (.+) here; eat ")
_PET_MEAL = re.compile(r" eats (an? [\w -]+? corpse)\.")
_BAD_MEAL = re.compile(
    r"must have been poisonous!(?!  You seem unaffected)|You cannibal|stomach acid|was a bad idea"
    r"|You feel feverish|Great stuff|You (?:reel|stagger)"
)
_FUMBLE = re.compile(r"You (?:trip over|flounder|stumble\.|slip and nearly)")
_WISH = re.compile(r"blessed [^\r]+\r")
_GRANTED = re.compile(r"do you wish\?.*? [a-zA-Z] - (.+?)\.(?:  |$)")
_ON_ALTAR = re.compile(r"flash as .+ the altar|lands? on the altar")


class Quote(NamedTuple):
    """A shop's price for one item, with the traits of the hero that affect it."""

    price: int
    charisma: int
    overcharged: bool  # a novice Tourist pays more


class Clue(NamedTuple):
    """What has been observed that may help to identify one kind of item."""

    quotes: tuple[Quote, ...] = ()
    engraved: str | None = None  # what the game said when the hero engraved with it
    used: str | None = None  # what it said when it was quaffed, read, zapped or applied
    cursed: bool | None = None  # as an altar or the pet showed for one such item


NO_CLUE = Clue()


class ItemClues(dict[str, Clue]):
    """Maps an item's name or appearance to its `Clue`, and lists items by their seen effects."""

    def __init__(self, pack: tuple[Item, ...]) -> None:
        super().__init__()
        self.carried = {it.name.base for it in pack}  # the names of all that was ever in the pack
        # The weapon in which a role is trained is the first thing that it is given.
        self.first_weapon = next(
            (it.name.base for it in pack if it.wielded and it.letter == "a"), ""
        )
        self.relics = set(relics_in(pack))  # all that were ever held
        self.named: set[Relic] = set()  # by the hero, so that one without the name is false
        self.lifting: set[str] = set()  # what made the hero float
        self.bashing: set[str] = set()  # weapons that are not made for melee
        self.strangling: set[str] = set()  # amulets
        self.digging: set[str] = set()
        self.wounding: set[str] = set()  # wands that hit a monster
        self.sickening: set[str] = set()  # species whose corpse did harm
        self.wholesome: set[str] = set()  # and those that the hero or its pet ate with no harm
        self.clumsy: set[str] = set()  # gloves or boots in which the hero began to stumble
        self._last_worn = ""
        self.wished: dict[str, str] = {}  # the kind that was wished for or forgotten, by its look
        self.granting: set[str] = set()  # wands that gave a wish
        self.recharged = False  # one of those has been, which it bears only once
        self.two_handed: set[str] = set()
        self.prizes: set[str] = set()  # of Sokoban
        self.bags: set[str] = set()
        self.stowed: dict[str, Item] = {}  # in one of those, by name
        self.musical: set[str] = set()
        self.thrown: set[str] = set()
        self.empty_wands: set[tuple[str, str]] = set()  # as (letter, name), like the next
        self.altar_tested: set[tuple[str, str]] = set()
        self.pet_avoided: set[tuple[Place, str]] = set()  # the pet was reluctant to step on it
        self.dropped: set[tuple[Place, str]] = set()

    def __missing__(self, name: str) -> Clue:
        return NO_CLUE

    def see_prices(self, goods: Iterable[Item], hero: Hero, overcharged: bool) -> None:
        for thing in goods:
            if thing.unidentified and thing.price:
                clue = self[thing.name.base]
                quote = Quote(thing.price // thing.name.count, hero.charisma, overcharged)
                quotes = tuple(dict.fromkeys((*clue.quotes, quote)))[-QUOTES_KEPT:]
                self[thing.name.base] = clue._replace(quotes=quotes)

    def see_pack(self, before: Observation, now: Observation) -> None:
        self.carried |= {thing.name.base for thing in now.pack}
        self.relics.update(relics_in(now.pack))
        self.named |= {it.relic for it in now.pack if it.relic and it.name.nickname}
        for new in (it for it in now.pack if it.unidentified):
            old = before.in_pack(new.letter)
            if old and old.category is new.category and not old.unidentified:
                self._note_forgetting(old.name.base, new.name.base)
        worn = {thing.letter for thing in before.pack if thing.worn}
        for new in (it for it in now.pack if it.worn and it.letter not in worn):
            if now.hero.has(Condition.LEVITATING) and not before.hero.has(Condition.LEVITATING):
                self.lifting.add(new.name.base)
            if new.slot in (Slot.HANDS, Slot.FEET) and not self.clumsy & {
                it.name.base for it in before.pack if it.worn
            }:
                self._last_worn = new.name.base

    def note_reply(self, before: Observation, reply: Reply) -> None:
        now = reply.observation
        text = "  ".join(reply.messages)
        if "You begin bashing" in text:
            self.bashing |= {thing.name.base for thing in now.pack if thing.wielded}
        if _FUMBLE.search(text) and self._last_worn:
            self.clumsy.add(self._last_worn)
            self._last_worn = ""
        if (asked := _WISH.search(reply.keys)) and (granted := _GRANTED.search(text)):
            came, kind = item(granted[1]), item(asked[0].strip())
            if (came.category, came.slot) == (kind.category, kind.slot):
                self.wished[came.name.base] = kind.name.base
        if reply.window and reply.keys[0] == "a":
            self._note_bag(before, reply)
        if "constricts your throat" in text:
            self.strangling |= {it.name.base for it in now.pack if it.worn and not it.slot}
        if "reluctantly" in text and not now.hero.has(Condition.HALLUCINATING):
            for avoided in map(item, _AVOIDED.findall(text)):
                self.pet_avoided.add((now.hero.place, avoided.name.base))
                self[avoided.name.base] = self[avoided.name.base]._replace(cursed=True)
        if " eats " in text and not now.hero.has(Condition.HALLUCINATING):
            self.wholesome.update(item(it).name.base for it in _PET_MEAL.findall(text))
        for question, key in reply.answers:
            if "want to charge?" in question and (wand := now.in_pack(key)):
                self.empty_wands.discard((key, wand.name.base))
                self.recharged |= wand.name.base in self.granting
            if "do you wish" in text and (wand := now.in_pack(key)) and reply.keys[0] in "zE":
                self.granting.add(wand.name.base)
            if key == "y" and (meal := _MEAL.search(question)):
                eaten = self.sickening if _BAD_MEAL.search(text) else self.wholesome
                eaten.add(item(meal[1]).name.base)
            letter = part[1] if (part := _PART_DROPPED.match(reply.keys)) else key
            if (verb := _ASKED.search(question)) and (thing := before.in_pack(letter)):
                self._note_use(verb[1], thing, text, now.hero)

    def _note_forgetting(self, name: str, look: str) -> None:
        """Keep what is known of an item whose name amnesia has taken."""
        self.wished[look] = name
        for known in (self.lifting, self.bags):
            if name in known:
                known.add(look)

    def _note_bag(self, before: Observation, reply: Reply) -> None:
        bag, now = before.in_pack(reply.keys[1:2]), reply.observation
        if bag and any(it.startswith("Do what with") or " is empty." in it for it in reply.window):
            self.bags.add(bag.name.base)
            self.stowed |= {it.name.base: it for it in before.pack if not now.in_pack(it.letter)}
            for held in now.pack if "Take out what?" in reply.window else ():
                if held.unidentified and not before.in_pack(held.letter):
                    self._note_renaming(held)
                self.stowed.pop(held.name.base, None)

    def _note_renaming(self, taken_out: Item) -> None:
        alike = [name for name, it in self.stowed.items() if it.category is taken_out.category]
        if len(alike) == 1 and alike[0] != taken_out.name.base:
            self._note_forgetting(self.wished.get(alike[0], alike[0]), taken_out.name.base)
            del self.stowed[alike[0]]

    def _note_use(self, verb: str, thing: Item, said: str, hero: Hero) -> None:
        name = thing.name.base
        clue = self[name]
        if "wearing a shield" in said:
            self.two_handed.add(name)
        if verb == "wield":
            return
        if verb == "throw":
            self.thrown.add(name)
            return
        if verb == "drop":
            if not _ON_ALTAR.search(said):
                self.dropped.add((hero.place, name))
            elif not hero.has(Condition.UNSEEING):
                self.altar_tested.add((thing.letter, name))
                self[name] = clue._replace(cursed="black flash" in said)
            return
        if "Nothing happens" in said or "too worn out" in said:
            self.empty_wands.add((thing.letter, name))
        if verb == "zap" and _WOUNDED.search(said):
            self.wounding.add(name)
        if "Improvise?" in said:
            self.musical.add(name)
        if "do you want to dig" in said:
            self.digging.add(name)
        if verb == "write with":
            self[name] = clue._replace(engraved=said)
        else:
            self[name] = clue._replace(used=said)
