"""Find where a sentence speaks of an infobox's row, and whether it speaks of the thing itself."""

import re
from collections.abc import Iterator, Sequence

from wiki_index.segmenting import grammar
from wiki_index.segmenting.name_finder import NameFinder, words
from wiki_index.segmenting.version_wording import FIGURE

# How prose speaks of an infobox's row, where the row's label is not enough.
TOPICS = {
    "Speed": r"speed|slower|faster",
    "Base AC": r"AC|armou?r class",
    "Base MR": r"MR|magic resistance",
    "Base level": r"(?:base|monster|its|their|\w+'s) level|level of|(?:is|are) level",
    "Base experience": r"experience(?! level)",
    "Base price": r"price|costs?",
    "Weight": r"weigh\w*|heavier|lighter",
    "Nutritional value": r"nutrition\w*",
    "Size": r"size|larger|smaller",
    "Resistances": r"resists?|resistant|immune|(?:ha\w+|gain\w*|lack\w*) (?:\w+ ){1,2}resistance",
    "Resistances conveyed": r"(?:convey|confer|grant|give|provide)\w* (?:\w+ ){1,2}resistance",
    "Attacks": r"(?:an?|no|its|their|\w+'s|passive|two|three) (?:\w+ ){0,3}attacks?|\d+d\d+ damage",
    "Damage vs. small": r"damage(?!.* large)|small",
    "Damage vs. large": r"damage(?!.* small)|large",
}
_COMMON = frozenset(
    "a also an and are be by can cannot do does for had has have in is it its monster never no "  # noqa: SIM905
    "not now of on only s t that the their these they this to was were when with".split()
)
# Words for having or changing a quality, which bring no other thing into a sentence.
_HAVING = (
    "able add added adds armor armour at base been before change class confer convey corpse could "
    "damage deal dealt decrease did didn doesn don fast from gain gained gave give given grant "
    "higher increase isn just lack lacked less lost lower made magic make monsters more move "
    "moved movement much natural point provide raise reduce slightly slow strong than them wasn "
    "weak weaker"
)
_BREAK = re.compile(r"[,;] (?:and )?| and ")
# What may stand between a topic and its figure: "speed is only 12", "3 points of AC".
_LINK = re.compile(
    r"(?:\W|\b(?:of|is|are|was|at|for|to|an?|only|just|about|base|points?|values?|ratings?|levels?"
    r"|class|attacks?|damage|vs|versus|against|monsters|that|which|deal(?:s|ing)?|do(?:es|ing)?)\b)*",
    re.IGNORECASE,
)
_STEM = 5  # letters that two forms of a word share: poison, poisonous


def topic_pattern(label: str, value: str = "") -> re.Pattern[str]:
    names = [TOPICS.get(label, re.escape(label))]
    if label == "Attacks":  # "its bite"
        names += (rf"(?:an?|its|their|\w+'s) {it}s?" for it in re.findall(r"(?:^|, )(\w+)", value))
    return re.compile(rf"\b(?:{'|'.join(names)})\b", re.IGNORECASE)


def own_topic(text: str, names: Sequence[str], label: str, value: str = "") -> re.Match[str] | None:
    """Find the row's topic in a clause on the named things, but not in "its rider has an AC"."""
    for clause in own_clauses(text, names):
        topic = topic_pattern(label, value).search(clause)
        if topic and not other_words(
            clause[: topic.end()], names, label, value, topic[0].split()[-1]
        ):
            return topic
    return None


def own_clauses(text: str, names: Sequence[str]) -> Iterator[str]:
    """Yield the clauses, less those that go on from a subject other than the named things."""
    finder = NameFinder({name: name for name in names})
    own = True
    for at, clause in enumerate(_BREAK.split(text)):
        found = finder.find(clause)
        named = bool(re.match(r"(?i)it\b|they\b", clause) or grammar.subjects(clause, found))
        if named or own or re.match(r"its\b|their\b", clause):
            yield clause
        own = named or (own and (at > 0 or not other_words(clause, names, *TOPICS)))


def other_words(text: str, names: Sequence[str], *known: str) -> set[str]:
    """Give the stems that a text adds to the names, to `known` and to words for having."""
    for name in reversed(NameFinder({name: name for name in names}).find(text)):
        text = text[: name.start] + text[name.end :]
    return stems(text) - stems(" ".join((_HAVING, *names, *known)))


def figure_near(topic: re.Match[str] | None) -> str:
    """Find the figure that goes with a topic: "a speed of 12", or else "12 speed"."""
    if topic is None:
        return ""
    text, near = topic.string, []
    for figure in FIGURE.finditer(text):
        between = text[topic.end() : figure.start()] or text[figure.end() : topic.start()]
        if _LINK.fullmatch(between) and not _BREAK.search(between):
            near.append(figure)
    return next((it[0] for it in near if it.start() >= topic.start()), near[-1][0] if near else "")


def stems(text: str) -> set[str]:
    """Give the first letters of each word that has a meaning of its own."""
    kept = (word for word in words(text) if word not in _COMMON and word.isalpha())
    return {word.removesuffix("s")[:_STEM] for word in kept}
