"""Conditions on the state of a game, and the referee that watches for them."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Annotated, Self

import numpy as np
from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from rag_agent.episode.endings import Ending, Verdict
from rag_agent.observation.geometry import COLUMNS, ROWS, Position
from rag_agent.observation.glyphs import TERRAIN, Category, Terrain
from rag_agent.observation.hero import Place
from rag_agent.observation.things import Item
from rag_agent.observation.view import Observation
from rag_agent.spoilers.library import all_kinds, all_species
from rag_base.settings import Settings, did_you_mean, known, placed
from wiki_index.names import parse_name

# Each kind of square, with the message that names it when items hide it on the map.
_GROUND = {
    "stairs down": (Terrain.STAIRS_DOWN, "There is a staircase down here"),
    "stairs up": (Terrain.STAIRS_UP, "There is a staircase up here"),
    "altar": (Terrain.ALTAR, "There is an altar"),
    "fountain": (Terrain.FOUNTAIN, "There is a fountain here"),
}
_KILL = re.compile(r"You (?:kill|destroy) ([^!]+)!")


def known_name(sort: str, typed: str, names: Iterable[str]) -> str:
    """Return the proper spelling of a name. Unlike `known`, list no choices: they are too many."""
    choices = {name.lower(): name for name in names}
    if (words := _plain(typed)) in choices:
        return choices[words]
    nearest = did_you_mean(words, choices)
    raise ValueError(f"Unknown {sort} {typed!r}.{nearest or ' Give its name in the game.'}")


def _species(typed: str) -> str:
    return known_name("monster", typed, (species.name for species in all_species()))


def _thing(typed: str) -> str:
    names = [name for kind in all_kinds() for name in (kind.name, kind.group, *kind.looks)]
    return known_name("item", typed, names)


@placed()
def _ground(typed: str) -> str:
    return known("kind of square", typed.replace("_", " "), _GROUND)


_OneOrMore = BeforeValidator(lambda given: [given] if isinstance(given, str) else given)
_Things = Annotated[tuple[Annotated[str, AfterValidator(_thing)], ...], _OneOrMore]
_Count = Annotated[int, Field(ge=1, strict=True)]


class Condition(Settings):
    """Holds when all of its fields hold at once. A message or a kill counts once it has come."""

    square: tuple[int, int] | None = None  # column and row of the des file's map
    on: Annotated[str, AfterValidator(_ground)] | None = None
    depth: _Count | None = None  # this and the next three: at least so much
    xp_level: _Count | None = None
    gold: _Count | None = None
    turns: _Count | None = None
    holding: _Things = ()
    wearing: _Things = ()
    wielding: _Things = ()
    message: Annotated[tuple[Annotated[str, Field(pattern=r"\S")], ...], _OneOrMore] = ()
    killed: Annotated[tuple[Annotated[str, AfterValidator(_species)], ...], _OneOrMore] = ()

    @model_validator(mode="after")
    def _not_empty(self) -> Self:
        if not str(self):
            raise ValueError(f"Give at least one of: {', '.join(type(self).model_fields)}.")
        return self

    def __str__(self) -> str:
        return "; ".join(
            f"{key} {', '.join(map(str, value)) if isinstance(value, tuple) else value}"
            for key, value in self
            if value
        )


class ConditionReferee:
    """Judges a user's scenario. If it has no `success`, any ending but the `failure` passes."""

    def __init__(
        self,
        success: Condition | None,
        failure: Condition | None,
        turns: int,
        origin: Position = (0, 0),
    ) -> None:
        self._success, self._failure, self._turns, self._origin = success, failure, turns, origin
        self._first: Observation | None = None
        self._awaited = {words for it in (success, failure) if it for words in it.message}
        self._kills: Counter[str] = Counter()
        self._maps: dict[Place, np.typing.NDArray[np.uint8]] = {}

    def watch(self, before: Observation, key: str, now: Observation) -> Verdict | None:
        if not self._first:
            self._first = before
            self._note(before)
        if not (before.prompt and now.prompt and before.message == now.message):  # a key ignored
            self._note(now)
        if self._failure and all(self._checks(self._failure, self._first, now)):
            return Verdict(Ending.QUIT, f"failed: {self._failure}")
        if self._success and all(self._checks(self._success, self._first, now)):
            return Verdict(Ending.SOLVED, f"succeeded: {self._success}")
        if now.hero.turn >= self._first.hero.turn + self._turns:
            reason = f"reached the limit of {self._turns} turns"
            return Verdict(Ending.STEP_LIMIT, reason) if self._success else self.mark(reason)
        return None

    def mark(self, reason: str) -> Verdict:
        if self._success:
            return Verdict(Ending.STEP_LIMIT, f"{reason}, without: {self._success}")
        return Verdict(Ending.SOLVED, f"{reason}, without: {self._failure}")

    def _note(self, seen: Observation) -> None:
        said = _plain(seen.message)
        self._awaited = {words for words in self._awaited if _plain(words) not in said}
        self._kills.update(parse_name(name).base for name in _KILL.findall(seen.message))
        ground = self._maps.setdefault(seen.hero.place, np.zeros((ROWS, COLUMNS), np.uint8))
        shown = TERRAIN[seen.glyphs]
        np.copyto(ground, shown, where=shown != Terrain.UNKNOWN)
        for terrain, words in _GROUND.values():
            if words in seen.message:
                ground[seen.hero.position] = terrain

    def _checks(self, asked: Condition, first: Observation, now: Observation) -> Iterator[bool]:
        hero = now.hero
        if asked.square:
            square = self._origin[0] + asked.square[1], self._origin[1] + asked.square[0]
            yield (hero.place, hero.position) == (first.hero.place, square)
        if asked.on:
            yield self._maps[hero.place][hero.position] == _GROUND[asked.on][0]
        yield hero.depth >= (asked.depth or hero.depth)
        yield hero.xp_level >= (asked.xp_level or 0)
        yield hero.gold >= (asked.gold or 0)
        yield hero.turn - first.hero.turn >= (asked.turns or 0)
        yield _among(asked.holding, [it for it in now.pack if not it.for_sale])
        yield _among(asked.wearing, [it for it in now.pack if it.worn])
        yield _among(asked.wielding, [it for it in now.pack if it.wielded])
        yield self._awaited.isdisjoint(asked.message)
        yield Counter(asked.killed) <= self._kills


def _plain(words: str) -> str:
    return " ".join(words.lower().split())


def _among(names: tuple[str, ...], items: list[Item]) -> bool:
    """Tell whether each name is the name, class or fixed appearance of one of the items."""
    shown = {word for it in items for word in (it.name.form or it.name.base, it.category)}
    for kind in all_kinds() if names else ():
        if kind.appearance and not shown.isdisjoint(both := (kind.name, kind.appearance)):
            shown.update(both)
        if kind.name in shown or (kind.category in shown and kind.category is not Category.OTHER):
            shown.add(kind.group)
    return shown.issuperset(names)
