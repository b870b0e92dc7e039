"""How much harm the monsters in view can do, by what is believed and what they were seen to do."""

from typing import NamedTuple

from rag_agent.facts.catalogue import (
    BASE_LEVEL,
    IGNORES_ELBERETH,
    MELEE_DAMAGE,
    PARALYSES,
    PASSIVE_ATTACK,
    SPEED,
    STEALS,
)
from rag_agent.facts.facts import Evidence
from rag_agent.memory.fight import Conduct, Track
from rag_agent.memory.situation import Situation
from rag_agent.observation.geometry import Position, distance
from rag_agent.observation.hero import Condition, Hero
from rag_agent.observation.things import Attitude, Monster
from rag_agent.policies.rules.kit import Kit
from rag_agent.policies.rules.urgency import likely, unlikely

NORMAL_SPEED = 12
NEAR = 5  # squares; a monster further off does not count towards the danger
ASLEEP_AFTER = 3  # turns without a move or a blow
HIT_POINTS_A_LEVEL = 4.5
BURST = 1.5  # a bad round, as a multiple of the mean
# Elbereth takes a turn to write and is smudged one time in four, so the hero stops fighting while
# it can still stand this many ordinary turns and half a bad one.
TURNS_IN_HAND, SPARE_POINTS = 2.5, 4
RETREAT_BETWEEN = 0.3, 0.65  # of the hit points
_UNSEEN = Conduct()


class Foe(NamedTuple):
    monster: Monster
    track: Track | None
    gap: int
    speed: float
    hit_points: float
    rate: float  # the damage to expect in a turn beside it
    burst: float  # and in a bad turn
    awake: bool
    shooting: bool  # it has just hurt the hero from afar
    fearless: bool  # Elbereth is no help against it
    shunned: bool  # striking it hurts
    paralysing: bool
    thief: bool


class Danger:
    def __init__(self, situation: Situation, evidence: Evidence, kit: Kit) -> None:
        hero = situation.hero
        self.foes: dict[Position, Foe] = {
            monster.position: _size_up(monster, situation, evidence)
            for monster in situation.monsters
            if _is_foe(monster, situation)
        }
        self.near = [
            foe for foe in self.foes.values() if foe.awake and (foe.gap <= NEAR or foe.shooting)
        ]
        self.beside = [foe for foe in self.near if foe.gap == 1]
        # Those further off will not all come to blows at once.
        self.rate = sum(foe.rate / max(foe.gap - 1, 1) for foe in self.near)
        self.burst = sum(foe.burst for foe in self.beside)
        self.calm = not (self.near or situation.attackers or situation.engulfed)
        worst = max((foe.burst for foe in self.near), default=0)
        self.retreat_at = retreat_at(self.rate, worst, hero)
        if self.near and self.near == self.beside:
            # A fight that is nearly won is safer to finish: whatever flees comes back.
            price = _price_of_victory(self.beside, kit.striking_power, hero)
            self.retreat_at = min(self.retreat_at, price + self.burst + 1)
        self.grave = not (self.calm or hero.polymorphed) and hero.hit_points <= self.retreat_at
        # The next turn or two may be the last.
        self.mortal = self.grave and hero.hit_points <= max(1.2 * self.burst, 5)
        fearless = sum(foe.rate / max(foe.gap - 1, 1) for foe in self.near if foe.fearless)
        # Writing and striking by turns is worse than either, since each blow smudges the word.
        pressed = any(foe.fearless for foe in self.beside)
        self.wardable = fearless <= self.rate / 2 and not (pressed or situation.engulfed)


def _price_of_victory(foes: list[Foe], power: float, hero: Hero) -> float:
    """The hit points that it should cost to kill them all, one after another."""
    hits, turns, price = min((9 + hero.xp_level) / 20, 0.9), 0.0, 0.0
    for foe in sorted(foes, key=lambda foe: -foe.rate):
        left = foe.hit_points / power - (foe.track.wounds if foe.track else 0)
        turns += max(left + 0.5, 1) / hits
        price += turns * foe.rate
    return price


def retreat_at(rate: float, burst: float, hero: Hero) -> float:
    least, most = (share * hero.max_hit_points for share in RETREAT_BETWEEN)
    return min(max(TURNS_IN_HAND * rate + burst / 2 + SPARE_POINTS, least), most)


def _is_foe(monster: Monster, situation: Situation) -> bool:
    if situation.engulfed:
        return True
    if monster.attitude is not Attitude.HOSTILE:
        return False
    # The game does not warn of a peaceful target when the hero cannot make it out.
    return bool(
        monster.species or situation.attackers or not situation.hero.has(Condition.UNSEEING)
    )


def _size_up(monster: Monster, situation: Situation, evidence: Evidence) -> Foe:
    hero, name = situation.hero, monster.species
    conduct = situation.fight.conduct.get(name, _UNSEEN) if name else _UNSEEN
    track = situation.fight.tracks.get(monster.position)
    speed = evidence.value(name, SPEED)
    speed = NORMAL_SPEED if speed is None else speed
    damage = _damage(evidence.value(name, MELEE_DAMAGE), conduct, hero)
    level = evidence.value(name, BASE_LEVEL)
    level = (hero.depth + hero.xp_level) / 3 if level is None else level
    # The game's own odds. Armor below 0 counts for half, and a monster grows with the depth.
    armor = hero.armor_class if hero.armor_class >= 0 else hero.armor_class / 2
    hits = min(max((9 + armor + level + hero.depth / 5) / 20, 0.2), 1)
    moving = track is None or hero.turn - track.still_since < ASLEEP_AFTER * max(
        NORMAL_SPEED / (speed or 1), 1
    )
    gap = distance(monster.position, hero.position)
    shooting = hero.turn - min(conduct.last_shot, situation.fight.last_hurt) < ASLEEP_AFTER
    # What has never raised a hand against the hero must have some other defence.
    touch = evidence.value(name, PASSIVE_ATTACK)
    suspect = bool(name) and not (unlikely(touch) or conduct.rounds or conduct.last_shot > 0)
    return Foe(
        monster,
        track,
        gap,
        speed,
        hit_points=max(HIT_POINTS_A_LEVEL * (level + hero.depth / 8), 3),
        rate=damage * hits * max(speed / NORMAL_SPEED, 0.5),
        burst=damage * BURST * max(speed / NORMAL_SPEED, 1),
        awake=situation.engulfed
        or shooting
        or (gap == 1 and name in situation.attackers)
        or (moving and speed > 0 and damage > 0)
        # What is quick and deals no damage has come for something else.
        or (
            moving and speed >= NORMAL_SPEED and track is not None and bool(track.moves or gap == 1)
        ),
        shooting=shooting,
        fearless=monster.human
        or conduct.fearless
        or (shooting and (gap > 1 or not damage))
        or likely(evidence.value(name, IGNORES_ELBERETH)),
        shunned=conduct.hurt_striker or likely(touch) or suspect,
        paralysing=conduct.froze_striker or likely(evidence.value(name, PARALYSES)),
        thief=conduct.stole or likely(evidence.value(name, STEALS)),
    )


def _damage(believed: float | None, conduct: Conduct, hero: Hero) -> float:
    """Of a round in which every attack hits."""
    seen = conduct.worst / BURST
    if believed is not None:
        return max(believed, seen)
    # The game makes stronger monsters for a deeper and more experienced hero.
    usual, rounds = 2 + (hero.depth + hero.xp_level) / 3, min(conduct.rounds, 8)
    return max((4 * usual + rounds * seen) / (4 + rounds), seen)
