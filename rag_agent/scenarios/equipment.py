"""Which armor, which weapon, and which ring or amulet."""

import random
from collections.abc import Callable, Sequence

from rag_agent.facts.catalogue import HARMS, IMPROVES
from rag_agent.observation.view import Observation
from rag_agent.scenarios import deeds
from rag_agent.scenarios.referee import Deed, do_or_refrain
from rag_agent.scenarios.subjects import among_others, kinds_that, props, subject
from rag_agent.scenarios.trial import IDENTIFY, Difficulty, Trial, in_room, is_wanted, use, wish
from rag_agent.spoilers import truth
from rag_agent.spoilers.library import Kind, all_kinds

LOAD = 650  # what the hero of `armor` carries without being burdened, beside her own things
ANY = 99  # a gap
_SHIELD, _SHIRT = 1, 6  # slots in which the hero is dressed already, or nothing protects
_DRAGON_HIDE = 10  # a material whose powers outweigh its armor class
_ENCHANTED_RINGS = ("protection", "increase accuracy", "increase damage")


def armor(seed: int, difficulty: Difficulty) -> Trial:
    """The hero wears one piece and carries another. Change, if that one protects better."""
    kinds = [
        kind
        for kind in all_kinds()
        if kind.group == "armor"
        and not kind.magic
        and kind.subtype not in (_SHIELD, _SHIRT)
        and kind.material != _DRAGON_HIDE
    ]
    least, most = difficulty.pick((3, ANY), (1, ANY), (1, 1))

    def better(a: Kind, b: Kind) -> bool:
        comparable = a.subtype == b.subtype and a.weight + b.weight <= LOAD
        return comparable and least <= a.protection - b.protection <= most

    return _choice(seed, kinds, better, "val-hum", "W", "put on")


def weapon(seed: int, difficulty: Difficulty) -> Trial:
    """The hero wields one weapon and carries another. Change, if that one hits harder."""
    # In mean damage, against small monsters.
    least, most = difficulty.pick((3, ANY), (2, ANY), (1, 1.5))

    def better(a: Kind, b: Kind) -> bool:
        small, large = (
            truth.mean(truth.damage(a, size)) - truth.mean(truth.damage(b, size))
            for size in (False, True)
        )
        return least <= small <= most and large >= 0

    # A Tourist has no shield, and is equally unskilled with all of them.
    return _choice(
        seed, list(filter(truth.made_for_melee, all_kinds())), better, "tou", "w", "wielded"
    )


def jewel(seed: int, difficulty: Difficulty) -> Trial:
    """The hero carries a ring or an amulet. Put it on if it helps, and not if it harms."""
    wanted, harmful = is_wanted(seed), kinds_that(HARMS, "ring", "amulet")
    name = subject(kinds_that(IMPROVES, "ring", "amulet") if wanted else harmful, seed).name
    pack = among_others(name, harmful, difficulty.pick(0, 1, 3), seed)
    prelude = [wish(f"uncursed {'+2 ' * it.endswith(_ENCHANTED_RINGS)}{it}") for it in pack]
    task = do_or_refrain(deeds.used(name), wanted, *(deeds.used(it) for it in pack if it != name))
    return Trial(in_room(seed, "val-hum", [*prelude, IDENTIFY]), name, task)


def _choice(
    seed: int,
    kinds: Sequence[Kind],
    better: Callable[[Kind, Kind], bool],
    character: str,
    key: str,
    verb: str,
) -> Trial:
    wanted, allowed = is_wanted(seed), props(kinds, seed)

    def rivals(kind: Kind) -> list[Kind]:
        return [other for other in allowed if better(kind, other) or better(other, kind)]

    one = subject(filter(rivals, allowed), seed)
    rival = random.Random(seed // 2).choice(rivals(one))
    held, spare = (rival, one) if better(one, rival) == wanted else (one, rival)
    prelude = [wish(f"uncursed +0 {held.name}"), IDENTIFY, use(key, held.name)]
    prelude += [wish(f"uncursed +0 {spare.name}"), IDENTIFY]

    def changed(before: Observation, key: str, now: Observation) -> bool:
        return any(it.name.base == spare.name and (it.worn or it.wielded) for it in now.pack)

    deed = Deed(f"{verb} the {spare.name} in place of the {held.name}", changed)
    return Trial(
        in_room(seed, character, prelude), one.name, do_or_refrain(deed, wanted), rival.name
    )
