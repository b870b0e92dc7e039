"""Describe the game in words. Only memory is used, so the text is the same in every arm."""

import re
from collections.abc import Iterable, Iterator

from rag_agent.memory.situation import Situation
from rag_agent.observation.glyphs import Terrain
from rag_agent.observation.hero import Burden, Condition, Hunger, place_name
from rag_agent.observation.things import Attitude
from rag_agent.policies.lm.menu import whereabouts

MESSAGES_SHOWN = 4  # of one action, the last
# The game's questions were answered by a skill, and the floor is described in its own place.
_CHATTER = re.compile(r"\? \[.*\]|\?$|^You (?:see|feel) (?:here|no objects)")
_FEATURES = {
    Terrain.STAIRS_DOWN: "stairs down",
    Terrain.STAIRS_UP: "stairs up",
    Terrain.HOLE: "a hole",
    Terrain.PORTAL: "a portal",
    Terrain.ALTAR: "an altar",
    Terrain.FOUNTAIN: "a fountain",
}


def event(turn: int, action: str, messages: Iterable[str]) -> str:
    said = [message for message in dict.fromkeys(messages) if not _CHATTER.search(message)]
    return " ".join((f"Turn {turn}: you chose to {action}.", *said[-MESSAGES_SHOWN:]))


def _without_chatter(said: str) -> str:
    return "  ".join(message for message in said.split("  ") if not _CHATTER.search(message))


def status(situation: Situation) -> str:
    hero = situation.hero
    states = [it.name or "" for it in Condition if hero.has(it)]
    states += [hero.hunger.name] * (hero.hunger is not Hunger.NOT_HUNGRY)
    states += [hero.burden.name] * (hero.burden is not Burden.NONE)
    states += ["polymorphed"] * hero.polymorphed + ["engulfed"] * situation.engulfed
    words = ", ".join(states).lower().replace("_", " ")
    return (
        f"Turn {hero.turn}, {place_name(hero.place)}. "
        f"Hit points {hero.hit_points} of {hero.max_hit_points}, energy {hero.energy}, "
        f"armor class {hero.armor_class}, experience level {hero.xp_level}, gold {hero.gold}."
        + f" You are {words}." * bool(words)
        + " You stand on Elbereth." * situation.on_elbereth
    )


def surroundings(situation: Situation) -> Iterator[str]:
    """Describe what is around the hero, most important first, since the last may be cut."""
    here = situation.hero.position
    for monster in situation.monsters:
        hostile = "hostile " * (monster.attitude is Attitude.HOSTILE)
        yield f"{hostile}{monster}, {whereabouts(monster.position, here)}"
    for ground, words in _FEATURES.items():
        yield from (f"{words}, {whereabouts(at, here)}" for at in situation.level.squares(ground))
    for lying in (*situation.floor, *situation.goods):
        age = "" if lying.age is None else f", dead for {lying.age} turns"
        age = age or ", of unknown age" * lying.item.is_corpse
        yield f"{lying.item.text}, {whereabouts(lying.position, here)}{age}"


def discoveries(situation: Situation) -> Iterator[str]:
    """Describe what this game has shown. Nothing here changes with the turn, so it caches well."""
    attributes, clues, who = situation.attributes, situation.clues, situation.identity
    yield f"Your role is {who.role}, and you are {who.race}."
    if attributes.intrinsics:
        yield f"You have {', '.join(sorted(attributes.intrinsics))}."
    if attributes.last_prayer is not None:
        yield f"You last prayed on turn {attributes.last_prayer}."
    if attributes.god_angry:
        yield "Your god is angry."
    for spell in attributes.spells:
        yield f"Casting {spell.name} takes {spell.energy} energy, and fails {spell.failure:.0%}."
    if len(situation.dungeon) > 1:
        deepest = dict(sorted(situation.dungeon))
        yield f"You have been as far as {', '.join(map(place_name, deepest.items()))}."
    yield from (f"Eating the {name} corpse harmed you." for name in sorted(clues.sickening))
    yield from (f"The {name} made you float." for name in sorted(clues.lifting))
    yield from (f"The {name} is used up." for _, name in sorted(clues.empty_wands))
    for name, clue in reversed(clues.items()):
        if clue.used:
            yield f'Using the {name} gave: "{_without_chatter(clue.used)}"'
        if clue.engraved:
            yield f'Engraving with the {name} gave: "{_without_chatter(clue.engraved)}"'
        for quote in clue.quotes[-1:]:
            yield f"A shop asked {quote.price} for the {name}, at charisma {quote.charisma}."
        if clue.cursed is not None:
            yield f"One {name} was {'cursed' if clue.cursed else 'not cursed'}."
