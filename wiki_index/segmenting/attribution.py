"""Decide which entities each statement of a page is true of.

On a group page a fact about one species is often false of its neighbour. So a sentence belongs
to its grammatical subject, and not to every species that it mentions.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import combinations, groupby

from wiki_index.names import name_key
from wiki_index.segmenting.name_finder import Mention, NameFinder, words
from wiki_index.segmenting.page_entities import ORDINARY, PageEntities
from wiki_index.segmenting.statements import Statement, is_sentence

Subjects = tuple[str, ...]

_COMPARED = re.compile(
    r"\b(?:unlike|like|than|as with|as|except|compared (?:to|with)|in addition to(?: the \w+)?)"
    r" (?:(?:an?|the|other|ordinary|normal|regular) )*$",
    re.IGNORECASE,
)
_JOINED = re.compile(r"(?:,|,? (?:and|or)|/) ?(?:(?:an?|the) )?", re.IGNORECASE)
_ONE_SPECIES = re.compile(rf"(?:{ORDINARY}|(?:^|, )the )$", re.IGNORECASE)
_SAME_ONE = re.compile(r"\b(?:the|this|these) $", re.IGNORECASE)
REFERS_BACK = re.compile(
    r"(?:it(?! is \w+ (?:for|to|that)\b)|its|they|their|this|these|s?he|his|her|as with their)\b",
    re.I,
)
_OPENING_WORDS = re.compile(r"(?:(?:an?|the) )?", re.IGNORECASE)
_CLAUSES = re.compile(r"^((?:while|although|whereas) [^,;]+,|[^;(]+;) (.+)", re.IGNORECASE)
# "large and giant mimics" names two species.
_SHARED_NOUN = re.compile(r"((?:\w+, )*\w+),? (?:and|or) $")


def attribute(
    statements: Sequence[Statement], entities: PageEntities, monsters: NameFinder
) -> list[Statement]:
    """Give each statement its subjects. `monsters` finds the species of all pages."""
    tracker = _SubjectTracker(entities, monsters)
    return [
        statement
        for _, section in groupby(statements, lambda statement: statement.headings)
        for statement in tracker.section(list(section))
    ]


def first_named(text: str, mentions: Sequence[Mention]) -> list[Mention]:
    """Pick the first name outside a comparison, and those that are listed along with it."""
    mentions = [each for each in mentions if not _COMPARED.search(text[: each.start])]
    chain = mentions[:1]
    for mention in mentions[1:]:
        if _JOINED.fullmatch(text[chain[-1].end : mention.start]):
            chain.append(mention)
    return chain


def opens_with(text: str, mention: Mention) -> bool:
    return bool(_OPENING_WORDS.fullmatch(text[: mention.start]))


class _SubjectTracker:
    """Reads a page in order, keeping track of who is being spoken of."""

    def __init__(self, entities: PageEntities, monsters: NameFinder) -> None:
        self.entities = entities
        self.monsters = monsters
        self.meanings = {name: (name,) for name in entities.names} | _subgroups(entities)
        self.finder = NameFinder({name: name for name in self.meanings} | entities.spellings())

    def section(self, statements: list[Statement]) -> Iterator[Statement]:
        owner = self._owner(statements)
        previous, current = None, owner
        for statement in _with_labels_joined(statements, self):
            if statement.infobox:
                yield self._about(
                    statement, self.entities.infoboxes.get(statement.infobox.name, owner)
                )
            elif statement.row and statement.row.item:
                yield replace(statement, subjects=(name_key(statement.row.name),), specific=True)
            elif statement.row:
                yield self._about(statement, self.labelled(statement.row.name) or owner)
            else:
                if not previous or not _continues(previous, statement):
                    current = owner
                for clause in self._clauses(statement, current, owner):
                    if self._about_another_page(clause.text):
                        yield clause
                        continue
                    current = self._subjects(clause.text, current, owner)
                    yield self._about(clause, current)
                previous = statement

    def labelled(self, label: str) -> Subjects:
        """Find the members that a heading or a row's name stands for: `Red dragon` or `Red`."""
        if f"{name_key(label)} {self.entities.noun}" in self.entities.members:
            return (f"{name_key(label)} {self.entities.noun}",)
        named = (mention.name for mention in self.finder.find(label))
        return tuple(dict.fromkeys(name for found in named for name in self.meanings[found]))

    def _about(self, statement: Statement, subjects: Subjects) -> Statement:
        specific = not self.entities.members or not set(subjects) >= set(self.entities.group)
        return replace(statement, subjects=subjects, specific=specific)

    def _owner(self, statements: list[Statement]) -> Subjects:
        """Find what a section is about until a sentence says otherwise."""
        headings = statements[0].headings
        for heading in reversed(headings):
            named = self.labelled(heading)
            if named and (
                named != (self.entities.topic,) or name_key(heading) in self.entities.infoboxes
            ):
                return named
        boxes = {statement.infobox.name for statement in statements if statement.infobox}
        if headings and len(boxes) == 1:
            return self.entities.infoboxes.get(boxes.pop(), self.entities.group)
        return self.entities.group

    def _clauses(self, statement: Statement, current: Subjects, owner: Subjects) -> list[Statement]:
        """Split a sentence whose two halves are about different members."""
        halves = _CLAUSES.match(statement.text) if self.entities.members else None
        if halves and all(map(is_sentence, halves.groups())):
            first = self._subjects(halves[1], current, owner)
            if self._subjects(halves[2], first, owner) not in (first, owner):
                return [replace(statement, text=half) for half in halves.groups()]
        return [statement]

    def _about_another_page(self, text: str) -> bool:
        """Say whether the sentence opens with a species of another page, and names none of this."""
        if not self.entities.infoboxes or not is_sentence(text) or self.finder.find(text):
            return False
        found = self.monsters.find(text)
        return bool(found) and opens_with(text, found[0])

    def _subjects(self, text: str, current: Subjects, owner: Subjects) -> Subjects:
        if not self.entities.members:
            return self.entities.names
        chain = first_named(text, self.finder.find(text))
        if not chain or REFERS_BACK.match(text) or not is_sentence(text):
            return current
        first = chain[0]
        before = text[: first.start]
        if len(chain) == 1 and first.name == self.entities.topic and self.entities.noun_is_group:
            if self.entities.noun_is_species and _ONE_SPECIES.search(before):
                return (first.name,)
            if _SAME_ONE.search(before) and not first.plural:
                return current
            return owner
        named = [name for mention in chain for name in self.meanings[mention.name]]
        if shared := _SHARED_NOUN.search(before):
            noun = first.name.partition(" ")[2]
            others = (f"{word} {noun}" for word in words(shared[1]))
            named = [name for name in others if name in self.entities.members] + named
        return tuple(dict.fromkeys(named))


def _subgroups(entities: PageEntities) -> dict[str, Subjects]:
    """Find shortened names that stand for several members: `baby dragons`, `hatchlings`."""
    found: dict[str, list[str]] = {}
    for name in entities.members:
        parts = name.split()
        for size in range(1, min(len(parts), 3)):
            for kept in combinations(parts[:-1], size - 1):
                found.setdefault(" ".join((*kept, parts[-1])), []).append(name)
    return {
        phrase: tuple(names)
        for phrase, names in found.items()
        if len(names) > 1 and phrase not in entities.spellings()
    }


def _continues(previous: Statement, statement: Statement) -> bool:
    return (
        previous.block == statement.block
        or previous.text.endswith(":")
        or bool(REFERS_BACK.match(statement.text))
    )


def _with_labels_joined(statements: list[Statement], tracker: _SubjectTracker) -> list[Statement]:
    """Make one statement of a member's label and the fragments under it, as in a glossary."""
    joined: list[Statement] = []
    separator = ""
    for statement in statements:
        name = f"{name_key(statement.text)} {tracker.entities.noun}"
        if statement.part == "prose" and name in tracker.entities.members:
            joined.append(replace(statement, text=f"{statement.text} {tracker.entities.noun}"))
            separator = ": "
        elif separator and statement.part == "prose" and statement.text[0].islower():
            joined[-1].text += separator + statement.text
            separator = "; "
        else:
            joined.append(statement)
            separator = ""
    return joined
