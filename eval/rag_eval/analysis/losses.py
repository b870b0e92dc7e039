"""Ranks what ended each arm's full games, and which verbs wasted its turns."""

import re
from collections.abc import Callable, Sequence
from functools import cache
from typing import NamedTuple

from rag_agent.episode.endings import Ending
from rag_agent.runner.job import GameResult
from rag_agent.spoilers.library import all_species
from rag_eval.analysis.comparison import FAULTS, by_arm, grouped, readable
from rag_eval.stats.means import Estimate, proportion, ratio

# Replacements, in order, that leave what deaths of one kind have in common.
_KILLER = (
    (r" (?:called|named) .*", ""),
    (r"\b(?:invisible|hallucinogen-distorted) ", ""),
    (r"(?<= by ).*[;,] the shopkeeper.*", "shopkeeper"),  # the game's log writes "," as ";"
    (r"\b(by|on) (?:an?|the) ", r"\1 "),
    (r"\bpriestess\b", "priest"),
    (r"\b(ghost|priest|wrath|Aleax|Angel|Archon|couatl|ki-rin) of .*", r"\1"),
    (r" (?:imitating|disguised as) .*| in \S+(?: \S+)? form$", ""),
    (r"\brotted .*corpse$", "rotted corpse"),
    (r"\b(?:him|her)self\b", "self"),
    (r"\b(?:his|her) own\b", "own"),
    (r"^(?:killed by|died of) ", ""),
)
HUNGER = "hunger"
# A death is of the first kind whose pattern is in its killer and circumstance.
_KINDS = {
    HUNGER: r"^starvation|, while fainted",
    "stoning or slime": r"^petrified|^turned to slime",
    "poison or illness": r"^poisoned by",
    "water or lava": r"^drowned|molten lava",
    "helpless": r", while \w",
}


class Cause(NamedTuple):
    name: str
    games: list[GameResult]
    share: Estimate  # of all the arm's games, unless stated otherwise


class Waste(NamedTuple):
    verb: str
    turns: int
    wasted: int
    share: Estimate  # its wasted turns, of the turns of all verbs
    seeds: list[int]  # of the games in which it wasted any, the worst first


class Losses(NamedTuple):
    arm: str
    games: int
    kinds: list[Cause]  # with shares of the deaths
    killers: list[Cause]
    circumstances: list[Cause]
    other_endings: list[Cause]  # crashes and stalls first
    waste: list[Waste]  # the first is for all verbs; empty if no game counted its turns


def killer(cause: str) -> str:
    """Reduce `killed by an invisible gnome lord, while praying` to `gnome lord`."""
    name = cause.partition(", while ")[0]
    for pattern, replacement in _KILLER:
        name = re.sub(pattern, replacement, name)
    return name or "unknown"


def circumstance(cause: str) -> str:
    """Say why the hero could not act when it died, such as `praying`, or return ""."""
    words = cause.partition(", while ")[2]
    first = words.partition(" ")[0].replace("paralyzed", "frozen")
    return first if first in ("fainted", "frozen", "sleeping") else words


def kind_of_ending(game: GameResult) -> str:
    """Name a death's kind, such as `hunger` or `monsters`, or any other ending by itself."""
    if game.ending is not Ending.DIED:
        return game.ending.replace("_", " ")
    if game.cause.startswith("died of exhaustion"):  # `killed by exhaustion` is a demon's doing
        return HUNGER
    name = killer(game.cause)
    words = f"{name}, while {circumstance(game.cause)}"
    otherwise = "monsters" if name in _monster_names() else "other deaths"
    return next((kind for kind, it in _KINDS.items() if re.search(it, words)), otherwise)


@cache
def _monster_names() -> set[str]:
    return {killer(species.name) for species in all_species()} | {"priest"}


def ranked(
    some: Sequence[GameResult], key: Callable[[GameResult], str], among: Sequence[GameResult]
) -> list[Cause]:
    """Group some games by a name, the commonest first, with each group's share of `among`."""
    groups = sorted(grouped(some, key).items(), key=lambda it: (-len(it[1]), it[0]))
    return [
        Cause(name, own, readable(proportion(len(own), len(among)), among))
        for name, own in groups
        if name
    ]


def losses(results: Sequence[GameResult]) -> list[Losses]:
    arms = by_arm(it for it in results if not it.scenario)
    return [_losses(arm, games) for arm, games in arms.items()]


def _losses(arm: str, games: Sequence[GameResult]) -> Losses:
    deaths = [game for game in games if game.ending is Ending.DIED]
    survived = [game for game in games if game.ending is not Ending.DIED]
    endings = ranked(survived, lambda game: f"{game.ending}: {game.cause}", games)
    counted = [game for game in games if game.turns_by_verb]
    verbs = sorted({verb for game in counted for verb in game.turns_by_verb})
    by_verb = sorted((_waste(verb, [verb], counted) for verb in verbs), key=lambda it: -it.wasted)
    return Losses(
        arm=arm,
        games=len(games),
        kinds=ranked(deaths, kind_of_ending, deaths),
        killers=ranked(deaths, lambda game: killer(game.cause), games),
        circumstances=ranked(deaths, lambda game: circumstance(game.cause), games),
        other_endings=sorted(endings, key=lambda cause: cause.games[0].ending not in FAULTS),
        waste=[_waste("all", verbs, counted), *by_verb] if counted else [],
    )


def _waste(name: str, verbs: Sequence[str], games: Sequence[GameResult]) -> Waste:
    wasted = [sum(game.wasted_by_verb.get(verb, 0) for verb in verbs) for game in games]
    worst = sorted(zip(wasted, games, strict=True), key=lambda pair: -pair[0])
    turns = [sum(game.turns_by_verb.values()) for game in games]
    return Waste(
        verb=name,
        turns=sum(game.turns_by_verb.get(verb, 0) for game in games for verb in verbs),
        wasted=sum(wasted),
        share=readable(ratio(wasted, turns, (0, 1)), games),
        seeds=[game.seed for turns, game in worst if turns],
    )
