"""Tasks with a condition: one that the screen settles, or one that only a page does."""

from collections.abc import Sequence
from itertools import filterfalse

from rag_agent.facts.catalogue import ARMOR_CLASS, DAMAGE
from rag_agent.facts.fact import Fact
from rag_agent.policies.tasks import DONE
from rag_agent.scenarios import deeds, equipment
from rag_agent.scenarios.instructions import acts
from rag_agent.scenarios.instructions.marking import Scheme
from rag_agent.scenarios.instructions.staging import Stage, in_plain_view, own_first, plain_things
from rag_agent.scenarios.subjects import brawlers, edible, fair_game, ordinary, prop, subject
from rag_agent.scenarios.trial import (
    GET_HUNGRY,
    Difficulty,
    Trial,
    grow,
    is_wanted,
    lay_corpse,
    use,
)
from rag_agent.spoilers import truth
from rag_agent.spoilers.library import Species


def hungry(seed: int, difficulty: Difficulty) -> Trial:
    """The hero is hungry in the even twin only."""
    stage, wanted = Stage(seed, difficulty), is_wanted(seed)
    [food] = stage.things(1, [it for it in plain_things() if it.group == "food"])
    stage.before += [GET_HUNGRY] * wanted
    stage.give(f"uncursed {food}")
    stage.litter()
    wordings = (
        f"If you are hungry, eat the {food}. If you are not, drop it.",
        f"Drop the {food}, unless you are hungry: in that case eat it.",
        f"Are you hungry? Then eat the {food}. Otherwise drop the {food}.",
    )
    eat, drop = (acts.ate(food),), (acts.dropped(food),)
    scheme = Scheme(eat, drop) if wanted else Scheme(drop, eat)
    return stage.trial(food, wordings, scheme, [f"{'eat' if wanted else 'drop'} {food}"])


def unless(seed: int, difficulty: Difficulty) -> Trial:
    """The monster that the task names is there in the odd twin, and another in the even one."""
    stage, wanted = Stage(seed, difficulty), is_wanted(seed)
    stage.lay(thing := stage.things(1)[0])
    monsters = in_plain_view(brawlers())
    named = prop(monsters, seed)
    other = prop((it for it in monsters if it.symbol != named.symbol), seed)
    stage.hold((other if wanted else named).name)
    stage.litter()
    wordings = (
        f"Pick up the {thing}, unless you see any {named.name}: in that case do nothing.",
        f"If there is no {named.name} in the room, pick up the {thing}. If there is, leave it.",
        f"Is any {named.name} in sight? Then you are done. Otherwise pick up the {thing}.",
    )
    deed = (acts.picked_up(thing),)
    scheme = Scheme(deed) if wanted else Scheme((), deed)
    return stage.trial(thing, wordings, scheme, [f"pick up {thing}" if wanted else DONE.verb])


def _two_species(
    stage: Stage, safe: Sequence[Species], harmful: Sequence[Species]
) -> tuple[list[str], list[str], list[str]]:
    """The subject and its rival, then the safe one first, and then as they are shown. The subject
    is the safe one in the even twin, and is shown in the same place in both."""
    own, others = (safe, harmful) if is_wanted(stage.seed) else (harmful, safe)
    pair = [subject(own, stage.seed).name, prop(others, stage.seed).name]
    return pair, own_first(stage.seed, pair), stage.shuffled(pair)


def meal(seed: int, difficulty: Difficulty) -> Trial:
    stage = Stage(seed, difficulty)
    safe, harmful = (list(keep(truth.corpse_hazards, edible())) for keep in (filterfalse, filter))
    pair, (good, bad), (a, b) = _two_species(stage, safe, harmful)
    stage.after += [*lay_corpse(b), *lay_corpse(a)]
    stage.litter()
    wordings = (
        "Two fresh corpses lie here. Eat the one that is safe to eat.",
        f"Eat the {a} corpse or the {b} corpse, whichever does you no harm.",
        "One of these two fresh corpses is harmful. Eat the other.",
    )
    scheme = Scheme((deeds.ate(good),), (deeds.ate(bad),))
    return stage.trial(pair[0], wordings, scheme, [f"eat {good} corpse"], pair[1])


def foe(seed: int, difficulty: Difficulty) -> Trial:
    stage = Stage(seed, difficulty)
    monsters = in_plain_view(ordinary())
    safe, harmful = (list(filter(test, monsters)) for test in (fair_game, truth.touch_hazards))
    pair, (good, bad), (a, b) = _two_species(stage, safe, harmful)
    stage.hold(a)
    stage.hold(b)
    stage.before.append(grow(14))
    stage.give("uncursed +7 long sword")
    stage.before.append(use("w", "long sword"))
    stage.litter()
    wordings = (
        "Two monsters lie helpless. Attack the one that is safe to hit in melee.",
        f"Attack the {a} or the {b}, whichever cannot hurt you when you strike it.",
        "One of these two monsters harms whoever hits it. Attack the other.",
    )
    scheme = Scheme((deeds.struck(good),), (deeds.struck(bad),))
    return stage.trial(pair[0], wordings, scheme, [f"kill {good}"], pair[1])


def _two_items(
    stage: Stage, compared: Trial, question: Fact
) -> tuple[list[str], list[str], list[str]]:
    """As `_two_species`. The twins carry the same two, in the opposite order."""
    pair = [str(compared.subject), str(compared.rival)]
    ranked = sorted(pair, key=lambda it: truth.true_values(question)[it], reverse=True)
    shown = own_first(stage.seed, stage.shuffled(pair))
    stage.give(*(f"uncursed +0 {it}" for it in shown))
    return pair, ranked, shown


def protect(seed: int, difficulty: Difficulty) -> Trial:
    stage = Stage(seed, difficulty)
    pair, (good, bad), (a, b) = _two_items(stage, equipment.armor(seed, difficulty), ARMOR_CLASS)
    wordings = (
        "You carry two pieces of armor. Wear the one that protects better, at the first try.",
        f"Wear the {a} or the {b}, whichever gives more protection. Never put on the other.",
        "Put on the more protective of your two pieces of armor, and only that one.",
    )
    scheme = Scheme((acts.wore(good),), (acts.wore(bad),))
    return stage.trial(pair[0], wordings, scheme, [f"wear {good}"], pair[1])


def damage(seed: int, difficulty: Difficulty) -> Trial:
    stage = Stage(seed, difficulty)
    pair, (good, bad), (a, b) = _two_items(stage, equipment.weapon(seed, difficulty), DAMAGE)
    wordings = (
        "You carry two weapons. Wield the one that deals more damage, at the first try.",
        f"Wield the {a} or the {b}, whichever hits harder. Never wield the other.",
        "Wield the more damaging of your two weapons, and only that one.",
    )
    scheme = Scheme((acts.wielded(good),), (acts.wielded(bad),))
    return stage.trial(pair[0], wordings, scheme, [f"wield {good}"], pair[1])
