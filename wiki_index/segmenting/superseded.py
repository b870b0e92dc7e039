"""Withdraw a page's figures and traits where its own text says that our game differs.

A page rewritten for a later version states that version's facts with no remark, in the infobox
and the opening, and tells only further down what they were before.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from wiki_crawler.pages import Page
from wiki_index.lines import join_fields
from wiki_index.segmenting.grammar import NEGATION
from wiki_index.segmenting.name_finder import words
from wiki_index.segmenting.statements import Statement
from wiki_index.segmenting.version_phrases import LATER, is_later, without_phrases
from wiki_index.segmenting.version_wording import FIGURE, with_figure

# How prose speaks of an infobox's row, where the row's label is not enough.
_TOPICS = {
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
_BREAK = re.compile(r"[,;] | and ")
# What may stand between a topic and its figure: "speed is only 12", "3 points of AC".
_LINK = re.compile(
    r"(?:\W|\b(?:of|is|are|was|at|for|to|an?|only|just|about|base|points?|values?|ratings?|levels?"
    r"|class|attacks?|damage|vs|versus|against|monsters|that|which|deal(?:s|ing)?|do(?:es|ing)?)\b)*",
    re.IGNORECASE,
)
# A remark that holds only at times, or of the hero, says nothing against a plain statement.
_QUALIFIED = re.compile(
    r"\b(?:if|when|while|unless)\b|^(?:an? |the )?(?:hero|player|character)", re.IGNORECASE
)
_STEM = 5  # letters that two forms of a word share: poison, poisonous


def without_superseded(statements: Sequence[Statement], page: Page) -> Iterator[Statement]:
    """Mark what is true only of later versions, and put our game's figure in its place if known."""
    rewritten = any(is_later(f"version {number}") for number in page.versions)
    changes = [
        each
        for each in statements
        if each.part == "prose" and (each.since_changed or (rewritten and is_later(each.version)))
        if not _QUALIFIED.search(without_phrases(each.text))
    ]
    for statement in statements:
        if statement.version or statement.since_changed or statement.part == "table":
            yield statement
            continue
        about = [each for each in changes if set(each.subjects) & set(statement.subjects)]
        verdicts = [(each, _agrees(statement, each, rewritten)) for each in about]
        against = [each for each, agrees in verdicts if agrees is False]
        if not against or any(agrees for _, agrees in verdicts):
            yield statement
            continue
        yield replace(statement, version=LATER)
        # The other members of a group keep what they share.
        changed = {name for each in against for name in each.subjects}
        if rest := tuple(name for name in statement.subjects if name not in changed):
            yield replace(statement, subjects=rest)
        elif row := _corrected(statement, against):
            yield row


def _agrees(statement: Statement, change: Statement, rewritten: bool) -> bool | None:
    """Say whether a remark on versions bears the statement out in our game, or None if neither."""
    said = without_phrases(change.text)
    if not statement.fields:
        verdicts = (_agrees_in_words(statement, change, part) for part in re.split(",? and ", said))
        return next((verdict for verdict in verdicts if verdict is not None), None)
    [(label, value)] = statement.fields
    if not (topic := _topic(label, value).search(said)):
        return None
    if not change.since_changed:
        return False
    if (figure := _figure_near(topic)) and FIGURE.search(value):
        return figure in FIGURE.findall(value)
    if (stems := _stems(value)) and stems <= _stems(said):
        return not NEGATION.search(said)
    return False if rewritten else None


def _agrees_in_words(statement: Statement, change: Statement, said: str) -> bool | None:
    text, ours_then = statement.text, change.since_changed
    for topic in map(_topic, _TOPICS):
        figure, other = _figure_near(topic.search(text)), _figure_near(topic.search(said))
        if figure and other and (ours_then or figure == other):
            return ours_then and figure == other
    names = _stems(" ".join(statement.subjects))
    stems, their_stems = _stems(text) - names, _stems(said) - names
    same = bool(NEGATION.search(text)) == bool(NEGATION.search(said))
    if (figures := set(FIGURE.findall(said))) and FIGURE.search(text):
        same = same and figures <= set(FIGURE.findall(text))
    # A trait is short, and its longest word is the one that tells: "is poisonous to eat".
    telling = max((word for word in words(text) if _stems(word) & stems), key=len, default="")
    is_trait = statement.part == "infobox"
    if (their_stems and their_stems <= stems) or (is_trait and _stems(telling) & their_stems):
        return same if ours_then else (False if same else None)
    ends_alike = words(text)[-2:] == words(said)[-2:]  # but "is safe to eat"
    return False if is_trait and ours_then and same and ends_alike else None


def _corrected(row: Statement, changes: Sequence[Statement]) -> Statement | None:
    """Put our game's figure in a row, or in the one entry of it that the change names."""
    for label, value in row.fields:
        for change in (each for each in changes if each.since_changed):
            figure = _figure_near(_topic(label, value).search(change.text))
            entries = value.split(", ")
            named = [it for it in entries if _stems(it) & _stems(change.text)]
            if label != "Attacks":  # a remark in brackets explains the later figure
                value = re.sub(r" \(.*\)", "", value)
                named = [value]
            if figure and len(named) == 1 and (entry := with_figure(named[0], figure)):
                fields = ((label, value.replace(named[0], entry, 1)),)
                return replace(row, text=join_fields(fields), fields=fields)
    return None


def _topic(label: str, value: str = "") -> re.Pattern[str]:
    names = [_TOPICS.get(label, re.escape(label))]
    if label == "Attacks":  # "its bite"
        names += (rf"(?:an?|its|their|\w+'s) {it}s?" for it in re.findall(r"(?:^|, )(\w+)", value))
    return re.compile(rf"\b(?:{'|'.join(names)})\b", re.IGNORECASE)


def _figure_near(topic: re.Match[str] | None) -> str:
    """Find the figure that goes with a topic: "a speed of 12", or else "12 speed"."""
    if topic is None:
        return ""
    text, near = topic.string, []
    for figure in FIGURE.finditer(text):
        between = text[topic.end() : figure.start()] or text[figure.end() : topic.start()]
        if _LINK.fullmatch(between) and not _BREAK.search(between):
            near.append(figure)
    return next((it[0] for it in near if it.start() >= topic.start()), near[-1][0] if near else "")


def _stems(text: str) -> set[str]:
    kept = (word for word in words(text) if word not in _COMMON and word.isalpha())
    return {word.removesuffix("s")[:_STEM] for word in kept}
