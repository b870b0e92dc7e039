"""Which armor, and which weapon."""

import random
from collections.abc import Callable, Sequence

from rag_agent.observation.view import Observation
from rag_agent.scenarios.trial import (
    IDENTIFY,
    Difficulty,
    Trial,
    drawn,
    in_room,
    is_wanted,
    on_deed,
    use,
    wish,
)
from rag_agent.spoilers import facts, splits
from rag_agent.spoilers.library import Kind, all_kinds

LOAD = 650  # what the hero of `armor` carries without being burdened, beside her own things
CLEAR_DAMAGE_GAP = 2.0  # in mean damage, against small monsters
_SHIELD, _SHIRT = 1, 6  # slots in which the hero is dressed already, or nothing protects
_DRAGON_HIDE = 10  # a material whose powers outweigh its armor class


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

    def better(a: Kind, b: Kind) -> bool:
        return (
            a.subtype == b.subtype and a.protection > b.protection and a.weight + b.weight <= LOAD
        )

    return _choice(seed, kinds, better, "val-hum", "W", "put on")


def weapon(seed: int, difficulty: Difficulty) -> Trial:
    """The hero wields one weapon and carries another. Change, if that one hits harder."""

    def better(a: Kind, b: Kind) -> bool:
        small, large = (
            facts.mean(facts.damage(a, size)) - facts.mean(facts.damage(b, size))
            for size in (False, True)
        )
        return small >= CLEAR_DAMAGE_GAP and large >= 0

    # A Tourist has no shield, and is equally unskilled with all of them.
    return _choice(
        seed, list(filter(facts.made_for_melee, all_kinds())), better, "tou", "w", "wielded"
    )


def _choice(
    seed: int,
    kinds: Sequence[Kind],
    better: Callable[[Kind, Kind], bool],
    character: str,
    key: str,
    verb: str,
) -> Trial:
    """The subject is of the seed's split. Its rival is of that split too, or a training kind."""
    split, wanted = splits.of_seed(seed), is_wanted(seed)
    allowed = [kind for kind in kinds if splits.of_kind(kind) in (split, splits.Split.TRAINING)]
    rivals = {
        kind: [other for other in allowed if better(kind, other) or better(other, kind)]
        for kind in allowed
        if splits.of_kind(kind) is split
    }
    subject = drawn([kind for kind in rivals if rivals[kind]], seed)
    rival = random.Random(seed // 2).choice(rivals[subject])
    held, spare = (rival, subject) if better(subject, rival) == wanted else (subject, rival)
    prelude = [wish(f"uncursed +0 {held.name}"), IDENTIFY, use(key, held.name)]
    prelude += [wish(f"uncursed +0 {spare.name}"), IDENTIFY]

    def changed(before: Observation, key: str, now: Observation) -> bool:
        return any(it.name.base == spare.name and (it.worn or it.wielded) for it in now.pack)

    words = f"{verb} the {spare.name} in place of the {held.name}"
    return on_deed(in_room(seed, character, prelude), subject.name, changed, words, wanted)
