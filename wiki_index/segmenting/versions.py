"""Tell which variant or version of the game a page, a section or a cell speaks of."""

import re
from collections.abc import Sequence

from wiki_crawler.pages import Page, Table
from wiki_index.segmenting.grammar import opens_with_pronoun
from wiki_index.segmenting.version_claims import Claim, paragraph_claims
from wiki_index.segmenting.version_phrases import (
    CURRENT,
    EARLIER,
    IN_THE_GAME,
    LATER,
    SINCE_CHANGED,
    is_later,
    is_variant,
    phrases,
    variant_scope,
    version_scope,
    without_phrases,
)
from wiki_index.segmenting.version_wording import settle_asides

_DEFINES = re.compile(r"\b(?:is|are|was|were) (?:an?|the|one|new)\b")
_INTRODUCED = re.compile(r"\b(?:introduced|added|appears?|appeared|new) (?:in|to|with)\b")
_NOT_IN_THE_GAME = re.compile(r"\b(?:defunct|deferred|patches|variants?)\b", re.IGNORECASE)
_HISTORY = re.compile(
    r"(?:(?:version|change) )?history|(?:previous|earlier|older|past) versions", re.IGNORECASE
)
_CARRIES_ON = re.compile(
    r"(?:this|these|it|its|they|their|also|additionally|in addition|however)\b",
    re.IGNORECASE,
)
# Just after text on a variant, these words compare it with the game.
_STILL_THE_VARIANT = re.compile(
    r"\b(?:here|now|instead of (?:its|their)|no longer|any ?more|gains?|the same\.|additional"
    r"|(?:than|as|unlike) (?:in )?vanilla)(?!\w)",
    re.IGNORECASE,
)
LIST_ENTRY = re.compile(r"[^.!?]*[^.!?:]")
# Unmarked paragraphs between two on one variant belong to it, if there are no more than this.
_LONGEST_GAP = 2


def page_scope(page: Page, opening: str) -> str:
    """Find the scope of a whole page, from its title, its first sentence and its categories."""
    if scope := heading_scope([page.title], histories=False):
        return scope
    if page.is_plain_text:  # its header says what all of it was written for
        named = (*(f"version {it}" for it in page.versions), *map(version_scope, page.categories))
        if later := next(filter(is_later, filter(None, named)), ""):
            return later
    opening, _ = settle_asides(opening)
    if _DEFINES.search(opening) and (scope := variant_scope(opening) or CURRENT):
        return scope
    if _INTRODUCED.search(opening) and (scopes := [each.scope for each in phrases(opening)]):
        return scopes[0] if all(map(is_later, scopes)) else CURRENT
    # A page of the game may be filed under variants too, and then it names the game at once.
    if not re.search(r"\bin \"?NetHack\b(?! \d)", opening):
        for category in page.categories:
            if _NOT_IN_THE_GAME.match(category):
                return category
            if variant := variant_scope(category):
                return variant
    return CURRENT


def heading_scope(headings: Sequence[str], histories: bool = True) -> str:
    """Find the scope of the innermost heading that names a game."""
    scope = _heading_scope(headings, histories)
    return CURRENT if scope in IN_THE_GAME else scope


def section_claims(
    paragraphs: Sequence[Sequence[str]], headings: Sequence[str] = (), of_page: str = CURRENT
) -> list[list[Claim]]:
    """Give the sentences of each paragraph their scopes, with plain ones added for our game."""
    default = _heading_scope(headings)
    if of_page or not (default in (*IN_THE_GAME, EARLIER) or is_later(default)):
        return [[Claim(text, of_page or default) for text in texts] for texts in paragraphs]
    claims: list[list[Claim]] = []
    for at, sentences in enumerate(paragraphs):
        opens_with = default
        if at and claims[-1]:
            first, last = claims[-1][0].scope, claims[-1][-1].scope
            if paragraphs[at - 1][-1].endswith(":") or LIST_ENTRY.fullmatch(sentences[0]):
                opens_with = last
            elif _CARRIES_ON.match(sentences[0]) or (
                is_variant(first) and _STILL_THE_VARIANT.search(" ".join(sentences))
            ):
                opens_with = first  # and not that of a remark at the paragraph's end
        claims.append(paragraph_claims(sentences, opens_with, default))
    _fill_variant_gaps(claims)
    return claims


def note_claims(sentences: Sequence[str], scope: str) -> list[Claim]:
    """Read a paragraph of a user's note, which is about our game wherever it names no other."""
    claims: list[Claim] = []
    for text in sentences:
        if not scope and (variant_scope(text) or any(phrases(text))):
            claims += paragraph_claims([text], CURRENT, CURRENT)
        else:
            goes_on = claims and opens_with_pronoun(text)
            claims.append(Claim(text, claims[-1].scope if goes_on else scope))
    return claims


def upcoming_claims(sentences: Sequence[str]) -> list[Claim]:
    """Read a note that the wiki itself marks as being about a later version."""
    scope = version_scope(" ".join(sentences)) or LATER
    scope = scope if is_later(scope) else LATER
    return paragraph_claims(sentences, scope, scope)


def cell_claim(value: str) -> Claim:
    """Read the value of an infobox's row or a table's cell, such as "15 (12 before 5.0)"."""
    claim = (paragraph_claims([value], CURRENT, CURRENT) or [Claim(value, CURRENT)])[-1]
    if claim.scope not in IN_THE_GAME:
        return Claim(value, claim.scope)
    return Claim(claim.text, CURRENT)


def table_in_the_game(table: Table) -> Table:
    """Blank the cells that speak of other games, by their own words or by their column's."""
    scopes = [heading_scope([column], histories=False) for column in table.columns]
    rows = tuple(
        (name, *(_cell(cell, scope) for cell, scope in zip(cells, scopes[1:], strict=False)))
        for name, *cells in filter(None, table.rows)
    )
    columns = (without_phrases(it).replace("()", "").strip() or it for it in table.columns)
    return Table(columns=tuple(columns), rows=rows, caption=table.caption)


def table_scope(table: Table) -> str:
    """Find the scope of a table from its caption, or from its columns if all name other games."""
    scopes = [heading_scope([column], histories=False) for column in table.columns[1:]]
    return heading_scope([table.caption]) or (scopes[0] if scopes and all(scopes) else CURRENT)


def _cell(value: str, scope: str) -> str:
    claim = cell_claim(value)
    return "" if scope or claim.scope else claim.text


def _heading_scope(headings: Sequence[str], histories: bool = True) -> str:
    # Under the heading of a variant, a version's number is the variant's.
    if variants := [scope for heading in headings if (scope := variant_scope(heading))]:
        return variants[-1]
    for heading in reversed(headings):
        labelled = re.sub(r"(?:^|(?<=\())(?=[35]\.\d\)?$)", "version ", heading)
        if (scope := version_scope(labelled)) is not None:
            return scope
        if histories and _HISTORY.fullmatch(heading):
            return EARLIER
    return CURRENT


def _fill_variant_gaps(claims: list[list[Claim]]) -> None:
    """Give a variant the unmarked paragraphs between two that name it."""
    prose = [
        at for at, each in enumerate(claims) if each and not LIST_ENTRY.fullmatch(each[0].text)
    ]
    for number, start in enumerate(prose):
        variant = claims[start][0].scope
        for end in prose[number + 1 : number + _LONGEST_GAP + 2] if is_variant(variant) else ():
            if variant.casefold() == claims[end][0].scope.casefold():
                for between in claims[start + 1 : end]:
                    between[:] = [
                        Claim(text, variant if scope in (CURRENT, SINCE_CHANGED) else scope)
                        for text, scope in between
                    ]
