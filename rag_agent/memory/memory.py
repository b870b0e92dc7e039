"""Updates every part of memory from each reply of the game, and builds the situation."""

from rag_agent.memory import surroundings
from rag_agent.memory.attributes import Attributes
from rag_agent.memory.dungeon import Dungeon
from rag_agent.memory.fight import Fight
from rag_agent.memory.item_clues import ItemClues
from rag_agent.memory.routes import Routes
from rag_agent.memory.situation import FloorItem, Log, Situation
from rag_agent.observation.dialogue import Reply
from rag_agent.observation.geometry import STEPS, distance, moved
from rag_agent.observation.hero import Condition
from rag_agent.observation.view import Observation

# Only the nearest are listed, so that the cost of a decision does not grow with the litter.
FLOOR_ITEMS, GOODS = 16, 12
ESCORT_TURNS = 80  # enough to follow a guard out of a vault
FAIR_PRICES_LEVEL = 15  # below this experience level, shops overcharge a Tourist
_WIPING_KEYS = "tf\x04a"  # throwing, firing, kicking and digging wear away an engraving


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
        self.fight.see(first, same_level=False)

    @property
    def escorted(self) -> bool:
        return self.seen.hero.turn < self._escorted_until

    def routes(self) -> Routes:
        self._routes = self._routes or Routes(self.level, self.seen.hero, self.attributes.bulky)
        return self._routes

    def observe(self, reply: Reply) -> None:
        before, self.seen, self._routes = self.seen, reply.observation, None
        was, hero, key = before.hero, self.seen.hero, reply.keys[0]
        self._note_level(before, reply)
        if hero.experience > was.experience:
            self._last_kill = hero.turn
        target = moved(was.position, key) if key in STEPS else None
        struck = next((m for m in before.monsters if m.position == target), None)
        self.fight.see(self.seen, was.place == hero.place)
        self.fight.note_reply(before, reply, struck)
        self.attributes.note_reply(reply)
        if reply.messages:
            self.log.add(reply.messages)
            self.level.robbed |= reply.says(" stole ")
            self.clues.note_reply(before, reply)
            if reply.says("ollow me"):
                self._escorted_until = hero.turn + ESCORT_TURNS
        if self.seen.pack is not before.pack:
            self.clues.see_pack(before, self.seen)
        self._note_elbereth(before, reply)

    def _note_level(self, before: Observation, reply: Reply) -> None:
        was, hero = before.hero, self.seen.hero
        level = self.level = self.dungeon[hero.place]
        if not level.visited[hero.position] and hero.position not in level.piles:
            self._last_progress = hero.turn
        if was.place == hero.place:
            surroundings.note_deaths(level, before, reply)
            level.see(self.seen)
            surroundings.note_attempt(level, before, reply)
        else:
            level.see(self.seen)
            self.dungeon.note_passage(was, reply.keys[0], hero, reply.says("a magic portal!"))
        if listed := surroundings.note_underfoot(level, before, reply):
            tourist = self.attributes.identity.role == "Tourist"
            self.clues.see_prices(listed, hero, tourist and hero.xp_level < FAIR_PRICES_LEVEL)
            # A corpse that a scenario lays under the hero is fresh.
            if hero.turn == self._start:
                corpses = (thing.name.base for thing in listed if thing.is_corpse)
                level.deaths |= {(hero.position, species): hero.turn for species in corpses}

    def _note_elbereth(self, before: Observation, reply: Reply) -> None:
        was, hero, key = before.hero, self.seen.hero, reply.keys[0]
        stayed = (was.place, was.position) == (hero.place, hero.position)
        if hero.has(Condition.BLIND) and stayed and key not in STEPS:
            # Dust cannot be read by touch, so the writing is trusted until something strikes.
            written = self.on_elbereth or surroundings.ELBERETH in reply.keys
            struck = self.fight.last_blow > was.turn or self.fight.last_blow == hero.turn
            self.on_elbereth = written and not struck
        elif key == ":" or not stayed:
            self.on_elbereth = reply.says(f'"{surroundings.ELBERETH}"')
            if self.on_elbereth and stayed:
                self.fight.note_elbereth_intact()
        elif key in STEPS or key in _WIPING_KEYS or key == "E":
            self.on_elbereth = False

    def situation(self) -> Situation:
        seen, routes = self.seen, self.routes()
        hero = seen.hero
        floor, goods = self._floor_items(routes)
        return Situation(
            hero=hero,
            attributes=self.attributes,
            monsters=tuple(
                sorted(seen.monsters, key=lambda m: distance(m.position, hero.position))
            ),
            engulfed=seen.engulfed,
            floor=floor,
            goods=goods,
            pack=seen.pack,
            dungeon=self.dungeon,
            level=self.level,
            routes=routes,
            unexplored=routes.nearest(self.level.frontier()),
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
            elif len(free) < FLOOR_ITEMS:
                for thing in level.piles[at]:
                    died = level.deaths.get((at, thing.name.base)) if thing.is_corpse else None
                    if not thing.for_sale:
                        free.append(FloorItem(thing, at, cost, died and turn - died))
        return tuple(free), tuple(goods)
