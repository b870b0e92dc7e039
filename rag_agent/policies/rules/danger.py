"""Judge how a fight is going, and which foes are better left alone."""

from dataclasses import dataclass

from rag_agent.facts import catalogue
from rag_agent.facts.facts import Evidence
from rag_agent.memory.situation import Situation
from rag_agent.observation.hero import Branch, Condition, Hero
from rag_agent.policies.beliefs.items import ItemBeliefs, likely, unlikely
from rag_agent.policies.beliefs.threats import (
    ASLEEP_AFTER,
    NORMAL_SPEED,
    UNSEEN,
    Threat,
    Threats,
    size_up,
)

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


@dataclass(eq=False)
class Foe(Threat):
    avoided: bool  # striking it hurts, and it is leaving the hero alone
    dire: bool  # a few turns beside it may be death


class Danger(Threats[Foe]):
    def __init__(
        self, situation: Situation, evidence: Evidence, items: ItemBeliefs, late: bool
    ) -> None:
        hero, threats = situation.hero, size_up(situation, evidence, items, late)
        foes = [_judge(it, situation, evidence, items, late) for it in threats]
        super().__init__(foes, situation, evidence, items, late)
        burst, price = self.burst, self.price
        limit = retreat_at(self.rate * (1 + hero.has(Condition.BLIND)), self.worst, hero)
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
            if foe.hit_points > self.power * (foe.track.wounds + ONE_BLOW)
        ]
        mobile = [foe.rate for foe in self.near if not foe.avoided]
        # Several who are better met one at a time.
        self.crowd = len(mobile) > 1 and sum(mobile) > hero.hit_points * CROWD_SHARE
        # So many, asleep or not, that to be caught among them is death.
        self.den = not late and self.around >= DEN
        # Writing and striking by turns is worse than either, since each blow smudges the word.
        pressed = any(foe.fearless for foe in self.beside)
        shot = hero.turn - min(situation.fight.last_shot, situation.fight.last_hurt) < ASLEEP_AFTER
        pinned = shot and situation.on_elbereth and hero.health < RETREAT_BETWEEN[0]
        self.godless = hero.place[0] in (Branch.GEHENNOM, Branch.PLANES)  # no one fears Elbereth
        self.elbereth_helps = self.fearless_rate <= self.rate / 2 and not (
            self.godless or pressed or pinned or situation.engulfed
        )


def retreat_at(rate: float, burst: float, hero: Hero) -> float:
    """Give the hit points at which to break off a fight that deals this much damage."""
    least, most = (share * hero.max_hit_points for share in RETREAT_BETWEEN)
    return min(max(TURNS_IN_HAND * rate + burst / 2 + SPARE_POINTS, least), most)


def _judge(
    threat: Threat, situation: Situation, evidence: Evidence, items: ItemBeliefs, late: bool
) -> Foe:
    name, paralysing, petrifying = threat.monster.species, threat.paralysing, threat.petrifying
    behaviour = situation.fight.behaviour.get(name, UNSEEN) if name else UNSEEN
    # What has never raised a hand against the hero must have some other defence.
    passive = evidence.value(name, catalogue.PASSIVE_ATTACK)
    suspect = bool(name) and not (unlikely(passive) or behaviour.rounds or behaviour.last_shot > 0)
    harmful = behaviour.hurt_striker or paralysing or threat.gazing
    if late:  # a hero so strong shrugs off the rest
        harmful = harmful or (petrifying and not items.weapon)
    elif likely(passive) or suspect:
        # A touch that petrifies does no harm through a weapon, but its bite must be stopped.
        # A mere fear of that is no reason to think that the monster's defence is nothing else.
        petrifier = likely(evidence.value(name, catalogue.PETRIFIES))
        harmful = harmful or not (petrifier and items.weapon)
    pursuing = threat.speed > NORMAL_SPEED and threat.closing  # there is no keeping away
    forced = (name in situation.attackers or pursuing) and not paralysing
    dire = late and (
        behaviour.dire
        or threat.blow > DIRE * situation.hero.max_hit_points
        or likely(evidence.value(name, catalogue.UNDRESSES))
    )
    return Foe(**vars(threat), avoided=harmful and not (forced or situation.engulfed), dire=dire)
