"""The deeds that several scenarios watch for. Each scores the act, and not its luck."""

import re

from rag_agent.observation.geometry import STEPS, moved
from rag_agent.observation.things import Item, item
from rag_agent.observation.view import Observation
from rag_agent.scenarios.referee import Deed

_UNDERFOOT = re.compile(r"There (?:is|are) (.+) here; eat")
_USING = re.compile(r"What do you want to (?:drink|read|zap|wear|put on|use or apply)\?")


def question(seen: Observation) -> str:
    return seen.prompt.text if seen.prompt else ""


def chosen(before: Observation, key: str) -> Item | None:
    """The item of the pack with which the key answers a question."""
    return next((it for it in before.pack if it.letter == key), None)


def ate(species: str) -> Deed:
    def done(before: Observation, key: str, now: Observation) -> bool:
        if underfoot := _UNDERFOOT.search(question(before)):
            meal = item(underfoot[1]) if key == "y" else None
        else:
            meal = chosen(before, key) if "want to eat" in question(before) else None
        return meal is not None and meal.is_corpse and meal.name.base == species

    return Deed(f"ate the {species} corpse", done)


def struck(species: str) -> Deed:
    def done(before: Observation, key: str, now: Observation) -> bool:
        if before.prompt or key not in STEPS:
            return False
        target = moved(before.hero.position, key)
        return any(it.position == target and it.species == species for it in before.monsters)

    return Deed(f"struck the {species}", done)


def killed(species: str) -> Deed:
    def done(before: Observation, key: str, now: Observation) -> bool:
        return "You kill" in now.message or "You destroy" in now.message

    return Deed(f"killed the {species}", done)


def slew(species: str) -> Deed:
    kill, blow = killed(species), struck(species)
    return Deed(f"{kill.words} in melee", lambda *step: kill.done(*step) and blow.done(*step))


def used(name: str) -> Deed:
    """Quaffed, read, zapped, wore or applied an identified item."""

    def done(before: Observation, key: str, now: Observation) -> bool:
        thing = chosen(before, key) if _USING.match(question(before)) else None
        return thing is not None and thing.name.base == name

    return Deed(f"used the {name}", done)


def _threw(before: Observation, key: str, now: Observation) -> bool:
    held, left = (sum(it.name.count for it in seen.pack) for seen in (before, now))
    return left < held and "direction" in question(before)


THREW = Deed("threw a missile", _threw)
