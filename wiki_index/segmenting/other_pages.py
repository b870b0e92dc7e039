"""Find the lines about a monster or an item that stand on pages about something else."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import count, groupby, zip_longest

from wiki_index.lines import ITEM_MASK, MENTION, MONSTER_MASK
from wiki_index.segmenting import grammar
from wiki_index.segmenting.context import says_something, with_context
from wiki_index.segmenting.corpus import Corpus
from wiki_index.segmenting.item_uses import ItemUses
from wiki_index.segmenting.lore import is_lore
from wiki_index.segmenting.masking import mask_names, names_of
from wiki_index.segmenting.name_finder import Mention, NameFinder
from wiki_index.segmenting.notes import NOTES
from wiki_index.segmenting.passages import Passage
from wiki_index.segmenting.roles import is_role, without_heroes
from wiki_index.segmenting.statements import Statement, sentences

Found = Iterator[tuple[Passage, Statement]]

_COLLECTIVE = re.compile(r" are (?:\w+ )*?(?:collectively|together) (?:\w+ )+?as \"?(\w+?)s\b")
# Who has one says nothing of what it is.
_CARRIED = re.compile(
    r"\b(?:(?:generated?|starts?|begins?|comes?)(?: \w+){0,3} with|carry|carries|receiv\w+"
    r"|guidebook)\b"
)
_NAMES_IN_A_LABEL = re.compile(r" ?[,/;] ?(?:and |or )?| and | or ")


def add_lines_from_other_pages(corpus: Corpus) -> None:
    """Give each thing the rows, sections and sentences that state something of it."""
    finder, uses = _SubjectFinder(corpus), ItemUses(corpus)
    own_pages = defaultdict(set)
    for passage in corpus.passages:
        for entity in passage.entities:
            if entity not in finder.only_rows:
                own_pages[entity].add((passage.source, passage.title))

    current = (it for it in corpus.passages if not it.version and it.part != "infobox")
    for (source, _, _, section, part), group in groupby(
        current, lambda it: (it.source, it.url, it.title, it.section, it.part)
    ):
        headings = tuple(section.split(" > "))
        # The entry for a message, whose heading is a quotation, is left to `add_causes`.
        if (source != NOTES.name and is_lore(headings)) or section.endswith('"'):
            continue
        read = finder.rows if part == "table" else finder.sentences
        for passage, statement in read(list(group), headings):
            if passage.source != NOTES.name:
                statement = without_heroes(statement, finder.roles)
            text = statement.context + statement.text
            said = dict(uses.masked(statement)) if part == "prose" else {}
            said |= {entity: finder.masked(text, entity) for entity in statement.subjects}
            for entity, masked in said.items():
                if (passage.source, passage.title) in own_pages[entity]:
                    continue
                line = passage.line(text, masked, MENTION if part == "prose" else part)
                if entity not in passage.entities and line not in corpus.lines.get(entity, ()):
                    corpus.add_line(entity, line)
    uses.add_class_lines(corpus)


class _SubjectFinder:
    """Tells which monsters and items each row or sentence of a section is about."""

    def __init__(self, corpus: Corpus) -> None:
        self.masks = dict.fromkeys(corpus.items(), ITEM_MASK)
        self.only_rows = {
            item for item in self.masks if all(line.part == "table" for line in corpus.lines[item])
        }
        self.masks |= dict.fromkeys(corpus.species, MONSTER_MASK)
        prose = [it for it in corpus.passages if it.part == "prose" and not it.version]
        self.roles = {name for it in prose if is_role([it.text]) for name in it.entities}
        self.boxed = {
            name for it in corpus.passages if it.part == "infobox" for name in it.entities
        }
        self.proper = {
            name
            for name in corpus.species
            for line in corpus.lines.get(name, ())
            if line.part == "infobox" and line.text.startswith(f"{name.title()} is ")
        }
        self.groups = dict(self._groups(prose, NameFinder(corpus.names)))
        # Every name is known, so that `elven dagger` is not taken for `dagger`.
        self.names = NameFinder({name: name for name in self.groups} | corpus.names)

    def masked(self, text: str, entity: str) -> str:
        return mask_names(text, names_of(entity, self.groups, self._find(text)), self.masks[entity])

    def rows(self, section: Sequence[Passage], headings: tuple[str, ...]) -> Found:
        for passage in section:
            for row in passage.text.split("\n"):
                label, colon, _ = row.partition(": ")
                # A row that is made a page of its own is not about the species' namesake group.
                own = passage.entities == (self.names.whole(label),)
                subjects = self._labelled(label) if colon and not own else ()
                yield passage, Statement(row, "table", headings, 0, "", subjects=subjects)

    def sentences(self, section: Sequence[Passage], headings: tuple[str, ...]) -> Found:
        found = list(self._attributed(section, headings))
        whole = with_context((statement for _, statement in found), self.names)
        for (passage, _), statement in zip(found, whole, strict=True):
            if passage.source == NOTES.name or says_something(statement):
                yield passage, statement

    def _attributed(self, section: Sequence[Passage], headings: tuple[str, ...]) -> Found:
        headed = next(filter(None, map(self._labelled, reversed(headings))), ())
        blocks = count()
        for passage in section:
            paragraphs = passage.text.split("\n")
            for text, lead_in in zip_longest(paragraphs, passage.lead_ins, fillvalue=""):
                block, topic = next(blocks), headed
                for at, sentence in enumerate(sentences(text)):
                    found = self._find(sentence)
                    named = self._named(sentence, found, passage, "" if at else lead_in)
                    subjects = (*(topic if grammar.refers_back(sentence) else headed), *named)
                    if not grammar.refers_back(sentence):
                        topic = headed or self._topic(sentence, found, passage)
                    statement = Statement(sentence, "prose", headings, block, "", lead_in=lead_in)
                    statement.subjects = tuple(dict.fromkeys(subjects))
                    yield passage, statement

    def _named(
        self, text: str, found: Sequence[Mention], passage: Passage, lead_in: str
    ) -> tuple[str, ...]:
        """Find the things that a sentence states something of."""
        named = grammar.subjects(text, found) + grammar.acted_on(text, found)
        monsters = [it for it in found if self.masks.get(it.name) != ITEM_MASK]
        named += grammar.in_deadly_statement(text, monsters)
        names = (*self._entities(named), *self._topic(text, found, passage))
        if lead_in:
            if _CARRIED.search(lead_in) and not text.endswith("."):
                return ()
            leading = grammar.subjects(lead_in, self._find(lead_in))
            return (*names, *self._entities(leading))
        return names

    def _topic(self, text: str, found: Sequence[Mention], passage: Passage) -> tuple[str, ...]:
        """Find what a sentence is mainly about, which a pronoun in the next would stand for."""
        named = grammar.first_named(text, found)
        if named and not grammar.opens_with(text, named[0]):
            # A page about one thing speaks of that thing, unless a sentence opens with another.
            about_a_thing = any(entity in self.masks for entity in passage.entities)
            if about_a_thing or _CARRIED.search(text, 0, named[0].start):
                return ()
        return self._entities(named)

    def _find(self, text: str) -> list[Mention]:
        """Find the names of monsters, items and groups. `Death` is one, and `death` is not."""
        return [
            it
            for it in grammar.outside_titles(text, self.names.find(text))
            if self._meant(it) and (text[it.start].isupper() or it.name not in self.proper)
        ]

    def _meant(self, mention: Mention) -> tuple[str, ...]:
        """List the things that a name stands for: `kobolds` are all of them, `a kobold` is one."""
        name = mention.name
        if name in self.groups and (mention.plural or name not in self.boxed):
            return self.groups[name]
        return (name,) if name in self.masks else ()

    def _entities(self, mentions: Sequence[Mention]) -> tuple[str, ...]:
        return tuple(name for mention in mentions for name in self._meant(mention))

    def _labelled(self, label: str) -> tuple[str, ...]:
        """Find the things whose names are the whole of a heading or of a row's label."""
        parts = [label] if self.names.whole(label) else _NAMES_IN_A_LABEL.split(label)
        if not all(map(self.names.whole, parts)):
            return ()
        return self._entities([it for part in parts for it in self.names.find(part)])

    def _groups(
        self, prose: Sequence[Passage], names: NameFinder
    ) -> Iterator[tuple[str, tuple[str, ...]]]:
        """Yield each word for several things: a group page's title, or one that a page defines."""
        for passage in prose:
            things = [name for name in passage.entities if name in self.masks]
            if not passage.specific and things[1:] and not self.roles.intersection(things):
                noun = passage.entities[0]
                kinds = [name for name in things if noun in name.split() or name.endswith(noun)]
                yield noun, tuple(kinds if kinds[1:] or noun in self.boxed else things)
            for text in sentences(passage.text) if _COLLECTIVE.search(passage.text) else ():
                chain = grammar.first_named(text, names.find(text))
                if chain[1:] and (word := _COLLECTIVE.match(text, chain[-1].end)):
                    yield (
                        word[1].casefold(),
                        tuple(it.name for it in chain if it.name in self.masks),
                    )
