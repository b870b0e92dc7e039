"""Whom each statement of a page is true of.

On a group page a fact about one species is often false of its neighbour. So a sentence belongs
to its grammatical subject, and not to every species that it mentions.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import combinations, groupby

from wiki_index.names import name_key
from wiki_index.segmenting.cast import ORDINARY, Cast
from wiki_index.segmenting.mentions import Mention, NameFinder, words
from wiki_index.segmenting.statements import MIN_SENTENCE_WORDS, Statement

Subjects = tuple[str, ...]

_COMPARED = re.compile(
    r"\b(?:unlike|like|than|as with|as|except|compared (?:to|with)|in addition to(?: the \w+)?)"
    r" (?:(?:an?|the|other|ordinary|normal|regular) )*$",
    re.IGNORECASE,
)
_JOINED = re.compile(r"(?:,|,? (?:and|or)|/) ?(?:(?:an?|the) )?", re.IGNORECASE)
_ONE_SPECIES = re.compile(rf"(?:{ORDINARY}|(?:^|, )the )$", re.IGNORECASE)
_SAME_ONE = re.compile(r"\b(?:the|this|these) $", re.IGNORECASE)
_REFERS_BACK = re.compile(
    r"(?:it(?! is \w+ (?:for|to|that)\b)|its|they|their|this|these|s?he|his|her|as with their)\b",
    re.I,
)
_OPENING_WORDS = re.compile(r"(?:(?:an?|the) )?", re.IGNORECASE)
_CLAUSES = re.compile(r"^((?:while|although|whereas) [^,;]+,|[^;(]+;) (.+)", re.IGNORECASE)
# "large and giant mimics" names two species.
_SHARED_NOUN = re.compile(r"((?:\w+, )*\w+),? (?:and|or) $")


def attribute(statements: Sequence[Statement], cast: Cast, monsters: NameFinder) -> list[Statement]:
    """Give each statement its subjects. `monsters` finds the species of all pages."""
    reader = _Reader(cast, monsters)
    return [
        statement
        for _, section in groupby(statements, lambda statement: statement.headings)
        for statement in reader.section(list(section))
    ]


class _Reader:
    """Reads a page in order, keeping track of who is being spoken of."""

    def __init__(self, cast: Cast, monsters: NameFinder) -> None:
        self.cast = cast
        self.monsters = monsters
        self.meanings = {name: (name,) for name in cast.everyone} | _subgroups(cast)
        self.finder = NameFinder({name: name for name in self.meanings} | cast.spellings())

    def section(self, statements: list[Statement]) -> Iterator[Statement]:
        owner = self._owner(statements)
        previous, current = None, owner
        for statement in _with_labels_joined(statements, self):
            if statement.infobox:
                yield self._about(statement, self.cast.owners.get(statement.infobox.name, owner))
            elif statement.row and statement.row.item:
                yield replace(statement, subjects=(name_key(statement.row.name),), specific=True)
            elif statement.row:
                yield self._about(statement, self.labelled(statement.row.name) or owner)
            else:
                if not previous or not _continues(previous, statement):
                    current = owner
                for clause in self._clauses(statement, current, owner):
                    if self._about_a_stranger(clause.text):
                        yield clause
                        continue
                    current = self._subjects(clause.text, current, owner)
                    yield self._about(clause, current)
                previous = statement

    def labelled(self, label: str) -> Subjects:
        """The members that a heading or a row's name stands for: `Red dragon`, or only `Red`."""
        if f"{name_key(label)} {self.cast.noun}" in self.cast.members:
            return (f"{name_key(label)} {self.cast.noun}",)
        named = (mention.name for mention in self.finder.find(label))
        return tuple(dict.fromkeys(name for found in named for name in self.meanings[found]))

    def _about(self, statement: Statement, subjects: Subjects) -> Statement:
        specific = not self.cast.members or not set(subjects) >= set(self.cast.group)
        return replace(statement, subjects=subjects, specific=specific)

    def _owner(self, statements: list[Statement]) -> Subjects:
        """Whom a section is about until a sentence says otherwise."""
        headings = statements[0].headings
        for heading in reversed(headings):
            named = self.labelled(heading)
            if named and (named != (self.cast.topic,) or name_key(heading) in self.cast.owners):
                return named
        boxes = {statement.infobox.name for statement in statements if statement.infobox}
        if headings and len(boxes) == 1:
            return self.cast.owners.get(boxes.pop(), self.cast.group)
        return self.cast.group

    def _clauses(self, statement: Statement, current: Subjects, owner: Subjects) -> list[Statement]:
        """Part a sentence whose two halves are about different members."""
        halves = _CLAUSES.match(statement.text) if self.cast.members else None
        if halves and min(len(words(half)) for half in halves.groups()) >= MIN_SENTENCE_WORDS:
            first = self._subjects(halves[1], current, owner)
            if self._subjects(halves[2], first, owner) not in (first, owner):
                return [replace(statement, text=half) for half in halves.groups()]
        return [statement]

    def _about_a_stranger(self, text: str) -> bool:
        """Whether the sentence opens with a species of another page, and names none of this."""
        if not self.cast.owners or len(words(text)) < MIN_SENTENCE_WORDS or self.finder.find(text):
            return False
        found = self.monsters.find(text)
        return bool(found and _OPENING_WORDS.fullmatch(text[: found[0].start]))

    def _subjects(self, text: str, current: Subjects, owner: Subjects) -> Subjects:
        if not self.cast.members:
            return self.cast.everyone
        mentions = [
            mention
            for mention in self.finder.find(text)
            if not _COMPARED.search(text[: mention.start]) and self._is_name(mention, text)
        ]
        if not mentions or _REFERS_BACK.match(text) or len(words(text)) < MIN_SENTENCE_WORDS:
            return current
        chain = mentions[:1]
        for mention in mentions[1:]:
            if _JOINED.fullmatch(text[chain[-1].end : mention.start]):
                chain.append(mention)
        first = chain[0]
        before = text[: first.start]
        if len(chain) == 1 and first.name == self.cast.topic and self.cast.noun_is_group:
            if self.cast.noun_is_species and _ONE_SPECIES.search(before):
                return (first.name,)
            if _SAME_ONE.search(before) and not first.plural:
                return current
            return owner
        named = [name for mention in chain for name in self.meanings[mention.name]]
        if shared := _SHARED_NOUN.search(before):
            noun = first.name.partition(" ")[2]
            others = (f"{word} {noun}" for word in words(shared[1]))
            named = [name for name in others if name in self.cast.members] + named
        return tuple(dict.fromkeys(named))

    def _is_name(self, mention: Mention, text: str) -> bool:
        """A capitalised name in lower case is a common noun: the `touch of death`."""
        written = text[mention.start : mention.end]
        return not (
            written.islower() and " " not in written and written.title() in self.cast.owners
        )


def _subgroups(cast: Cast) -> dict[str, Subjects]:
    """Shortened names that stand for several members: `baby dragons`, `hatchlings`."""
    found: dict[str, list[str]] = {}
    for name in cast.members:
        parts = name.split()
        for size in range(1, min(len(parts), 3)):
            for kept in combinations(parts[:-1], size - 1):
                found.setdefault(" ".join((*kept, parts[-1])), []).append(name)
    return {
        phrase: tuple(names)
        for phrase, names in found.items()
        if len(names) > 1 and phrase not in cast.spellings()
    }


def _continues(previous: Statement, statement: Statement) -> bool:
    return (
        previous.block == statement.block
        or previous.text.endswith(":")
        or bool(_REFERS_BACK.match(statement.text))
    )


def _with_labels_joined(statements: list[Statement], reader: _Reader) -> list[Statement]:
    """Make one statement of a member's label and the fragments under it, as in a glossary."""
    joined: list[Statement] = []
    separator = ""
    for statement in statements:
        name = f"{name_key(statement.text)} {reader.cast.noun}"
        if statement.part == "prose" and name in reader.cast.members:
            joined.append(replace(statement, text=f"{statement.text} {reader.cast.noun}"))
            separator = ": "
        elif separator and statement.part == "prose" and statement.text[0].islower():
            joined[-1].text += separator + statement.text
            separator = "; "
        else:
            joined.append(statement)
            separator = ""
    return joined
