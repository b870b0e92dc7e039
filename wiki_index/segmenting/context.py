"""Give each sentence what it needs to stand alone: a lead-in, a heading or the sentence before."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

from wiki_index.segmenting import grammar
from wiki_index.segmenting.lists import NUMBERING, POINTS_AHEAD
from wiki_index.segmenting.name_finder import NameFinder, words
from wiki_index.segmenting.statements import Statement, is_sentence

MAX_CONTEXT_WORDS = 45  # beyond this, a chain of sentences that refer back loses its start

_PLAIN_HEADING = re.compile(
    r"\b(?:description|strateg(?:y|ies)|generation|overview|introduction|general|notes?|tips"
    r"|advice|summary|details|effects?|usage|uses?|history|characteristics|tactics"
    r"|identification|miscellaneous|other|list|contents)$",
    re.IGNORECASE,
)
_CONDITION = re.compile(
    r"\b(?:if|when|while|unless|without|as an?|(?:non-?|un)?(?:blessed|cursed|confused))\b",
    re.IGNORECASE,
)
_POSSESSED = re.compile(r"'| (?:corpse|egg|meat)")
_EMPTY = re.compile(
    r"^(?:references?:|see |main article|!)|\b(?:refers?|may refer|can refer) to (?:an?|the) "
    r"(?:class|grouping)\b|\b(?:is|are) (?:also )?represented by(?: the [\w ]+?)? [,.]"
    r"|^represented by ,|^(?:the following|here is an?) (?:\w+ )?(?:list|table)|as follows\.$",
    re.IGNORECASE,
)
_DISAMBIGUATES = re.compile(r"\b(?:can|may|might) (?:also )?refer to\b[^.]*$")
_STATES = re.compile(r"[.!?;:\d]|\b(?:is|are|has|have|can|will|does|do|not|no)\b", re.IGNORECASE)


def with_context(
    statements: Iterable[Statement], names: NameFinder, own_headings: bool = True
) -> Iterator[Statement]:
    """Fill in the `context` of each sentence. `names` finds the things that they are about.

    A page that was cut from a longer document has that document's headings, and not its own.
    """
    previous = None
    for statement in statements:
        if statement.part == "prose" and not NUMBERING.fullmatch(statement.text):
            place = statement.headings, statement.version
            before = (
                previous if previous and (previous.headings, previous.version) == place else None
            )
            previous = statement = replace(
                statement, context=_context(statement, before, names, own_headings)
            )
        yield statement


def says_something(statement: Statement) -> bool:
    """Say whether a sentence in its context is more than a label, a pointer or a lost symbol."""
    text = statement.text
    if _EMPTY.search(text) or (text.endswith(":") and _only_introduces(statement)):
        return False
    if _DISAMBIGUATES.search(statement.lead_in or text):
        return False
    if statement.context.endswith(": "):
        return bool(words(text))
    return is_sentence(statement.context + text) and bool(_STATES.search(text))


def _only_introduces(statement: Statement) -> bool:
    return bool(POINTS_AHEAD.search(statement.text)) or len(words(statement.text)) < 8


def _context(
    statement: Statement, before: Statement | None, names: NameFinder, own_headings: bool
) -> str:
    same_paragraph = before is not None and before.block == statement.block
    if statement.lead_in and not same_paragraph:
        return f"{_heading(statement, names, only_conditions=True)}{statement.lead_in}: "
    if before and _needs_previous_sentence(statement, before, names):
        whole = f"{before.context}{before.text} "
        # Of a chain of sentences, only a pronoun needs more than the last.
        needed = before.context.endswith(": ") or grammar.opens_with_pronoun(before.text)
        return whole if needed and len(words(whole)) <= MAX_CONTEXT_WORDS else f"{before.text} "
    named = grammar.opens_with_pronoun(statement.text) or names.find(statement.text)
    return _heading(statement, names, only_conditions=bool(named) or not own_headings)


def _needs_previous_sentence(statement: Statement, before: Statement, names: NameFinder) -> bool:
    """Say whether a sentence refers back to something other than its own subject."""
    if not grammar.opens_with_pronoun(statement.text):
        return grammar.refers_back(statement.text)
    if before.block != statement.block:
        return False
    if not set(before.subjects) >= set(statement.subjects):
        return True
    if grammar.opens_with_pronoun(before.text):
        return before.context.endswith((". ", "! ")) or before.text.startswith(("Its", "Their"))
    found = names.find(before.text)
    first = next(iter(grammar.first_named(before.text, found)), None)
    if not first or _POSSESSED.match(before.text, first.end):
        return True
    return not grammar.opens_with(before.text, first) and first not in grammar.subjects(
        before.text, found
    )


def _heading(statement: Statement, names: NameFinder, only_conditions: bool) -> str:
    """Give the innermost heading as a label, unless it adds nothing to the sentence."""
    heading = statement.headings[-1].rstrip(":") if statement.headings else ""
    if not heading or names.whole(heading):
        return ""
    if (only_conditions or _PLAIN_HEADING.search(heading)) and not _CONDITION.search(heading):
        return ""
    subjects = NameFinder({name: name for name in statement.subjects})
    said = {word for text in (statement.text, *statement.subjects) for word in words(text)}
    return "" if said.issuperset(words(heading)) or subjects.whole(heading) else f"{heading}: "
