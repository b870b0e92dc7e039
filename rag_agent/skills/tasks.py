"""Skills that are offered only to a policy that is following a task in plain words."""

from collections.abc import Iterable, Iterator
from functools import partial

from rag_agent.memory.memory import Memory
from rag_agent.memory.situation import Situation
from rag_agent.observation.dialogue import Command
from rag_agent.observation.geometry import Position, distance, moved, on_map, towards
from rag_agent.observation.glyphs import Category, Terrain
from rag_agent.observation.things import Attitude, Item
from rag_agent.skills.combat import MAX_TARGETS, Melee, strike
from rag_agent.skills.commands import KICK, LOOK, OFFER, TIP
from rag_agent.skills.option import Commands, Option
from rag_agent.skills.skill import ItemSkill, SiteSkill, Skill
from rag_agent.skills.walking import TRIES, step

PILES = 6  # only the nearest are offered, so that litter does not multiply the options
ROUNDS = 30  # steps and blows in pursuit of one monster, before the policy is asked again


class Visit(Skill):
    """Walk to the nearest altar, fountain or staircase, without using it."""

    def __init__(self, name: str, ground: Terrain) -> None:
        self.verb, self._ground = f"go to the {name}", ground

    def offer(self, situation: Situation) -> Iterable[Option]:
        return [it for it in self.at(situation, situation.nearest(self._ground)) if it.cost]


class Approach(Skill):
    """Stand on an item, or beside a monster."""

    verb = "go to"

    def offer(self, situation: Situation) -> Iterable[Option]:
        yield from self.on_floor(situation, [it for it in situation.floor if it.cost][:PILES])
        for monster in situation.monsters[:MAX_TARGETS]:
            stand = situation.routes.beside(monster.position)
            yield from (it for it in self.at(situation, stand, monster) if it.cost)


class Kill(Melee):
    """Close in and strike until the monster dies, whereas `melee` is one step or one blow."""

    verb = "kill"

    def run(self, option: Option, memory: Memory) -> Commands:
        assert option.monster
        species, at, attitude, _ = option.monster
        for _round in range(ROUNDS):
            wild = (it for it in memory.seen.monsters if it.attitude is not Attitude.TAME)
            if not (squares := [it.position for it in wild if it.species == species]):
                return
            at, here = min(squares, key=partial(distance, at)), memory.seen.hero.position
            if distance(here, at) == 1:
                reply = yield strike(towards(here, at), attitude)
                if reply.says("You kill", "You destroy") or ("n" in dict(reply.answers).values()):
                    return
                continue
            stand = memory.routes().beside(at)
            if stand is None or not (yield from step(memory, memory.routes().path(stand)[0])):
                return


class Wait(Skill):
    verb = "wait a turn"
    command = Command(".")


class Drink(Skill):
    verb = "drink from the fountain"
    command = Command("q", (("Drink from the fountain", "y"),))

    def offer(self, situation: Situation) -> Iterable[Option]:
        return self.at(situation, situation.nearest(Terrain.FOUNTAIN))


class Sacrifice(SiteSkill):
    verb = "sacrifice"
    ground = Terrain.ALTAR

    def items(self, situation: Situation) -> list[Item]:
        return [item for item in situation.pack if item.is_corpse]

    def act(self, option: Option, memory: Memory) -> Commands:
        assert option.item
        yield Command(OFFER, ((" here; ", "n"), ("want to sacrifice", option.item.letter)))


class Empty(ItemSkill):
    """Tip a tool out on the floor. The policy must know which tools are containers."""

    verb = "empty"
    from_pack = (Category.TOOL,)
    from_floor = Category.TOOL

    def run(self, option: Option, memory: Memory) -> Commands:
        yield from super().run(option, memory)
        yield LOOK

    def use(self, item: Item, memory: Memory) -> Commands:
        answers = ("here, tip it?", "n"), ("want to tip", item.letter)
        yield Command(TIP, answers, pick="being carried")

    def use_from_floor(self, item: Item, memory: Memory) -> Commands:
        yield Command(TIP, (("here, tip it?", "y"),), pick=item.text)


class WorkDoor(Skill):
    """Open, kick or close the nearest door. With no `key`, walk into it, which reveals a lock."""

    def __init__(self, verb: str, door: Terrain, key: str = "") -> None:
        self.verb, self._door, self._key = verb, door, key

    def offer(self, situation: Situation) -> Iterable[Option]:
        stands = (at for door in situation.level.squares(self._door) for at in _facing(door))
        return self.at(situation, min(stands, key=situation.routes.cost, default=None))

    def act(self, option: Option, memory: Memory) -> Commands:
        here = memory.seen.hero.position
        doors = [at for at in _facing(here) if memory.level.terrain[at] == self._door]
        for _ in range(TRIES if doors else 0):
            way = towards(here, doors[0])
            reply = yield Command(self._key or way, (("direction", way),))
            if not reply.says("The door resists", "WHAMM"):
                return


def _facing(at: Position) -> Iterator[Position]:
    return filter(on_map, (moved(at, key) for key in "hjkl"))


TASK_SKILLS: tuple[Skill, ...] = (
    Visit("altar", Terrain.ALTAR),
    Visit("fountain", Terrain.FOUNTAIN),
    Visit("stairs down", Terrain.STAIRS_DOWN),
    Visit("stairs up", Terrain.STAIRS_UP),
    *(Approach(), Kill(), Wait(), Drink(), Sacrifice(), Empty()),
    WorkDoor("open the door", Terrain.CLOSED_DOOR),
    WorkDoor("kick the door", Terrain.CLOSED_DOOR, KICK),
    WorkDoor("close the door", Terrain.OPEN_DOOR, "c"),
)
