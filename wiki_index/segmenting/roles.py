"""Keep what is said of the hero's role apart from the monster that has the same name."""

import re
from collections.abc import Collection, Iterable
from dataclasses import replace

from wiki_index.segmenting.statements import Statement

_DEFINES_A_ROLE = re.compile(
    r"^(?:The )?\w+(?: \([^()]*\))? (?:is|are) (?:one of the|an?) (?:\w+ )?roles?\b"
    r"|^\w+ start with \S+ skill\b",
    re.MULTILINE,
)
_THE_MONSTER = re.compile(r"\bplayer[ -]monsters?\b|\bas (?:an? )?(?:monster|enem|NPC)", re.I)


def is_role(texts: Iterable[str]) -> bool:
    """Say whether the sentences or paragraphs are about a role that the player can take."""
    return any(map(_DEFINES_A_ROLE.search, texts))


def without_heroes(statement: Statement, roles: Collection[str]) -> Statement:
    """Take the roles out of the subjects, unless it is an infobox or speaks of the monster."""
    texts = (statement.text, *statement.headings)
    if not roles or statement.infobox or any(map(_THE_MONSTER.search, texts)):
        return statement
    return replace(statement, subjects=tuple(it for it in statement.subjects if it not in roles))
