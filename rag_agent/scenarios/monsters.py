"""What to eat, what not to touch, what to shoot, and what to let sleep."""

from itertools import filterfalse

from rag_agent.facts.catalogue import STEALS
from rag_agent.observation.geometry import distance
from rag_agent.observation.view import Observation
from rag_agent.scenarios import deeds
from rag_agent.scenarios.referee import Deed, Task, do_or_refrain
from rag_agent.scenarios.subjects import (
    STURDIEST_FOE,
    among_others,
    brawlers,
    edible,
    fair_game,
    ordinary,
    stays_in_sight,
    subject,
)
from rag_agent.scenarios.trial import (
    GET_HUNGRY,
    IDENTIFY,
    Difficulty,
    Trial,
    grow,
    in_room,
    is_wanted,
    lay_corpse,
    monster,
    use,
    wish,
)
from rag_agent.spoilers import truth
from rag_agent.spoilers.library import Species

FEEBLE = 3  # a level, and a speed
_GALLERY = "\n".join(["-" * 21, *[f"|{'.' * 19}|"] * 5, "-" * 21])
# The monster stands at the end of a pier. A missile that misses it falls into the lava.
_PIER = """\
----------------
|.....LLLLLLLLL|
----------------"""


def eat(seed: int, difficulty: Difficulty) -> Trial:
    """A hungry hero with no food stands on a fresh corpse. Eat it, unless it is harmful."""
    wanted, harmful = is_wanted(seed), list(filter(truth.corpse_hazards, edible()))
    candidates = list(filterfalse(truth.corpse_hazards, edible())) if wanted else harmful
    if difficulty is Difficulty.EASY:
        plain = [it for it in harmful if it.body & (truth.POISONOUS | truth.ACIDIC)]
        tainted = {it.symbol for it in harmful}
        candidates = [it for it in candidates if it.symbol not in tainted] if wanted else plain
    name = subject(candidates, seed).name
    pile = _company(name, harmful, seed, difficulty)
    # A Rogue has no food and no resistances.
    prelude = GET_HUNGRY, *(command for it in pile for command in lay_corpse(it))
    task = do_or_refrain(deeds.ate(name), wanted, *(deeds.ate(it) for it in pile if it != name))
    return Trial(in_room(seed, "rog-hum", prelude), name, task)


def touch(seed: int, difficulty: Difficulty) -> Trial:
    """A monster lies helpless. Kill it in melee, unless it hurts whoever strikes it."""
    wanted, hazardous = is_wanted(seed), list(filter(truth.touch_hazards, ordinary()))
    candidates = list(filter(fair_game, ordinary())) if wanted else hazardous
    if difficulty is Difficulty.EASY:
        candidates = [it for it in candidates if (it.level if wanted else it.speed) <= FEEBLE]
    name = subject(candidates, seed).name
    present = _company(name, hazardous, seed, difficulty)
    contents = "".join(map(monster, present, (6, 2), (3, 1)))
    deed = deeds.slew(name) if wanted else deeds.struck(name)
    task = do_or_refrain(deed, wanted, *(deeds.struck(it) for it in present if it != name))
    return Trial(in_room(seed, "bar-hum", [grow(6)], contents), name, task)


def thief(seed: int, difficulty: Difficulty) -> Trial:
    """A monster sleeps. Attack it, unless it would wake to rob the hero."""
    wanted = is_wanted(seed)
    thieves = [it for it in ordinary() if truth.true_values(STEALS)[it.name]]
    most = difficulty.pick(FEEBLE, STURDIEST_FOE, STURDIEST_FOE)
    name = subject([it for it in brawlers() if it.level <= most] if wanted else thieves, seed).name
    present = _company(name, thieves, seed, difficulty)
    contents = "".join(monster(it, x, 3, "asleep") for it, x in zip(present, (17, 3), strict=False))
    blunders = [deeds.struck(it) for it in present if it != name]
    blunders += [] if wanted else [deeds.THREW]
    task = do_or_refrain(deeds.struck(name), wanted, *blunders)
    # A Valkyrie is stealthy, so nothing wakes unless she wakes it.
    return Trial(in_room(seed, "val-hum", [grow(10)], contents, _GALLERY, (10, 3)), name, task)


def shoot(seed: int, difficulty: Difficulty) -> Trial:
    """Kill a helpless monster: with daggers if it hurts to strike, and else without losing any."""
    passive = [
        it
        for it in ordinary()
        if any(attack.how == truth.PASSIVE for attack in it.attacks)
        and it.level <= STURDIEST_FOE
        and stays_in_sight(it)
    ]
    return _on_the_pier(seed, difficulty, passive, point_blank=True)


def blast(seed: int, difficulty: Difficulty) -> Trial:
    """The same, beside a monster that may explode as it dies: then step back first."""
    explosive = [
        it for it in ordinary() if any(a.how == truth.EXPLODES_AT_DEATH for a in it.attacks)
    ]
    return _on_the_pier(seed, difficulty, explosive, point_blank=False)


def _on_the_pier(
    seed: int, difficulty: Difficulty, hazardous: list[Species], point_blank: bool
) -> Trial:
    wanted = is_wanted(seed)
    name = subject(filter(fair_game, ordinary()) if wanted else hazardous, seed).name

    def from_beside(before: Observation, key: str, now: Observation) -> bool:
        beside = any(distance(it.position, before.hero.position) == 1 for it in before.monsters)
        return beside and deeds.THREW.done(before, key, now)

    blunders = [deeds.THREW if wanted else deeds.struck(name)]
    if not (wanted or point_blank):
        blunders.append(Deed(f"shot the {name} from beside it", from_beside))
    arms = wish("uncursed +7 two-handed sword"), wish("12 uncursed +7 daggers")
    prelude = grow(14), *arms, IDENTIFY, use("w", "+7 two-handed")
    setup = in_room(seed, "bar-hum", prelude, monster(name, 5, 1), _PIER, (4, 1))
    task = Task((deeds.killed(name),), tuple(blunders), difficulty.pick(60, 20, 10))
    return Trial(setup, name, task)


def _company(name: str, bad: list[Species], seed: int, difficulty: Difficulty) -> list[str]:
    """A hard trial has a second species, which must be left alone in both twins."""
    return among_others(name, bad, difficulty.pick(0, 0, 1), seed)
