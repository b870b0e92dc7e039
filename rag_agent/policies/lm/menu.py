"""Put the options into plain words, no two alike."""

from collections import Counter
from collections.abc import Mapping, Sequence

from rag_agent.observation.geometry import Position, distance
from rag_agent.observation.glyphs import Terrain
from rag_agent.observation.hero import place_name
from rag_agent.skills.option import Option
from rag_prompts.script import TARGET

MIN_PACK_OPTIONS = 9  # fewer are not worth listing apart for the prefix cache


def labels(options: Sequence[Option], here: Position, verbs: Mapping[str, str]) -> list[str]:
    """Label each option as briefly as possible. The prompt describes the things elsewhere."""
    short = [_label(option, verbs) for option in options]
    placed = _disambiguate(short, [_detail(option, here) for option in options])
    seen: Counter[str] = Counter()
    numbers = []
    for label in placed:
        seen[label] += 1
        numbers.append(f"number {seen[label]}")
    return _disambiguate(placed, numbers)


def pack_options(options: Sequence[Option], menu: Sequence[str]) -> list[str]:
    """Pick the labels that change only with the pack, or none if they are few."""
    pairs = zip(options, menu, strict=True)
    found = [label for it, label in pairs if it.item and it.item.letter and not it.monster]
    return found if len(found) >= MIN_PACK_OPTIONS else []


def _disambiguate(names: list[str], details: list[str]) -> list[str]:
    counts = Counter(names)
    return [
        f"{name} ({detail})" if counts[name] > 1 and detail else name
        for name, detail in zip(names, details, strict=True)
    ]


def _label(option: Option, verbs: Mapping[str, str]) -> str:
    verb = option.verb
    if option.exit and option.exit.ground is Terrain.HOLE:
        verb += " by a hole"
    words = verbs.get(verb.lower(), verb)
    means = f"the {option.item.short_name}" if option.item else option.spell and option.spell.name
    whom = option.monster and (f"the {option.monster}" if option.monster.species else "something")
    target = " at ".join(filter(None, (means, whom)))
    return (words.replace(TARGET, target) if TARGET in words else f"{words} {target}").strip()


def _detail(option: Option, here: Position) -> str:
    parts = [option.item.text] if option.item else []
    if option.exit and option.exit.leads_to:
        parts.append(f"to {place_name(option.exit.leads_to)}")
    if at := option.monster.position if option.monster else option.position:
        parts.append(whereabouts(at, here))
    return ", ".join(parts)


def whereabouts(at: Position, here: Position) -> str:
    rows, columns = at[0] - here[0], at[1] - here[1]
    if not (steps := distance(at, here)):
        return "underfoot"
    way = ("north" if rows < 0 else "south") * (2 * abs(rows) >= steps)
    way += ("west" if columns < 0 else "east") * (2 * abs(columns) >= steps)
    return f"{steps} {'step' if steps == 1 else 'steps'} {way}"
