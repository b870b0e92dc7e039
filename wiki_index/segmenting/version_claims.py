"""Sort the sentences of a paragraph, clause by clause, by the game that they are true of."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise
from typing import NamedTuple

from wiki_index.segmenting import version_wording as wording
from wiki_index.segmenting.version_phrases import (
    CURRENT,
    EARLIER,
    IN_THE_GAME,
    LATER,
    SINCE_CHANGED,
    VARIANTS,
    is_later,
    is_variant,
    opens_with_vanilla,
    phrases,
    variant_scope,
    version_scope,
    without_phrases,
)

_CLAUSE_END = re.compile(
    r"(?:; (?:however, |but )?| [-\N{EN DASH}\N{EM DASH}] (?=[a-z])|, (?=which |now |having )"
    r"|(?<=\.\d), (?=when )"
    r"|,? (?:(?:up|down) from|compared (?:to|with)|instead of|rather than) (?=\S*\d in )"
    r"|,? (?:but|whereas) (?!not in )|, (?:while|(?:al)?though) (?!not in ))(?![^(]*\))"
)
# These part two clauses only if each names a version: "15 in 5.0 and 12 in 3.6.7".
_WEAK_END = re.compile(r"(?:,? (?:and|or|versus|vs\.|compared (?:to|with)|(?:up|down) from)|,) ")
_ENDED = re.compile(
    r"(?:this|that|which)(?: \w+)? (?:(?:was|is|has been) (?:\w+ ){0,3}?"
    r"(?:chang|fix|remov|correct)ed|changed|is no longer (?:the case|true|so|possible))\b",
    re.IGNORECASE,
)
_BEGAN = re.compile(
    r"(?:this|that|which)(?: \w+)? (?:was|is|has been) (?:added|introduced|new)\b", re.IGNORECASE
)
_DENIAL = re.compile(
    r"(?:(?:this|that|which|it|they) )?(?:is|was|were|did|could) ?n[o']t"
    r"(?: the case| so| true| possible)?\W*",
    re.IGNORECASE,
)
_QUALITY = re.compile(r"\b(?:is|are) (?!an? |the )")
_FORMER_QUALITY = re.compile(r"(?:it|they) (?:was|were) (?!an? |the |also )\D*", re.IGNORECASE)
_ARRIVAL = re.compile(r"\b(?:first appear(?:s|ed)?|introduced|added) in\b")
# After words on how things were in our game, these tell how they are since.
_SINCE = re.compile(
    r"\b(?:now|nowadays|currently|no longer|ha(?:s|ve) since|(?:was|were) later)\b"
    r"|^when (?:it|this|they) w(?:as|ere) \w+ed\b",
    re.IGNORECASE,
)
_UNCHANGED = re.compile(r"\b(?:still|unchanged|remains?)\b")
_LATER = re.compile(r"\bin (?:later|newer|future|upcoming) (?:versions|releases)\b", re.IGNORECASE)


class Claim(NamedTuple):
    text: str
    scope: str


@dataclass(slots=True)
class _Clause:
    sentence: int
    text: str
    own: str | None = None  # the scope that its own words give it
    scope: str = CURRENT


def paragraph_claims(sentences: Sequence[str], running: str, default: str) -> list[Claim]:
    """Give each sentence of a paragraph the scope (variant or version) that it is true of.

    The paragraph opens in the scope `running`, in a section of the scope `default`.
    A sentence that mixes games is kept whole under the other game's name. After it comes what it
    says of ours, in plain words.
    """
    clauses: list[_Clause] = []
    settled = []
    for at, sentence in enumerate(sentences):
        before = clauses[-1].scope if clauses else running
        changed = is_later(before) or is_later(version_scope(sentence) or CURRENT)
        text, contrasted = wording.settle_asides(sentence, changed)
        settled.append(text)
        own = [_Clause(at, part) for part in _clauses(text)]
        for clause in own:
            clause.own = _own_scope(clause.text, running, default, changed)
        if contrasted and not is_variant(running):
            own[0].own = own[0].own or SINCE_CHANGED
        running = _assign_scopes(own, running, before if clauses else None)
        running = CURRENT if contrasted and running == SINCE_CHANGED else running
        clauses += own
    for previous, clause in pairwise(clauses):
        _scope_by_next_clause(previous, clause)

    claims: list[Claim] = []
    previous_text = ""
    for at, group in groupby(clauses, lambda clause: clause.sentence):
        own = list(group)
        claims += _sentence_claims(sentences[at], settled[at], own, previous_text)
        previous_text = own[-1].text
    return [claim for claim in claims if claim.text]


def _clauses(sentence: str) -> Iterator[str]:
    sentence = re.sub(r",? unlike (?:in )?([^,]*\.\d), where ", r"; in \1, ", sentence)
    for clause in filter(None, _CLAUSE_END.split(sentence)):
        found = list(phrases(clause))
        ends = list(_WEAK_END.finditer(clause, found[0].end, found[1].start)) if found[1:] else []
        if ends and without_phrases(clause[: ends[-1].start()]):
            yield from (clause[: ends[-1].start()], clause[ends[-1].end() :])
        else:
            yield clause


def _own_scope(text: str, running: str, default: str, after_a_change: bool) -> str | None:
    scope = variant_scope(text)
    if scope == VARIANTS and is_variant(running):
        return running
    if scope is not None or is_variant(running):  # a variant has version numbers of its own
        return scope
    scope = version_scope(text, history=default == EARLIER)
    if scope is None and wording.FORMERLY.search(text):
        return SINCE_CHANGED if after_a_change else EARLIER
    if after_a_change and _UNCHANGED.search(text):
        return CURRENT
    return LATER if scope is None and _LATER.search(text) else scope


def _assign_scopes(sentence: Sequence[_Clause], running: str, previous: str | None) -> str:
    """Give each clause its scope, and return the one in which the next sentence opens.

    `previous` is the scope of the clause before the sentence, if its paragraph has one.
    """
    scope = running
    for at, clause in enumerate(sentence):
        if clause.own is None and SINCE_CHANGED in (scope, previous) and _SINCE.search(clause.text):
            clause.own = LATER
        scope = scope if clause.own is None else clause.own
        vanilla = opens_with_vanilla(clause.text) and clause.own is None
        clause.scope = CURRENT if vanilla else scope
        leads = any(phrase.start == 0 for phrase in phrases(clause.text))
        # Any other mention of a version is a remark in passing, as is a thing's arrival in ours.
        opens = not at and (previous is None or leads)
        arrived = _ARRIVAL.search(clause.text) and not is_later(scope)
        if scope == CURRENT or is_variant(scope) or (opens and not arrived):
            running = running if scope == CURRENT and _UNCHANGED.search(clause.text) else scope
    return running


def _scope_by_next_clause(previous: _Clause, clause: _Clause) -> None:
    """Scope a clause by the next one: "This was changed in 5.0", or "but 12 before 5.0"."""
    if clause.own is None or is_variant(clause.scope) or is_variant(previous.scope):
        return
    if _ENDED.match(clause.text) and previous.own in (None, EARLIER, CURRENT):
        previous.scope = SINCE_CHANGED if is_later(clause.scope) else EARLIER
    elif previous.own is not None:
        return
    elif _BEGAN.match(clause.text) and is_later(clause.scope):
        previous.scope = clause.scope
    elif clause.scope == SINCE_CHANGED and (
        previous.sentence == clause.sentence or _corrects(clause.text, previous.text)
    ):
        previous.scope = previous.scope or LATER
    elif is_later(clause.scope) and previous.scope == CURRENT:
        # "Its speed is 12. In 5.0 it is 15": the figure before is ours if it is another one.
        new = wording.after_the_change(clause.text) or clause.text
        if later := wording.with_old_figure(previous.text, new):
            previous.scope = LATER if later == previous.text else SINCE_CHANGED


def _corrects(text: str, previous: str) -> bool:
    """Say whether a sentence on our game takes the place of the one before: "It was not"."""
    said = without_phrases(text)
    opposed = _QUALITY.search(previous) and _FORMER_QUALITY.fullmatch(said)
    return bool(opposed or _DENIAL.fullmatch(said) or wording.with_old_figure(previous, text))


def _sentence_claims(
    sentence: str, settled: str, clauses: Sequence[_Clause], previous: str
) -> Iterator[Claim]:
    others = [clause.scope for clause in clauses if clause.scope not in IN_THE_GAME]
    if all(clause.scope == CURRENT for clause in clauses):
        dated = len(clauses) == 1 and clauses[0].own == CURRENT
        yield Claim((dated and wording.after_the_change(settled)) or settled, CURRENT)
        return
    if others:
        yield Claim(sentence, max(others, key=is_later))
    for clause in clauses:
        texts, scope = [], SINCE_CHANGED
        if is_later(clause.scope) and not _ENDED.match(clause.text):
            olds = wording.before_the_change(clause.text)
            texts = [wording.with_old_figure(previous, old) or old for old in olds]
        elif clause.scope == SINCE_CHANGED and not _DENIAL.fullmatch(without_phrases(clause.text)):
            older = wording.with_old_figure(previous, clause.text)
            texts = [wording.plain(older or clause.text, previous)]
        elif clause.scope == CURRENT and not _ENDED.match(clause.text):
            texts = [wording.after_the_change(clause.text) or clause.text]
            scope = SINCE_CHANGED if any(map(is_later, others)) else CURRENT
        for text in map(wording.as_a_sentence, texts):
            if not sentence.endswith("."):  # a cell, or an entry in a list
                yield Claim(text.removesuffix("."), scope)
            elif " " in text and not wording.is_only_a_figure(text):
                yield Claim(text, scope)
        previous = clause.text
