"""Find items in running text by the form of their names, even those that no page describes."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping

from wiki_index.names import ITEM_CLASSES, name_key
from wiki_index.segmenting.name_finder import Mention, NameFinder

_BOOK = "spellbook of "
# A word that can be part of a name. Any other ends it.
_WORD = (
    r"(?!(?:an?|the|and|or|but|so|if|as|at|by|for|from|in|into|of|on|onto|over|to|with|without|up"
    r"|down\w*|before|after|since|while|when|where|until|unless|because|that|which|who|this|these"
    r"|those|than|then|is|are|was|were|be|being|has|have|do|does|can|cannot|could|may|might|must"
    r"|will|would|should|it|its|they|them|their|he|him|his|her|you|your|all|any|some|each|every"
    r"|more|most|other|also|not|no|now|just|first|instead|within|against|such|like|either|one"
    r"|level \d|spells?|\w{3,}ly|\w{3,}(?<!e)ed)\b)[a-z]+\b(?![-'])"
)
_NAME = rf"{_WORD}(?: (?:of|to|from))?(?: {_WORD}){{1,2}}|{_WORD}"
_AND = r"(?:,? (?:and|or)|,) "
_OF = re.compile(rf"\b(?i:({'|'.join(ITEM_CLASSES)}|spell)s?) of (?=({_NAME}))")
_EXAMPLES = r"\b[Ss]pells,? \(?(?:like|such as) "
# One word before "spell" is more often an adjective than a name.
_TWO_WORDS = rf"{_WORD}(?: of| to)? {_WORD}"
_SPELL = re.compile(
    rf"\bthe ({_TWO_WORDS}) spell\b|{_EXAMPLES}({_TWO_WORDS})(?:{_AND}({_TWO_WORDS}))?[,.)]"
)
_BEFORE_SPELL = re.compile(rf"(?:\b[Cc]ast(?:ing)? |{_EXAMPLES}(?:[a-z ]+?{_AND})*)$")
_AFTER_SPELL = re.compile(r" spell\b")
_LISTED = re.compile(rf"{_AND}({_NAME})")


def unlisted_items(texts: Iterable[str], known: Mapping[str, str]) -> list[str]:
    """List the names such as `wand of ...` that the texts use and that are not known."""
    counts = Counter(name for text in texts for name in _item_names(text))

    def runs_on(name: str) -> bool:
        starts = (name[: space.start()] for space in re.finditer(" ", name))
        return any(
            it in known or (counts[name] == 1 and it in counts) for it in starts if " of " in it
        )

    return [name for name in counts if name not in known and not runs_on(name)]


def _item_names(text: str) -> Iterator[str]:
    for noun, name in _OF.findall(text):
        yield _BOOK + name if noun.lower() == "spell" else f"{noun.lower()} of {name}"
    yield from (_BOOK + name for names in _SPELL.findall(text) for name in names if name)


class ItemFinder:
    """Finds items by name, a spellbook by its spell, and each of `wands of cold and fire`."""

    def __init__(self, names: Mapping[str, str], items: Collection[str]) -> None:
        self._items = items
        books = {it.removeprefix(_BOOK): it for it in items if it.startswith(_BOOK)}
        self._spells = NameFinder(books)
        self._names = NameFinder({f"spell of {it}": books[it] for it in books} | dict(names))

    def find(self, text: str) -> list[Mention]:
        named = self._names.find(text)
        # The end of a longer name, such as a monster's and then "scale mail", is another item.
        ends = {it.end + 1 for it in named if text.startswith(" ", it.end)}
        found = [it for it in named if it.name in self._items and it.start not in ends]
        found += [it for first in found for it in self._sharing_noun(text, first)]
        for spell in self._spells.find(text):
            after = _AFTER_SPELL.match(text, spell.end)
            if after or _BEFORE_SPELL.search(text, 0, spell.start):
                found.append(spell._replace(end=after.end() if after else spell.end))
        kept: list[Mention] = []
        for mention in sorted(found, key=lambda it: (it.start, -it.end)):
            if not kept or kept[-1].end <= mention.start:
                kept.append(mention)
        return kept

    def _sharing_noun(self, text: str, last: Mention) -> Iterator[Mention]:
        noun = last.name.partition(" of ")[0]
        while listed := _LISTED.match(text, last.end):
            name = name_key(f"{noun} of {listed[1]}")
            if name not in self._items or _AFTER_SPELL.match(text, listed.end()):
                return
            yield (last := Mention(*listed.span(1), name, last.plural))
