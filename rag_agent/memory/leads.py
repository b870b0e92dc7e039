"""Where on a special level the way on is likely to be, before the hero has seen it."""

import re

import numpy as np
from scipy import ndimage

from rag_agent.memory.dungeon import ISLAND, TOWER_HEIGHT, Dungeon
from rag_agent.memory.grids import Weights
from rag_agent.memory.level import Level
from rag_agent.observation.dialogue import Reply
from rag_agent.observation.geometry import COLUMNS, ROWS, Position
from rag_agent.observation.glyphs import Terrain
from rag_agent.observation.hero import Branch, Hero, Place, Plane
from rag_agent.observation.relics import Relic

FIRST_BOTTOM = 19  # the first level of Gehennom that may hold the vibrating square
MOAT = 3  # squares from the middle of a false tower
_IN_THE_TOWER = (12, 35), (6, 36), (10, 40)  # the two ladders up, and the Wizard's room
_TRAP_DOOR, _GATE = (11, 48), (2, 3)  # the ways on from the Castle and from the Valley
_HIGH_ALTAR = 9, 20  # in the Sanctum
# The doors on the way to each of the Astral Plane's altars, and then the altar.
_ASTRAL_WAYS = (
    ((18, 39), (12, 39), (9, 39), (6, 39)),
    ((13, 25), (10, 19), (10, 13), (10, 9)),
    ((13, 53), (10, 59), (10, 65), (10, 69)),
)
_SWAMPS, _SHORE = range(4, 8), 11  # levels, and the columns at each side that hold its stairs
_VIBRATING = np.s_[6:17, 6:73]
_PORTALS = {Plane.AIR: np.s_[1:20, 56:78], Plane.WATER: np.s_[1:, 53:78]}
_ANYWHERE, _ARRIVAL = np.s_[1:, 2:78], np.s_[14:, 67:]
# The Amulet's words for a portal, each with the greatest square of its distance.
_WARMTH = {"feels hot": 9, "feels very warm": 64, "feels warm": 144}
_HINT_CHANCE = 1 / 15  # each turn
_MISLEADING = 0.003  # that a hint misleads, since the hero or the portal has moved
_ROWS, _COLUMNS = np.indices((ROWS, COLUMNS))


def find_leads(dungeon: Dungeon, hero: Hero, had: set[Relic], alignment: str) -> Weights | None:
    """Weigh the squares of the hero's level, or give None if it has no hidden way on."""
    level, (branch, number) = dungeon[hero.place], hero.place
    if hero.place == Plane.ASTRAL:
        ways = (it for it in _ASTRAL_WAYS if level.altars.get(it[-1], alignment) == alignment)
        return _only(*(next((at for at in it if not level.visited[at]), it[-1]) for it in ways))
    if branch == Branch.PLANES:
        return level.portal_chances
    if branch == Branch.MAIN:
        if level.summons and not level.has(Terrain.PORTAL):
            return _untrodden(level, ~level.shop)
        return _only(_TRAP_DOOR) if hero.place == dungeon.castle else None
    if is_swamp(level, hero.place):  # it is entered in the east, and left in the west
        stairs = level.squares(Terrain.STAIRS_UP if Relic.AMULET in had else Terrain.STAIRS_DOWN)
        side = _COLUMNS >= COLUMNS - _SHORE if Relic.AMULET in had else _COLUMNS < _SHORE
        hidden = (level.terrain == Terrain.UNKNOWN.value) | (level.littered & ~level.visited)
        return _only(*stairs) if stairs else (side & hidden) * 1.0
    if branch != Branch.GEHENNOM or Relic.AMULET in had:
        return None
    if number == 1:
        return _unvisited(level, _GATE)
    bottom = dungeon.bottom()
    if bottom is None:
        region = np.zeros_like(level.visited)
        region[_VIBRATING] = number >= FIRST_BOTTOM and not level.has(Terrain.STAIRS_DOWN)
        return _untrodden(level, region)
    if number > bottom[1]:
        return _unvisited(level, _HIGH_ALTAR)
    if Relic.BOOK in had:
        return None
    if dungeon.tower and dungeon.in_tower:
        return _unvisited(level, _IN_THE_TOWER[dungeon.tower[1] - number])
    return _only(ISLAND) if may_hide_portal(level) else None


def note_ladder(dungeon: Dungeon, hero: Hero) -> None:
    """Mark a ladder of the Wizard's tower underfoot, of which a floating hero is not told."""
    storey = dungeon.tower[1] - hero.place[1] if dungeon.tower and dungeon.in_tower else -1
    if 0 <= storey < TOWER_HEIGHT - 1 and hero.position == _IN_THE_TOWER[storey]:
        dungeon[hero.place].terrain[hero.position] = Terrain.STAIRS_UP


def is_swamp(level: Level, place: Place) -> bool:
    """Say whether it is the level of Gehennom whose water may breed foes without end."""
    return (
        place[0] == Branch.GEHENNOM
        and place[1] in _SWAMPS
        and level.terrain.tobytes().count(Terrain.LIQUID) > 2
    )


def may_hide_portal(level: Level) -> bool:
    """Say whether the middle of a level of Gehennom may yet prove to hold the Wizard's portal."""
    ring = np.maximum(abs(_ROWS - ISLAND[0]), abs(_COLUMNS - ISLAND[1])) == MOAT
    seen = level.terrain[ring]
    dry = not (seen == Terrain.LIQUID.value).any() and (seen >= Terrain.WALL.value).any()
    return not (dry or level.hard_walls or level.visited[ISLAND])


def note_plane(level: Level, was: Hero, reply: Reply) -> None:
    """Narrow down where an Elemental Plane's portal is, by the Amulet's warmth and its silence."""
    hero = reply.observation.hero
    if level.portal_chances is None:
        level.portal_chances = np.zeros((ROWS, COLUMNS))
        level.portal_chances[_PORTALS.get(hero.place, _ANYWHERE)] = 1
        level.portal_chances[_ARRIVAL] *= hero.place in _PORTALS
    chances, turns = level.portal_chances, hero.turn - was.turn
    for _ in range(min(turns, 10) if hero.place == Plane.WATER else 0):  # it drifts in a bubble
        chances = ndimage.uniform_filter(chances, 3).clip(0)
    far = (_ROWS - hero.position[0]) ** 2 + (_COLUMNS - hero.position[1]) ** 2
    if any(it.relic is Relic.AMULET and it.worn for it in reply.observation.pack):
        chances[far <= max(_WARMTH.values())] *= (1 - _HINT_CHANCE) ** turns
    for (words, most), least in zip(_WARMTH.items(), (-1, *_WARMTH.values()), strict=False):
        if any(re.search(rf"{Relic.AMULET}[\w ]* {words}", it) for it in reply.messages):
            chances[(far <= least) | (far > most)] *= _MISLEADING
    chances[hero.position] = 0
    if hero.place != Plane.WATER:
        chances[
            (level.terrain > Terrain.UNKNOWN.value) & (level.terrain <= Terrain.LIQUID.value)
        ] = 0
        chances[level.terrain == Terrain.TRAP.value] = 0
    seen = level.squares(Terrain.PORTAL)
    level.portal_chances = _only(*seen) if seen else chances / (chances.sum() or 1)


def _only(*squares: Position) -> Weights:
    weights = np.zeros((ROWS, COLUMNS))
    for at in squares:
        weights[at] = 1
    return weights


def _unvisited(level: Level, at: Position) -> Weights | None:
    return None if level.visited[at] else _only(at)


def _untrodden(level: Level, region: np.ndarray) -> Weights | None:
    wanted = region & (level.terrain == Terrain.FLOOR.value) & ~level.visited & ~level.boulders
    return wanted.astype(float) if wanted.any() else None
