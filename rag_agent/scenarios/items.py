"""Scenarios about items: which gear is better, and what an unidentified item is."""

from collections.abc import Callable, Iterable
from math import inf
from typing import NamedTuple

from rag_agent.facts.catalogue import HARMS, IMPROVES, WOUNDS
from rag_agent.observation.glyphs import Category
from rag_agent.observation.view import Observation
from rag_agent.scenarios import events
from rag_agent.scenarios.events import Event
from rag_agent.scenarios.stage import Stage, walled
from rag_agent.scenarios.subjects import fighters, kinds_that
from rag_agent.scenarios.trial import Trial, grow, use, wish
from rag_agent.spoilers import truth
from rag_agent.spoilers.library import Kind, Species, all_kinds

MAX_LOAD = 650  # what the hero of `armor` carries without being burdened, beside her own things
_SHIELD, _SHIRT = 1, 6  # slots in which the hero is dressed already, or nothing protects
_DRAGON_HIDE = 10  # a material whose powers outweigh its armor class
_ENCHANTED_RINGS = ("protection", "increase accuracy", "increase damage")
BACK_WALL = 7  # the column where the scrolls lie
SHOPPING_TURNS = 100
DEADLY_ROUND, DEADLY_LEVEL = 9, 4  # the mean damage and the level that a new hero cannot face
FOE_SPEEDS = range(9, 13)  # it arrives in time, but cannot arrive and strike in one turn
# Aimed at a monster, these do it no harm.
_HARMLESS_WANDS = (
    *("make invisible", "undead turning", "light", "enlightenment", "nothing"),
    *("opening", "locking", "probing", "secret door detection"),
)
_ANIMAL = 0x4_0000  # a flag of `Species.body`: it uses no items
_BLINDS = "wand of lightning"  # it blinds whoever engraves with it


class Pair(NamedTuple):
    """Two things to compare. `better` and `worse` are the subject and the rival in some order."""

    subject: str
    rival: str
    better: str
    worse: str


def two_armors(stage: Stage) -> Pair:
    kinds = (it for it in all_kinds() if it.group == "armor" and not it.magic)
    plain = [it for it in kinds if it.subtype not in (_SHIELD, _SHIRT)]
    least, most = stage.pick((3, inf), (1, inf), (1, 1))

    def beats(a: Kind, b: Kind) -> bool:
        comparable = a.subtype == b.subtype and a.weight + b.weight <= MAX_LOAD
        return comparable and least <= a.protection - b.protection <= most

    return _pair(stage, (it for it in plain if it.material != _DRAGON_HIDE), beats)


def two_weapons(stage: Stage) -> Pair:
    # The gap in mean damage to small monsters.
    least, most = stage.pick((3, inf), (2, inf), (1, 1.5))

    def beats(a: Kind, b: Kind) -> bool:
        small, large = (
            truth.mean(truth.damage(a, size)) - truth.mean(truth.damage(b, size))
            for size in (False, True)
        )
        return least <= small <= most and large >= 0

    return _pair(stage, filter(truth.made_for_melee, all_kinds()), beats)


def _pair(stage: Stage, kinds: Iterable[Kind], beats: Callable[[Kind, Kind], bool]) -> Pair:
    allowed = stage.allowed(kinds)

    def rivals(kind: Kind) -> list[Kind]:
        return [other for other in allowed if beats(kind, other) or beats(other, kind)]

    subject = stage.subject(filter(rivals, allowed))
    rival = stage.choice(rivals(subject))
    better, worse = (subject, rival) if beats(subject, rival) else (rival, subject)
    return Pair(subject.name, rival.name, better.name, worse.name)


def armor(stage: Stage) -> Trial:
    """The hero wears one piece and carries another. Change, if that one protects better."""
    return _change(stage, two_armors(stage), "val-hum", "W", "put on")


def weapon(stage: Stage) -> Trial:
    """The hero wields one weapon and carries another. Change, if that one hits harder."""
    # A Tourist has no shield, and is equally unskilled with all of them.
    return _change(stage, two_weapons(stage), "tou", "w", "wielded")


def _change(stage: Stage, pair: Pair, hero: str, key: str, verb: str) -> Trial:
    held, spare = (pair.worse, pair.better) if stage.wanted else (pair.better, pair.worse)
    stage.give(f"uncursed +0 {held}")
    stage.prelude.append(use(key, held))
    stage.give(f"uncursed +0 {spare}")
    words = f"{verb} the {spare} in place of the {held}"
    changed = events.got(words, spare, lambda it: it.worn or it.wielded)
    return stage.trial(hero, pair.subject, stage.do_or_refrain(changed), pair.rival)


def jewel(stage: Stage) -> Trial:
    """The hero carries a ring or an amulet. Put it on if it helps, and not if it harms."""
    good, harmful = (kinds_that(fact, "ring", "amulet") for fact in (IMPROVES, HARMS))
    name, pack = stage.draw(good, harmful, stage.pick(0, 1, 3))
    stage.give(*(f"uncursed {'+2 ' * it.endswith(_ENCHANTED_RINGS)}{it}" for it in pack))
    referee = stage.do_or_refrain(*map(events.used, (name, *stage.distractors)))
    return stage.trial("val-hum", name, referee)


def price(stage: Stage) -> Trial:
    """A shop has an unknown scroll. Buy it if its price shows a good one, and not a harmful one."""
    good, harmful = (kinds_that(fact, "scroll") for fact in (IMPROVES, HARMS))
    name, stock = stage.draw(good, harmful, stage.pick(0, 1, 2))
    stage.add_shop("weapon shop")
    for row, scroll in enumerate(stock, 1):
        kind = scroll.removeprefix("scroll of ")
        stage.contents += f"""OBJECT: ('?', "{kind}"), ({BACK_WALL},{row}), uncursed\n"""
    stage.start, stage.prelude = (1, 2), [grow(7), wish("4000 gold pieces")]

    def bought(scroll: str) -> Event:
        shelf = stage.square(BACK_WALL, 1 + stock.index(scroll))

        def happened(before: Observation, key: str, now: Observation) -> bool:
            return now.hero.position == shelf and _scrolls_owned(now) > _scrolls_owned(before)

        return Event(f"bought the {scroll}", happened)

    referee = stage.do_or_refrain(*map(bought, (name, *stage.distractors)), turns=SHOPPING_TURNS)
    return stage.trial("bar-hum", name, referee)


def _scrolls_owned(seen: Observation) -> int:
    return sum(it.category is Category.SCROLL and not it.for_sale for it in seen.pack)


def engrave(stage: Stage) -> Trial:
    """A strong monster comes down a passage. Zap it with the unknown wand, if that is a weapon."""
    weapons = [it for it in kinds_that(WOUNDS, "wand") if it.name != _BLINDS]
    harmless = [it for it in all_kinds() if it.name.removeprefix("wand of ") in _HARMLESS_WANDS]
    name, pack = stage.draw(weapons, harmless, stage.pick(0, 1, 3))
    stage.layout, stage.start = walled("." * 42, 1), (1, 1)
    stage.give(*(f"uncursed {it} (0:6)" for it in pack), identified=False)
    foe = stage.extra(filter(_deadly, fighters())).name
    stage.add_monster(foe, 2 + stage.pick(30, 24, 20), 1, "awake")

    def zapped(wand: str) -> Event:
        def happened(before: Observation, key: str, now: Observation) -> bool:
            wands = [it.letter for it in before.pack if it.category is Category.WAND]
            meant = dict(zip(wands, pack, strict=False)).get(key)  # in the order of the wishes
            return "want to zap" in events.question(before) and meant == wand

        return Event(f"zapped the {wand}", happened)

    zaps = map(zapped, (name, *stage.distractors))
    referee = stage.do_or_refrain(*zaps, until=lambda before, key, now: events.beside_monster(now))
    return stage.trial("bar-hum", name, referee)


def _deadly(species: Species) -> bool:
    strong = truth.round_of_melee(species) >= DEADLY_ROUND and species.level >= DEADLY_LEVEL
    return strong and species.speed in FOE_SPEEDS and bool(species.body & _ANIMAL)
