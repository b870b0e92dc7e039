"""Read a game's milestones from NetHack's own variables, which no observation shows."""

import ctypes
import struct
from enum import StrEnum


class Milestone(StrEnum):
    """The stages of a won game, in their usual order. docs/formats.md defines each."""

    MINETOWN = "minetown"
    MINES_END = "mines_end"
    SOKOBAN = "sokoban"
    MEDUSA = "medusa"
    CASTLE = "castle"
    WISH = "wish"
    CASTLE_WISH = "castle_wish"  # a wish once the Castle has been reached, not an early lamp's
    QUEST = "quest"
    GEHENNOM = "gehennom"
    INVOCATION = "invocation"
    AMULET = "amulet"
    PLANES = "planes"
    ASCENDED = "ascended"


# Of the hero's record `u` in NetHack 3.6.7: branch and level, achievements, events, wishes made.
_HERO = struct.Struct("=10x 2b 1792x 2I 76x q")
_ACHIEVEMENT_BITS = {
    Milestone.AMULET: 0,
    Milestone.QUEST: 1,  # the Bell, which the Quest's nemesis carries
    Milestone.GEHENNOM: 4,
    Milestone.ASCENDED: 5,
    Milestone.SOKOBAN: 7,
}
_INVOKED_BIT = 9  # among the events


class _SpecialLevel(ctypes.Structure):
    _fields_ = (("next", ctypes.c_void_p), ("branch", ctypes.c_byte), ("level", ctypes.c_byte))


class MilestoneWatch:
    """Notes the turn on which each milestone is first reached."""

    def __init__(self, library: ctypes.CDLL) -> None:
        self.turns: dict[Milestone, int] = {}
        self._hero = (ctypes.c_char * _HERO.size).in_dll(library, "u")
        self._turn = ctypes.c_long.in_dll(library, "moves")
        library.find_level.restype = ctypes.POINTER(_SpecialLevel)
        names = "minetn", "minend", "medusa", "castle", "astral"
        levels = {name: library.find_level(name.encode()).contents for name in names}
        self._places = {name: (it.branch, it.level) for name, it in levels.items()}
        self._state = _HERO.unpack_from(self._hero)
        self._reached: set[Milestone] = set()

    def restart(self) -> None:
        """Discount the milestones so far. Only a wish can count when it happens again."""
        self.turns.clear()
        self._reached -= {Milestone.WISH, Milestone.CASTLE_WISH}

    def update(self) -> None:
        """Look at the game. Call it after every step, while the game is open."""
        before, self._state = self._state, _HERO.unpack_from(self._hero)
        if self._state != before:
            for milestone in self._holding(wished=self._state[-1] > before[-1]):
                if milestone not in self._reached:
                    self._reached.add(milestone)
                    self.turns[milestone] = self._turn.value

    def _holding(self, wished: bool) -> list[Milestone]:
        branch, level, achievements, events, _ = self._state
        places, here = self._places, (branch, level)
        holds = {
            Milestone.MINETOWN: here == places["minetn"],
            Milestone.MINES_END: here == places["minend"],
            Milestone.MEDUSA: places["medusa"] < here <= places["castle"],
            Milestone.CASTLE: here == places["castle"],
            Milestone.WISH: wished,
            Milestone.CASTLE_WISH: wished and Milestone.CASTLE in self._reached,
            Milestone.INVOCATION: events >> _INVOKED_BIT & 1,
            Milestone.PLANES: branch == places["astral"][0],
        } | {name: achievements >> bit & 1 for name, bit in _ACHIEVEMENT_BITS.items()}
        return [it for it in Milestone if holds[it]]
