"""Every level that the hero has seen, and the stairs and portals between them."""

from math import inf
from typing import NamedTuple

from rag_agent.memory.level import Level
from rag_agent.observation.dialogue import Reply
from rag_agent.observation.geometry import STEPS, Position, moved
from rag_agent.observation.glyphs import Terrain
from rag_agent.observation.hero import Branch, Hero, Place

# For each command that takes stairs: the ground that it needs, and the ground that it lands on.
_STAIRS = {
    ">": (Terrain.STAIRS_DOWN, Terrain.STAIRS_UP),
    "<": (Terrain.STAIRS_UP, Terrain.STAIRS_DOWN),
}
# Where each branch may begin: the branch that it leaves, and the levels of that.
ENTRANCES = {
    Branch.MINES: (Branch.MAIN, range(2, 5)),
    Branch.SOKOBAN: (Branch.MAIN, range(6, 11)),
    Branch.QUEST: (Branch.MAIN, range(11, 17)),
    Branch.TOWER: (Branch.GEHENNOM, range(9, 14)),
}
UPWARD = Branch.SOKOBAN, Branch.TOWER
TOWER_HEIGHT = 3  # the Wizard's, which stands within as many levels of Gehennom
ISLAND = 11, 38  # the middle of a false tower, where the portal to the true one may be
TOWNS: tuple[Place, ...] = (Branch.MINES, 3), (Branch.MINES, 4)
ORACLE_FOUNTAINS = 3  # of the four on the Oracle's level, which is just above Sokoban's stairs
_SIGNS_OF_A_TOWN = Terrain.CLOSED_DOOR, Terrain.OPEN_DOOR, Terrain.FOUNTAIN, Terrain.ALTAR


class Exit(NamedTuple):
    position: Position
    ground: Terrain
    leads_to: Place | None  # known once it has been taken, in either direction


class Dungeon(dict[Place, Level]):
    def __init__(self) -> None:
        super().__init__()
        self.castle: Place | None = None  # once its wand is taken, or the hero has been below it
        self.tower: Place | None = None  # the lowest level of the Wizard's, once entered
        self.in_tower = False

    def __missing__(self, place: Place) -> Level:
        return self.setdefault(place, Level())

    def note_passage(self, left: Hero, reply: Reply) -> None:
        """Link two levels, if the hero went from one to the other by stairs or a portal."""
        arrived, key = reply.observation.hero, reply.keys[0]
        old, new, branches = (
            self[left.place],
            self[arrived.place],
            (left.place[0], arrived.place[0]),
        )
        by_portal = reply.says("a magic portal!")
        self.in_tower &= reply.says("ladder")
        if branches == (Branch.GEHENNOM, Branch.MAIN):  # the Valley's stairs come up anywhere
            self.castle = self.castle or (arrived.place if key == "<" else None)
            return
        if branches[1] == Branch.PLANES or reply.says("A mysterious force"):
            return
        if by_portal:
            new.terrain[arrived.position] = Terrain.PORTAL
            if key in STEPS:
                old.terrain[moved(left.position, key)] = Terrain.PORTAL
            if branches == (Branch.GEHENNOM, Branch.GEHENNOM) and arrived.position != ISLAND:
                self.tower, self.in_tower = arrived.place, True
        elif key in _STAIRS and old.terrain[left.position] == _STAIRS[key][0]:
            old.links[left.position] = arrived.place
            new.terrain[arrived.position] = _STAIRS[key][1]
        else:
            return
        new.links[arrived.position] = left.place

    def bottom(self) -> Place | None:
        """Return the level of the vibrating square, once that is found."""
        return next((place for place, level in self.items() if level.vibrating), None)

    def entrance(self, branch: Branch) -> Place | None:
        """Return the level at which a branch begins, once it is known."""
        stairs = Terrain.STAIRS_UP if branch in UPWARD else Terrain.STAIRS_DOWN
        trunk, numbers = ENTRANCES[branch]
        for place in ((trunk, it) for it in numbers if (trunk, it) in self):
            level = self[place]
            forks = level.summons if branch is Branch.QUEST else len(level.squares(stairs)) > 1
            if forks or any(it[0] == branch for it in level.links.values()):
                return place
        return None

    def possible_entrances(self, branch: Branch) -> list[Place]:
        """List the levels at which a branch may begin."""
        trunk, numbers = ENTRANCES[branch]
        places: list[Place] = [(trunk, number) for number in numbers]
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
