"""Every level that the hero has seen, and the stairs and portals between them."""

from math import inf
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
ENTRANCES = {Branch.MINES: range(2, 5), Branch.SOKOBAN: range(6, 11)}  # levels of the main dungeon
TOWNS: tuple[Place, ...] = (Branch.MINES, 3), (Branch.MINES, 4)
ORACLE_FOUNTAINS = 3  # of the four on the Oracle's level, which is just above Sokoban's stairs
_SIGNS_OF_A_TOWN = Terrain.CLOSED_DOOR, Terrain.OPEN_DOOR, Terrain.FOUNTAIN, Terrain.ALTAR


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

    def entrance(self, branch: Branch) -> Place | None:
        """Return the level from which the Mines or Sokoban branch off, once it is known."""
        stairs = Terrain.STAIRS_UP if branch is Branch.SOKOBAN else Terrain.STAIRS_DOWN
        for number in ENTRANCES[branch]:
            level = self.get((Branch.MAIN, number))
            ends = [place[0] for place in level.links.values()] if level else []
            if level and (branch in ends or len(level.squares(stairs)) > 1):
                return Branch.MAIN, number
        return None

    def possible_entrances(self, branch: Branch) -> list[Place]:
        """List the levels that may hold the stairs to a branch."""
        places: list[Place] = [(Branch.MAIN, number) for number in ENTRANCES[branch]]
        for place in places if branch is Branch.SOKOBAN else ():
            above = self.get((Branch.MAIN, place[1] - 1))
            if above and above.fountains >= ORACLE_FOUNTAINS:
                return [place]
        return places

    def apart(self, start: Place, end: Place) -> float:
        """Count the staircases between two levels, by those that the hero has taken."""
        reached, count = {start}, 0
        while end not in reached:
            further = reached.union(*(self[it].links.values() for it in reached))
            if further == reached:
                return inf
            reached, count = further, count + 1
        return count

    def town(self) -> Place | None:
        """Return the level of the Mines' town, once it is known: only it has doors."""
        for place in TOWNS:
            if place in self and any(map(self[place].has, _SIGNS_OF_A_TOWN)):
                return place
        return None
