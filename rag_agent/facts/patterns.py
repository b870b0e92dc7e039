"""Read a fact from passages without a model: labelled rows, dice, traits and quotations."""

import re
from collections.abc import Callable, Iterable, Mapping

from rag_agent.facts.fact import SILENT, UNKNOWN, Answer, Fact, Lines
from rag_agent.facts.figures import FIGURE, figure, mean_of_dice
from wiki_index.lines import MENTION, Line

Parse = Callable[[Lines], Answer]

ARMED_BONUS = 2.0  # a typical weapon adds 3.5, and a list of attacks does not say who has one
SPELL_DAMAGE = 6.0  # for a spell that is listed without dice

SHARE = re.compile(r"\bin (\d\d?)% of cases")
PASSIVE = "passive|defensive response"  # as the wiki and the spoilers put it
_ASIDE = re.compile(rf"\((?!{PASSIVE})[^()]*\)", re.IGNORECASE)
_NOT_IN_MELEE = re.compile(f"{PASSIVE}|breath|gaze|spit")
_DICE_ARE_TURNS = re.compile(r"blind|hallucinat|confus")  # of an ailment, and not damage
_QUOTED = re.compile(r'["“]([^"“”]{4,})["”]')
# The last is the label of a case in which the hero does not use it, as in "hits monster:".
_NOT_ON_USE = re.compile(r"engrav|appear|^[^:\"]*(monster|vapor|sink|break)[^:\"]*:", re.IGNORECASE)
_RACE = re.compile(r"cannibalism for (\w+) (?:heroes|characters)|considered (\w+) for .*cannibal")
_CURES = re.compile(r"(?:this \w+|it) cures (\w+(?: or \w+)*)", re.IGNORECASE)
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


def says(pattern: str, listed_in: str = "") -> Parse:
    """Answer yes if an infobox or a table matches the pattern.

    `listed_in` is the label of a row that would list it, so that the row without it means no.
    """
    wanted = re.compile(pattern, re.IGNORECASE)

    def parse(lines: Lines) -> Answer:
        matching = [line for line in lines if wanted.search(line.masked)]
        if rows := tuple(line for line in matching if line.part in ("infobox", "table")):
            return Answer(1.0, rows[:1])
        if matching:
            return UNKNOWN
        lists = tuple(line for line in lines if listed_in and line.field(listed_in))
        return Answer(0.0, lists[:1]) if lists else SILENT

    return parse


def phrases(find: Callable[[Line], Iterable[str]]) -> Parse:
    """Gather the phrases that `find` takes from each passage."""

    def parse(lines: Lines) -> Answer:
        found = {phrase: line for line in lines for phrase in find(line)}
        return Answer(tuple(found), tuple(dict.fromkeys(found.values()))) if found else SILENT

    return parse


def one_of(**stems: str) -> Callable[[str], tuple[str, ...] | None]:
    """Convert words to those of the named values whose pattern begins one of the words."""

    def convert(words: str) -> tuple[str, ...] | None:
        found = (it for it, stem in stems.items() if re.search(rf"\b{stem}", words, re.IGNORECASE))
        return tuple(found) or None

    return convert


def melee_damage(lines: Lines) -> Answer:
    """Read the mean damage of a round, or add up a row such as `Attacks: Weapon 1d6, bite 1d3`."""
    if (stated := _STATED_DAMAGE(lines)).value is not None:
        return stated
    listing = (line for line in lines if line.field("Attacks"))
    return next((Answer(sum_of_attacks(it.field("Attacks")), (it,)) for it in listing), UNKNOWN)


_STATED_DAMAGE = row("Mean damage of its attacks")


def sum_of_attacks(listed: str) -> float:
    total = 0.0
    for attack in re.split("[,;]", _ASIDE.sub("", listed).lower()):
        if not (_NOT_IN_MELEE.search(attack) or _DICE_ARE_TURNS.search(attack)):
            total += mean_of_dice(attack) or SPELL_DAMAGE * ("spell" in attack)
            total += ARMED_BONUS * ("weapon" in attack)
    return total


def _number(text: str) -> float | None:
    return figure(text) if FIGURE.match(text) else None


def launcher(line: Line) -> list[str]:
    return line.field("Launcher").lower().split()[:1]


def race(line: Line) -> list[str]:
    stated = [(first or second).lower() for first, second in _RACE.findall(line.text)]
    return [*stated, _HERO_RACES[line.trait]] if line.trait in _HERO_RACES else stated


def dipping_alignments(line: Line) -> list[str]:
    text = line.text.lower()
    return re.findall("lawful|neutral|chaotic", text) if re.search(r"\bdip", text) else []


afflictions = one_of(
    stoning="ston|petrif", sliming="slim", sickness="sick|ill", lycanthropy="lycan"
)


def remedies(line: Line) -> list[str]:
    return [it for cured in _CURES.findall(line.masked) for it in afflictions(cured) or ()]


def engrave_messages(line: Line) -> list[str]:
    return _quotations(line) if "engrav" in line.text.lower() else []


def use_messages(line: Line) -> list[str]:
    return [] if _NOT_ON_USE.search(line.text) else _quotations(line)


def _quotations(line: Line) -> list[str]:
    # The stop that closes a quotation is often the writer's and not the game's.
    bare = (phrase.strip(" .,!") for phrase in _QUOTED.findall(line.text))
    return list(filter(None, bare))


def share(line: Line) -> float:
    """Give how often the passage says that it holds: 0.25 for "in 25% of cases", or else 1."""
    found = SHARE.search(line.masked)
    return int(found[1]) / 100 if found else 1


def from_own_article(lines: Lines) -> bool:
    """Say whether these are from the thing's own article, which would most likely state a fact.

    A row of a table has no room to, and a mention on another page no cause.
    """
    return any(line.part not in ("table", MENTION) for line in lines)


def silence(fact: Fact, lines: Lines) -> Answer:
    """Give the answer of passages that do not state a fact: unknown, perhaps with its prior."""
    return Answer(assumed=fact.prior) if from_own_article(lines) else UNKNOWN
