"""List the monsters and items that an environment shows, whatever its observation keys."""

import re
from collections.abc import Iterator
from typing import Any

import numpy as np
from gymnasium import Env, spaces
from nle import nethack
from nle.env.base import NLE

from rag_agent.observation import glyphs
from rag_agent.observation.geometry import Position, distance
from rag_agent.observation.hero import Condition
from rag_agent.observation.things import Attitude, Item, Monster, item
from rag_agent.observation.view import Arrays
from rag_base.errors import UserError
from rag_eval.adapters.item_names import item_name

_MAPS = ("glyphs", "chars", "screen_descriptions", "tty_chars", "pixel")  # or MiniHack's "…_crop"
_PACKS = ("inv_strs", "inv_glyphs")
_TILE = 16  # pixels
_UNDERFOOT = re.compile(r"You (?:see|feel) here (.+?)\.(?:  |$)")


class InView:
    """Reads things from the game's own arrays, but only those that the observation shows."""

    def __init__(self, env: Env[Any, Any]) -> None:
        space, game = env.observation_space, env.unwrapped
        if not isinstance(game, NLE) or not isinstance(space, spaces.Dict):
            raise UserError(
                "This is not an NLE or MiniHack environment whose observation is a dict. "
                "Wrap what gymnasium.make gives, before any wrapper that flattens it."
            )
        self._game: NLE = game
        self._keys = {key.removesuffix("_crop") for key in space.spaces}
        if self._keys.isdisjoint((*_MAPS, *_PACKS, "message")):
            raise UserError(
                f"The observation ({', '.join(space.spaces)}) shows no monster or item. "
                f"Add one of these to observation_keys: {', '.join((*_MAPS, *_PACKS, 'message'))}."
            )
        self._reaches = list(_reaches(space))

    def things(self) -> list[Monster | Item]:
        """List monsters, the item underfoot, items on the map and the pack, nearest first."""
        game = self._game
        arrays = dict(zip(game._observation_keys, game.last_observation, strict=True))
        stats = arrays["blstats"].tolist()
        if not stats[nethack.NLE_BL_TIME]:  # the game is over, and zero is a monster's glyph
            return []
        if stats[nethack.NLE_BL_CONDITION] & Condition.HALLUCINATING:  # glyphs then mislead
            return [*self._pack(arrays)] if "inv_strs" in self._keys else []
        hero = stats[nethack.NLE_BL_Y], stats[nethack.NLE_BL_X]
        said = _text(arrays["message"]) if "message" in self._keys else ""
        return [
            *self._monsters(arrays, hero),
            *map(item, _UNDERFOOT.findall(said)),
            *self._items(arrays, hero),
            *self._pack(arrays),
        ]

    def _monsters(self, arrays: Arrays, hero: Position) -> Iterator[Monster]:
        shown = arrays["glyphs"]
        engulfing = (shown >= nethack.GLYPH_SWALLOW_OFF) & (shown < nethack.GLYPH_WARNING_OFF)
        for at in self._squares((glyphs.GLYPH_TYPES[shown] == 0) | engulfing, hero):
            yield Monster(glyphs.species_of(shown.item(at)), at, Attitude.HOSTILE)

    def _items(self, arrays: Arrays, hero: Position) -> Iterator[Item]:
        shown, described = arrays["glyphs"], "screen_descriptions" in self._keys
        for at in self._squares(glyphs.GLYPH_TYPES[shown] == 1, hero):
            words = _text(arrays["screen_descriptions"][at]) if described else ""
            yield item(words or item_name(shown.item(at)), shown.item(at))

    def _squares(self, where: Any, hero: Position) -> list[Position]:
        squares = [
            (row, column)
            for row, column in np.argwhere(where).tolist()
            if (row, column) != hero
            and any(
                abs(row - hero[0]) <= rows and abs(column - hero[1]) <= columns
                for rows, columns in self._reaches
            )
        ]
        return sorted(squares, key=lambda at: distance(at, hero))

    def _pack(self, arrays: Arrays) -> list[Item]:
        if "inv_strs" in self._keys:
            return [item(_text(row)) for row in arrays["inv_strs"] if row[0]]
        if "inv_glyphs" in self._keys:
            held = (it for it in arrays["inv_glyphs"].tolist() if glyphs.GLYPH_TYPES[it] == 1)
            return [item(item_name(glyph), glyph) for glyph in held]
        return []


def _reaches(space: spaces.Dict) -> Iterator[tuple[int, int]]:
    """Yield, for each map in the observation, how many rows and columns from the hero it shows."""
    for key in _MAPS:
        if key in space.spaces:
            yield nethack.DUNGEON_SHAPE
        elif crop := space.spaces.get(f"{key}_crop"):
            rows, columns = (crop.shape or ())[:2]
            scale = _TILE if key == "pixel" else 1
            yield rows // scale // 2, columns // scale // 2


def _text(raw: Any) -> str:
    return bytes(raw).partition(b"\0")[0].decode("latin-1").strip()
