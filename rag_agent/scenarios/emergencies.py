"""Scenarios in which a badly hurt hero, who cannot write Elbereth, has one move to make."""

from rag_agent.facts.catalogue import HARMS, HEALS
from rag_agent.observation.dialogue import Command
from rag_agent.observation.geometry import distance
from rag_agent.observation.view import Observation
from rag_agent.scenarios import events
from rag_agent.scenarios.events import Event
from rag_agent.scenarios.stage import Stage, walled
from rag_agent.scenarios.subjects import fighters, kinds_that
from rag_agent.scenarios.trial import Trial, grow, use, wish
from rag_agent.spoilers import truth
from rag_agent.spoilers.library import Species

HERO_SPEED = 12
LEAST_LEVEL = 3  # of a monster that the hero cannot hope to kill in time
THREAT = 4, 11  # the damage of a turn: worth fearing, and hardly ever fatal at once
SURVIVABLE = 14  # the most damage in a turn that is seldom fatal
_ZAP_SELF = use("z", "wand", ("irection", "."))
_STURDY = wish("uncursed +12 ring of gain constitution"), use("P", "ring", ("Right or Left", "r"))
# Lost levels take hit points down to 1 and no further, so the two levels regained leave about a
# quarter of them, however the dice fell. The sword welds itself to both hands.
_WOUNDED = (
    *(*_STURDY, wish("cursed -5 two-handed sword"), use("w", "two-handed sword"), grow(30)),
    *(wish("uncursed wand of magic missile (0:10)"), *[_ZAP_SELF] * 10, grow(7), grow(9)),
)


def outrun(stage: Stage) -> Trial:
    """Run from a slower monster. Running from a faster one only gives it free blows."""
    least, most = stage.pick((1, 6), (1, 10), (8, 10))
    slow = [it for it in _threats() if least <= it.speed <= most]
    least, most = stage.pick((16, 24), (14, 24), (14, 16))
    foes = (it for it in fighters() if THREAT[0] <= _damage(it) <= SURVIVABLE)
    foe = stage.good_or_bad(slow, (it for it in foes if least <= it.speed <= most)).name
    _wound_and_summon(stage, foe)

    def ran(before: Observation, key: str, now: Observation) -> bool:
        squares = (it.position for it in before.monsters)
        was, here = before.hero.position, now.hero.position
        return any(distance(at, here) > distance(at, was) for at in squares)

    referee = stage.do_or_refrain(Event(f"ran from the {foe}", ran), turns=1)
    return stage.trial("rog-hum", foe, referee)


def potion(stage: Stage) -> Trial:
    """A fast monster is upon the hero. Drink the potion if it heals, and not if it harms."""
    good, harmful = (kinds_that(fact, "potion") for fact in (HEALS, HARMS))
    name, pack = stage.draw(good, harmful, stage.pick(0, 1, 4))
    foe = stage.extra(it for it in _threats() if it.speed > HERO_SPEED)
    _wound_and_summon(stage, foe.name, *pack)
    referee = stage.do_or_refrain(*map(events.used, (name, *stage.distractors)), turns=1)
    return stage.trial("rog-hum", name, referee)


def _threats() -> list[Species]:
    least, most = THREAT
    return [it for it in fighters() if least <= _damage(it) <= most and it.level >= LEAST_LEVEL]


def _damage(species: Species) -> float:
    """Return the mean damage of one turn, if every blow hits."""
    return truth.round_of_melee(species) * max(species.speed / HERO_SPEED, 1)


def _wound_and_summon(stage: Stage, foe: str, *pack: str) -> None:
    """Wound the hero, who is a Rogue since those never grow fast, and summon the foe."""
    summon = Command("#wizgenesis\r", (("monster", f"hostile {foe}"),))
    discard = use("t", "potion", ("irection", "h"))  # the Rogue's own would be a distractor
    stage.layout, stage.start = walled("." * 29, 15), (15, 8)
    stage.prelude = [discard, *_WOUNDED, summon]
    stage.give(*(f"uncursed {it}" for it in pack))
