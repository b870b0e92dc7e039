"""Read a fact from passages without a model: labelled rows, dice, traits and quotations."""

import re
from collections.abc import Callable, Iterable, Mapping

from rag_agent.facts.fact import UNKNOWN, Answer, Lines
from wiki_index.lines import MENTION, Line

Parse = Callable[[Lines], Answer]

ARMED_BONUS = 2.0  # a typical weapon adds 3.5, and a list of attacks does not say who has one
SPELL_DAMAGE = 6.0  # for a spell that is listed without dice

DICE = re.compile(r"\b\d{0,2}d\d{1,2}(?: ?\+ ?(?:\d{0,2}d)?\d{1,2})*\b")
NUMBER = re.compile(r"\d{1,3}(?:,\d{3})+|\d{1,9}(?:\.\d+)?")
SHARE = re.compile(r"\bin (\d\d?)% of cases")
_SIGNED = re.compile(rf"([-\N{{MINUS SIGN}}\N{{EN DASH}}]?)({NUMBER.pattern})")
_ASIDE = re.compile(r"\([^()]*\)")
_NOT_IN_MELEE = re.compile(r"passive|breath|gaze|spit")
_DICE_ARE_TURNS = re.compile(r"blind|hallucinat|confus")  # of an ailment, and not damage
_QUOTED = re.compile(r'["“]([^"“”]{4,})["”]')
_RACE = re.compile(r"cannibalism for (\w+) (?:heroes|characters)|considered (\w+) for .*cannibal")
_HERO_RACES = {"human": "human", "elf": "elven", "dwarf": "dwarven", "gnome": "gnomish"}


def row(*labels: str, scaled: Mapping[str, float] | None = None) -> Parse:
    """Read the number, or the mean of the dice, in the first row that has one of these labels.

    `scaled` gives further labels, each with the factor that brings its value into the fact's unit.
    """
    factors = dict.fromkeys(labels, 1.0) | dict(scaled or {})

    def parse(lines: Lines) -> Answer:
        for label, factor in factors.items():
            for line in lines:
                if (number := _number(line.field(label))) is not None:
                    return Answer(factor * number, (line,))
        return UNKNOWN

    return parse


def says(pattern: str) -> Parse:
    """Answer yes if an infobox or a table matches the pattern, and no if no passage does."""
    wanted = re.compile(pattern, re.IGNORECASE)

    def parse(lines: Lines) -> Answer:
        matching = [line for line in lines if wanted.search(line.masked)]
        if rows := tuple(line for line in matching if line.part in ("infobox", "table")):
            return Answer(1.0, rows[:1])
        return Answer(0.0) if not matching and silence_means_no(lines) else UNKNOWN

    return parse


def phrases(find: Callable[[Line], Iterable[str]]) -> Parse:
    """Gather the phrases that `find` takes from each passage."""

    def parse(lines: Lines) -> Answer:
        found = {phrase: line for line in lines for phrase in find(line)}
        if found or silence_means_no(lines):
            return Answer(tuple(found), tuple(dict.fromkeys(found.values())))
        return UNKNOWN

    return parse


def melee_damage(lines: Lines) -> Answer:
    """Read the mean damage of a round, or add up a row such as `Attacks: Weapon 1d6, bite 1d3`."""
    if (stated := _STATED_DAMAGE(lines)).value is not None:
        return stated
    listing = (line for line in lines if line.field("Attacks"))
    return next((Answer(sum_of_attacks(it.field("Attacks")), (it,)) for it in listing), UNKNOWN)


_STATED_DAMAGE = row("Mean damage of its attacks")


def sum_of_attacks(listed: str) -> float:
    total = 0.0
    for attack in _ASIDE.sub("", listed).lower().split(","):
        if not (_NOT_IN_MELEE.search(attack) or _DICE_ARE_TURNS.search(attack)):
            total += mean_of_dice(attack) or SPELL_DAMAGE * ("spell" in attack)
            total += ARMED_BONUS * ("weapon" in attack)
    return total


def mean_of_dice(text: str) -> float | None:
    """Give the mean of the first dice in the text: 6 for `2d4+1`."""
    found = DICE.search(text.lower())
    if found is None:
        return None
    terms = (term.strip().partition("d") for term in found[0].split("+"))
    return sum(int(count or 1) * ((int(sides) + 1) / 2 if d else 1) for count, d, sides in terms)


def _number(text: str) -> float | None:
    if DICE.match(text):
        return mean_of_dice(text)
    found = _SIGNED.match(text)
    return float(found[2].replace(",", "")) * (-1 if found[1] else 1) if found else None


def launcher(line: Line) -> list[str]:
    return line.field("Launcher").lower().split()[:1]


def race(line: Line) -> list[str]:
    stated = [(first or second).lower() for first, second in _RACE.findall(line.text)]
    return [*stated, _HERO_RACES[line.trait]] if line.trait in _HERO_RACES else stated


def dipping_alignments(line: Line) -> list[str]:
    text = line.text.lower()
    return re.findall("lawful|neutral|chaotic", text) if re.search(r"\bdip", text) else []


def engrave_messages(line: Line) -> list[str]:
    return _quotations(line) if "engrav" in line.text.lower() else []


def use_messages(line: Line) -> list[str]:
    return [] if re.search("engrav|appear", line.text, re.IGNORECASE) else _quotations(line)


def _quotations(line: Line) -> list[str]:
    # The stop that closes a quotation is often the writer's and not the game's.
    bare = (phrase.strip(" .,!") for phrase in _QUOTED.findall(line.text))
    return list(filter(None, bare))


def share(line: Line) -> float:
    """Give how often the passage says that it holds: 0.25 for "in 25% of cases", or else 1."""
    found = SHARE.search(line.masked)
    return int(found[1]) / 100 if found else 1


def silence_means_no(lines: Lines) -> bool:
    """Say whether these are from the thing's own article, which would have stated the fact.

    A row of a table has no room to, and a mention on another page no cause.
    """
    return any(line.part not in ("table", MENTION) for line in lines)
