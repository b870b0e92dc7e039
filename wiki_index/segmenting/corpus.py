"""From files of pages to all the text that an index holds: passages, lines and names."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby

from wiki_crawler.pages import Entry, Page, Redirect, Source
from wiki_index.lines import Line
from wiki_index.names import name_key
from wiki_index.segmenting import rows
from wiki_index.segmenting.cast import Cast, cast_of, infobox_names
from wiki_index.segmenting.masks import Masker
from wiki_index.segmenting.mentions import NameFinder, words
from wiki_index.segmenting.other_pages import hearsay
from wiki_index.segmenting.passages import Passage, TokenCounter, page_passages
from wiki_index.segmenting.statements import MIN_SENTENCE_WORDS, Statement, statements
from wiki_index.segmenting.subjects import attribute

_LORE = re.compile(r"origins?|etymology|encyclopa?edia( entry)?|trivia", re.IGNORECASE)


@dataclass(slots=True)
class Corpus:
    sources: list[Source]
    pages: int
    broken_redirects: list[str]  # those that go round in a loop
    species: list[str] = field(default_factory=list)  # the entities that are monsters
    passages: list[Passage] = field(default_factory=list)
    lines: dict[str, list[Line]] = field(default_factory=dict)  # by entity, in page order
    line_rows: dict[str, int] = field(default_factory=dict)  # each masked text's vector
    passage_lines: list[list[int]] = field(default_factory=list)  # the same rows, by passage
    names: dict[str, str] = field(default_factory=dict)  # every name's key, and its entity

    def add(self, passage: Passage, lines: Iterable[tuple[str, Line]]) -> None:
        """Add a passage, and its lines under their entities."""
        self.passages.append(passage)
        self.passage_lines.append(sorted({self.add_line(*each) for each in lines}))

    def add_line(self, entity: str, line: Line) -> int:
        self.lines.setdefault(entity, []).append(line)
        return self.line_rows.setdefault(line.masked, len(self.line_rows))


def gather(
    files: Iterable[tuple[Source, Iterable[Entry]]], count: TokenCounter, window: int
) -> Corpus:
    """`count` and `window` are the embedder's: no passage will be too long for it."""
    entries = dict.fromkeys((source, entry) for source, file in files for entry in file)
    pages = [(source, entry) for source, entry in entries if isinstance(entry, Page)]
    redirects = [entry for _, entry in entries if isinstance(entry, Redirect)]
    leading_to, loops = _followed(redirects, {name_key(page.title) for _, page in pages})

    cut = [statements(page) for _, page in pages]
    kinds = _catalogue(each for page in cut for each in page)
    monsters = NameFinder({name: name for name, kind in kinds.items() if kind == "monster"})
    sources = list(dict.fromkeys(source for source, _ in pages))
    corpus = Corpus(sources, len(pages), loops)
    aliases: dict[str, str] = {}
    row_aliases: dict[str, str] = {}
    sentences: list[Line] = []
    for (source, page), plain in zip(pages, cut, strict=True):
        cast = cast_of(page, plain, leading_to[name_key(page.title)])
        attributed = attribute([*plain, *_unidentified(plain)], cast, monsters)
        masker = Masker(cast, kinds)
        for passage, parts in page_passages(page, source, attributed, count, window):
            chosen = [each for each in parts if _is_line(each, cast, kinds)]
            corpus.add(passage, _lines(passage, chosen, masker))
            sentences += [_line(passage, each, each.text) for each in filter(_is_sentence, parts)]
        if any(kinds.get(name) == "monster" for name in cast.everyone):
            corpus.species += cast.everyone
        aliases |= {name_key(page.title): cast.topic} | cast.aliases
        row_aliases |= _row_aliases(attributed)
    described = {name: name for passage in corpus.passages for name in passage.entities}
    corpus.names = aliases | row_aliases | described
    rows_alone = [
        entity
        for entity, lines in corpus.lines.items()
        if kinds.get(entity) == "item" and all(line.part == "table" for line in lines)
    ]
    for entity, line in hearsay(sentences, corpus.names, rows_alone):
        corpus.add_line(entity, line)
    return corpus


def _catalogue(all_statements: Iterable[Statement]) -> dict[str, str]:
    """The kind of each monster and item of the game that has an infobox or a row."""
    current = [each for each in all_statements if not each.scope]
    boxes = dict.fromkeys(each.infobox for each in current if each.infobox)
    kinds = {name_key(each.row.name): "item" for each in current if each.row and each.row.item}
    return kinds | {name: box.kind for box in boxes for name in infobox_names(box)}


def _followed(
    redirects: Sequence[Redirect], titles: set[str]
) -> tuple[dict[str, list[Redirect]], list[str]]:
    """The redirects that end at each page, and the titles of those that never end."""
    by_title = {name_key(redirect.title): redirect for redirect in redirects}
    leading_to: dict[str, list[Redirect]] = defaultdict(list)
    loops = []
    for redirect in redirects:
        target, section, seen = name_key(redirect.target), redirect.section, set()
        while target not in titles and target in by_title and target not in seen:
            seen.add(target)
            section = section or by_title[target].section
            target = name_key(by_title[target].target)
        if target in seen:
            loops.append(redirect.title)
        else:
            leading_to[target].append(redirect.model_copy(update={"section": section}))
    return leading_to, loops


def _unidentified(page: Sequence[Statement]) -> Iterator[Statement]:
    item_rows = (each for each in page if each.row and each.row.item and not each.scope)
    for _, group in groupby(item_rows, lambda statement: statement.block):
        table = list(group)
        for row in rows.unidentified([each.row for each in table if each.row]):
            yield replace(table[0], text=row.text, row=row, fields=row.cells)


def _row_aliases(page: Sequence[Statement]) -> dict[str, str]:
    return {
        name_key(alias): name_key(row.name)
        for row in (each.row for each in page if each.row and each.row.item and not each.scope)
        for alias in (row.alias, *(() if row.shuffled else rows.appearances(row)))
        if alias
    }


def _lines(
    passage: Passage, parts: Sequence[Statement], masker: Masker
) -> Iterator[tuple[str, Line]]:
    for statement in parts:
        for entity, masked in masker.masked(statement).items():
            yield entity, _line(passage, statement, masked)


def _line(passage: Passage, statement: Statement, masked: str) -> Line:
    place = passage.title, passage.section, passage.url, passage.source, passage.licence
    return Line(statement.text, masked, *place, statement.part, fields=statement.fields)


def _of_the_game(statement: Statement) -> bool:
    return not (statement.scope or any(map(_LORE.fullmatch, statement.headings)))


def _is_sentence(statement: Statement) -> bool:
    whole = statement.part == "prose" and len(words(statement.text)) >= MIN_SENTENCE_WORDS
    return whole and _of_the_game(statement)


def _is_line(statement: Statement, cast: Cast, kinds: Mapping[str, str]) -> bool:
    if not (_is_sentence if statement.part == "prose" else _of_the_game)(statement):
        return False
    # Of a page that is about no monster or item, such as a strategy guide, the opening is enough.
    about_others = statement.specific and cast.topic not in statement.subjects
    return bool(cast.owners) or cast.topic in kinds or about_others or not statement.headings
