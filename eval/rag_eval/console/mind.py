"""The agent's memory and beliefs in words, as rows of a heading and a text."""

from collections.abc import Iterator

from rag_agent.facts.fact import FACTS, UNKNOWN
from rag_agent.facts.facts import Evidence, Facts
from rag_agent.memory.clues import Clue
from rag_agent.memory.level import Level
from rag_agent.memory.situation import Situation
from rag_agent.observation.glyphs import Terrain
from rag_agent.observation.hero import place_name

Row = tuple[str, str]

CANDIDATES_SHOWN = 5
_LANDMARKS = (Terrain.STAIRS_DOWN, Terrain.ALTAR, Terrain.FOUNTAIN, Terrain.PORTAL)


def remembered(situation: Situation) -> list[Row]:
    body, who = situation.body, situation.identity
    prayer = "never" if body.last_prayer is None else f"on turn {body.last_prayer:,}"
    rows = [
        ("Hero", f"{who.race} {who.role}".strip()),
        ("Intrinsics", ", ".join(sorted(body.intrinsics))),
        ("Spells", ", ".join(spell.name for spell in body.spells)),
        ("Prayed", prayer + ", and the god is angry" * body.forsaken),
        ("Underfoot", "Elbereth" * situation.warded),
        ("On the floor", ", ".join(it.item.text for it in (*situation.floor, *situation.goods))),
        ("Bad to eat", ", ".join(sorted(situation.clues.sickening))),
        *((name, ", ".join(_clues(clue))) for name, clue in situation.clues.items()),
        *((place_name(at), ", ".join(_sights(level))) for at, level in situation.dungeon.items()),
    ]
    return [(heading, text) for heading, text in rows if text]


def believed(facts: Facts, situation: Situation) -> list[Row]:
    """List the answers that the policy has had so far about each thing at hand."""
    rows = {it.species: _answers(facts, it.species) for it in situation.monsters}
    for item in (*(it.item for it in (*situation.floor, *situation.goods)), *situation.pack):
        chances = Evidence(facts).candidates(item, situation.clues) if item.unidentified else {}
        likeliest = sorted(chances, key=chances.__getitem__, reverse=True)[:CANDIDATES_SHOWN]
        guesses = " or ".join(f"{kind} {chances[kind]:.0%}" for kind in likeliest)
        rows[item.name.base] = f"may be {guesses}" if guesses else _answers(facts, item.name.base)
    return [(name, text) for name, text in rows.items() if text]


def _answers(facts: Facts, name: str) -> str:
    values = {fact: facts.answers.get((name, fact), UNKNOWN).value for fact in FACTS}
    known = ((fact, value) for fact, value in values.items() if value not in (None, ()))
    return ", ".join(f"{fact.name.replace('_', ' ')} {fact.show(value)}" for fact, value in known)


def _clues(clue: Clue) -> Iterator[str]:
    yield from (f"priced at {quote.price}" for quote in clue.quotes)
    if clue.engraved is not None:
        yield f'engraving gave "{clue.engraved}"'
    if clue.used is not None:
        yield f'using it gave "{clue.used}"'
    if clue.cursed is not None:
        yield "cursed" if clue.cursed else "not cursed"


def _sights(level: Level) -> Iterator[str]:
    yield f"stood on {level.visited.sum():,} of its squares"
    yield from (it.name.lower().replace("_", " ") for it in _LANDMARKS if level.has(it))
    if level.shop.any():
        yield "shop"
