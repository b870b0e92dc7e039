"""Updates every part of memory from each reply of the game, and builds the situation."""

import numpy as np

from rag_agent.memory import surroundings
from rag_agent.memory.attributes import SLIPS, Attributes
from rag_agent.memory.dungeon import Dungeon
from rag_agent.memory.fight import Fight
from rag_agent.memory.grids import Weights
from rag_agent.memory.item_clues import ItemClues
from rag_agent.memory.leads import find_leads, note_ladder, note_plane
from rag_agent.memory.routes import VETERAN, Routes
from rag_agent.memory.situation import FloorItem, Log, Situation
from rag_agent.memory.sokoban.puzzle import hidden_holes
from rag_agent.observation import glyphs
from rag_agent.observation.dialogue import Reply
from rag_agent.observation.geometry import STEPS, Position, distance, moved
from rag_agent.observation.glyphs import Category, Slot, Terrain
from rag_agent.observation.hero import Branch, Condition, Hero, Plane
from rag_agent.observation.relics import RELICS
from rag_agent.observation.things import Attitude, Item, relics_in
from rag_agent.observation.view import Observation

# Only the nearest are listed, so that the cost of a decision does not grow with the litter.
FLOOR_ITEMS, GOODS = 16, 12
ESCORT_TURNS = 80  # enough to follow a guard out of a vault
SIEGE_TURNS = 600  # with no new square
LAST_MAZES = 3  # levels above the Castle that may be mazes
MAZE_PATIENCE = 400  # turns
CLOSE_BEHIND = 2  # squares
FAIR_PRICES_LEVEL = 15  # below this experience level, shops overcharge a Tourist
PRIZE_LEVEL = Branch.SOKOBAN, 1  # its prize lies on burned words, and is never harmful
_PRIZES = Category.AMULET, Category.TOOL
_THEFTS_OF_RELICS = [f"steals {word} {it}" for word in ("a", "the") for it in RELICS]
_BURSTING = Slot.SUIT, Slot.CLOAK, Slot.SHIRT  # on a hero who grows
_WIPING_KEYS = "Ftf\x04a"  # fighting, throwing, firing, kicking and digging wear away an engraving


class Memory:
    def __init__(self, first: Observation) -> None:
        self.seen = first
        self.dungeon, self.attributes, self.fight = Dungeon(), Attributes(), Fight()
        self.clues, self.log = ItemClues(first.pack), Log()
        self.level = self.dungeon[first.hero.place]
        self.on_elbereth = False  # and it is intact, as far as the hero knows
        self._routes: Routes | None = None  # cached until the next reply
        self._start = self._last_progress = self._last_kill = first.hero.turn
        self._escorted_until = 0
        self.attributes.note_intrinsics(first.message)  # only a scenario opens with such a message
        self.level.see(first)
        if first.hero.place[0] == Branch.SOKOBAN:
            self._see_puzzle()
        if first.hero.place[0] == Branch.PLANES:
            note_plane(self.level, first.hero, Reply(":", (), (), first))
        self.fight.see(first, same_level=False)

    @property
    def escorted(self) -> bool:
        return self.seen.hero.turn < self._escorted_until

    def routes(self) -> Routes:
        self._routes = self._routes or Routes(
            self.level,
            self.seen.hero,
            self.attributes.bulky,
            afloat=self.floater() is not None,
            digging=self.digger() is not None,
        )
        return self._routes

    def floater(self) -> Item | None:
        """Give what was seen to lift the hero. Over the Castle's moat it would miss the wand."""
        place = self.seen.hero.place
        if (
            not self.clues.lifting
            or self.level.drawbridge
            or place == Plane.WATER
            or place[0] == Branch.SOKOBAN
        ):
            return None
        lifting = (it for it in self.seen.pack if it.name.base in self.clues.lifting)
        usable = (it for it in lifting if it.worn or it.name.blessing != "cursed")
        return (
            None
            if self.seen.hero.polymorphed
            else max(usable, key=lambda it: it.worn, default=None)
        )

    def digger(self) -> Item | None:
        """Give a tool that was seen to dig, if the hero is on the Quest or among the last mazes."""
        (branch, number), castle = self.seen.hero.place, self.dungeon.castle
        by_castle = castle and branch == castle[0] and number >= castle[1] - LAST_MAZES
        if not (branch in (Branch.GEHENNOM, Branch.QUEST) or by_castle) or self.level.shop.any():
            return None
        if self.fight.attackers(self.seen.hero.turn):  # each blow would stop the digging
            return None
        if self.seen.hero.polymorphed or any(
            it.wielded and it.name.blessing == "cursed" for it in self.seen.pack
        ):
            return None
        one_handed = self.clues.digging - self.clues.two_handed
        tools = (it for it in self.seen.pack if it.name.base in one_handed)
        return next((it for it in tools if it.name.blessing != "cursed"), None)

    def unexplored(self) -> Position | None:
        """Give the nearest square that is worth a visit."""
        level, routes = self.level, self.routes()
        found = routes.nearest(level.frontier(self.floater() is not None))
        # Stairs or a relic may lie under a boulder.
        return found or (routes.nearest(level.boulders) if self.digger() else None)

    def leads(self) -> Weights | None:
        alignment = self.attributes.identity.alignment
        return find_leads(self.dungeon, self.seen.hero, self.clues.relics, alignment)

    def observe(self, reply: Reply) -> None:
        before, self.seen, self._routes = self.seen, reply.observation, None
        was, hero, key = before.hero, self.seen.hero, reply.keys[0]
        self._note_level(before, reply)
        if hero.experience > was.experience:
            self._last_kill = hero.turn
        aim = reply.keys[1:2] if key == "F" else key
        target = moved(was.position, aim) if aim in STEPS else None
        struck = next((m for m in before.monsters if m.position == target), None)
        self.fight.see(self.seen, was.place == hero.place)
        self.fight.note_reply(before, reply, struck)
        self.fight.note_blinding(before, reply)
        self.attributes.note_reply(reply)
        if reply.messages:
            self.log.add(reply.messages)
            self._note_loss(before, reply)
            self.clues.note_reply(before, reply)
            if reply.says("ollow me"):
                self._escorted_until = hero.turn + ESCORT_TURNS
        if self.seen.pack is not before.pack:
            self.attributes.purged &= (
                relics_in(self.seen.pack).keys() <= relics_in(before.pack).keys()
            )
            self.clues.see_pack(before, self.seen)
        self._note_elbereth(before, reply)

    def _note_level(self, before: Observation, reply: Reply) -> None:
        was, hero = before.hero, self.seen.hero
        level = self.level = self.dungeon[hero.place]
        new_square = not level.visited[hero.position] and hero.position not in level.piles
        if new_square or reply.says(*surroundings.FILLED):
            self._last_progress = hero.turn
        if was.place == hero.place:
            surroundings.note_deaths(level, before, reply)
            level.see(self.seen)
            surroundings.note_attempt(level, before, reply)
        else:
            level.see(self.seen)
            if reply.keys[0] in STEPS and reply.says("pull you down"):
                self.dungeon[was.place].terrain[moved(was.position, reply.keys[0])] = Terrain.HOLE
            self.dungeon[was.place].left_behind = max(_close(before) - _close(self.seen, 1), 0)
            self.dungeon.note_passage(was, reply)
            if (
                was.place == (Branch.QUEST, 1)
                and hero.place[0] == Branch.MAIN
                and not reply.says("a magic portal!")
            ):
                self.attributes.alignment = 0  # the leader has sent the hero away
        self._note_endgame(was, reply)
        if hero.place[0] == Branch.SOKOBAN and not hero.has(Condition.HALLUCINATING):
            self._see_puzzle()
            if reply.says("turns to flee"):  # perhaps into the way of the next boulder
                level.puzzle.looked_on = 0
        if listed := surroundings.note_underfoot(level, before, reply):
            for found in listed:
                level.lost.pop(found.name.base, None)
            if hero.position == level.booty:
                level.booty = None
            if hero.position in level.warded and hero.place == PRIZE_LEVEL:
                self.clues.prizes |= {it.name.base for it in listed if it.category in _PRIZES}
            tourist = self.attributes.identity.role == "Tourist"
            self.clues.see_prices(listed, hero, tourist and hero.xp_level < FAIR_PRICES_LEVEL)
            # A corpse that a scenario lays under the hero is fresh.
            if hero.turn == self._start:
                corpses = (thing.name.base for thing in listed if thing.is_corpse)
                level.deaths |= {(hero.position, species): hero.turn for species in corpses}

    def _note_endgame(self, was: Hero, reply: Reply) -> None:
        level, hero = self.level, self.seen.hero
        note_ladder(self.dungeon, hero)
        if hero.place[0] == Branch.PLANES:
            note_plane(level, was, reply)
        elif hero.place[0] == Branch.GEHENNOM and not level.vibrating:
            for row, column in np.argwhere(self.seen.glyphs == glyphs.VIBRATING_SQUARE).tolist():
                level.vibrating = row, column
        elif level.drawbridge:
            # A veteran who can float has a way round, and less need of the wand.
            stuck = hero.turn - self._last_progress > SIEGE_TURNS and hero.xp_level >= VETERAN
            if reply.says("do you wish") or (stuck and self.clues.lifting) or self.dungeon.castle:
                level.drawbridge, self.dungeon.castle = None, hero.place

    def _note_loss(self, before: Observation, reply: Reply) -> None:
        level = self.level
        if (stolen := reply.says(" stole ", " snatches ", *_THEFTS_OF_RELICS)) or reply.says(
            "You turn into", " yanks ", *SLIPS
        ):
            level.robbed |= stolen
            if reply.says(" yanks ", *SLIPS):  # perhaps to the hero's feet
                level.unlisted = self.seen.hero.position
            gone = (it for it in before.pack if not self.seen.in_pack(it.letter))
            burst = _BURSTING if reply.says("break out of", "tears apart", "to shreds") else ()
            level.lost |= {it.name.base: it for it in gone if it.slot not in burst}
        elif level.robbed:
            thieves = [name for name, seen in self.fight.behaviour.items() if seen.stole]
            level.robbed = not reply.says(*(f"You kill the {it}!" for it in thieves))
            gone_by = (it for it in before.monsters if it not in self.seen.monsters)
            fallen = (it.position for it in gone_by if it.species in thieves)
            level.booty = None if level.robbed else next(fallen, None)

    def _see_puzzle(self) -> None:
        level, covered = self.level, frozenset(it.position for it in self.seen.monsters)
        first = not level.puzzle.seen
        if first:
            hidden = glyphs.GLYPH_TYPES[self.seen.glyphs] != glyphs.NEITHER
            hidden[here := self.seen.hero.position] = False
            hidden |= level.boulders & (self.seen.hero.place == PRIZE_LEVEL)  # mimics, perhaps
            holes, supposed, possible = hidden_holes(level.terrain, hidden, here)
            level.puzzle.supposed_holes, level.puzzle.possible_holes = supposed, possible
            level.terrain[holes] = Terrain.HOLE
        level.puzzle.see(level.terrain, level.boulders, covered)
        if self.seen.hero.position in level.puzzle.last_run():
            level.puzzle.looked_on = self.seen.hero.turn
        if first and self.seen.hero.place == PRIZE_LEVEL:  # where something poses as a boulder
            level.puzzle.suspect_all()

    def _note_elbereth(self, before: Observation, reply: Reply) -> None:
        was, hero, key = before.hero, self.seen.hero, reply.keys[0]
        stayed = (was.place, was.position) == (hero.place, hero.position)
        if hero.has(Condition.BLIND) and stayed and key not in (*STEPS, "F"):
            # Dust cannot be read by touch, so the writing is trusted until something strikes.
            written = self.on_elbereth or surroundings.ELBERETH in reply.keys
            struck = self.fight.last_blow > was.turn or self.fight.last_blow == hero.turn
            self.on_elbereth = written and not struck
        elif key == ":" or not stayed:
            self.on_elbereth = reply.says(f'"{surroundings.ELBERETH}"')
            if self.on_elbereth and stayed:
                self.fight.note_elbereth_intact(hero.turn)
        elif key in STEPS or key in _WIPING_KEYS or key == "E":
            self.on_elbereth = False

    def situation(self) -> Situation:
        seen, routes = self.seen, self.routes()
        hero = seen.hero
        floor, goods = self._floor_items(routes)
        unexplored = self.unexplored()
        monsters = (*seen.nearest_monsters(), *self.fight.last_seen_beside)
        besieged = hero.place[0] == Branch.MAIN and not self.dungeon.castle
        explored = unexplored is None
        if (
            explored
            and hero.place[0] == Branch.GEHENNOM
            and hero.turn - self._last_progress < MAZE_PATIENCE
        ):
            # In a maze, one monster or boulder may shut off half of the level.
            unhindered = Routes(self.level, hero, bulky=False, clear=True)
            explored = unhindered.nearest(self.level.frontier()) is None
        self.level.take_stock(explored, besieged)
        return Situation(
            hero=hero,
            attributes=self.attributes,
            monsters=tuple(sorted(monsters, key=lambda m: distance(m.position, hero.position))),
            engulfed=seen.engulfed,
            floor=floor,
            goods=goods,
            pack=seen.pack,
            dungeon=self.dungeon,
            level=self.level,
            routes=routes,
            unexplored=unexplored,
            leads=self.leads(),
            floater=self.floater(),
            fight=self.fight,
            clues=self.clues,
            log=self.log,
            attackers=self.fight.attackers(hero.turn),
            on_elbereth=self.on_elbereth,
            escorted=self.escorted,
            since_progress=hero.turn - self._last_progress,
            idle_for=hero.turn - max(self._last_progress, self._last_kill),
        )

    def _floor_items(self, routes: Routes) -> tuple[tuple[FloorItem, ...], tuple[FloorItem, ...]]:
        """Return the items that are free to take, and those for which a shop has named a price."""
        level, turn = self.level, self.seen.hero.turn
        free: list[FloorItem] = []
        goods: list[FloorItem] = []
        for cost, at in sorted((routes.cost(at), at) for at in level.piles):
            if level.shop[at]:
                if len(goods) < GOODS:
                    goods += [FloorItem(it, at, cost, None) for it in level.piles[at] if it.price]
            elif (
                len(free) < FLOOR_ITEMS
                or at in level.warded
                or any(it.relic for it in level.piles[at])
            ):
                for thing in level.piles[at]:
                    died = level.deaths.get((at, thing.name.base)) if thing.is_corpse else None
                    if not thing.for_sale:
                        free.append(FloorItem(thing, at, cost, died and turn - died))
        return tuple(free), tuple(goods)


def _close(seen: Observation, within: int = CLOSE_BEHIND) -> int:
    """Count the foes near the hero. Those beside it on arrival may have followed it."""
    foes = (it.position for it in seen.monsters if it.attitude is Attitude.HOSTILE)
    return sum(distance(at, seen.hero.position) <= within for at in foes)
