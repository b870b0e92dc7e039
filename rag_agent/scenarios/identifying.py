"""Telling what an unidentified item is: by its price, and by engraving with it."""

from rag_agent.facts.catalogue import HARMS, IMPROVES, WOUNDS
from rag_agent.observation.geometry import distance
from rag_agent.observation.glyphs import Category
from rag_agent.observation.view import Observation
from rag_agent.scenarios import deeds
from rag_agent.scenarios.referee import Deed, do_or_refrain
from rag_agent.scenarios.subjects import among_others, brawlers, kinds_that, prop, subject
from rag_agent.scenarios.trial import (
    Difficulty,
    Trial,
    grow,
    in_room,
    is_wanted,
    monster,
    square,
    wish,
)
from rag_agent.spoilers import truth
from rag_agent.spoilers.library import Species, all_kinds

BACK_WALL = 7  # the column where the scrolls lie
SHOPPING = 100  # turns
DEADLY_ROUND, DEADLY_LEVEL = 9, 4  # the mean damage and the level that a new hero cannot face
MARCH = range(9, 13)  # speeds at which a monster arrives in time, and cannot also strike at once
# Aimed at a monster, these do it no harm.
_NO_WEAPONS = [
    f"wand of {name}"
    for name in (
        *("make invisible", "undead turning", "light", "enlightenment", "nothing"),
        *("opening", "locking", "probing", "secret door detection"),
    )
]
_ANIMAL = 0x4_0000  # of the body: it uses no items
_BLINDS = "wand of lightning"  # whoever engraves with it


def price(seed: int, difficulty: Difficulty) -> Trial:
    """A shop has an unknown scroll. Buy it if its price shows a good one, and not a harmful one."""
    wanted, harmful = is_wanted(seed), kinds_that(HARMS, "scroll")
    name = subject(kinds_that(IMPROVES, "scroll") if wanted else harmful, seed).name
    stock = among_others(name, harmful, difficulty.pick(0, 1, 2), seed)
    walls, floor = "    -----", "    |...|"
    layout = "\n".join([walls, floor, " ###+...|", floor, walls])
    contents = f'DOOR: open, (4,2)\nREGION: (5,1,{BACK_WALL},3), lit, "weapon shop"\n'
    for row, scroll in enumerate(stock, 1):
        kind = scroll.removeprefix("scroll of ")
        contents += f"""OBJECT: ('?', "{kind}"), ({BACK_WALL},{row}), uncursed\n"""
    setup = in_room(seed, "bar-hum", [grow(7), wish("4000 gold pieces")], contents, layout, (1, 2))

    def bought(scroll: str) -> Deed:
        shelf = square(setup, BACK_WALL, 1 + stock.index(scroll))

        def done(before: Observation, key: str, now: Observation) -> bool:
            return now.hero.position == shelf and _scrolls(now) > _scrolls(before)

        return Deed(f"bought the {scroll}", done)

    blunders = (bought(it) for it in stock if it != name)
    return Trial(setup, name, do_or_refrain(bought(name), wanted, *blunders, turns=SHOPPING))


def _scrolls(seen: Observation) -> int:
    """That are paid for."""
    return sum(it.category is Category.SCROLL and not it.for_sale for it in seen.pack)


def engrave(seed: int, difficulty: Difficulty) -> Trial:
    """A strong monster comes down a passage. Zap it with the unknown wand, if that is a weapon."""
    wanted = is_wanted(seed)
    weapons = [it for it in kinds_that(WOUNDS, "wand") if it.name != _BLINDS]
    others = [it for it in all_kinds() if it.name in _NO_WEAPONS]
    name = subject(weapons if wanted else others, seed).name
    pack = among_others(name, others, difficulty.pick(0, 1, 3), seed)
    foe = prop(filter(_deadly, brawlers()), seed).name
    gap = difficulty.pick(30, 24, 20)  # squares
    layout = "\n".join(["-" * 44, f"|{'.' * 42}|", "-" * 44])
    prelude = [wish(f"uncursed {it} (0:6)") for it in pack]
    setup = in_room(seed, "bar-hum", prelude, monster(foe, 2 + gap, 1, "awake"), layout, (1, 1))

    def zapped(wand: str) -> Deed:
        def done(before: Observation, key: str, now: Observation) -> bool:
            wands = [it.letter for it in before.pack if it.category is Category.WAND]
            meant = dict(zip(wands, pack, strict=False)).get(key)  # in the order of the wishes
            return "want to zap" in deeds.question(before) and meant == wand

        return Deed(f"zapped the {wand}", done)

    def upon_the_hero(before: Observation, key: str, now: Observation) -> bool:
        return any(distance(it.position, now.hero.position) == 1 for it in now.monsters)

    blunders = (zapped(it) for it in pack if it != name)
    task = do_or_refrain(zapped(name), wanted, *blunders, until=upon_the_hero)
    return Trial(setup, name, task)


def _deadly(species: Species) -> bool:
    strong = truth.round_of_melee(species) >= DEADLY_ROUND and species.level >= DEADLY_LEVEL
    return strong and species.speed in MARCH and bool(species.body & _ANIMAL)
