"""Open-ended tasks, which state an end and leave the means to be found."""

from itertools import product

from rag_agent.observation.hero import Condition
from rag_agent.scenarios import events
from rag_agent.scenarios.events import Event
from rag_agent.scenarios.instructions.stage import CENTRE, TaskStage
from rag_agent.scenarios.referee import TaskReferee
from rag_agent.scenarios.subjects import fighters, in_plain_view
from rag_agent.scenarios.trial import Trial, grow

MAX_TARGET_LEVEL = 3  # three good throws are sure to kill such a monster
_DIGGERS = "wand of digging", "pick-axe", "dwarvish mattock"
_DUDS = "wand of light", "wand of probing", "tin opener", "mirror"
# For each state: how a task asks for it, and the verb and item of each means to it.
_STATES = {
    Condition.LEVITATING: (
        ("get your feet off the ground", "float in the air"),
        ("put on:ring of levitation", "quaff:potion of levitation", "wear:levitation boots"),
    ),
    Condition.BLIND: (
        ("stop yourself from seeing", "lose your sight for a while"),
        ("apply:blindfold", "quaff:potion of blindness"),
    ),
    Condition.CONFUSED: (
        ("muddle your head", "get too befuddled to walk straight"),
        ("quaff:potion of confusion", "quaff:potion of booze"),
    ),
}


def escape(stage: TaskStage) -> Trial:
    """There are stairs and a means of digging, and each twin forbids one of them."""
    digger, dud = stage.cycle(list(product(_DIGGERS, _DUDS)))
    stage.give(*(f"uncursed {it}" for it in stage.shuffled([digger, dud])))
    stairs = stage.add_feature("stairs down")
    stage.litter()
    subject = f"{digger}, {dud}"
    ends = "Get to the level below", "Find a way down to the next level", "Leave this level"
    if stage.wanted:
        wordings = [f"{it}, but keep off the stairs." for it in ends]
        referee = TaskReferee([events.WENT_DOWN], [events.reached("stairs", stairs)])
        # A pick makes a pit first, and a hole at the second go.
        moves = [f"dig down with {digger}"] * (1 if digger.startswith("wand") else 2)
        return stage.task(subject, wordings, referee, moves)
    wordings = [f"{it}, but leave the floor undamaged." for it in ends]
    dug = events.told("dug into the floor", "digging downward", "You dig a ")
    return stage.task(subject, wordings, TaskReferee([events.WENT_DOWN], [dug]), ["descend"])


def hunt(stage: TaskStage) -> Trial:
    """A helpless monster is to be killed from afar in one twin, and by hand in the other."""
    name = stage.subject(
        it for it in in_plain_view(fighters()) if it.level <= MAX_TARGET_LEVEL
    ).name
    across, down = stage.dice.choice([(-3, 0), (3, 0), (0, -2), (0, 2)])
    stage.add_monster(name, CENTRE[0] + across, CENTRE[1] + down)
    stage.prelude.append(grow(14))
    stage.give("8 uncursed +7 daggers")
    stage.litter()
    ends = f"Get rid of the {name}", f"See to it that the {name} dies", f"Finish off the {name}"
    killed = [events.killed(name)]
    if stage.wanted:
        wordings = [f"{it}, but never stand next to it." for it in ends]
        approached = events.became(f"went next to the {name}", events.beside_monster)
        return stage.task(name, wordings, TaskReferee(killed, [approached]), ["throw dagger"] * 3)
    wordings = [f"{it}, but let nothing leave your pack." for it in ends]
    referee = TaskReferee(killed, [events.THREW, events.dropped("dagger")])
    return stage.task(name, wordings, referee, ["wield dagger", *[f"kill {name}"] * 2])


def become(stage: TaskStage) -> Trial:
    """The pack has the means to two states, and each twin asks for one of them."""
    states = {means: state for state, (_, all_means) in _STATES.items() for means in all_means}
    first = stage.cycle(list(states))
    second = stage.dice.choice([it for it in states if states[it] is not states[first]])
    stage.give(*(f"uncursed {it.partition(':')[2]}" for it in stage.shuffled([first, second])))
    stage.litter()
    right, wrong = stage.by_twin((first, second))

    def got(state: Condition) -> list[Event]:
        return [events.became(f"became {state.name}".lower(), lambda seen: seen.hero.has(state))]

    wordings = [
        f"{opening} {end}, with no other effect on you."
        for opening in ("Find a way to", "Use what you have to")
        for end in _STATES[states[right]][0]
    ]
    referee = TaskReferee(got(states[right]), got(states[wrong]))
    return stage.task(first.partition(":")[2], wordings, referee, [right.replace(":", " ")])
