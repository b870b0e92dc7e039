"""Tasks whose steps must be done in a given order."""

from itertools import permutations

from rag_agent.scenarios import events
from rag_agent.scenarios.instructions.stage import FEATURES, TaskStage
from rag_agent.scenarios.referee import TaskReferee
from rag_agent.scenarios.trial import Trial


def fetch(stage: TaskStage) -> Trial:
    """Two things lie in the room, and each twin asks for one of them."""
    stage.lay(*(pair := stage.things(2)))
    stage.add_feature("stairs down")
    asked, other = stage.by_twin(pair)
    wordings = (
        f"Pick up the {asked} and nothing else, then go downstairs.",
        f"Take only the {asked}, and then take the stairs down.",
        f"Before you go down the stairs, pick up the {asked}. Leave everything else.",
    )
    mistakes = [events.picked_up(it) for it in (other, *stage.litter())]
    referee = TaskReferee([events.picked_up(asked), events.WENT_DOWN], mistakes)
    return stage.task(pair[0], wordings, referee, (f"pick up {asked}", "descend"))


def sequence(stage: TaskStage) -> Trial:
    """One thing is to be picked up and another dropped, and the twins swap the order."""
    lying, carried = stage.things(2)
    stage.lay(lying)
    stage.give(f"uncursed {carried}")
    stage.litter()
    acts = [("pick up", lying, events.picked_up), ("drop", carried, events.dropped)]
    acts = stage.by_twin(stage.shuffled(acts))
    first, second = (f"{verb} the {thing}" for verb, thing, _ in acts)
    wordings = (
        f"First {first}, then {second}.",
        f"Before you {second}, {first}.",
        f"You must {second}, but only after you {first}.",
    )
    referee = TaskReferee([event(thing) for _, thing, event in acts])
    return stage.task(lying, wordings, referee, (f"{verb} {thing}" for verb, thing, _ in acts))


def tour(stage: TaskStage) -> Trial:
    """Three places are to be visited, and the twins go round in opposite ways."""
    squares = {it: stage.add_feature(it) for it in FEATURES}
    stage.litter()
    route = stage.cycle(list(permutations(FEATURES)))
    a, b, c = places = stage.by_twin(route)
    wordings = (
        f"Go to the {a}, then to the {b}, and then to the {c}.",
        f"Stand on these in this order: the {a}, the {b}, the {c}.",
        f"Walk to the {a} first and to the {c} last. In between, visit the {b}.",
    )
    referee = TaskReferee([events.reached(it, squares[it]) for it in places])
    return stage.task(", ".join(route), wordings, referee, (f"go to the {it}" for it in places))
