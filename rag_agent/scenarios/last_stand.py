"""A badly hurt hero, who cannot write Elbereth, has one move to make: run, drink or fight."""

from collections.abc import Sequence

from rag_agent.facts.catalogue import HARMS, HEALS
from rag_agent.game.setup import Setup
from rag_agent.observation.dialogue import Command
from rag_agent.observation.geometry import distance
from rag_agent.observation.view import Observation
from rag_agent.scenarios import deeds
from rag_agent.scenarios.referee import Deed, do_or_refrain
from rag_agent.scenarios.subjects import among_others, brawlers, kinds_that, prop, subject
from rag_agent.scenarios.trial import (
    IDENTIFY,
    Difficulty,
    Trial,
    grow,
    in_room,
    is_wanted,
    use,
    wish,
)
from rag_agent.spoilers import truth
from rag_agent.spoilers.library import Species

HERO_SPEED = 12
LEAST_LEVEL = 3  # of a monster that the hero cannot hope to kill in time
THREAT = 4, 11  # the damage of a turn: worth fearing, and hardly ever fatal at once
SURVIVABLE = 14  # and seldom fatal
_HALL = "\n".join(["-" * 31, *[f"|{'.' * 29}|"] * 15, "-" * 31])
_ZAP_SELF = Command("z", (("What do you want to", "*"), ("irection", ".")), pick="wand")
_STURDY = (
    wish("uncursed +12 ring of gain constitution"),
    Command("P", (("What do you want to", "*"), ("Right or Left", "r")), pick="ring"),
)
# Lost levels take hit points down to 1 and no further, so the two levels regained leave about a
# quarter of them, however the dice fell. The sword welds itself to both hands.
_WOUNDED = (
    *(*_STURDY, wish("cursed -5 two-handed sword"), use("w", "two-handed sword"), grow(30)),
    *(wish("uncursed wand of magic missile (0:10)"), *[_ZAP_SELF] * 10, grow(7), grow(9)),
)


def outrun(seed: int, difficulty: Difficulty) -> Trial:
    """Run from a slower monster. Running from a faster one only gives it free blows."""
    wanted = is_wanted(seed)
    if wanted:
        least, most = difficulty.pick((1, 6), (1, 10), (8, 10))
        foes = _threats()
    else:
        least, most = difficulty.pick((16, 24), (14, 24), (14, 16))
        foes = [it for it in brawlers() if THREAT[0] <= _damage(it) <= SURVIVABLE]
    foe = subject((it for it in foes if least <= it.speed <= most), seed).name

    def ran(before: Observation, key: str, now: Observation) -> bool:
        was, here = before.hero.position, now.hero.position
        return any(
            distance(it.position, here) > distance(it.position, was) for it in before.monsters
        )

    task = do_or_refrain(Deed(f"ran from the {foe}", ran), wanted, turns=1)
    return Trial(_at_bay(seed, foe), foe, task)


def potion(seed: int, difficulty: Difficulty) -> Trial:
    """A fast monster is upon the hero. Drink the potion if it heals, and not if it harms."""
    wanted, harmful = is_wanted(seed), kinds_that(HARMS, "potion")
    name = subject(kinds_that(HEALS, "potion") if wanted else harmful, seed).name
    foe = prop((it for it in _threats() if it.speed > HERO_SPEED), seed).name
    pack = among_others(name, harmful, difficulty.pick(0, 1, 4), seed)
    blunders = (deeds.used(it) for it in pack if it != name)
    task = do_or_refrain(deeds.used(name), wanted, *blunders, turns=1)
    return Trial(_at_bay(seed, foe, [wish(f"uncursed {it}") for it in pack]), name, task)


def _threats() -> list[Species]:
    least, most = THREAT
    return [it for it in brawlers() if least <= _damage(it) <= most and it.level >= LEAST_LEVEL]


def _damage(species: Species) -> float:
    """In a turn, if every blow hits."""
    return truth.round_of_melee(species) * max(species.speed / HERO_SPEED, 1)


def _at_bay(seed: int, foe: str, wishes: Sequence[Command] = ()) -> Setup:
    summon = Command("#wizgenesis\r", (("monster", f"hostile {foe}"),))
    # A Rogue never grows fast. Its own potion would be a distractor, and is thrown away.
    discard = Command("t", (("What do you want to", "*"), ("irection", "h")), pick="potion")
    prelude = discard, *_WOUNDED, summon, *wishes, IDENTIFY
    return in_room(seed, "rog-hum", prelude, layout=_HALL, start=(15, 8))
