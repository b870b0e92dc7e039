"""The stages from the Castle to the offering, from prepared starts on the game's own levels."""

from collections.abc import Callable, Sequence
from functools import partial

from rag_agent.episode.endings import Referee
from rag_agent.game.milestones import Milestone
from rag_agent.game.setup import Setup
from rag_agent.observation.dialogue import Command
from rag_agent.observation.geometry import STEPS
from rag_agent.observation.hero import Branch, Plane
from rag_agent.observation.relics import CANDLES, Relic
from rag_agent.observation.things import relics_in
from rag_agent.scenarios import events
from rag_agent.scenarios.prepared import HERO, level_named
from rag_agent.scenarios.referee import MilestoneReferee, TimedReferee
from rag_agent.scenarios.stage import Stage
from rag_agent.scenarios.trial import IDENTIFY, Trial, grow, use, wish

_VOLLEYS = 3  # of rays in every direction, since one may miss
DEEPEST = 53  # the most that any dungeon has
_ARMOR = (
    *("T-shirt", "gray dragon scale mail", "cloak of protection", "shield of reflection"),
    *("helm of telepathy", "gauntlets of power", "speed boots"),
)
_JEWELS = "amulet of life saving", "ring of free action"
_TOOLS = "pick-axe", "skeleton key", "oilskin sack", "unicorn horn", "unicorn horn"
_WANDS = "digging", "fire", "death", "death", "teleportation", "teleportation", "teleportation"
_PACK = (
    *("ring of levitation", "ring of conflict", "amulet of life saving", *_TOOLS),
    *(f"wand of {it} (0:8)" for it in _WANDS),
    *("4 potions of full healing", "6 scrolls of remove curse"),
    *("20 lembas wafers", "2 lizard corpses", "2 sprigs of wolfsbane"),
)
_OPENING, _HORN = "wand of opening (0:4)", "tooled horn"  # for drawbridges
_RESISTANCES = "red", "green", "orange", "blue"  # of dragons: fire, poison, sleep and shock
_WIPED_OUT = "L", ";"  # liches, and what drowns
_ALL_HERE = "*"  # to genocide in wizard mode: whoever is on the level
_CANDLES = f"{CANDLES} wax candles"
_AMULET = "Yendor Amulet"  # by its usual name, a wish gives an imitation half of the time
_MASTER_THE_SWORD = Command("#enhance\r", (("without practice", "y"),), pick="long sword")
_MAP = Command("#wizmap\r")
_INVOCATION = Relic.BELL, Relic.CANDELABRUM, _CANDLES, Relic.BOOK


def quest(stage: Stage) -> Trial:
    """From the level above the first that may hold the portal, find it and fetch the Bell."""
    return _start(stage, [_level(10)], [_OPENING], _milestone(Milestone.QUEST, 15_000))


def valley(stage: Stage) -> Trial:
    """From the Valley, get down to the first level of Gehennom that may lead to Vlad."""
    reached = events.became("got down", lambda it: it.hero.place >= (Branch.GEHENNOM, 9))
    referee = partial(TimedReferee, [reached], turns=15_000)
    return _start(stage, [level_named("valley")], [Relic.BELL, _CANDLES], referee)


def vlad(stage: Stage) -> Trial:
    """From the level of his stairs, find them and fetch the Candelabrum, and candles for it."""
    way = Command("m#wizlevelport\r", pick="Stair to Vlad")
    ready = events.became("got it ready", lambda it: any(a.candles == CANDLES for a in it.pack))
    return _start(stage, [way], [Relic.BELL], partial(TimedReferee, [ready], turns=10_000))


def wizard(stage: Stage) -> Trial:
    """From the bottom of Gehennom, find the portal to the Wizard's tower and fetch the Book."""
    got = events.became("got the Book", lambda it: Relic.BOOK in relics_in(it.pack))
    referee = partial(TimedReferee, [got], turns=15_000)
    return _start(stage, _to_the_bottom(), _INVOCATION[:-1], referee)


def invocation(stage: Stage) -> Trial:
    """With the Wizard killed once, find the vibrating square and perform the rite."""
    way = _to_the_bottom()
    return _start(stage, way, _INVOCATION, _milestone(Milestone.INVOCATION, 5000))


def sanctum(stage: Stage) -> Trial:
    """From the same start, go on to take the Amulet from the high priest."""
    way = _to_the_bottom()
    return _start(stage, way, _INVOCATION, _milestone(Milestone.AMULET, 10_000))


def climb(stage: Stage) -> Trial:
    """Carry the Amulet from the bottom to the Planes. Each level is mapped, as if seen before."""
    maps = [command for depth in range(1, DEEPEST + 1) for command in (_MAP, _level(depth + 1))]
    way = [*maps, *_to_the_bottom()]
    return _start(stage, way, [_AMULET], _milestone(Milestone.PLANES, 30_000))


def planes(stage: Stage) -> Trial:
    """Cross the Planes of Earth, Air, Fire and Water."""
    reached = events.became("got to the Astral Plane", lambda it: it.hero.place == Plane.ASTRAL)
    way = [level_named("earth")]
    return _start(stage, way, [_AMULET], partial(TimedReferee, [reached], turns=10_000))


def offering(stage: Stage) -> Trial:
    """On the Astral Plane, find the altar of the hero's god and ascend."""
    way = [level_named("astral")]
    return _start(stage, way, [_AMULET], _milestone(Milestone.ASCENDED, 3000))


def ascension(stage: Stage) -> Trial:
    """From outside the Castle, with no relic and no level seen, win the game."""
    referee = _milestone(Milestone.ASCENDED, 60_000)
    return _start(stage, [level_named("castle")], [_OPENING, _HORN, _CANDLES], referee)


def _milestone(milestone: Milestone, turns: int) -> Callable[[], Referee]:
    return partial(MilestoneReferee, milestone, turns)


def _level(depth: int) -> Command:
    return Command("#wizlevelport\r", (("what level", str(depth)),))


def _to_the_bottom() -> list[Command]:
    """Go to the level above the Sanctum, whose depth differs from game to game."""
    rise = wish("cursed potion of gain level"), IDENTIFY
    return [*rise, level_named("sanctum"), use("q", "gain level")]


def _kill_the_wizard() -> list[Command]:
    """Make the Wizard and kill him, after which he keeps coming back, as in a real game."""
    make = Command("#wizgenesis\r", (("force", "y"), ("Create what", "sleeping Wizard of Yendor")))
    rays = [use("z", "death", ("direction", way)) for way in STEPS] * _VOLLEYS
    return [wish(f"wand of death (0:{len(rays)})"), IDENTIFY, make, *rays, use("d", "death")]


def genocide(symbol: str) -> list[Command]:
    reading = use("r", "genocide", ("genocide?", symbol))
    return [wish("blessed scroll of genocide"), IDENTIFY, reading]


def eat_dragon(color: str) -> list[Command]:
    """Give the commands that win the resistance of a dragon of this color."""
    return [wish(f"blessed tin of boiled {color} dragon meat"), use("e", "tin", ("Eat it?", "y"))]


def dress(armor: Sequence[str], bonus: int, jewels: Sequence[str]) -> list[Command]:
    """Give the commands that put on blessed armor of this enchantment, and then the jewels."""
    commands: list[Command] = []
    for piece in armor:
        commands += [wish(f"blessed fixed +{bonus} {piece}"), IDENTIFY, use("W", piece)]
    for jewel in jewels:
        commands += [wish(f"blessed {jewel}"), IDENTIFY, use("P", jewel, ("Right or Left", "l"))]
    return commands


def _start(
    stage: Stage, way: Sequence[Command], extras: Sequence[str], referee: Callable[[], Referee]
) -> Trial:
    """Give a Valkyrie the kit of a hero who can win, and take her along a way to the start."""
    xp_level, bonus = stage.pick((24, 5), (20, 4), (16, 2))
    prelude = stage.prelude = [grow(xp_level), _MASTER_THE_SWORD, _MASTER_THE_SWORD]
    prelude += genocide(_ALL_HERE)  # or one might interrupt
    prelude += [
        use("T", "shield"),
        *(use("d", it) for it in ("shield", "long sword", "dagger")),
    ]
    for color in _RESISTANCES:
        prelude += eat_dragon(color)
    prelude.append(use("d", "ration"))
    for symbol in _WIPED_OUT:
        prelude += genocide(symbol)
    prelude += dress(_ARMOR, bonus, _JEWELS)
    prelude += [wish(f"blessed rustproof +{bonus + 2} Excalibur"), use("w", "Excalibur")]
    prelude.append(wish(f"blessed rustproof +{bonus + 2} long sword"))  # since a whip may take one
    if not {Relic.BOOK, _AMULET}.isdisjoint(extras):
        prelude += _kill_the_wizard()
    stage.give(*(f"blessed {it}" for it in _PACK), *(f"uncursed {it}" for it in extras))
    return Trial(Setup(stage.seed, HERO, prelude=(*prelude, *way), crowded=True), None, referee)
