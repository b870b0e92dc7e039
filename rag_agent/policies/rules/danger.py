"""Judge the harm that the monsters in view can do, from their facts and what they did so far."""

from typing import NamedTuple

from rag_agent.facts import catalogue
from rag_agent.facts.facts import Evidence
from rag_agent.memory.attributes import Intrinsic
from rag_agent.memory.fight import TRACKED_FOR, Behaviour, Track
from rag_agent.memory.situation import Situation
from rag_agent.observation.geometry import Position, distance, moved, neighbours, towards
from rag_agent.observation.glyphs import Terrain
from rag_agent.observation.hero import Branch, Condition, Hero
from rag_agent.observation.things import Attitude, Monster
from rag_agent.policies.rules.items import ItemBeliefs, feared, likely, unlikely

NORMAL_SPEED = 12
NEAR = 5  # squares; a monster further off does not count towards the danger
ASLEEP_AFTER = 3  # turns without a move or a blow
HIT_POINTS_A_LEVEL = 4.5
TO_HIT, USUAL_ARMOR = 4, 5  # a hero's usual bonus, and a monster's usual armor class
DEFIANT_FOR = 30  # turns after a monster struck a hero on Elbereth
BURST = 1.5  # a bad round, as a multiple of the mean
# Elbereth takes a turn to write and is smudged one time in four, so the hero stops fighting while
# it can still stand this many ordinary turns and half a bad one.
TURNS_IN_HAND, SPARE_POINTS = 2.5, 4
CROWD_SHARE = 1 / 6  # of the hit points, that they would take in one turn together
DOOM, ROUNDS_IN_HAND = 1.3, 4  # ordinary turns
WARD_FOR, ONE_BLOW = 120, 0.6  # turns after it came into view; and of a blow's mean, what is sure
DIRE = 0.1  # of the hit points, in a round
DEN = 7  # monsters
OVERMATCH = 0.7  # of the hit points
RETREAT_BETWEEN = 0.3, 0.65  # of the hit points
_UNSEEN = Behaviour()


class Foe(NamedTuple):
    monster: Monster
    track: Track | None
    gap: int  # squares from the hero
    speed: float
    hit_points: float
    armor: float  # its class
    rate: float  # the damage to expect in a turn beside it
    burst: float  # and in a bad turn
    awake: bool
    shooting: bool  # it has just hurt the hero from afar
    fearless: bool  # Elbereth is no help against it
    avoided: bool  # striking it hurts, and it is leaving the hero alone
    paralysing: bool
    thief: bool
    petrifying: bool
    dire: bool  # a few turns beside it may be death
    eats_brains: bool
    infectious: bool  # in its present shape
    swimming: bool
    gazing: bool  # to wake it is death, for a hero who can see it

    @property
    def closing(self) -> bool:
        """Whether its latest step brought it nearer."""
        return bool(self.track and self.track.closing)


class Danger:
    def __init__(
        self, situation: Situation, evidence: Evidence, items: ItemBeliefs, late: bool
    ) -> None:
        hero = situation.hero
        self.foes: dict[Position, Foe] = {
            monster.position: _size_up(monster, situation, evidence, items, late)
            for monster in situation.monsters
            if _is_foe(monster, situation)
        }
        awake = (foe for foe in self.foes.values() if foe.awake)
        self.near = [foe for foe in awake if foe.gap <= NEAR or foe.shooting]
        if late:  # when the hero senses through walls
            self.near = [it for it in self.near if it.shooting or not _walled_off(it, situation)]
        self.coming = [foe for foe in self.near if foe.track and foe.track.approaches(hero.turn)]
        self.beside = [foe for foe in self.near if foe.gap == 1]
        # Those further off will not all come to blows at once.
        self.rate = sum(foe.rate / max(foe.gap - 1, 1) for foe in self.near)
        burst = sum(foe.burst for foe in self.beside)
        self.calm = not (self.near or situation.attackers or situation.engulfed)
        worst = max((foe.burst for foe in self.near), default=0)
        limit = retreat_at(self.rate * (1 + hero.has(Condition.BLIND)), worst, hero)
        power = items.blow_damage() if self.near else 0
        price = _price_of_victory(self.near, power, hero) if self.near else 0
        if self.near and self.near == self.beside:
            # A fight that is nearly won is safer to finish: whatever flees comes back.
            limit = min(limit, price + burst + 1)
        self.overmatched = price > OVERMATCH * hero.hit_points  # to fight it out is a toss-up
        # It is time to get out of the fight.
        self.grave = not (self.calm or hero.polymorphed) and hero.hit_points <= limit
        # The next turn or two may be the last.
        self.mortal = self.grave and hero.hit_points <= max(1.2 * burst, 5)
        # Striking on is all but certain death, so any gamble is better.
        self.doomed = self.mortal and hero.hit_points <= min(DOOM * self.rate, price + self.rate)
        # A crowd that would be met one or two at a time on the level above.
        # To come back to it and leave again would only give it free blows.
        beset = len(self.beside) > 1 and hero.health < 1 and situation.level.left_behind < 2
        self.outmatched = beset and hero.hit_points <= ROUNDS_IN_HAND * self.rate
        # A beast whose bite infects is kept off with Elbereth until it takes human shape.
        self.infectious = [
            foe
            for foe in self.near
            if foe.infectious and foe.track and hero.turn - foe.track.first_seen < WARD_FOR
            if foe.hit_points > power * (foe.track.wounds + ONE_BLOW)
        ]
        # Those who hold a relic, and who may take the Amulet.
        named = (it for it in self.foes.values() if late and it.monster.species[:1].isupper())
        self.bearers = [
            it
            for it in named
            if not unlikely(evidence.value(it.monster.species, catalogue.BEARS_RELIC))
        ]
        self.held = situation.fight.held(hero.turn)
        mobile = [foe.rate for foe in self.near if not foe.avoided]
        # Several who are better met one at a time.
        self.crowd = len(mobile) > 1 and sum(mobile) > hero.hit_points * CROWD_SHARE
        # So many, asleep or not, that to be caught among them is death.
        tracks = situation.fight.tracks
        self.den = not late and sum(distance(at, hero.position) <= NEAR for at in tracks) >= DEN
        fearless = sum(foe.rate / max(foe.gap - 1, 1) for foe in self.near if foe.fearless)
        # Writing and striking by turns is worse than either, since each blow smudges the word.
        pressed = any(foe.fearless for foe in self.beside)
        shot = hero.turn - min(situation.fight.last_shot, situation.fight.last_hurt) < ASLEEP_AFTER
        pinned = shot and situation.on_elbereth and hero.health < RETREAT_BETWEEN[0]
        self.godless = hero.place[0] in (Branch.GEHENNOM, Branch.PLANES)  # no one fears Elbereth
        self.elbereth_helps = fearless <= self.rate / 2 and not (
            self.godless or pressed or pinned or situation.engulfed
        )


def _walled_off(foe: Foe, situation: Situation) -> bool:
    """Say whether a wall stands between it and the hero, with no short way round."""
    at, there, routes = situation.hero.position, foe.monster.position, situation.routes
    for _ in range(foe.gap - 1):
        at = moved(at, towards(at, there))
        if situation.level.terrain.item(at) <= Terrain.WALL:
            return min(map(routes.cost, neighbours(there))) > foe.gap + 2
    return False


def _price_of_victory(foes: list[Foe], power: float, hero: Hero) -> float:
    """Estimate the hit points that it would cost to kill them all, one after another."""
    turns = price = 0.0
    for foe in sorted(foes, key=lambda foe: -foe.rate):
        left = foe.hit_points / power - (foe.track.wounds if foe.track else 0)
        turns += max(left + 0.5, 1) / min(max((TO_HIT + hero.xp_level + foe.armor) / 20, 0.1), 0.95)
        price += turns * foe.rate
    return price


def retreat_at(rate: float, burst: float, hero: Hero) -> float:
    """Give the hit points at which to break off a fight that deals this much damage."""
    least, most = (share * hero.max_hit_points for share in RETREAT_BETWEEN)
    return min(max(TURNS_IN_HAND * rate + burst / 2 + SPARE_POINTS, least), most)


def _is_foe(monster: Monster, situation: Situation) -> bool:
    # The game does not warn of a peaceful target when the hero cannot make it out.
    sure = monster.species or situation.attackers or not situation.hero.has(Condition.UNSEEING)
    return situation.engulfed or (monster.attitude is Attitude.HOSTILE and bool(sure))


def _size_up(
    monster: Monster, situation: Situation, evidence: Evidence, items: ItemBeliefs, late: bool
) -> Foe:
    hero, name = situation.hero, monster.species
    behaviour = situation.fight.behaviour.get(name, _UNSEEN) if name else _UNSEEN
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
    # What has never raised a hand against the hero must have some other defence.
    passive = evidence.value(name, catalogue.PASSIVE_ATTACK)
    suspect = bool(name) and not (unlikely(passive) or behaviour.rounds or behaviour.last_shot > 0)
    paralysing = behaviour.froze_striker or feared(evidence.value(name, catalogue.PARALYSES))
    paralysing = paralysing and not items.worn_that(catalogue.FREES)
    # Few have such a gaze, and a doubt would keep the hero from every sleeper.
    gazing = likely(evidence.value(name, catalogue.DEADLY_GAZE))
    # Once it is up and about, there is nothing to lose by fighting it.
    gazing = gazing and not (
        attacking or (track and track.moves) or items.worn_that(catalogue.REFLECTS)
    )
    petrifying = feared(evidence.value(name, catalogue.PETRIFIES))
    harmful = behaviour.hurt_striker or paralysing or gazing
    # A touch that petrifies does no harm through a weapon, and its owner must not be left to bite.
    harmful = harmful or ((likely(passive) or suspect) and not (petrifying and items.weapon))
    if late:  # a hero so strong shrugs off the rest
        harmful = (
            behaviour.hurt_striker or paralysing or gazing or (petrifying and not items.weapon)
        )
    pursuing = pace > 1 and bool(track and track.closing) and not paralysing  # no keeping away
    conduct = situation.fight.behaviour.get(name, _UNSEEN)  # of the unseen, too
    defiant = conduct.fearless and hero.turn - conduct.defied_on < DEFIANT_FOR
    infects = behaviour.infected or likely(evidence.value(name, catalogue.INFECTS))
    infected = Intrinsic.LYCANTHROPY in situation.attributes.intrinsics
    person = monster.human or (
        not name and hero.turn - situation.fight.person_near_on < TRACKED_FOR
    )
    fearless = person or defiant or (shooting and (gap > 1 or not damage))
    return Foe(
        monster,
        track,
        gap,
        speed,
        hit_points=max(HIT_POINTS_A_LEVEL * (level + hero.depth / 8), 3),
        armor=USUAL_ARMOR if own_armor is None else own_armor,
        rate=damage * hits * max(pace, 0.5),
        burst=damage * BURST * max(pace, 1),
        awake=situation.engulfed
        or shooting
        or monster in situation.fight.last_seen_beside
        or (active and not gazing)
        or (gap == 1 and (attacking or (late and not gazing))),  # some go by titles in messages
        shooting=shooting,
        fearless=fearless or likely(evidence.value(name, catalogue.IGNORES_ELBERETH)),
        avoided=harmful and not ((attacking and not paralysing) or pursuing or situation.engulfed),
        paralysing=paralysing,
        thief=behaviour.stole or likely(evidence.value(name, catalogue.STEALS)),
        petrifying=petrifying,
        dire=late
        and (
            behaviour.dire
            or damage * hits > DIRE * hero.max_hit_points
            or likely(evidence.value(name, catalogue.UNDRESSES))
        ),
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
