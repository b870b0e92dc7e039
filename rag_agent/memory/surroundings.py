"""Updates a level with what the game's messages tell and its map does not show."""

import re
from collections.abc import Iterable
from difflib import SequenceMatcher

from rag_agent.memory.drawbridge import Drawbridge
from rag_agent.memory.level import Level, around
from rag_agent.observation.dialogue import Reply, find_phrases
from rag_agent.observation.geometry import STEPS, Position, distance, moved, on_map
from rag_agent.observation.glyphs import BOULDER, Terrain
from rag_agent.observation.hero import Condition
from rag_agent.observation.things import Attitude, Item, Monster, item
from rag_agent.observation.view import Observation

ELBERETH = "Elbereth"
LEGIBLE = 0.5  # the share of a notice that must be left for it to be recognised
TEMPLE_RADIUS = 2  # a priest keeps this near the altar
FILLED = "plugs a ", "fills a pit"  # said of a boulder
LOOT, CHAT = "\xec", "\xe3"  # Meta-l and Meta-c

_ALTAR = re.compile(r"There is an? (?:high )?altar to .+ \((\w+)\) here")
_SUMMONS = "faint telepathic message", "pleading for help", "demanding your attendance"
_TUNE = re.compile(r"n([A-G]{5})\r")
_CLOSED = "Closed for inventory"
_BARRED = "please leave your", "Leave the ", "not welcome"
_READING = re.compile(r'You (?:read|feel the words): "(.*?)"\.')
_ONE_ITEM = re.compile(r"You (?:see|feel) here (.+?)\.(?:  |$)")
_PILE = re.compile(r"Things that (?:are|you feel) here:")
_AN_ITEM = re.compile(r"(?:an?|the|\d+) ")
_ENTRY = re.compile(r"[a-zA-Z$] - (.+)")
_SEARCH = re.compile(r"\d*s")
_GREETING = re.compile(r"Welcome (?:again )?to [\w' -]+'s? (?!treasure zoo)\w")
# The hero's own picture hides the ground, and so does an item.
_GROUND_PHRASES = {
    Terrain.STAIRS_DOWN: "staircase down here|ladder down here|the top of a stairwell",
    Terrain.STAIRS_UP: "staircase up here|ladder up here",
    Terrain.OPEN_DOOR: "open door here",
    Terrain.ALTAR: "There is an altar|There is a high altar",
    Terrain.FOUNTAIN: "There is a fountain here",
    Terrain.MILD_TRAP: "shoots out at you|falls on your head|fall into a pit|fall into your pit",
    Terrain.TRAP: "closes on your|A cloud of gas puts you|A gush of water hits you|KAABLAMM",
    Terrain.FLOOR: "can't go down here|can't go up here|fountain dries up|fountain disappears",
}
_GROUND = {it: ground for ground, phrases in _GROUND_PHRASES.items() for it in phrases.split("|")}


def note_deaths(level: Level, before: Observation, reply: Reply) -> None:
    """Note when a monster died, unless its corpse could be confused with another on the square."""
    now = reply.observation
    if reply.says("You finish eating", "You're finally finished", "rots away"):
        here = now.hero.position
        level.deaths = {key: turn for key, turn in level.deaths.items() if key[0] != here}
    # The undead, which leave old corpses, are "destroyed" and not killed.
    if not reply.says("You kill", " is killed"):
        return
    level.deaths = {key: turn for key, turn in level.deaths.items() if key[0] in level.piles}
    for at, top in now.items.items():
        species = top.name.base
        if not (top.is_corpse and reply.says(f"kill the {species}!", f"{species} is killed")):
            continue
        if not any(old.is_corpse and old.name.base == species for old in level.piles.get(at, ())):
            level.deaths[at, species] = now.hero.turn
        elif any(monster.position == at for monster in before.monsters):
            level.deaths.pop((at, species), None)


def note_attempt(level: Level, before: Observation, reply: Reply) -> None:
    """Note a search, an unlocked door, or a step, dig or engraving that failed."""
    origin, hero, key = before.hero.position, reply.observation.hero, reply.keys[0]
    if key not in STEPS:
        if _SEARCH.match(reply.keys):
            level.searches[around(origin)] += max(hero.turn - before.hero.turn, 1)
            level.puzzle.note_search(origin, level.boulders)
        elif key == "E" and not reply.says("What do you want to write in", "want to scrawl"):
            if reply.keys[1:2] in ("-", "", "\r") and not hero.polymorphed:
                level.unwritable.add(origin)
        elif reply.says("too hard to dig", "glows then fades"):
            level.hard_floor |= ">" in reply.keys
            level.hard_walls |= ">" not in reply.keys
            for way in (way for _, way in reply.answers[-1:] if way in STEPS):
                level.hard[moved(origin, way)] = True
        elif reply.says("through thin air") and (way := reply.keys[-1]) in STEPS:
            if level.terrain.item(moved(origin, way)) <= Terrain.WALL:
                level.terrain[moved(origin, way)] = Terrain.DOORWAY
        elif key == CHAT or reply.says("prevents you from descending"):
            level.led = key == CHAT
        elif reply.says("You dig a pit"):
            level.dug = origin
        elif reply.says("enough room to dig"):
            level.undiggable.add(origin)
        elif reply.says("You succeed in unlocking", "You succeed in picking"):
            level.locked -= {moved(origin, way) for _, way in reply.answers if way in STEPS}
            level.boxes.pop(origin, None)
        elif reply.says("You break open the lock", "The lid slams"):
            level.boxes.pop(moved(origin, reply.answers[0][1]), None)
        elif key == "o" and reply.says("This door is locked"):
            level.locked.add(moved(origin, reply.answers[0][1]))
        elif key == LOOT and not reply.says("cannot reach", "Without a free hand", "no hands"):
            level.boxes[origin] = reply.says("is locked", "to be locked")
        elif level.drawbridge and reply.says("What tune are you", "Play the passtune"):
            _note_tune(level.drawbridge, reply)
        return
    target = moved(origin, key)
    if hero.position == target and on_map(beyond := moved(target, key)):
        held = level.boulders.item(beyond) and level.terrain.item(beyond) == Terrain.HOLE
        if reply.says(*FILLED) or (held and before.glyphs.item(target) == BOULDER):
            level.terrain[beyond] = Terrain.FLOOR  # items may hide that it is
    if hero.position != origin or hero.has(Condition.DIZZY) or not on_map(target):
        return
    if level.terrain.item(origin) >= Terrain.MILD_TRAP and not reply.messages:
        return  # the game says only once that the hero is still caught
    if reply.says("This door is locked"):
        level.locked.add(target)
    elif reply.says("It's solid stone", "It's a wall"):
        level.terrain[target] = Terrain.WALL
    elif reply.says("in vain", "Perhaps that's why", "leverage") or (
        hero.turn == before.hero.turn
        and not reply.says("The door ", "bump into a door", "You are still", "You can barely")
        and not reply.says("You are caught", "You are stuck")
        and all(monster.position != target for monster in before.monsters)
    ):
        level.note_failed_step(origin, target, hero.turn)


def _note_tune(bridge: Drawbridge, reply: Reply) -> None:
    played, said = _TUNE.search(reply.keys), "  ".join(reply.messages)
    if "see a drawbridge" in said or "gears turning" in said or "chains rattling" in said:
        bridge.tune = played[1] if played else bridge.tune
        bridge.worked_on = reply.observation.hero.turn
        bridge.lowered = (
            "coming down" in said or "going down" in said or "turning and chains" in said
        )
    elif bridge.tune:
        bridge.broken = True
    elif played and "You extract" in said:  # one who is deaf only feels it
        gears, tumblers = (re.search(rf"(\d) {it}", said) for it in ("gear", "tumbler"))
        bridge.heard[played[1]] = int(gears[1]) if gears else 0, int(tumblers[1]) if tumblers else 0


def note_underfoot(level: Level, before: Observation, reply: Reply) -> tuple[Item, ...]:
    """Note what the game says of the hero's square, and return the items that it listed."""
    hero, was = reply.observation.hero, before.hero.position
    here, text = hero.position, "  ".join((*reply.messages, *reply.window))
    listed = _listed(reply) if text else ()
    if text:
        for phrase in find_phrases(text, _GROUND):
            level.terrain[here] = _GROUND[phrase]
        read = _READING.search(text)
        if read and SequenceMatcher(None, read[1], _CLOSED).ratio() > LEGIBLE:
            level.notices.add(here)
        if _GREETING.search(text):
            ahead = 2 * here[0] - was[0], 2 * here[1] - was[1]
            in_door = level.terrain[here] <= Terrain.DOORWAY and on_map(ahead)
            level.note_shop(ahead if in_door else here)
        if "has been burned into" in text and not (read and len(read[1]) == 1):  # a wand's test
            level.warded.add(here)
        if altar := _ALTAR.search(text):
            level.altars[here] = altar[1]
        if "You feel a strange vibration" in text:
            level.vibrating = here
        level.summons |= any(it in text for it in _SUMMONS)
        level.temple |= "you enter a sacred place" in text
        level.no_teleport |= "prevents you from teleporting" in text
        level.mapped |= "A map coalesces" in text
        level.shop_barred |= any(it in text for it in _BARRED)
    if level.temple and level.terrain.item(here) == Terrain.ALTAR:
        level.temple = priest_at(here, reply.observation.monsters) is not None
    # The terminal loses the first page of a list that is longer than the screen.
    looked = here != was or reply.keys[0] == ":"
    cut_short = looked and not listed and any(map(_AN_ITEM.match, reply.window))
    if looked or reply.keys[0] == ",":
        level.unlisted = here if cut_short else None
    if listed or here != was or (reply.keys[0] == ":" and not hero.has(Condition.LEVITATING)):
        level.set_pile(here, listed)
    return listed


def priest_at(altar: Position, monsters: Iterable[Monster]) -> Position | None:
    """Give the square of whoever tends an altar, if one is in view and at peace with the hero."""
    people = (it.position for it in monsters if it.human and it.attitude is Attitude.PEACEFUL)
    return next((at for at in people if distance(at, altar) <= TEMPLE_RADIUS), None)


def _listed(reply: Reply) -> tuple[Item, ...]:
    for row, line in enumerate(reply.window):
        if _PILE.fullmatch(line):
            return tuple(item(text) for text in reply.window[row + 1 :])
    if "Pick up what?" in reply.window and not reply.keys.strip(", "):
        return tuple(item(found[1]) for found in map(_ENTRY.fullmatch, reply.window) if found)
    return tuple(item(text) for message in reply.messages for text in _ONE_ITEM.findall(message))
