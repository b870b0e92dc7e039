"""Estimate the harm that the monsters in view can do, from their facts and what they did so far."""

from dataclasses import dataclass
from typing import Generic, TypeVar

from rag_agent.facts import catalogue
from rag_agent.facts.facts import Evidence
from rag_agent.memory.attributes import Intrinsic
from rag_agent.memory.fight import TRACKED_FOR, Behaviour, Track
from rag_agent.memory.situation import Situation
from rag_agent.observation.geometry import Position, distance, moved, neighbours, towards
from rag_agent.observation.glyphs import Terrain
from rag_agent.observation.hero import Condition, Hero
from rag_agent.observation.things import Attitude, Monster
from rag_agent.policies.beliefs.items import ItemBeliefs, feared, likely, unlikely

NORMAL_SPEED = 12
NEAR = 5  # squares; a monster further off does not count towards the danger
ASLEEP_AFTER = 3  # turns without a move or a blow
HIT_POINTS_A_LEVEL = 4.5
TO_HIT, USUAL_ARMOR = 4, 5  # a hero's usual bonus, and a monster's usual armor class
DEFIANT_FOR = 30  # turns after a monster struck a hero on Elbereth
BURST = 1.5  # a bad round, as a multiple of the mean
_FRAILER_FROM = 6, 14, 22, 30  # experience levels at which a god waits for a smaller share
UNSEEN = Behaviour()


@dataclass(eq=False)
class Threat:
    """What is believed of one hostile monster."""

    monster: Monster
    track: Track | None
    gap: int  # squares from the hero
    speed: float
    hit_points: float
    armor: float  # its class
    blow: float  # the damage to expect of one round of its attacks
    rate: float  # and in a turn beside it
    burst: float  # and in a bad turn
    awake: bool
    shooting: bool  # it has just hurt the hero from afar
    fearless: bool  # Elbereth is no help against it
    paralysing: bool
    thief: bool
    petrifying: bool
    eats_brains: bool
    infectious: bool  # in its present shape
    swimming: bool
    gazing: bool  # to wake it is death, for a hero who can see it

    @property
    def closing(self) -> bool:
        """Whether its latest step brought it nearer."""
        return bool(self.track and self.track.closing)


T = TypeVar("T", bound=Threat)


class Threats(Generic[T]):
    """The foes in view taken together. `late` says that the hero is on the way to the Amulet."""

    def __init__(
        self,
        foes: list[T],
        situation: Situation,
        evidence: Evidence,
        items: ItemBeliefs,
        late: bool,
    ) -> None:
        hero = situation.hero
        self.foes: dict[Position, T] = {foe.monster.position: foe for foe in foes}
        awake = (foe for foe in self.foes.values() if foe.awake)
        self.near = [foe for foe in awake if foe.gap <= NEAR or foe.shooting]
        if late:  # when the hero senses through walls
            self.near = [it for it in self.near if it.shooting or not _walled_off(it, situation)]
        self.coming = [foe for foe in self.near if foe.track and foe.track.approaches(hero.turn)]
        self.beside = [foe for foe in self.near if foe.gap == 1]
        self.calm = not (self.near or situation.attackers or situation.engulfed)
        self.held = situation.fight.held(hero.turn)
        # The damage of a turn. Those further off will not all come to blows at once.
        self.rate = sum(foe.rate / max(foe.gap - 1, 1) for foe in self.near)
        self.fearless_rate = sum(it.rate / max(it.gap - 1, 1) for it in self.near if it.fearless)
        self.burst = sum(foe.burst for foe in self.beside)
        self.worst = max((foe.burst for foe in self.near), default=0)
        self.power = items.blow_damage() if self.near else 0  # of the hero's blows
        self.price = _price_of_victory(self.near, self.power, hero) if self.near else 0
        # How many were lately seen close by, asleep or not.
        self.around = sum(distance(at, hero.position) <= NEAR for at in situation.fight.tracks)
        # Those who hold a relic, and who may take the Amulet.
        named = (it for it in self.foes.values() if late and it.monster.species[:1].isupper())
        self.bearers = [
            it
            for it in named
            if not unlikely(evidence.value(it.monster.species, catalogue.BEARS_RELIC))
        ]


def size_up(
    situation: Situation, evidence: Evidence, items: ItemBeliefs, late: bool
) -> list[Threat]:
    """Give what is believed of each foe in view, nearest first."""
    foes = (it for it in situation.monsters if _is_foe(it, situation))
    return [_size_up(it, situation, evidence, items, late) for it in foes]


def hero_speed(situation: Situation) -> float:
    """Estimate the hero's speed, on the scale of a monster's."""
    fast = Intrinsic.SPEED in situation.attributes.intrinsics
    return NORMAL_SPEED * (4 / 3 if fast else 1) * (0.75 if situation.hero.burden else 1)


def low_on_hit_points(hero: Hero) -> bool:
    """Say whether a god sees the hero as in trouble."""
    fraction = 5 + sum(hero.xp_level >= it for it in _FRAILER_FROM)
    most = min(hero.max_hit_points, 15 * hero.xp_level)
    return hero.health < 1 and (hero.hit_points <= 5 or hero.hit_points * fraction <= most)


def _walled_off(foe: Threat, situation: Situation) -> bool:
    """Say whether a wall stands between it and the hero, with no short way round."""
    at, there, routes = situation.hero.position, foe.monster.position, situation.routes
    for _ in range(foe.gap - 1):
        at = moved(at, towards(at, there))
        if situation.level.terrain.item(at) <= Terrain.WALL:
            return min(map(routes.cost, neighbours(there))) > foe.gap + 2
    return False


def _price_of_victory(foes: list[T], power: float, hero: Hero) -> float:
    """Estimate the hit points that it would cost to kill them all, one after another."""
    turns = price = 0.0
    for foe in sorted(foes, key=lambda foe: -foe.rate):
        left = foe.hit_points / power - (foe.track.wounds if foe.track else 0)
        turns += max(left + 0.5, 1) / min(max((TO_HIT + hero.xp_level + foe.armor) / 20, 0.1), 0.95)
        price += turns * foe.rate
    return price


def _is_foe(monster: Monster, situation: Situation) -> bool:
    # The game does not warn of a peaceful target when the hero cannot make it out.
    sure = monster.species or situation.attackers or not situation.hero.has(Condition.UNSEEING)
    return situation.engulfed or (monster.attitude is Attitude.HOSTILE and bool(sure))


def _size_up(
    monster: Monster, situation: Situation, evidence: Evidence, items: ItemBeliefs, late: bool
) -> Threat:
    hero, name = situation.hero, monster.species
    behaviour = situation.fight.behaviour.get(name, UNSEEN) if name else UNSEEN
    track = situation.fight.tracks.get(monster.position)
    speed = evidence.value(name, catalogue.SPEED)
    speed = NORMAL_SPEED if speed is None else speed
    damage = _damage(evidence.value(name, catalogue.MELEE_DAMAGE), behaviour, hero)
    level = evidence.value(name, catalogue.BASE_LEVEL)
    level = (hero.depth + hero.xp_level) / 3 if level is None else level
    own_armor = evidence.value(name, catalogue.BASE_ARMOR_CLASS)
    # The game's own odds. Armor below 0 counts for half, and a monster grows with the depth.
    armor = hero.armor_class if hero.armor_class >= 0 else hero.armor_class / 2
    hits = min(max((9 + armor + level + hero.depth / 5) / 20, 0.2), 1)
    gap, pace = distance(monster.position, hero.position), speed / NORMAL_SPEED
    still_for = hero.turn - track.still_since if track else 0
    moving = still_for < ASLEEP_AFTER * max(NORMAL_SPEED / (speed or 1), 1)
    # What is quick and deals no damage has come for something else.
    prowling = pace >= 1 and track is not None and bool(track.moves or gap == 1)
    active = moving and ((speed > 0 and damage > 0) or prowling)
    shooting = hero.turn - min(behaviour.last_shot, situation.fight.last_hurt) < ASLEEP_AFTER
    attacking = name in situation.attackers
    paralysing = behaviour.froze_striker or feared(evidence.value(name, catalogue.PARALYSES))
    paralysing = paralysing and not items.worn_that(catalogue.FREES)
    # Few have such a gaze, and a doubt would keep the hero from every sleeper.
    gazing = likely(evidence.value(name, catalogue.DEADLY_GAZE))
    # Once it is up and about, there is nothing to lose by fighting it.
    gazing = gazing and not (
        attacking or (track and track.moves) or items.worn_that(catalogue.REFLECTS)
    )
    conduct = situation.fight.behaviour.get(name, UNSEEN)  # of the unseen, too
    defiant = conduct.fearless and hero.turn - conduct.defied_on < DEFIANT_FOR
    infects = behaviour.infected or likely(evidence.value(name, catalogue.INFECTS))
    infected = Intrinsic.LYCANTHROPY in situation.attributes.intrinsics
    person = monster.human or (
        not name and hero.turn - situation.fight.person_near_on < TRACKED_FOR
    )
    fearless = person or defiant or (shooting and (gap > 1 or not damage))
    return Threat(
        monster,
        track,
        gap,
        speed,
        hit_points=max(HIT_POINTS_A_LEVEL * (level + hero.depth / 8), 3),
        armor=USUAL_ARMOR if own_armor is None else own_armor,
        blow=damage * hits,
        rate=damage * hits * max(pace, 0.5),
        burst=damage * BURST * max(pace, 1),
        awake=situation.engulfed
        or shooting
        or monster in situation.fight.last_seen_beside
        or (active and not gazing)
        or (gap == 1 and (attacking or (late and not gazing))),  # some go by titles in messages
        shooting=shooting,
        fearless=fearless or likely(evidence.value(name, catalogue.IGNORES_ELBERETH)),
        paralysing=paralysing,
        thief=behaviour.stole or likely(evidence.value(name, catalogue.STEALS)),
        petrifying=feared(evidence.value(name, catalogue.PETRIFIES)),
        eats_brains=behaviour.eats_brains,
        infectious=infects and not (monster.human or defiant or infected),
        swimming=situation.level.terrain.item(monster.position) == Terrain.LIQUID,
        gazing=gazing,
    )


def _damage(believed: float | None, behaviour: Behaviour, hero: Hero) -> float:
    """Estimate the damage of a round in which every attack hits."""
    seen = behaviour.worst / BURST
    if believed is not None:
        return max(believed, seen)
    # The game makes stronger monsters for a deeper and more experienced hero.
    usual, rounds = 2 + (hero.depth + hero.xp_level) / 3, min(behaviour.rounds, 8)
    return max((4 * usual + rounds * seen) / (4 + rounds), seen)
