"""The rites on the way to a win: an audience with the leader, the invocation and the offering."""

from collections.abc import Iterable

from rag_agent.memory.memory import Memory
from rag_agent.memory.situation import Situation
from rag_agent.memory.surroundings import CHAT
from rag_agent.observation.dialogue import Command
from rag_agent.observation.geometry import towards
from rag_agent.observation.hero import Branch
from rag_agent.observation.relics import Relic
from rag_agent.observation.things import Attitude, relics_in
from rag_agent.skills.commands import OFFER, with_item
from rag_agent.skills.option import Commands, Option
from rag_agent.skills.skill import Skill

TRUE_NAME = "real"
_IN_ORDER = ("a", Relic.CANDELABRUM), ("a", Relic.BELL), ("r", Relic.BOOK)


class Chat(Skill):
    """Speak to a friend in the Quest. Its leader must give leave to go down."""

    verb = "chat with"

    def offer(self, situation: Situation) -> Iterable[Option]:
        for it in situation.monsters if situation.hero.place[0] == Branch.QUEST else ():
            if it.attitude is Attitude.PEACEFUL:
                yield from self.at(situation, situation.routes.beside(it.position), it)

    def act(self, option: Option, memory: Memory) -> Commands:
        if option.monster and option.monster in memory.seen.monsters:
            aim = towards(memory.seen.hero.position, option.monster.position)
            yield Command(CHAT, (("direction", aim),))


class Invoke(Skill):
    """On the vibrating square, light the Candelabrum, ring the Bell and read the Book."""

    verb = "perform the invocation"

    def offer(self, situation: Situation) -> Iterable[Option]:
        site = situation.level.vibrating
        ready = site and {it for _, it in _IN_ORDER} <= relics_in(situation.pack).keys()
        return self.at(situation, site) if ready else []

    def act(self, option: Option, memory: Memory) -> Commands:
        for key, relic in _IN_ORDER:
            if not (thing := relics_in(memory.seen.pack).get(relic)):
                return
            if not thing.lit:
                reply = yield with_item(key, thing, follows=relic is Relic.BOOK)
                if reply.says("flicker"):  # it is cursed, and the Bell has few charges
                    return


class NameAmulet(Skill):
    """Give the Amulet a name, which tells it from the Wizard's imitations should it be stolen."""

    verb = "name"

    def offer(self, situation: Situation) -> Iterable[Option]:
        amulet = relics_in(situation.pack).get(Relic.AMULET) if situation.clues.relics else None
        return [Option(self.verb, None, amulet)] if amulet and not amulet.name.nickname else []

    def act(self, option: Option, memory: Memory) -> Commands:
        assert option.item
        answers = ("name this", TRUE_NAME), ("want to name?", option.item.letter)
        yield Command("C", answers, pick="particular object")


class Offer(Skill):
    verb = "offer"

    def offer(self, situation: Situation) -> Iterable[Option]:
        amulet = relics_in(situation.pack).get(Relic.AMULET) if situation.level.altars else None
        for at in situation.level.altars if amulet else ():
            yield from (it._replace(item=amulet) for it in self.at(situation, at))

    def act(self, option: Option, memory: Memory) -> Commands:
        assert option.item
        yield with_item(OFFER, option.item, (" here; ", "n"))
