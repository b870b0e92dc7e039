"""Describe the live game as the JSON that the console's page draws."""

from collections.abc import Iterator, Sequence

from rag_agent.agent import Decision
from rag_agent.episode.deciding import distinct_words
from rag_agent.episode.record import record_line
from rag_agent.facts.fact import FACTS, UNKNOWN, Answer, Fact
from rag_agent.facts.facts import Evidence, Facts
from rag_agent.memory.item_clues import Clue
from rag_agent.memory.level import Level
from rag_agent.memory.situation import Situation
from rag_agent.observation.glyphs import Terrain
from rag_agent.observation.hero import place_name
from rag_agent.skills.catalogue import ALL_SKILLS
from rag_agent.skills.option import Option
from rag_eval.replay.encoding import passages_shown, score_shown
from rag_eval.replay.explanation import Basis, Fields, why

Row = tuple[str, str]  # a heading and a text

CANDIDATES_SHOWN = 5
_LANDMARKS = (Terrain.STAIRS_DOWN, Terrain.ALTAR, Terrain.FOUNTAIN, Terrain.PORTAL)


def decision_panels(
    decision: Decision, unscored: list[Option], number: int, basis: Basis
) -> Fields:
    """Describe a decision, with its explanation and passages, under the names of their panels.

    The policy was not offered `unscored`, but the user may pick one.
    """
    choice, options, rows = decision.choice, [*decision.options, *unscored], []
    for at, words in enumerate(distinct_words(options, decision.hero.position)):
        square = it.monster.position if (it := options[at]).monster else it.position
        row: Fields = {"index": at, "words": words, "square": square and list(map(int, square))}
        if at < len(choice.scores):  # a plug-in may give NumPy's numbers, which are not JSON
            row["score"] = score_shown(float(choice.scores[at]))
            row |= {"chosen": bool(at == choice.index), "unaided": bool(at == choice.instead_of)}
            row |= {"picked": decision.by_hand and row["chosen"]}
            row |= {"proposed": bool(at == decision.proposed)}
        rows.append(row)
    offered = {option.verb for option in options}
    line = record_line(decision) if decision.options else None  # none if the policy gave no answer
    return {
        "decision": {
            "number": number,
            "turn": decision.hero.turn,
            "goal": choice.goal or "",
            "thought": choice.thought,
            "options": rows,
            "idle": [it.verb for it in ALL_SKILLS if it.verb not in offered],
        },
        "why": line and why(line, basis)._asdict(),
        "passages": passages_shown(line, basis) if line else [],
    }


def messages_panel(played: Sequence[Decision]) -> list[Fields]:
    """List what was done and what the game said."""
    rows: list[Fields] = []
    for decision in played:
        turn, current = decision.hero.turn, decision is played[-1]
        action = f"{decision.chosen} (by hand)" if decision.by_hand else str(decision.chosen)
        rows.append({"turn": turn, "text": action, "action": True})
        rows += [{"turn": turn, "text": it, "current": current} for it in decision.messages]
    return rows


def memory_panel(situation: Situation) -> list[Row]:
    attributes, who = situation.attributes, situation.identity
    prayer = "never" if attributes.last_prayer is None else f"on turn {attributes.last_prayer:,}"
    rows = [
        ("Hero", f"{who.race} {who.role}".strip()),
        ("Intrinsics", ", ".join(sorted(attributes.intrinsics))),
        ("Spells", ", ".join(spell.name for spell in attributes.spells)),
        ("Prayed", f"{prayer}, and the god is angry" if attributes.god_angry else prayer),
        ("Underfoot", "Elbereth" if situation.on_elbereth else ""),
        ("On the floor", ", ".join(it.item.text for it in (*situation.floor, *situation.goods))),
        ("Bad to eat", ", ".join(sorted(situation.clues.sickening))),
        *((name, ", ".join(_clues(clue))) for name, clue in situation.clues.items()),
        *((place_name(at), ", ".join(_features(level))) for at, level in situation.dungeon.items()),
    ]
    return [(heading, text) for heading, text in rows if text]


def beliefs_panel(facts: Facts, situation: Situation) -> list[Row]:
    """List the answers that the policy has had so far about each monster and item at hand."""
    rows = {it.species: _answers(facts, it.species) for it in situation.monsters}
    for item in (*(it.item for it in (*situation.floor, *situation.goods)), *situation.pack):
        chances = Evidence(facts).candidates(item, situation.clues) if item.unidentified else {}
        likeliest = sorted(chances, key=chances.__getitem__, reverse=True)[:CANDIDATES_SHOWN]
        guesses = " or ".join(f"{kind} {chances[kind]:.0%}" for kind in likeliest)
        rows[item.name.base] = f"may be {guesses}" if guesses else _answers(facts, item.name.base)
    return [(name, text) for name, text in rows.items() if text]


def _answers(facts: Facts, name: str) -> str:
    answers = ((fact, facts.answers.get((name, fact), UNKNOWN)) for fact in FACTS)
    return ", ".join(_belief(fact, it) for fact, it in answers if it.belief not in (None, ()))


def _belief(fact: Fact, answer: Answer) -> str:
    words = f"{fact.name.replace('_', ' ')} {fact.show(answer.belief)}"
    if answer.overruled:
        return f"{words} (your notes; the wiki says {fact.show(answer.overruled.value)})"
    return f"{words} (assumed)" if answer.value is None else words


def _clues(clue: Clue) -> Iterator[str]:
    yield from (f"priced at {quote.price}" for quote in clue.quotes)
    if clue.engraved is not None:
        yield f'engraving gave "{clue.engraved}"'
    if clue.used is not None:
        yield f'using it gave "{clue.used}"'
    if clue.cursed is not None:
        yield "cursed" if clue.cursed else "not cursed"


def _features(level: Level) -> Iterator[str]:
    yield f"stood on {level.visited.sum():,} of its squares"
    yield from (it.name.lower().replace("_", " ") for it in _LANDMARKS if level.has(it))
    if level.shop.any():
        yield "shop"
