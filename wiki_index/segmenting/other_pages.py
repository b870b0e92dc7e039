"""Find the lines about a monster or an item that stand on pages about something else."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby

from wiki_index.lines import ITEM_MASK, MENTION, MONSTER_MASK
from wiki_index.segmenting.attribution import REFERS_BACK, first_named, opens_with
from wiki_index.segmenting.corpus import Corpus
from wiki_index.segmenting.lore import is_lore
from wiki_index.segmenting.masking import mask_names
from wiki_index.segmenting.name_finder import NameFinder
from wiki_index.segmenting.notes import NOTES
from wiki_index.segmenting.passages import Passage
from wiki_index.segmenting.statements import is_sentence, lead_ins, sentences

Found = Iterator[tuple[Passage, str, set[str]]]  # a text, with its passage and its subjects


def add_lines_from_other_pages(corpus: Corpus) -> None:
    """Give each thing the rows, sections and sentences that have it as their subject."""
    finder = _SubjectFinder(corpus)
    own_pages = defaultdict(set)
    for passage in corpus.passages:
        for entity in passage.entities:
            if entity not in finder.only_rows:
                own_pages[entity].add((passage.source, passage.title))

    current = (it for it in corpus.passages if not it.version and it.part != "infobox")
    for (_, _, section, part), group in groupby(
        current, lambda it: (it.url, it.title, it.section, it.part)
    ):
        if is_lore(headings := section.split(" > ")):
            continue
        read = finder.rows if part == "table" else finder.sentences
        for passage, text, subjects in read(list(group), headings):
            for entity in sorted(subjects):
                if (passage.source, passage.title) in own_pages[entity]:
                    continue
                names = [each for each in finder.names.find(text) if each.name == entity]
                masked = mask_names(text, names, finder.masks[entity])
                line = passage.line(text, masked, MENTION if part == "prose" else part)
                if entity not in passage.entities and line not in corpus.lines.get(entity, ()):
                    corpus.add_line(entity, line)


class _SubjectFinder:
    """Tells which monsters and items each row or sentence of a section is about."""

    def __init__(self, corpus: Corpus) -> None:
        # Every name is known, so that `elven dagger` is not taken for `dagger`.
        self.names = NameFinder(corpus.names)
        self.masks = dict.fromkeys(corpus.items(), ITEM_MASK)
        self.only_rows = {
            item for item in self.masks if all(line.part == "table" for line in corpus.lines[item])
        }
        self.masks |= dict.fromkeys(corpus.species, MONSTER_MASK)

    def rows(self, section: Sequence[Passage], headings: Sequence[str]) -> Found:
        for passage in section:
            for row in passage.text.split("\n"):
                label, colon, _ = row.partition(": ")
                yield passage, row, self._labelled(label) if colon else set()

    def sentences(self, section: Sequence[Passage], headings: Sequence[str]) -> Found:
        paragraphs = [(it, sentences(text)) for it in section for text in it.text.split("\n")]
        paragraphs = [(passage, texts) for passage, texts in paragraphs if texts]
        leads = lead_ins([texts for _, texts in paragraphs])
        headed = next(filter(None, map(self._labelled, reversed(headings))), set())
        for (passage, texts), lead_in in zip(paragraphs, leads, strict=True):
            subjects = headed
            for text in texts:
                if not REFERS_BACK.match(text):
                    subjects = headed or self._subjects(text, passage)
                if lead_in or is_sentence(text) or passage.source == NOTES.name:
                    # An item without an article has so little text that any mention is of use.
                    named = self.only_rows.intersection(it.name for it in self.names.find(text))
                    yield passage, f"{lead_in} {text}".strip(), subjects | named

    def _subjects(self, text: str, passage: Passage) -> set[str]:
        named = first_named(text, [it for it in self.names.find(text) if it.name in self.masks])
        # A page about one thing speaks of that thing, unless a sentence opens with another.
        about_a_thing = any(entity in self.masks for entity in passage.entities)
        if named and about_a_thing and not opens_with(text, named[0]):
            return set()
        return {each.name for each in named}

    def _labelled(self, label: str) -> set[str]:
        """Find the thing whose name is the whole of a heading or of a row's label."""
        name = self.names.whole(label)
        return {name} if name in self.masks else set()
