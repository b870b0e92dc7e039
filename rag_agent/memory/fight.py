"""What each monster in view, and each species in this game, has been seen to do."""

import re
from dataclasses import dataclass

from rag_agent.observation.dialogue import Reply
from rag_agent.observation.geometry import Position, distance
from rag_agent.observation.glyphs import Category
from rag_agent.observation.hero import Condition
from rag_agent.observation.things import Attitude, Monster
from rag_agent.observation.view import Observation

ATTACK_REMEMBERED = 5  # turns
TRACKED_FOR = 20  # turns out of sight
GROPES_FOR = 150  # turns
GRAZE = 0.1  # of the hit points
MOVES_KEPT = 4
MAX_MOVE = 3  # the furthest that a monster is taken to have moved between two observations

_BLOW = re.compile(
    r"(?:The (?:invisible )?([\w -]+?)|It) (?:just )?"
    r"(hits|bites|stings|kicks|butts|touches you|engulfs you|grabs you|misses"
    r"|pretends to be friendly)[!.]"
)
_SHOT = re.compile(
    r"The ([\w -]+?) (?:throws|shoots|hurls|zaps|breathes|spits|casts|plays|attacks you with) "
)
_KILL = re.compile(r"You (?:kill|destroy) (?:the )?(?:invisible )?([\w -]+)!")
_THEFT = re.compile(r"The ([\w -]+?) (?:stole|steals|snatches|seduces you|charms you)\b")
_HOLD = re.compile(
    r"(?:The ([\w -]+?)|It) (?:swings itself around|grabs) you"
    r"|cannot escape from (?:the )?([\w -]+)|You are being (?:held|crushed|choked)"
)
_INFECTION = re.compile(r"The ([\w -]+?) bites!  You feel feverish")
_DIRE = re.compile(
    r"The ([\w -]+?)(?:'s tentacles suck you| flicks a | hits!  Your [^.!]+ less effective)"
)
_BLAST = re.compile(r"You are caught in the ([\w -]+?)'s? explosion")


@dataclass(slots=True)
class Track:
    """What is known of one hostile monster, while it is in view or has just left it."""

    monster: Monster
    first_seen: int  # a turn, like the next two
    seen: int
    still_since: int
    moves: tuple[Position, ...] = ()  # its latest steps, as (rows, columns)
    closing: bool = False  # its latest step brought it nearer
    damage: int = 0  # dealt to the hero
    wounds: int = 0  # blows that the hero has landed on it

    def approaches(self, turn: int) -> bool:
        return self.closing and self.still_since >= turn - 1


@dataclass(slots=True)
class Behaviour:
    """What a species has been seen to do. Monsters that cannot be made out share the name ""."""

    rounds: int = 0  # in which it attacked the hero
    damage: int = 0  # the total of all rounds
    worst: int = 0  # the most damage in one round
    last_blow: int = -ATTACK_REMEMBERED
    last_shot: int = -ATTACK_REMEMBERED
    killed_on: int = -1  # the last turn on which the hero killed one
    stole: bool = False
    dire: bool = False  # it went for the hero's brain, its weapon or its armor's magic
    eats_brains: bool = False
    infected: bool = False  # with lycanthropy
    fearless: bool = False  # it struck while the hero stood on Elbereth
    defied_on: int = 0  # the turn on which it last did, perhaps only for want of room to flee
    hurt_striker: bool = False  # striking it hurt the hero
    froze_striker: bool = False


class Fight:
    def __init__(self) -> None:
        self.tracks: dict[Position, Track] = {}
        self.behaviour: dict[str, Behaviour] = {}
        self.last_hurt = self.last_blow = self.last_shot = -ATTACK_REMEMBERED  # turns
        self.wounded_from_afar, self.wounded_at = -TRACKED_FOR, (0, 0)  # when last, and where first
        self.held_on, self.holder = -ATTACK_REMEMBERED, ""  # the last turn it was felt, and who
        self.not_holding: Position | None = None  # a foe that the hold kept the hero from striking
        self.drowning = False  # the holder is in the water
        self.groping_on = -GROPES_FOR  # the turn of the last blind blow at a foe that still lives
        self.last_seen_beside: tuple[Monster, ...] = ()
        self.person_near_on = -TRACKED_FOR  # the last turn on which a hostile @ was seen close by
        self.people: set[str] = set()  # the species that were shown as an @
        self._strikers: list[str] = []  # species that attacked in the last command that took time

    def attackers(self, turn: int) -> frozenset[str]:
        return frozenset(
            name
            for name, seen in self.behaviour.items()
            if turn - seen.last_blow < ATTACK_REMEMBERED
        )

    def see(self, seen: Observation, same_level: bool) -> None:
        turn, here = seen.hero.turn, seen.hero.position
        if not (self.tracks or seen.monsters):
            return
        old = self.tracks if same_level else {}
        self.tracks = {}
        hostile = [m for m in seen.nearest_monsters() if m.attitude is Attitude.HOSTILE]
        for monster in hostile:
            if monster.position in old and old[monster.position].monster == monster:
                self.tracks[monster.position] = old.pop(monster.position)
        for monster in hostile:
            if monster.position not in self.tracks:
                self.tracks[monster.position] = _follow(monster, old, here, turn)
                if monster.human:
                    self.people.add(monster.species)
            self.tracks[monster.position].seen = turn
            if monster.human and distance(monster.position, here) <= 2 * MAX_MOVE:
                self.person_near_on = turn
        for at, track in old.items():
            if turn - track.seen < TRACKED_FOR and distance(at, here) > 1:
                self.tracks.setdefault(at, track)

    def note_reply(self, before: Observation, reply: Reply, struck: Monster | None) -> None:
        """Note who attacked, and how. `struck` is the monster at which the command aimed."""
        hero = reply.observation.hero
        lost = max(before.hero.hit_points - hero.hit_points, 0)
        if lost:
            self.last_hurt = hero.turn
        if reply.keys[0] == ":":
            return
        text, unsure = "  ".join(reply.messages), hero.has(Condition.HALLUCINATING)
        blows = [("" if unsure else name, how) for name, how in _BLOW.findall(text)] if text else []
        if "" in self.behaviour and reply.says("You kill ", "You destroy "):
            self.behaviour[""].last_blow = -ATTACK_REMEMBERED  # other unseen ones may be peaceful
        self._strikers = list(dict.fromkeys(name for name, _ in blows))
        hits = [name for name, how in blows if not how.startswith(("misses", "pretends"))]
        if not hits and lost > max(GRAZE * before.hero.hit_points, 3) and reply.keys[0] not in "qe":
            if hero.turn - self.wounded_from_afar > TRACKED_FOR:
                self.wounded_at = before.hero.position
            self.wounded_from_afar = hero.turn
        for name in self._strikers:
            self._note_round(name, lost * hits.count(name) // max(len(hits), 1), reply.observation)
        chose = reply.keys[0] == "F" and any(
            it.worn and it.category is Category.TOOL for it in before.pack
        )
        if chose or reply.says("You kill it"):
            self.groping_on = -GROPES_FOR if reply.says("You kill it") else hero.turn
        if text:
            self._note_hold(text, hero.turn)
        if text and not unsure:
            for name in _SHOT.findall(text):
                self.last_shot = self._of(name).last_shot = hero.turn
            for name in _KILL.findall(text):
                self._of(name).killed_on = hero.turn
            for name in _THEFT.findall(text):
                self._of(name).stole = True
            for name in _DIRE.findall(text):
                self._of(name).dire = True
                self._of(name).eats_brains |= f"{name}'s tentacles" in text
            for name in _INFECTION.findall(text):
                self._of(name).infected = True
            for name in _BLAST.findall(text):
                self._of(name).hurt_striker = True
        if struck and reply.says("You hit ", "You smite ") and struck.position in self.tracks:
            self.tracks[struck.position].wounds += 1
        if struck and reply.says("You are suddenly very", "You are splashed"):
            self._of(struck.species).hurt_striker = True
        if struck and reply.says("You cannot escape from"):
            self.not_holding = struck.position
        if struck and reply.says("You are frozen by"):
            self._of(struck.species).froze_striker = True

    def note_blinding(self, before: Observation, reply: Reply) -> None:
        """Keep in mind who stood beside a hero who has just been blinded, for the next blow."""
        now, self.last_seen_beside = reply.observation, ()
        blinded = now.hero.has(Condition.BLIND) and not before.hero.has(Condition.BLIND)
        if blinded and before.hero.place == now.hero.place and not now.engulfed:
            marked = {it.position for it in now.monsters}
            self.last_seen_beside = tuple(
                it
                for it in before.monsters
                if it.attitude is Attitude.HOSTILE and it.position not in marked
                if distance(it.position, now.hero.position) == 1
                and not reply.says(f"{it.species} explodes", f"kill the {it.species}!")
            )

    def note_elbereth_intact(self, turn: int) -> None:
        """Note that Elbereth is still whole, so that whatever has just struck does not fear it."""
        shapeshifters = {it.monster.species for it in self.tracks.values() if it.monster.human}
        for name in self._strikers:
            self._of(name).fearless = name not in shapeshifters
            self._of(name).defied_on = turn

    def groping(self, turn: int) -> bool:
        """Say whether a foe that the hero chose to fight blind may still be about."""
        return turn - self.groping_on < GROPES_FOR

    def held(self, turn: int) -> bool:
        return turn - self.held_on < ATTACK_REMEMBERED

    def _note_hold(self, text: str, turn: int) -> None:
        if found := _HOLD.search(text):
            self.drowning = "swings itself" in text or (self.drowning and self.held(turn))
            self.held_on, self.holder = turn, found[1] or found[2] or self.holder
        if self.held(turn) and re.search(rf"get released|pull free|kill the {self.holder}!", text):
            self.held_on = -ATTACK_REMEMBERED

    def _note_round(self, name: str, damage: int, seen: Observation) -> None:
        behaviour, hero = self._of(name), seen.hero
        behaviour.rounds, behaviour.damage = behaviour.rounds + 1, behaviour.damage + damage
        self.last_blow = behaviour.last_blow = hero.turn
        beside = [
            track
            for at, track in self.tracks.items()
            if track.monster.species == name and distance(at, hero.position) == 1
        ]
        behaviour.worst = max(behaviour.worst, damage // max(len(beside), 1))
        for track in beside:
            track.damage, track.still_since = track.damage + damage // len(beside), hero.turn

    def _of(self, species: str) -> Behaviour:
        return self.behaviour.setdefault(species, Behaviour())


def _follow(monster: Monster, old: dict[Position, Track], hero: Position, turn: int) -> Track:
    """Continue the track of the nearest one of its species that has moved, or start a track."""
    at = monster.position
    same = [was for was, track in old.items() if track.monster.species == monster.species]
    was = min(same, key=lambda square: distance(square, at), default=None)
    if was is None or distance(was, at) > MAX_MOVE:
        return Track(monster, turn, turn, turn)
    track = old.pop(was)
    track.monster, track.still_since = monster, turn
    track.moves = (*track.moves, (at[0] - was[0], at[1] - was[1]))[-MOVES_KEPT:]
    track.closing = distance(at, hero) < distance(was, hero)
    return track
