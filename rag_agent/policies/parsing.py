"""What a judge takes from a line without a model: labelled rows, dice and quotations."""

import re
from collections.abc import Mapping, Sequence

from rag_agent.beliefs import Belief
from rag_agent.retrieval.questions import Question
from wiki_index.lines import MENTION, TRAIT, Line

ARMED_BONUS = 2.0  # a typical weapon adds 3.5, and a list of attacks does not say who has one
UNTOLD_SPELL = 6.0  # for a spell that is listed without dice

_POINTS = re.compile(r"(?<![\w.-])\d(?![\w]|\.\d)")
DICE = re.compile(r"\b\d{0,2}d\d{1,2}(?: ?\+ ?(?:\d{0,2}d)?\d{1,2})*\b")
NUMBER = re.compile(r"\d{1,3}(?:,\d{3})+|\d{1,9}(?:\.\d+)?")
SHARE = re.compile(r"\bin (\d\d?)% of cases")
_ASIDE = re.compile(r"\([^()]*\)")
_NOT_A_BLOW = re.compile(r"passive|breath|gaze|spit|explode.*(?:blind|hallucinat)")
_QUOTED = re.compile(r'["“]([^"“”]{4,})["”]')
_KIN = re.compile(r"cannibalism for (\w+) (?:heroes|characters)|considered (\w+) for .*cannibal")
_RACES = {"human": "human", "elf": "elven", "dwarf": "dwarven", "gnome": "gnomish"}  # of heroes


def points(answer: str) -> float | None:
    """No piece of armor gives more than one digit's worth."""
    found = _POINTS.search(answer)
    return float(found[0]) if found else None


def mean_of_dice(answer: str) -> float | None:
    """`2d4+1` gives 6."""
    found = DICE.search(answer.lower())
    if found is None:
        return None
    terms = (term.strip().partition("d") for term in found[0].split("+"))
    return sum(int(count or 1) * ((int(sides) + 1) / 2 if d else 1) for count, d, sides in terms)


def row(label: str, line: Line) -> str:
    """The value in `Speed: 12`, or in a table's `name: Cost: 4 zm; Weight: 10`."""
    found = re.search(rf"(?:^|[:;] ){re.escape(label)}: ([^;]+)", line.text)
    return found[1] if found else ""


def number(labels: Mapping[str, float], lines: Sequence[Line]) -> Belief | None:
    for label, factor in labels.items():
        for line in lines:
            text = row(label, line)
            if DICE.match(text):
                return Belief(factor * (mean_of_dice(text) or 0), (line,))
            if figure := NUMBER.match(text):
                return Belief(factor * float(figure[0].replace(",", "")), (line,))
    return None


def round_of_melee(lines: Sequence[Line]) -> Belief | None:
    """The sum over a row such as `Attacks: Weapon 1d6, bite 1d3, passive 1d4`."""
    for line in lines:
        if listed := row("Attacks", line):
            return Belief(sum_of_blows(listed), (line,))
    return None


def sum_of_blows(listed: str) -> float:
    attacks = _ASIDE.sub("", listed).lower().split(",")
    return sum(_blow(it) for it in attacks if not _NOT_A_BLOW.search(it))


def _blow(attack: str) -> float:
    dice = mean_of_dice(attack) or UNTOLD_SPELL * ("spell" in attack)
    return dice + ARMED_BONUS * ("weapon" in attack)


def launcher(line: Line) -> list[str]:
    return row("Launcher", line).lower().split()[:1]


def kin(line: Line) -> list[str]:
    traits = TRAIT.findall(line.text) if line.part == "infobox" else ()
    stated = [(first or second).lower() for first, second in _KIN.findall(line.text)]
    return stated + [_RACES[noun] for noun in traits if noun in _RACES]


def engraving(line: Line) -> list[str]:
    return _quoted(line) if "engrav" in line.text.lower() else []


def signs(line: Line) -> list[str]:
    return [] if re.search("engrav|appear", line.text, re.IGNORECASE) else _quoted(line)


def _quoted(line: Line) -> list[str]:
    # The stop that closes a quotation is often the writer's and not the game's.
    bare = (phrase.strip(" .,!") for phrase in _QUOTED.findall(line.text))
    return list(filter(None, bare))


PHRASES = {
    Question.KIN: kin,
    Question.LAUNCHER: launcher,
    Question.ENGRAVING: engraving,
    Question.SIGNS: signs,
}


def phrases(question: Question, lines: Sequence[Line]) -> Belief | None:
    found = {phrase: line for line in lines for phrase in PHRASES[question](line)}
    if found or silence_means_no(lines):
        return Belief(grounds=tuple(dict.fromkeys(found.values())), phrases=tuple(found))
    return None


def share(line: Line) -> float:
    """How often what it states holds."""
    found = SHARE.search(line.masked)
    return int(found[1]) / 100 if found else 1


def silence_means_no(lines: Sequence[Line]) -> bool:
    """An article would have said so. A row of a table has no room to, and a mention no cause."""
    return any(line.part not in ("table", MENTION) for line in lines)
