"""Turns NLE's arrays into one typed observation."""

import struct
from collections.abc import Mapping, Sequence
from functools import lru_cache
from heapq import nsmallest
from typing import Any, NamedTuple

import numpy as np
from nle import nethack
from numba import njit
from numpy.typing import NDArray

from rag_agent.observation import glyphs
from rag_agent.observation.geometry import Position, distance, neighbours
from rag_agent.observation.hero import Condition, Hero, read_hero
from rag_agent.observation.prompts import Prompt, read_prompt
from rag_agent.observation.things import Attitude, Item, Monster, item

# One set everywhere, since asking for `screen_descriptions` changes the course of a game.
OBSERVATION_KEYS = (
    "glyphs",
    "blstats",
    "message",
    "inv_glyphs",
    "inv_strs",
    "inv_letters",
    "screen_descriptions",
    "tty_chars",
    "tty_colors",
    "tty_cursor",
    "misc",
)
SWARM = 20  # monsters
Arrays = Mapping[str, NDArray[Any]]
Bytes = NDArray[np.uint8]
# A square's row, column and glyph, and the look command's description of it.
_SQUARE = struct.Struct(f"<BBH{nethack.NLE_SCREEN_DESCRIPTION_LENGTH}s")


class Observation(NamedTuple):
    hero: Hero
    message: str
    prompt: Prompt | None
    monsters: tuple[Monster, ...]
    engulfed: bool
    items: Mapping[Position, Item]  # the top of each pile that the map shows
    pack: tuple[Item, ...]
    glyphs: NDArray[np.int16]
    characters: NDArray[np.uint8]  # the whole terminal
    colors: NDArray[np.int8]

    def nearest_monsters(self) -> Sequence[Monster]:
        """Give all in view or, from a swarm, as many as can matter in the next few turns."""
        if len(self.monsters) <= SWARM:
            return self.monsters
        return nsmallest(SWARM, self.monsters, lambda it: distance(it.position, self.hero.position))

    def in_pack(self, letter: str) -> Item | None:
        return next((it for it in self.pack if it.letter == letter), None)


def observe(arrays: Arrays) -> Observation:
    """Build an observation. It holds copies, because NLE reuses its arrays on every step."""
    terminal, shown, words = arrays["tty_chars"], arrays["glyphs"], arrays["screen_descriptions"]
    hero = read_hero(arrays["blstats"].tolist(), terminal[-1].tobytes())
    message = _text(arrays["message"].tobytes())
    hallucinating = hero.has(Condition.HALLUCINATING)
    engulfer = _engulfer(shown, hero, hallucinating)
    flags, prompt = arrays["misc"].tolist(), None
    if message or any(flags):
        cursor = arrays["tty_cursor"].tolist()
        prompt = read_prompt(flags, message, terminal.tobytes(), terminal.shape[1], cursor)
    monsters, items = _gather(shown, words, glyphs.GLYPH_TYPES, *hero.position)
    return Observation(
        hero=hero,
        message=message,
        prompt=prompt,
        monsters=(engulfer,) if engulfer else _monsters(monsters.tobytes(), hallucinating),
        engulfed=engulfer is not None,
        items=_items(b"" if hallucinating else items.tobytes()),
        pack=_pack(
            arrays["inv_letters"].tobytes(),
            arrays["inv_strs"].tobytes(),
            None if hallucinating else arrays["inv_glyphs"].tobytes(),
        ),
        glyphs=shown.copy(),
        characters=terminal.copy(),
        colors=arrays["tty_colors"].copy(),
    )


def _text(raw: bytes) -> str:
    return raw.partition(b"\0")[0].decode("latin-1").strip()


@njit(cache=True)
def _gather(
    shown: NDArray[np.int16], words: Bytes, types: Bytes, hero_row: int, hero_column: int
) -> tuple[Bytes, Bytes]:
    """Pack a `_SQUARE` for each monster and each item, as bytes that can be the key of a cache."""
    things = 0
    for glyph in shown.flat:
        things += types[glyph] < 2
    found = np.empty((2, things, 4 + words.shape[2]), np.uint8)
    counts = np.zeros(2, np.int64)
    for row in range(shown.shape[0]):
        for column in range(shown.shape[1]):
            glyph = shown[row, column]
            if types[glyph] < 2 and (row != hero_row or column != hero_column):
                entry = found[types[glyph], counts[types[glyph]]]
                entry[0], entry[1], entry[2], entry[3] = row, column, glyph & 255, glyph >> 8
                entry[4:] = words[row, column]
                counts[types[glyph]] += 1
    return found[0, : counts[0]], found[1, : counts[1]]


@lru_cache(maxsize=4)
def _monsters(squares: bytes, hallucinating: bool) -> tuple[Monster, ...]:
    monsters = []
    for row, column, glyph, words in _SQUARE.iter_unpack(squares):
        attitude = Attitude.PEACEFUL if b"peaceful " in words else Attitude.HOSTILE
        if nethack.GLYPH_PET_OFF <= glyph < nethack.GLYPH_INVIS_OFF:
            attitude = Attitude.TAME
        species = "" if hallucinating else glyphs.species_of(glyph)
        human = not hallucinating and glyphs.is_human(glyph)
        monsters.append(Monster(species, (row, column), attitude, human))
    return tuple(monsters)


def _engulfer(shown: NDArray[np.int16], hero: Hero, hallucinating: bool) -> Monster | None:
    at = neighbours(hero.position)[0]
    glyph = shown.item(at)
    if not nethack.GLYPH_SWALLOW_OFF <= glyph < nethack.GLYPH_WARNING_OFF:
        return None
    return Monster("" if hallucinating else glyphs.species_of(glyph), at, Attitude.HOSTILE)


@lru_cache(maxsize=4)
def _items(squares: bytes) -> Mapping[Position, Item]:
    return {
        (row, column): item(_text(words), glyph)
        for row, column, glyph, words in _SQUARE.iter_unpack(squares)
    }


@lru_cache(maxsize=4)
def _pack(letters: bytes, texts: bytes, pictures: bytes | None) -> tuple[Item, ...]:
    width = len(texts) // len(letters)
    shown = np.frombuffer(pictures, np.int16).tolist() if pictures else [None] * len(letters)
    return tuple(
        item(_text(texts[row * width :][:width]), shown[row], letter)
        for row, letter in enumerate(_text(letters))
    )
