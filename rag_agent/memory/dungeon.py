"""Every level that the hero has seen, and the stairs and portals between them."""

from typing import NamedTuple

from rag_agent.memory.level import Level
from rag_agent.observation.geometry import Position
from rag_agent.observation.glyphs import Terrain
from rag_agent.observation.hero import Branch, Hero, Place

# For each command that takes stairs: the ground that it needs, and the ground that it lands on.
_STAIRS = {
    ">": (Terrain.STAIRS_DOWN, Terrain.STAIRS_UP),
    "<": (Terrain.STAIRS_UP, Terrain.STAIRS_DOWN),
}


class Exit(NamedTuple):
    position: Position
    ground: Terrain
    leads_to: Place | None  # known once it has been taken, in either direction


class Dungeon(dict[Place, Level]):
    def __missing__(self, place: Place) -> Level:
        return self.setdefault(place, Level())

    def note_passage(self, left: Hero, key: str, arrived: Hero, by_portal: bool) -> None:
        """Link two levels, if the hero went from one to the other by stairs or a portal."""
        old, new = self[left.place], self[arrived.place]
        if by_portal:
            new.terrain[arrived.position] = Terrain.PORTAL
        elif key in _STAIRS and old.terrain[left.position] == _STAIRS[key][0]:
            old.links[left.position] = arrived.place
            new.terrain[arrived.position] = _STAIRS[key][1]
        else:
            return
        new.links[arrived.position] = left.place

    def fork(self) -> Place | None:
        """Return the level from which the Mines branch off, once it is known."""
        for place, level in self.items():
            if place[0] == Branch.MAIN and (
                (Branch.MINES, 1) in level.links.values()
                or len(level.squares(Terrain.STAIRS_DOWN)) > 1
            ):
                return place
        return None
