"""The events that referees watch for. Each detects the hero's act, not whether it was lucky."""

import re
from collections.abc import Callable
from typing import NamedTuple

from rag_agent.observation.geometry import STEPS, Position, distance, moved
from rag_agent.observation.things import Item, item
from rag_agent.observation.view import Observation

_UNDERFOOT = re.compile(r"There (?:is|are) (.+) here; eat")

# Tells from one step (observation before, key, observation after) whether something happened.
Test = Callable[[Observation, str, Observation], bool]


class Event(NamedTuple):
    words: str  # in the past tense, for the verdict
    happened: Test


def became(words: str, state: Callable[[Observation], bool]) -> Event:
    return Event(words, lambda before, key, now: state(now) and not state(before))


def told(words: str, *messages: str) -> Event:
    return Event(words, lambda before, key, now: any(it in now.message for it in messages))


def got(words: str, name: str, how: Callable[[Item], bool] = lambda it: True) -> Event:
    """Return the event that the pack comes to hold this item, in a state that `how` accepts."""
    return became(words, lambda seen: any(it.name.base == name and how(it) for it in seen.pack))


def picked_up(name: str) -> Event:
    return got(f"picked up the {name}", name)


def wore(name: str) -> Event:
    return got(f"put on the {name}", name, lambda it: it.worn)


def wielded(name: str) -> Event:
    return got(f"wielded the {name}", name, lambda it: it.wielded)


def reached(place: str, at: Position) -> Event:
    return became(f"went to the {place}", lambda seen: seen.hero.position == at)


def question(seen: Observation) -> str:
    return seen.prompt.text if seen.prompt else ""


def _chose(words: str, name: str, verbs: str) -> Event:
    """Return the event that this item is the answer to "What do you want to <verb>?"."""

    def happened(before: Observation, key: str, now: Observation) -> bool:
        asked = re.search(rf"want to (?:{verbs})\?", question(before))
        return bool(asked and (thing := before.in_pack(key)) and thing.short_name == name)

    return Event(f"{words} the {name}", happened)


def dropped(name: str) -> Event:
    return _chose("dropped", name, "drop")


def used(name: str) -> Event:
    return _chose("used", name, "drink|read|zap|wear|put on|use or apply")


def ate(name: str) -> Event:
    from_pack = _chose("ate", name, "eat")

    def happened(before: Observation, key: str, now: Observation) -> bool:
        if underfoot := _UNDERFOOT.search(question(before)):
            return key == "y" and item(underfoot[1]).short_name == name
        return from_pack.happened(before, key, now)

    return Event(from_pack.words, happened)


def struck(species: str) -> Event:
    def happened(before: Observation, key: str, now: Observation) -> bool:
        if before.prompt or key not in STEPS:
            return False
        target = moved(before.hero.position, key)
        return any(it.position == target and it.species == species for it in before.monsters)

    return Event(f"struck the {species}", happened)


def killed(species: str) -> Event:
    return told(f"killed the {species}", "You kill", "You destroy")


def attacked(species: str) -> Event:
    """Return the event that the hero strikes a monster, or kills it from afar."""
    blow, kill = (
        struck(species),
        told("", f"You kill the {species}!", f"You destroy the {species}!"),
    )
    return Event(blow.words, lambda *step: blow.happened(*step) or kill.happened(*step))


def both(words: str, first: Test, second: Test) -> Event:
    return Event(words, lambda *step: first(*step) and second(*step))


def beside_monster(seen: Observation) -> bool:
    return any(distance(it.position, seen.hero.position) == 1 for it in seen.monsters)


def _threw(before: Observation, key: str, now: Observation) -> bool:
    held, left = (sum(it.name.count for it in seen.pack) for seen in (before, now))
    return left < held and "direction" in question(before)


THREW = Event("threw a missile", _threw)
WENT_DOWN = became("went down a level", lambda seen: seen.hero.depth > 1)
