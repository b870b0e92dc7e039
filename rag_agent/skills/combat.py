"""Attacking a monster, in melee or from afar."""

from collections.abc import Iterable, Iterator

from rag_agent.memory.memory import Memory
from rag_agent.memory.situation import Situation
from rag_agent.observation.dialogue import Command
from rag_agent.observation.geometry import distance, line_of_fire, towards
from rag_agent.observation.glyphs import Category, Terrain
from rag_agent.observation.hero import Condition
from rag_agent.observation.things import Attitude, Item, Monster
from rag_agent.skills.commands import AT_SELF, use_item, with_item
from rag_agent.skills.option import Commands, Option
from rag_agent.skills.skill import Skill
from rag_agent.skills.walking import walk

RANGE = 6  # a hero of ordinary strength throws a light weapon this far, and a bolt flies no less
MAX_TARGETS = 6  # only the nearest, so that a crowd does not multiply the options
BLIND_FIGHT_UNTIL = 0.5  # of the hit points, when the policy is asked again


def targets(situation: Situation) -> list[Monster]:
    """List the nearest monsters but for pets, and all that are beside the hero."""
    here, wild = (
        situation.hero.position,
        (it for it in situation.monsters if it.attitude is not Attitude.TAME),
    )
    return [it for n, it in enumerate(wild) if n < MAX_TARGETS or distance(it.position, here) == 1]


def _in_line(situation: Situation) -> Iterator[Monster]:
    """Yield the targets that a missile would reach."""
    others = {monster.position for monster in situation.monsters}
    for target in targets(situation):
        between = line_of_fire(situation.hero.position, target.position)
        if between is not None and len(between) < RANGE:
            grounds = (situation.level.terrain.item(at) for at in between)
            if others.isdisjoint(between) and all(map(lets_through, grounds)):
                yield target


def lets_through(ground: int) -> bool:
    return ground > Terrain.CLOSED_DOOR or ground == Terrain.LIQUID


def _aim(option: Option, memory: Memory) -> str:
    target = option.monster
    return towards(memory.seen.hero.position, target.position) if target else AT_SELF


def _missiles(situation: Situation) -> list[Item]:
    kinds = Category.WEAPON, Category.STONE
    return [item for item in situation.pack if item.category in kinds and not item.wielded]


def strike(direction: str, attitude: Attitude) -> Command:
    """Build a melee attack. Confirm "Really attack?" only if the target was known as peaceful."""
    return Command(direction, (("Really attack", "y" if attitude is Attitude.PEACEFUL else "n"),))


class Melee(Skill):
    """Strike an adjacent monster once, or walk towards one that is further away."""

    verb = "melee"

    def offer(self, situation: Situation) -> Iterable[Option]:
        for monster in targets(situation):
            if (stand := situation.routes.beside(monster.position)) is not None:
                cost = int(situation.routes.cost(stand))
                yield Option(self.verb, monster, position=stand, cost=cost)

    def run(self, option: Option, memory: Memory) -> Commands:
        assert option.monster and option.position
        if memory.seen.hero.position == option.position:
            shown = option.monster in memory.seen.monsters
            yield strike("F" * (not shown) + _aim(option, memory), option.monster.attitude)
            return
        # Keep on while the monster is out of sight, or it would be lost at every corner.
        species = option.monster.species
        yield from walk(
            memory, option.position, lambda: species in (m.species for m in memory.seen.monsters)
        )
        there = memory.seen.hero.position == option.position
        if there and not species and option.monster not in memory.seen.monsters:
            yield Command("s")  # what was only heard may be hiding


class StrikeBlindfolded(Skill):
    """Go up to a monster, put a tool over the eyes and, if that blinds the hero, strike."""

    verb = "strike blindfolded by"

    def offer(self, situation: Situation) -> Iterable[Option]:
        tools = [it for it in situation.pack if it.category is Category.TOOL and not it.worn]
        for monster in targets(situation)[:1] if tools else ():
            track = situation.fight.tracks.get(monster.position)
            if (
                track and track.still_since < situation.hero.turn
            ):  # it must still be there when the hero cannot see it
                for there in self.at(situation, situation.routes.beside(monster.position), monster):
                    yield from (there._replace(item=tool) for tool in tools)

    def act(self, option: Option, memory: Memory) -> Commands:
        assert option.item
        yield use_item(option.item)
        while memory.seen.hero.has(Condition.BLIND):
            reply = yield Command(f"F{_aim(option, memory)}", follows=True)
            if not reply.says("You hit", "You miss") or memory.seen.hero.health < BLIND_FIGHT_UNTIL:
                return


class Throw(Skill):
    verb = "throw"

    def offer(self, situation: Situation) -> Iterable[Option]:
        for monster in _in_line(situation):
            yield from (Option(self.verb, monster, missile) for missile in _missiles(situation))

    def act(self, option: Option, memory: Memory) -> Commands:
        assert option.item
        yield with_item("t", option.item, ("direction", _aim(option, memory)))


class Fire(Skill):
    """Shoot from a stack, with whatever is in hand as the launcher."""

    verb = "fire"

    def offer(self, situation: Situation) -> Iterable[Option]:
        for monster in _in_line(situation) if situation.weapon else ():
            for missile in _missiles(situation):
                if missile.name.count > 1 or missile.quivered:
                    yield Option(self.verb, monster, missile)

    def act(self, option: Option, memory: Memory) -> Commands:
        assert option.item
        aim = _aim(option, memory)
        if not option.item.quivered:
            yield with_item("Q", option.item, ("Ready ", "y"))
        yield Command("f", (("direction", aim),))


class Zap(Skill):
    """Aim a wand at a monster, or at the hero."""

    verb = "zap"

    def offer(self, situation: Situation) -> Iterable[Option]:
        wands = [item for item in situation.pack if item.category is Category.WAND]
        for target in (*_in_line(situation), None) if wands else ():
            yield from (Option(self.verb, target, wand) for wand in wands)

    def act(self, option: Option, memory: Memory) -> Commands:
        assert option.item
        yield use_item(option.item, _aim(option, memory))


class Cast(Skill):
    """Aim a spell at a monster, or at the hero."""

    verb = "cast"

    def offer(self, situation: Situation) -> Iterable[Option]:
        spells = [it for it in situation.attributes.spells if it.energy <= situation.hero.energy]
        for target in (*_in_line(situation), None) if spells else ():
            yield from (Option(self.verb, target, spell=spell) for spell in spells)

    def act(self, option: Option, memory: Memory) -> Commands:
        assert option.spell
        yield Command("Z", (("direction", _aim(option, memory)),), pick=option.spell.name)
