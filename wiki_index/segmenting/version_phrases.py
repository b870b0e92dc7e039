"""Find the phrases that name a variant or a version, and tell whether they take in our game.

A scope is the name of a variant or of another version, or CURRENT for the game being played.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

GAME = (3, 6, 7)  # what NLE 1.3 runs
CURRENT = ""
SINCE_CHANGED = "the game, but not later versions"  # true for us, like CURRENT
IN_THE_GAME = (CURRENT, SINCE_CHANGED)
EARLIER = "earlier versions"
LATER = "later versions"
VARIANTS = "variants"

# A patch of these is a place on the map, and no change to the game's code.
_GROUND = r"(?i:ic[ey]|grass|mud|sand|dirt|water|lava|swamp|cloud|fog|floor|wet|dark|(?:un)?lit)"
# Nearly every variant is called Somethinghack, so new ones need no entry here.
_VARIANT = re.compile(
    r"\b(?i:slash[' ]?em(?: extended)?|slashthem|hack'em|nethack(?:--| (?:4|fourk|brass|plus)\b)"
    r"|fourk\b|(?!nethack\b|shack\b|whack\b)[a-z]+hack\b)|\bSL(?:ASH|EX)\b"
    rf"|\b(?!{_GROUND} )(?:[A-Z]|(?<=the ))[\w']+ [Pp]atch\b(?! of\b)"
)
_CONTRAST = re.compile(
    rf"^Unlike in (?:{_VARIANT.pattern}), "
    rf"|,? (?:except|but not|unlike) in (?:{_VARIANT.pattern})(?=\.?$)"
)
_ANY_VARIANT = re.compile(
    r"(?:(?:^|^in |\bappears in )(?:this |these )?|(?:^|\bin (?:the )?)(?:some|many|most|several"
    r"|other|a few) )(?:nethack )?variants?\b(?! \d| of (?!\"?nethack))",  # levels have them too
    re.IGNORECASE,
)
_ALSO_THE_GAME = re.compile(
    r"\b(?:both )?\"?(?:nethack|vanilla)\"?(?: 3\.6\.\d)?,? (?:and|or|as well as) (?!its\b)"
    r"|\b(?:and|or) \"?nethack\"?(?![-\w]| \d)|\bappears? in \"?nethack\"?[,.]",
    re.IGNORECASE,
)
_VANILLA = re.compile(r"in (?:vanilla|\"?nethack\"?,)(?: \"?nethack\"?)?,?", re.IGNORECASE)
_NUMBER = r"(?:[1-9]\.(?:x|\d(?:\.\d{1,2}|\.x|[a-e])?)|(?<=Hack )5)\b(?!\.\d)"
_NAME = r"(?:(?:vanilla )?\"?\b(?:Net)?Hack\"? |\b(?:versions?|release) |\bv)"
_BASED_ON = re.compile(r",? (?:including|and|as well as) (?:\w+ )?variants based on[^,]*(?=,)")
_PHRASE = re.compile(
    r"(?:\bin (?:all )?(?:versions|releases)(?: of \"?NetHack\"?)? )?"
    r"(?:\b(?:(?P<unlike>unlike|than|compared (?:to|with)|in contrast to|as opposed to|except"
    r"|(?:^|(?<=but )|(?<=though ))not) (?:in )?|(?P<alike>as in )"
    r"|(?P<onward>as of|since|(?:start|beginn)ing (?:in|with|from)|from|new (?:in|to|with))[ ]"
    r"|(?P<after>after|post|(?:later|newer) than)[ -]"
    r"|(?P<before>before|prior to|pre|(?:earlier|older) than)[ -]|(?P<until>(?:up )?until|till) "
    r"|(?P<through>up (?:to|through)|through|from (?:then|th(?:is|at) version) (?:to|through)) "
    r"|(?P<within>in both|in|under|for|with|between) ))?"
    r"(?:and including )?(?:the (?:release of )?)?"
    rf"(?P<name>{_NAME}*)(?<![\d.])(?P<first>{_NUMBER})"
    r"(?:(?:,? (?P<link>(?:up )?(?:to|through|until)|and|or) (?:and including |in )?"
    rf"| ?[-\N{{EN DASH}}] ?){_NAME}*(?P<last>{_NUMBER}))?(?: series)?"
    r"(?:(?P<earlier> (?:and|or) (?:all )?(?:earlier|before|older|prior|previous|below))"
    r"|(?P<later> (?:and|or) (?:later|newer|above|up|after|beyond)| onwards?| on(?=[,.])|\+))?"
    r"(?: versions| releases| only)?"
    rf"(?:{_BASED_ON.pattern})?",
    re.IGNORECASE,
)
# With nothing to call it a version, "3.5" is a quantity, such as an average damage.
_RELEASE = re.compile(r"3\.[0-7]|5\.[\dx]")
_UNIT = re.compile(r" ?%| (?:turns|damage|points|times|hits|HP|squares|on average)\b", re.I)
_OPENS_A_CLAUSE = re.compile(r"(?:[,;]|\b(?:and|but|which|while)) $")
_PAST = re.compile(
    r"(?:(?!\b(?:is|are|has|have|can|will)\b).)*?\b(?:was|were|had|could|did|would)\b"
)
_A_CHANGE = re.compile(
    r"\b(?:add|fix|chang|implement|introduc|remov|rais|lower|\w+creas|reduc)e?[ds]\b"
)
_END = 99  # above any part of a version's number


class Phrase(NamedTuple):
    start: int
    end: int
    scope: str
    relation: str  # "unlike" or "alike" in a comparison


def phrases(text: str, history: bool = False) -> Iterator[Phrase]:
    """Find each mention of versions. In a `history`, "in 3.6.1" means that release alone."""
    if not re.search(_NUMBER, text):  # the quicker test
        return
    over = (history or _PAST.match(text)) and not _A_CHANGE.search(text)
    for match in _PHRASE.finditer(text):
        if _is_a_version(match):
            relation = "unlike" if match["unlike"] else "alike" if match["alike"] else ""
            yield Phrase(*match.span(), _scope(match, exact=bool(over)), relation)


def version_scope(text: str, history: bool = False) -> str | None:
    """Find the scope that the text's mentions of versions give it, or None if they give none."""
    found = list(phrases(text, history))
    if any(each.relation == "alike" and each.scope in IN_THE_GAME for each in found):
        return CURRENT
    if scopes := [each.scope for each in found if not each.relation]:
        held = [scope for scope in (SINCE_CHANGED, CURRENT) if scope in scopes]
        return [*filter(is_later, scopes), *held, *scopes][0]
    unlike = [each.scope for each in found if each.relation == "unlike"]
    if SINCE_CHANGED in unlike:
        return LATER
    return SINCE_CHANGED if any(map(is_later, unlike)) else None


def variant_scope(text: str) -> str | None:
    """Return the variant that the text names, CURRENT if it names the game too, or None."""
    text = _BASED_ON.sub("", text)
    named = _VARIANT.search(text)
    if not (named or _ANY_VARIANT.search(text)):
        return None
    return CURRENT if _ALSO_THE_GAME.search(text) else named[0] if named else VARIANTS


def without_contrasts(text: str) -> str:
    """Take "unlike in SLASH'EM" out of a sentence, which is then about the game alone."""
    plain = _CONTRAST.sub("", text)
    return text if plain == text else plain[:1].upper() + plain[1:]


def opens_with_vanilla(text: str) -> bool:
    return bool(_VANILLA.match(text))


def is_variant(scope: str) -> bool:
    return scope == VARIANTS or bool(_VARIANT.match(scope))


def is_later(scope: str) -> bool:
    if scope == LATER or scope.startswith("after version "):
        return True
    return scope.startswith("version ") and _bounds(scope)[0] > GAME


def without_phrases(text: str) -> str:
    """Take out the mentions of versions, with the commas that set them off."""
    for start, end, *_ in reversed(list(phrases(text))):
        before, after = text[:start].rstrip(), text[end:].lstrip()
        if not before or before.endswith(",") or after.startswith(":"):
            before, after = before.removesuffix(","), after.lstrip(",: ")
        text = before + " " * after[:1].isalnum() + after if before else after
    return text


def _is_a_version(match: re.Match[str]) -> bool:
    numbers = [number for number in (match["first"], match["last"]) if number]
    if match["name"] or any(number.count(".") == 2 for number in numbers):
        return True
    if not all(map(_RELEASE.fullmatch, numbers)) or _UNIT.match(match.string, match.end()):
        return False
    if match["earlier"] or match["later"] or match[0].endswith("only"):
        return True
    cue = match.string[match.start() : match.start("first")].casefold()
    if cue.startswith(("from", "up to", "than", "under", "not", "for", "with", "between", "the")):
        last = cue == "from " and not match["last"] and match.string[match.end() :] == "."
        return match.start() == 0 or cue.endswith(("in ", "of ", "version to ")) or last
    if cue:
        return True
    before, after = match.string[: match.start()], match.string[match.end() :]
    if before:  # "but 5.0 raised it"
        return bool(_OPENS_A_CLAUSE.search(before) and re.match(r" [a-z]+(?:ed|es|ds)\b", after))
    return bool(re.match(r":| (?!to )[a-z]", after))


def _scope(match: re.Match[str], exact: bool) -> str:
    first, last = match["first"], match["last"] or match["first"]
    (low, _), (last_low, high) = _bounds(first), _bounds(last)
    if match["after"]:
        return CURRENT if high < GAME else f"after version {first}"
    until = match["until"] or (match["link"] or "").endswith("until")
    if match["before"] or (until and last != ".".join(map(str, GAME))):
        if last_low <= GAME:
            return f"before version {last}"
        return SINCE_CHANGED if low <= GAME or not match["last"] else f"version {first}"
    if until or match["through"] or match["earlier"]:
        low = (0, 0, 0)
    elif match["later"] or (match["onward"] and not match["last"]):
        high = (_END, 0, 0)
    elif not (exact or match["last"]) and high[:2] == GAME[:2] and high < GAME:
        return CURRENT  # written in the present tense, when that release was the newest
    if not low <= GAME <= high:
        return f"version {first}"
    return SINCE_CHANGED if high[:2] == GAME[:2] else CURRENT


def _bounds(number: str) -> tuple[tuple[int, ...], tuple[int, ...]]:
    """Give the first and last release that a number such as 3.6 covers."""
    parts = tuple(map(int, re.findall(r"\d+", number)))
    return (*parts, 0, 0)[:3], (*parts, _END, _END)[:3]
