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
from wiki_index.segmenting.topics import (
    TOPICS,
    figure_near,
    other_words,
    own_clauses,
    own_topic,
    stems,
    topic_pattern,
)
from wiki_index.segmenting.version_phrases import LATER, is_later, without_phrases
from wiki_index.segmenting.version_wording import FIGURE, with_figure

_LISTS = ("Attacks", "Resistances", "Resistances conveyed")  # rows whose entries change one by one
# A remark that holds only at times, or of the hero, says nothing against a plain statement.
_QUALIFIED = re.compile(
    r"\b(?:if|when|while|unless)\b|^(?:an? |the )?(?:hero|player|character)", re.IGNORECASE
)
_TARGET = re.compile(r"\b(?:to|for|against|by|from) (.*)")  # "poisonous to other zorps"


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
        row = _corrected(statement, against)
        if not against or row == statement or any(agrees for _, agrees in verdicts):
            yield statement
            continue
        yield replace(statement, version=LATER)
        # The other members of a group keep what they share.
        changed = {name for each in against for name in each.subjects}
        if rest := tuple(name for name in statement.subjects if name not in changed):
            yield replace(statement, subjects=rest)
        elif row:
            yield row


def _agrees(statement: Statement, change: Statement, rewritten: bool) -> bool | None:
    """Say whether a remark on versions bears the statement out in our game, or None if neither."""
    if statement.fields:
        return _agrees_with_row(statement, change, rewritten)
    clauses = own_clauses(without_phrases(change.text), change.subjects)
    verdicts = (_agrees_in_words(statement, change, clause) for clause in clauses)
    return next((verdict for verdict in verdicts if verdict is not None), None)


def _agrees_with_row(row: Statement, change: Statement, rewritten: bool) -> bool | None:
    [(label, value)] = row.fields
    if not (topic := own_topic(without_phrases(change.text), change.subjects, label, value)):
        return None
    said, ours = topic.string, change.since_changed
    if (figure := figure_near(topic)) and FIGURE.search(value):
        same = figure in FIGURE.findall(value)
        return same if ours else (False if same else None)
    if label in _LISTS:
        return False if _withdrawn_entries(label, value, change) else None
    if ours and stems(value) and stems(value) <= stems(said):
        return not NEGATION.search(said)
    # "Its size is tiny" gives another value, and "its size lets it hide" only mentions the row.
    restated = ours and re.fullmatch(r" is \w+\W*", said[topic.end() :])
    if restated or not other_words(said, change.subjects, label, value, topic[0]):
        return False if rewritten else None
    return None


def _withdrawn_entries(label: str, value: str, change: Statement) -> list[str]:
    """List the entries that a remark says are new in a later version, or are not in ours."""
    topic = own_topic(without_phrases(change.text), change.subjects, label, value)
    if not topic or other_words(topic.string, change.subjects, label, value, topic[0]):
        return []
    said = topic.string
    if bool(NEGATION.search(said)) != change.since_changed or FIGURE.search(said):
        return []
    if label == "Attacks" and re.search(r"(?i)\b(?:its|their)\b|'s\b", said):
        return []  # "its bite was changed", so it had one
    named = stems(said) & stems(value)
    return [entry for entry in value.split(", ") if named and named <= stems(entry)]


def _agrees_in_words(statement: Statement, change: Statement, said: str) -> bool | None:
    text, ours, subjects = statement.text, change.since_changed, change.subjects
    for label in TOPICS:
        if figure := figure_near(topic_pattern(label).search(text)):
            other = figure_near(own_topic(said, subjects, label))
            if other and (ours or figure == other):
                return ours and figure == other
    names = stems(" ".join(statement.subjects))
    stated, remarked = stems(text) - names, stems(said) - names
    if (target := _TARGET.search(said)) and not stems(target[1]) <= stated:
        return None
    same = bool(NEGATION.search(text)) == bool(NEGATION.search(said))
    if (figures := set(FIGURE.findall(said))) and FIGURE.search(text):
        same = same and figures <= set(FIGURE.findall(text))
    # A trait is short, and its longest word is its key: "is poisonous to eat".
    key = max((word for word in words(text) if stems(word) & stated), key=len, default="")
    is_trait, added = statement.part == "infobox", other_words(said, subjects, text)
    on_trait = is_trait and stems(key) & remarked and (not added or (ours and same))
    if (remarked and remarked <= stated) or on_trait:
        return same if ours else (False if same else None)
    harmless = added == {"safe"} and words(text)[-2:] == words(said)[-2:]  # "is safe to eat"
    return False if is_trait and ours and same and harmless else None


def _corrected(row: Statement, changes: Sequence[Statement]) -> Statement | None:
    """Give the row with our game's figure, or a list with the entries that our game has."""
    if not (row.fields and changes):
        return None
    [(label, value)] = row.fields
    values = (_with_our_figure(label, value, each) for each in changes if each.since_changed)
    corrected = next(filter(None, values), "")
    if label in _LISTS:
        gone = {entry for each in changes for entry in _withdrawn_entries(label, value, each)}
        corrected = ", ".join(it for it in (corrected or value).split(", ") if it not in gone)
    fields = ((label, corrected),)
    return replace(row, text=join_fields(fields), fields=fields) if corrected else None


def _with_our_figure(label: str, value: str, change: Statement) -> str | None:
    """Put a remark's figure in a row's value, or in the one attack that the remark names."""
    figure = figure_near(own_topic(without_phrases(change.text), change.subjects, label, value))
    named = [it for it in value.split(", ") if stems(it) & stems(change.text)]
    if label != "Attacks":  # a remark in brackets explains the later figure
        value = re.sub(r" \(.*\)", "", value)
        named = [value]
    if figure and len(named) == 1 and (entry := with_figure(named[0], figure)):
        return value.replace(named[0], entry, 1)
    return None
