"""Decide which entities each statement of a page is true of.

On a group page a fact about one species is often false of its neighbour. So a sentence belongs
to its grammatical subject, and not to every species that it mentions.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby

from wiki_index.names import name_key
from wiki_index.segmenting import grammar
from wiki_index.segmenting.name_finder import Mention, NameFinder
from wiki_index.segmenting.page_entities import ORDINARY, PageEntities
from wiki_index.segmenting.statements import Statement, is_sentence

Subjects = tuple[str, ...]

_ONE_SPECIES = re.compile(rf"(?:{ORDINARY}|(?:^|, )the )$", re.IGNORECASE)
_SAME_ONE = re.compile(r"\b(?:the|this|these) $", re.IGNORECASE)
_ADDS = re.compile(r"\b(?:adds|introduces|includes)\b")


def attribute(
    statements: Sequence[Statement], entities: PageEntities, monsters: NameFinder
) -> list[Statement]:
    """Give each statement its subjects. `monsters` finds the species of all pages."""
    tracker = _SubjectTracker(entities, monsters)
    scoped = _with_additions_scoped(statements, entities, monsters)
    return [
        statement
        for _, section in groupby(scoped, lambda statement: statement.headings)
        for statement in tracker.section(list(section))
    ]


def _with_additions_scoped(
    statements: Sequence[Statement], entities: PageEntities, monsters: NameFinder
) -> Iterator[Statement]:
    """Give a variant the later sentences that are about a kind which the page says it adds."""
    kind = re.compile(
        rf"(?:\b(?:the|an?|and)|,) ((?!the |an? |new )[\w-]+ {re.escape(entities.noun)})"
    )
    added: dict[str, str] = {}
    for statement in statements:
        text = statement.text.casefold()
        if statement.version and _ADDS.search(text):
            new = (it for it in map(name_key, kind.findall(text)) if it not in entities.spellings())
            added |= {name: statement.version for name in new if not monsters.whole(name)}
        elif added and not statement.version and statement.part == "prose":
            found = NameFinder(entities.spellings() | {it: it for it in added}).find(text)
            if found and all(it.name in added for it in found):
                statement = replace(statement, version=added[found[0].name])
        yield statement


class _SubjectTracker:
    """Reads a page in order, keeping track of who is being spoken of."""

    def __init__(self, entities: PageEntities, monsters: NameFinder) -> None:
        self.entities = entities
        self.monsters = monsters
        self.of_things = bool(entities.infoboxes or entities.members)  # no strategy page
        self.meanings = {name: (name,) for name in entities.names} | entities.subgroups()
        self.finder = NameFinder(
            {name: name for name in self.meanings} | entities.spellings(), monsters
        )

    def section(self, statements: list[Statement]) -> Iterator[Statement]:
        owner = self._owner(statements)
        previous = None
        current = introduced = owner  # the subjects of the last sentence, and of a list's lead-in
        for statement in _with_labels_joined(statements, self):
            if statement.infobox:
                yield self._about(
                    statement, self.entities.infoboxes.get(statement.infobox.name, owner)
                )
            elif statement.row and statement.row.item:
                yield replace(statement, subjects=(name_key(statement.row.name),), specific=True)
            elif statement.row:
                name = statement.row.name
                foreign = self.of_things and self.monsters.whole(name)
                yield self._about(statement, self.labelled(name) or (() if foreign else owner))
            else:
                opens = not previous or previous.block != statement.block
                is_entry = opens and bool(statement.lead_in)
                if is_entry:
                    current = introduced or owner
                elif opens and not (previous and self._continues(previous, statement.text)):
                    current = owner
                current = self._subjects(statement.text, is_entry, current, owner)
                also = self._also_named(statement, current, introduced)
                yield self._about(statement, tuple(dict.fromkeys((*current, *also))))
                previous = statement
                introduced = introduced if statement.lead_in else current

    def labelled(self, label: str) -> Subjects:
        """Find the members that a heading or a row's name stands for: `Red dragon` or `Red`."""
        if name_key(label) in self.entities.sections:
            return self.entities.sections[name_key(label)]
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
            if self.entities.members and not named and self.monsters.whole(heading):
                return ()  # a neighbour that has a page of its own
        boxes = {statement.infobox.name for statement in statements if statement.infobox}
        if headings and len(boxes) == 1:
            return self.entities.infoboxes.get(boxes.pop(), self.entities.group)
        return self.entities.group

    def _also_named(self, statement: Statement, subjects: Subjects, lead: Subjects) -> Subjects:
        """Find whom a sentence states something of, beside its first subjects."""
        text = statement.text
        found = self.finder.find(text) if self.entities.members else []
        named = grammar.subjects(text, found) + grammar.in_deadly_statement(text, found)
        species = (it.name for it in named if it.name != self.entities.topic)
        also = tuple(name for found_name in species for name in self.meanings[found_name])
        if any(it.name == self.entities.topic for it in named[1:] if it.plural):
            also += self.entities.group if self.entities.noun_is_group else (self.entities.topic,)
        # "A werejackal can summon: jackals" is about both.
        narrow = statement.lead_in and not set(lead) >= set(self.entities.group)
        return (*also, *lead) if narrow and not is_sentence(text) else also

    def _about_another_page(self, text: str) -> bool:
        """Say whether the sentence opens with a species of another page, and names none of this."""
        if not self.of_things or not is_sentence(text) or self.finder.find(text):
            return False
        found = self.monsters.find(text)
        return bool(found) and grammar.opens_with(text, found[0])

    def _continues(self, previous: Statement, text: str) -> bool:
        """Say whether a paragraph goes on about the same thing: `It bites`, `The bite is`."""
        if text.startswith("The ") and previous.part == "prose" and not previous.lead_in:
            return not self.finder.find(text) and not self.monsters.find(text)
        return previous.text.endswith(":") or grammar.refers_back(text)

    def _subjects(self, text: str, is_entry: bool, current: Subjects, owner: Subjects) -> Subjects:
        if not is_entry and self._about_another_page(text):
            return ()
        chain = grammar.first_named(text, self.finder.find(text))
        if grammar.refers_back(text) and (current or not chain):
            return current
        if not self.entities.members:
            return self.entities.names
        if not chain or not (is_sentence(text) or is_entry):
            return current or owner
        return self._named(text, chain, current or owner, owner)

    def _named(
        self, text: str, chain: Sequence[Mention], current: Subjects, owner: Subjects
    ) -> Subjects:
        first = chain[0]
        before = text[: first.start]
        if len(chain) == 1 and first.name == self.entities.topic and self.entities.noun_is_group:
            if self.entities.noun_is_species and _ONE_SPECIES.search(before):
                return (first.name,)
            if _SAME_ONE.search(before) and not first.plural:
                return current
            return owner
        named = [name for mention in chain for name in self.meanings[mention.name]]
        named = [it.name for it in self.entities.sharing_noun(text, first)] + named
        return tuple(dict.fromkeys(named))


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
