"""Tell which variant or version of the game a piece of text speaks of.

A scope is the name of a variant or of another version, or CURRENT for the game being played.
"""

import re
from collections.abc import Sequence

from wiki_crawler.pages import Page

GAME = (3, 6, 7)  # what NLE 1.3 runs
CURRENT = ""
EARLIER = "earlier versions"
LATER = "later versions"

# Nearly every variant is called Somethinghack, so new ones need no entry here.
_VARIANT = re.compile(
    r"\b(?i:slash'?em(?: extended)?|slashthem|hack'em|nethack(?:--| (?:4|fourk|brass|plus)\b)"
    r"|(?!nethack\b)[a-z]+hack\b)|\bSL(?:ASH|EX)\b|\b(?:[A-Z]|(?<=the ))[\w']+ [Pp]atch\b"
)
_ANY_VARIANT = re.compile(
    r"(?:^|^in |\bappears in )(?:(?:some|many|most|several|other|this|these) )?variants?\b"
    r"(?! \d| of (?!\"?nethack))",  # a level has variants too
    re.IGNORECASE,
)
_ALSO_THE_GAME = re.compile(
    r"\b(?:both )?\"?nethack\"?(?: 3\.6\.\d)?,? (?:and|or|as well as) (?!its\b)"
    r"|\b(?:and|or) \"?nethack\"?(?![-\w]| \d)|^in vanilla\b|\bappears? in \"?nethack\"?[,.]",
    re.IGNORECASE,
)
_NUMBER = r"[1-9]\.\d(?:\.\d{1,2}|\.x|[a-e])?\b(?!\.\d)"
_VERSION = re.compile(
    r"(?P<cue>\b(?:as of|since|starting (?:in|with)|from|after|before|prior to|until|pre|up to"
    r"|through|to|and|in)[ -](?:and including )?(?:the )?)?"
    r"(?P<game>\"?\b(?:(?:Net)?Hack\"?|versions?) )?"
    rf"(?<![\d.])(?P<number>{_NUMBER})(?P<onward> (?:and later|or later|on(?:wards?)?\b))?",
    re.IGNORECASE,
)
_ONWARD = ("as of", "since", "starting", "from", "after")
_BEFORE = ("before", "prior", "until", "pre")
_PAST = re.compile(
    r"\b(?:in|of) (?:an? |the )?(?:previous|earlier|older|old|early|past) (?:versions?|bug)\b",
    re.IGNORECASE,
)
_DEFINES = re.compile(r"\b(?:is|are|was|were) (?:an?|the|one|new)\b")
_INTRODUCED = re.compile(r"\b(?:introduced|added|appears?|appeared|new) (?:in|to|with)\b")
_NOT_IN_THE_GAME = re.compile(r"\b(?:defunct|deferred|patches|variants?)\b", re.IGNORECASE)
_ASIDE = re.compile(r" ?\([^()]*\)")
_CARRIES_ON = re.compile(
    r"(?:this|these|it|its|they|their|also|additionally|in addition|however)\b",
    re.IGNORECASE,
)
LIST_ENTRY = re.compile(r"[^.!?]*[^.!?:]")
# Unmarked paragraphs between two on one variant belong to it, if there are no more than this.
_BRIDGE = 1


def page_scope(page: Page, opening: str) -> str:
    """Find the scope of a whole page, from its title, its first sentence and its categories."""
    if scope := _variant(page.title) or _versions(page.title):
        return scope
    opening = without_asides(opening)
    if _DEFINES.search(opening) and (scope := _variant(opening)):
        return scope
    if _INTRODUCED.search(opening) and (scope := _versions(opening)):
        numbers = [_parsed(match["number"]) for match in _VERSION.finditer(opening)]
        return scope if min(numbers) > GAME else CURRENT
    # A page of the game may be filed under variants too, and then it names the game at once.
    if not re.search(r"\bin \"?NetHack\b(?! \d)", opening):
        for category in page.categories:
            if _NOT_IN_THE_GAME.match(category):
                return category
            if scope := _variant(category):
                return scope
    return CURRENT


def heading_scope(headings: Sequence[str]) -> str:
    """Find the scope of the innermost heading that names a game."""
    for heading in reversed(headings):
        scope = _variant(heading) or _versions(heading)
        if scope is not None:
            return scope
        if heading.casefold() == "history":
            return EARLIER
    return CURRENT


def sentence_scopes(paragraphs: Sequence[Sequence[str]], default: str) -> list[list[str]]:
    """Find the scope of each sentence of a section whose headings and page give it `default`."""
    if default not in (CURRENT, EARLIER):
        return [[default] * len(sentences) for sentences in paragraphs]
    scopes: list[list[str]] = []
    for at, sentences in enumerate(paragraphs):
        opens_with = default
        if at and (paragraphs[at - 1][-1].endswith(":") or LIST_ENTRY.fullmatch(sentences[0])):
            opens_with = scopes[-1][-1]
        elif at and _CARRIES_ON.match(sentences[0]):
            opens_with = scopes[-1][0]  # and not that of a remark at the paragraph's end
        scopes.append(_paragraph_scopes(sentences, opens_with, default))
    for at in range(len(scopes) - _BRIDGE - 1):
        variant, after = scopes[at][0], scopes[at + _BRIDGE + 1][0]
        if _VARIANT.match(variant) and variant.casefold() == after.casefold():
            for between in scopes[at + 1 : at + _BRIDGE + 1]:
                between[:] = [scope or variant for scope in between]
    return scopes


def later_scope(text: str) -> str:
    """Find the scope of text that the wiki itself marks as being about a later version."""
    return _versions(text) or LATER


def without_asides(sentence: str) -> str:
    """Drop remarks in brackets about other games from a sentence about this one."""
    return _ASIDE.sub(
        lambda aside: "" if _variant(aside[0]) or _versions(aside[0]) else aside[0], sentence
    )


def _paragraph_scopes(sentences: Sequence[str], running: str, default: str) -> list[str]:
    scopes = []
    for at, sentence in enumerate(map(without_asides, sentences)):
        scope = _variant(sentence)
        if scope == "variants" and running != default:
            scope = running
        if scope is None and not _VARIANT.match(running):
            scope = _versions(sentence, history=default == EARLIER)
            if scope is None and _PAST.search(sentence):
                scope = EARLIER
            if scope and at and not _VERSION.match(sentence):
                scopes.append(scope)  # a remark in passing
                continue
        running = running if scope is None else scope
        scopes.append(running)
    return scopes


def _variant(text: str) -> str | None:
    """Return the variant that the text names, CURRENT if it names the game too, or None."""
    if named := _VARIANT.search(text):
        return CURRENT if _ALSO_THE_GAME.search(text) else named[0]
    return "variants" if _ANY_VARIANT.search(text) else None


def _versions(text: str, history: bool = False) -> str | None:
    """Return the version that the text names, CURRENT if that takes in the game, or None."""
    matches = [
        match
        for match in _VERSION.finditer(text)
        # "3.5" alone is a quantity, such as an average damage.
        if match["game"] or match["number"].count(".") == 2
    ]
    for match, following in zip(matches, [*matches[1:], None], strict=False):
        version, cue = _parsed(match["number"]), (match["cue"] or "").casefold()
        if following and cue.startswith("from") and following["cue"]:
            holds = version <= GAME and _parsed(following["number"])[:2] >= GAME[:2]
        elif match["onward"] or cue.startswith(_ONWARD):
            holds = version <= GAME
        elif cue.startswith(_BEFORE):
            holds = version > GAME
        elif history or cue.startswith("up to"):
            holds = version in (GAME, GAME[:2])
        else:
            holds = version[:2] == GAME[:2]
        if holds:
            return CURRENT
    if not matches:
        return None
    before = (matches[0]["cue"] or "").casefold().startswith(_BEFORE)
    return f"{'before ' * before}version {matches[0]['number']}"


def _parsed(number: str) -> tuple[int, ...]:
    return tuple(map(int, re.findall(r"\d+", number)))
