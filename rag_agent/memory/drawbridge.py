"""A drawbridge, and what the tunes that were played beside it tell of the one that works it."""

from dataclasses import dataclass, field
from itertools import product

from rag_agent.memory.grids import Ground
from rag_agent.observation.geometry import Position, moved, on_map
from rag_agent.observation.glyphs import Terrain

NOTES, TUNE_LENGTH = "ABCDEFG", 5
_SIDE_DOORS = (-3, 20), (3, 20), (0, 32)  # rows and columns from the portcullis


@dataclass(slots=True)
class Drawbridge:
    portcullis: Position
    span: Position  # over the moat
    bank: Position
    heard: dict[str, tuple[int, int]] = field(default_factory=dict)  # gears and tumblers, by tune
    tune: str = ""  # once it has worked
    worked_on: int = 0  # the turn on which it last did
    lowered: bool = False  # by that
    broken: bool = False

    @classmethod
    def at(cls, portcullis: Position, terrain: Ground) -> "Drawbridge | None":
        """Make the drawbridge of this portcullis, if the moat in front of it has been seen."""
        for way in "hjkl":
            if terrain.item(span := moved(portcullis, way)) == Terrain.LIQUID:
                return cls(portcullis, span, moved(span, way))
        return None

    def is_raised(self, terrain: Ground) -> bool:
        """Go by the map only until the tune is known, since a monster may hide the gate."""
        return (
            not self.lowered if self.tune else terrain.item(self.portcullis) == Terrain.PORTCULLIS
        )

    def side_doors(self) -> list[Position]:
        """List the throne room's doors to the barracks and stores, which are best left shut."""
        row, column = self.portcullis
        doors = ((row + down, column + right) for down, right in _SIDE_DOORS)
        return list(filter(on_map, doors))

    def next_tune(self) -> str:
        """Give the tune that works, or else one that fits all that was heard, if any does."""
        tunes = ("".join(it) for it in product(NOTES, repeat=TUNE_LENGTH))
        fitting = (it for it in tunes if all(clicks(a, it) == b for a, b in self.heard.items()))
        return self.tune or (next(fitting, "") if self.heard else "AABBC")


def clicks(played: str, right: str) -> tuple[int, int]:
    """Count the gears, for notes in their place, and the tumblers, for notes out of place."""
    gears = sum(a == b for a, b in zip(played, right, strict=True))
    return gears, sum(min(played.count(it), right.count(it)) for it in set(played)) - gears
