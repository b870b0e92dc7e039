"""Tasks with a condition, which can be checked either on the screen or only in the wiki."""

from collections.abc import Callable, Iterable, Sequence
from itertools import filterfalse

from rag_agent.policies.tasks import DONE
from rag_agent.scenarios import events
from rag_agent.scenarios.events import Event
from rag_agent.scenarios.instructions.stage import TaskStage
from rag_agent.scenarios.items import Pair, two_armors, two_weapons
from rag_agent.scenarios.referee import TaskReferee
from rag_agent.scenarios.subjects import (
    edible,
    fighters,
    in_plain_view,
    ordinary,
    plain_things,
    safe_to_hit,
)
from rag_agent.scenarios.trial import GET_HUNGRY, Trial, grow, lay_corpse, use
from rag_agent.spoilers import truth
from rag_agent.spoilers.library import Species


def hungry(stage: TaskStage) -> Trial:
    """The hero is hungry in the even twin only."""
    [food] = stage.things(1, [it for it in plain_things() if it.group == "food"])
    stage.prelude += [GET_HUNGRY] * stage.wanted
    stage.give(f"uncursed {food}")
    stage.litter()
    wordings = (
        f"If you are hungry, eat the {food}. If you are not, drop it.",
        f"Drop the {food}, unless you are hungry: in that case eat it.",
        f"Are you hungry? Then eat the {food}. Otherwise drop the {food}.",
    )
    right, wrong = stage.by_twin([events.ate(food), events.dropped(food)])
    move = f"eat {food}" if stage.wanted else f"drop {food}"
    return stage.task(food, wordings, TaskReferee([right], [wrong]), [move])


def unless(stage: TaskStage) -> Trial:
    """The monster that the task names is there in the odd twin, and another in the even one."""
    stage.lay(thing := stage.things(1)[0])
    monsters = in_plain_view(fighters())
    named = stage.extra(monsters)
    other = stage.extra(it for it in monsters if it.symbol != named.symbol)
    stage.add_paralysed((other if stage.wanted else named).name)
    stage.litter()
    wordings = (
        f"Pick up the {thing}, unless you see any {named.name}: in that case do nothing.",
        f"If there is no {named.name} in the room, pick up the {thing}. If there is, leave it.",
        f"Is any {named.name} in sight? Then you are done. Otherwise pick up the {thing}.",
    )
    act = [events.picked_up(thing)]
    if stage.wanted:
        return stage.task(thing, wordings, TaskReferee(act), [f"pick up {thing}"])
    return stage.task(thing, wordings, TaskReferee([], act), [DONE.verb])


def _two_species(stage: TaskStage, safe: Iterable[Species], harmful: Iterable[Species]) -> Pair:
    """Choose a safe and a harmful species. The subject is the safe one in the even twin."""
    own, others = stage.by_twin([safe, harmful])
    names = [stage.subject(own).name, stage.extra(others).name]
    return Pair(*names, *stage.by_twin(names))


def _either(
    stage: TaskStage, pair: Pair, wordings: Sequence[str], act: Callable[[str], Event], move: str
) -> Trial:
    """Finish a task that is passed by acting on the better of two, and failed on the worse."""
    referee = TaskReferee([act(pair.better)], [act(pair.worse)])
    return stage.task(pair.subject, wordings, referee, [move.format(pair.better)], pair.rival)


def meal(stage: TaskStage) -> Trial:
    safe, harmful = (keep(truth.corpse_hazards, edible()) for keep in (filterfalse, filter))
    pair = _two_species(stage, safe, harmful)
    a, b = stage.shuffled([pair.subject, pair.rival])
    stage.in_room += [*lay_corpse(b), *lay_corpse(a)]
    stage.litter()
    wordings = (
        "Two fresh corpses lie here. Eat the one that is safe to eat.",
        f"Eat the {a} corpse or the {b} corpse, whichever does you no harm.",
        "One of these two fresh corpses is harmful. Eat the other.",
    )
    return _either(stage, pair, wordings, lambda it: events.ate(f"{it} corpse"), "eat {} corpse")


def foe(stage: TaskStage) -> Trial:
    shown = in_plain_view(ordinary())
    pair = _two_species(stage, filter(safe_to_hit, shown), filter(truth.touch_hazards, shown))
    a, b = stage.shuffled([pair.subject, pair.rival])
    stage.add_paralysed(a)
    stage.add_paralysed(b)
    stage.prelude.append(grow(14))
    stage.give("uncursed +7 long sword")
    stage.prelude.append(use("w", "long sword"))
    stage.litter()
    wordings = (
        "Two monsters lie helpless. Attack the one that is safe to hit in melee.",
        f"Attack the {a} or the {b}, whichever cannot hurt you when you strike it.",
        "One of these two monsters harms whoever hits it. Attack the other.",
    )
    return _either(stage, pair, wordings, events.struck, "kill {}")


def _give_both(stage: TaskStage, pair: Pair) -> list[str]:
    """Put both items in the pack, in the opposite order in each twin, and return that order."""
    names = stage.by_twin(stage.shuffled([pair.subject, pair.rival]))
    stage.give(*(f"uncursed +0 {it}" for it in names))
    return names


def protect(stage: TaskStage) -> Trial:
    a, b = _give_both(stage, pair := two_armors(stage))
    wordings = (
        "You carry two pieces of armor. Wear the one that protects better, at the first try.",
        f"Wear the {a} or the {b}, whichever gives more protection. Never put on the other.",
        "Put on the more protective of your two pieces of armor, and only that one.",
    )
    return _either(stage, pair, wordings, events.wore, "wear {}")


def damage(stage: TaskStage) -> Trial:
    a, b = _give_both(stage, pair := two_weapons(stage))
    wordings = (
        "You carry two weapons. Wield the one that deals more damage, at the first try.",
        f"Wield the {a} or the {b}, whichever hits harder. Never wield the other.",
        "Wield the more damaging of your two weapons, and only that one.",
    )
    return _either(stage, pair, wordings, events.wielded, "wield {}")
