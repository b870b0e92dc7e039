"""Raw clues about items, such as prices and messages. No conclusion is drawn from them here."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from rag_agent.observation.dialogue import Reply
from rag_agent.observation.hero import Condition, Hero, Place
from rag_agent.observation.things import Item, item
from rag_agent.observation.view import Observation

QUOTES_KEPT = 3

_ASKED = re.compile(r"What do you want to (drink|read|write with|zap|use or apply|drop|throw)\?")
_SHUNNED = re.compile(r"reluctantly over (.+?)\.(?:  |$)")
_WOUNDED = re.compile(r"You (?:kill|destroy) | hits the ")
_MEAL = re.compile(r"There (?:is|are) (.+) here; eat ")
_BAD_MEAL = re.compile(
    r"must have been poisonous!(?!  You seem unaffected)|You cannibal|stomach acid|was a bad idea"
    r"|You feel feverish|Great stuff|You (?:reel|stagger)"
)
_ON_ALTAR = re.compile(r"flash as .+ the altar|lands? on the altar")


class Quote(NamedTuple):
    """A shop's price for one item, with the traits of the hero that affect it."""

    price: int
    charisma: int
    gullible: bool  # a novice Tourist pays more


class Clue(NamedTuple):
    quotes: tuple[Quote, ...] = ()
    engraved: str | None = None  # what the game said when the hero engraved with it
    used: str | None = None  # what it said when it was quaffed, read, zapped or applied
    cursed: bool | None = None  # as an altar or the pet showed of one of them


NO_CLUE = Clue()


class Clues(dict[str, Clue]):
    """The clue for each name that the game shows, and what items have been seen to do."""

    def __init__(self, pack: tuple[Item, ...]) -> None:
        super().__init__()
        self.carried = {it.name.base for it in pack}  # the names of all that was ever in the pack
        # The weapon in which a role is trained is the first thing that it is given.
        self.first_weapon = next(
            (it.name.base for it in pack if it.wielded and it.letter == "a"), ""
        )
        self.lifting: set[str] = set()  # what made the hero float
        self.bashing: set[str] = set()  # weapons that are not made for melee
        self.ailing: set[str] = set()  # amulets that had to come off
        self.digging: set[str] = set()
        self.wounding: set[str] = set()  # wands that hit a monster
        self.sickening: set[str] = set()  # species whose corpse did harm
        self.thrown: set[str] = set()
        self.spent: set[tuple[str, str]] = set()  # the letters and names of empty wands
        self.appraised: set[tuple[str, str]] = set()  # the same, of what has lain on an altar
        self.shunned: set[tuple[Place, str]] = set()  # what the pet was reluctant to step on
        self.dropped: set[tuple[Place, str]] = set()

    def __missing__(self, name: str) -> Clue:
        return NO_CLUE

    def see_prices(self, goods: Iterable[Item], hero: Hero, gullible: bool) -> None:
        for thing in goods:
            if thing.unidentified and thing.price:
                clue = self[thing.name.base]
                quote = Quote(thing.price // thing.name.count, hero.charisma, gullible)
                quotes = tuple(dict.fromkeys((*clue.quotes, quote)))[-QUOTES_KEPT:]
                self[thing.name.base] = clue._replace(quotes=quotes)

    def see_pack(self, before: Observation, now: Observation) -> None:
        self.carried |= {thing.name.base for thing in now.pack}
        if now.hero.has(Condition.LEVITATING) and not before.hero.has(Condition.LEVITATING):
            worn = {thing.letter for thing in before.pack if thing.worn}
            self.lifting |= {it.name.base for it in now.pack if it.worn and it.letter not in worn}

    def note_reply(self, before: Observation, reply: Reply) -> None:
        now = reply.observation
        text = "  ".join(reply.messages)
        if "You begin bashing" in text:
            self.bashing |= {thing.name.base for thing in now.pack if thing.wielded}
        if "constricts your throat" in text:
            self.ailing |= {it.name.base for it in now.pack if it.worn and not it.slot}
        if "reluctantly" in text and not now.hero.has(Condition.HALLUCINATING):
            for shunned in map(item, _SHUNNED.findall(text)):
                self.shunned.add((now.hero.place, shunned.name.base))
                self[shunned.name.base] = self[shunned.name.base]._replace(cursed=True)
        for question, key in reply.answers:
            if key == "y" and (meal := _MEAL.search(question)) and _BAD_MEAL.search(text):
                self.sickening.add(item(meal[1]).name.base)
            if (asked := _ASKED.search(question)) and (thing := before.in_pack(key)):
                self._note_use(asked[1], thing, text, now.hero)

    def _note_use(self, verb: str, thing: Item, said: str, hero: Hero) -> None:
        name = thing.name.base
        clue = self[name]
        if verb == "throw":
            self.thrown.add(name)
            return
        if verb == "drop":
            if not _ON_ALTAR.search(said):
                self.dropped.add((hero.place, name))
            elif not hero.has(Condition.UNSEEING):
                self.appraised.add((thing.letter, name))
                self[name] = clue._replace(cursed="black flash" in said)
            return
        if "Nothing happens" in said or "too worn out" in said:
            self.spent.add((thing.letter, name))
        if verb == "zap" and _WOUNDED.search(said):
            self.wounding.add(name)
        if "do you want to dig" in said:
            self.digging.add(name)
        if verb == "write with":
            self[name] = clue._replace(engraved=said)
        else:
            self[name] = clue._replace(used=said)
