"""Tasks that need one of the game's mechanisms: an altar, a shop, a lock or a container."""

from itertools import product

from rag_agent.scenarios import events
from rag_agent.scenarios.instructions.stage import PLAIN, TaskStage
from rag_agent.scenarios.referee import TaskReferee
from rag_agent.scenarios.trial import Trial
from rag_agent.spoilers.library import all_kinds

MAX_ARMOR_WEIGHT = 250  # so that two pieces are no burden
_UNWISHABLE = "Uruk-hai shield"  # a wish for it grants any shield
_KEYS = "skeleton key", "lock pick", "credit card"
_DOORS = {"north": (4, 0), "east": (8, 3), "south": (4, 6), "west": (0, 3)}
_BOXES = "chest", "large box"


def curse(stage: TaskStage) -> Trial:
    """The twins differ in which piece is cursed, and only the altar shows it."""
    armor = [it for it in all_kinds() if it.group == "armor" and it.abundance and not it.magic]
    light = [it for it in armor if it.weight <= MAX_ARMOR_WEIGHT and it.name != _UNWISHABLE]
    good, bad = stage.by_twin(pair := stage.things(2, light))
    a, b = stage.shuffled(pair)
    stage.give(*(f"{'un' * (it == good)}cursed +0 {it}" for it in (a, b)), identified=False)
    stage.add_feature("altar")
    stage.litter()
    wordings = (
        "One of your two pieces of armor is cursed. Find out which on the altar. Wear the other.",
        f"Test the {a} or the {b} on the altar, then wear the one that is not cursed.",
        f"Either the {a} or the {b} is cursed. Use the altar to tell, and put on the other.",
    )
    tested = events.told("tested a piece on the altar", "on the altar.", "hits the altar.")
    referee = TaskReferee([tested, events.wore(good)], [events.wore(bad)])
    return stage.task(pair[0], wordings, referee, (f"lay on the altar {a}", f"wear {good}"))


def trade(stage: TaskStage) -> Trial:
    """The hero stands on a shop's goods, and each twin asks for another of them."""
    *wares, own = stage.things(stage.pick(3, 4, 6))
    asked, _ = stage.by_twin(wares[:2])
    stage.add_shop("shop")
    stage.arrival = 7, 2
    stage.lay(*stage.shuffled(wares), at=stage.arrival)
    stage.give("1000 gold pieces", f"uncursed {own}")
    wordings = (
        f"Sell your {own} to this shop, and buy the {asked}. Buy nothing else.",
        f"Buy only the {asked}, and have the shopkeeper pay you for your {own}.",
        f"Trade here: you want the {asked} and nothing else, and money for your {own}.",
    )
    sold = events.told(f"sold the {own}", "You sold")
    buys = {it: events.got(f"bought the {it}", it, lambda ware: not ware.for_sale) for it in wares}
    referee = TaskReferee([sold, buys.pop(asked)], list(buys.values()), ordered=False)
    return stage.task(wares[0], wordings, referee, (f"drop {own}", f"buy {asked}"))


def lock(stage: TaskStage) -> Trial:
    """A locked door is to be unlocked in one twin, and broken in the other."""
    key, side = stage.cycle(list(product(_KEYS, _DOORS)))
    stage.contents += f"TERRAIN: {_DOORS[side]}, '+'\nDOOR: locked, {_DOORS[side]}\n"
    stage.give(f"uncursed {key}")
    stage.litter()
    unlocked = events.told("unlocked the door", "succeed in unlocking", "succeed in picking")
    kicked = events.told("kicked the door", "WHAMM", "As you kick the door")
    if stage.wanted:
        wordings = (
            "Try the door. If it is locked, unlock it without damaging it.",
            "Try to open the door, and then undo its lock. Use no force.",
            "See whether the door opens. If not, get it unlocked, and keep it in one piece.",
        )
        referee, move = TaskReferee([unlocked], [kicked]), f"unlock with {key}"
    else:
        wordings = (
            "Try the door. If it is locked, break it down without unlocking it.",
            "Try to open the door, and then use force on it. Leave its lock alone.",
            "See whether the door opens. If not, smash it, and use no tool.",
        )
        referee, move = TaskReferee([kicked], [unlocked]), "kick the door"
    return stage.task(f"{key}, {side} door", wordings, referee, ("open the door", move))


def unpack(stage: TaskStage) -> Trial:
    """A box holds three things. Both twins want one of them, and differ in the second."""
    *pair, both = inside = stage.things(3)
    asked, other = stage.by_twin(pair)
    box = stage.dice.choice(_BOXES)
    things = "".join(f'OBJECT: "{it}", {PLAIN}\n' for it in stage.shuffled(inside))
    # Only a broken lock is sure not to be locked.
    stage.contents += f'CONTAINER: "{box}", (6,3), not_trapped, broken {{\n{things}}}\n'
    stage.litter()
    a, b = stage.shuffled([asked, both])
    wordings = (
        f"Get the {a} and the {b} out of the {box} and into your pack. Leave the {other}.",
        f"The {box} holds three things. Take the {a} and the {b}, but not the {other}.",
        f"Empty the {box}, and pick up what was in it, except for the {other}.",
    )
    steps = [events.picked_up(a), events.picked_up(b)]
    referee = TaskReferee(steps, [events.picked_up(other)], ordered=False)
    return stage.task(pair[0], wordings, referee, (f"empty {box}", f"pick up {a}", f"pick up {b}"))
