"""Cut pages into passages and lines, and add them to a corpus."""

from collections import ChainMap, defaultdict
from collections.abc import Callable, Container, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import groupby

from wiki_crawler.pages import ITEMS, MONSTERS, Entry, Page, Redirect, Source
from wiki_index.lines import Line
from wiki_index.models import Embedder
from wiki_index.names import ITEM_CLASSES, name_key, parse_name, singular
from wiki_index.segmenting import rows
from wiki_index.segmenting.attribution import attribute
from wiki_index.segmenting.context import says_something, with_context
from wiki_index.segmenting.corpus import Corpus, origin
from wiki_index.segmenting.lore import is_lore
from wiki_index.segmenting.masking import Masker
from wiki_index.segmenting.messages import add_causes, with_message_entries
from wiki_index.segmenting.name_finder import NameFinder
from wiki_index.segmenting.notes import NOTES
from wiki_index.segmenting.other_pages import add_lines_from_other_pages
from wiki_index.segmenting.page_entities import infobox_names, page_entities
from wiki_index.segmenting.passages import Passage, page_passages
from wiki_index.segmenting.roles import is_role, without_heroes
from wiki_index.segmenting.statements import Statement, statements
from wiki_index.segmenting.superseded import without_superseded

Pages = Sequence[tuple[Source, Page]]


def segment(
    files: Iterable[tuple[Source, Iterable[Entry]]], earlier: Corpus, embedder: Embedder
) -> tuple[Corpus, int]:
    """Return `earlier` with the files added, and the number of its pages that stay as they were."""
    entries = dict.fromkeys((source, entry) for source, file in files for entry in file)
    pages = [(source, entry) for source, entry in entries if isinstance(entry, Page)]
    redirects = [entry for _, entry in entries if isinstance(entry, Redirect)]
    replaced = {origin(source.name, page) for source, page in pages}
    corpus = earlier.only(lambda text: origin(text.source, text) not in replaced)
    kept = len(corpus.page_keys())
    corpus.sources = list(dict.fromkeys([*corpus.sources, *(source for source, _ in pages)]))

    titles = {name_key(page.title) for _, page in pages}
    titles |= {name_key(passage.title) for passage in corpus.passages}
    leading_to, corpus.broken_redirects = _follow(redirects, titles)
    for title in titles & corpus.names.keys():
        aliases = {name_key(each.title): corpus.names[title] for each in leading_to.get(title, ())}
        corpus.names = aliases | corpus.names
    # Documents and notes come last, so that they may use any name that the wiki has for a thing.
    pages.sort(key=lambda pair: (pair[0] == NOTES, pair[1].is_plain_text))
    _add_pages(corpus, pages, leading_to or _implied_redirects(earlier), embedder)
    add_lines_from_other_pages(corpus)
    add_causes(corpus)
    corpus.pages = len(corpus.page_keys())
    return corpus, kept


def _add_pages(
    corpus: Corpus, pages: Pages, leading_to: dict[str, list[Redirect]], embedder: Embedder
) -> None:
    cut = [statements(page, source == NOTES) for source, page in pages]
    kinds = dict.fromkeys(corpus.items(), "item") | dict.fromkeys(corpus.species, "monster")
    kinds |= _kinds(each for page in cut for each in page)
    species = [name for name, kind in kinds.items() if kind == "monster"]
    species += _names_of_monster_pages(pages, leading_to)
    monsters = NameFinder({name: name for name in species})
    things = NameFinder({name: name for name in kinds})
    aliases = dict(corpus.names)
    row_aliases: dict[str, str] = {}
    described = {name: name for name in corpus.rows_by_entity()}
    as_one_word = {name.replace(" ", ""): name for name in described}  # "bull whip", "bullwhip"

    def subject(label: str) -> str:
        return _subject(label, aliases, ChainMap(described, row_aliases, aliases, as_one_word))

    for (source, page), plain in zip(pages, cut, strict=True):
        title, redirects = page.title, leading_to.get(name_key(page.title), [])
        if terse := source == NOTES or page.is_plain_text:
            title = subject(title)
            redirects = [Redirect(title=page.title, target=title)]
            if {MONSTERS, ITEMS}.intersection(page.categories):
                kinds.setdefault(title, "monster" if MONSTERS in page.categories else "item")
        entities = page_entities(title, plain, redirects)
        attributed = attribute([*plain, *_unidentified(plain)], entities, monsters)
        for row in (each for each in attributed if terse and each.row and each.row.item):
            row.subjects = tuple(as_one_word.get(name, name) for name in row.subjects)
        if source == NOTES and entities.topic not in kinds:
            attributed = [_with_headings(each, subject, kinds) for each in attributed]
        if source != NOTES:
            attributed = list(without_superseded(attributed, page))
        masker = Masker(entities, kinds, things)
        names, own_headings = NameFinder(entities.spellings()), not page.is_plain_text
        attributed = list(with_context(with_message_entries(attributed), names, own_headings))
        heroes = entities.group if source != NOTES and is_role(it.text for it in plain) else ()
        for passage, parts in page_passages(page, source, attributed, embedder):
            chosen = [
                without_heroes(each, heroes) for each in parts if _is_line(each, source, terse)
            ]
            corpus.add(passage, (pair for it in chosen for pair in _lines(passage, it, masker)))
            described |= {name: name for name in passage.entities}
            as_one_word |= {it.replace(" ", ""): it for it in passage.entities}
        if any(kinds.get(name) == "monster" for name in entities.names):
            corpus.species += [name for name in entities.names if name not in corpus.species]
        aliases |= {name_key(page.title): entities.topic} | entities.aliases
        row_aliases |= _row_aliases(attributed)
    corpus.names = aliases | row_aliases | described


def _names_of_monster_pages(pages: Pages, leading_to: dict[str, list[Redirect]]) -> Iterator[str]:
    """Yield the titles that lead to a monster's infobox, as many a group's members have none."""
    for _, page in pages:
        if any(box.kind == "monster" for part in page.sections for box in part.infoboxes):
            yield (title := name_key(page.title))
            yield from (name_key(each.title) for each in leading_to.get(title, ()))


def _subject(label: str, aliases: dict[str, str], known: Mapping[str, str]) -> str:
    """Find the entity that a note's title or heading names. A new one is also its singular's."""
    base = parse_name(label).base or label
    keys = _, plain, single = [name_key(name) for name in (label, base, singular(base))]
    if found := next(filter(None, map(known.get, keys)), ""):
        return found
    alike = NameFinder({name: known[name] for name in known if name[:2] == plain[:2]})  # "fungi"
    return aliases.setdefault(single, alike.whole(plain) or plain)


def _with_headings(
    statement: Statement, subject: Callable[[str], str], things: Container[str]
) -> Statement:
    """Make a note's headings its subjects too: they may name an item that the wiki lacks.

    One that names a known thing is left to `add_lines_from_other_pages`.
    """
    if statement.part != "prose" or not statement.headings:
        return statement
    *outer, inner = map(subject, statement.headings)
    wider = (name for name in (*statement.subjects, *outer) if name not in ITEM_CLASSES)
    names = (name for name in dict.fromkeys([*wider, inner]) if name and name not in things)
    return replace(statement, subjects=tuple(names))


def _kinds(all_statements: Iterable[Statement]) -> dict[str, str]:
    """Find the kind of each monster and item of the game that has an infobox or a row."""
    current = [each for each in all_statements if not each.version]
    boxes = dict.fromkeys(each.infobox for each in current if each.infobox)
    kinds = {name_key(each.row.name): "item" for each in current if each.row and each.row.item}
    return kinds | {name: box.kind for box in boxes for name in infobox_names(box)}


def _follow(
    redirects: Sequence[Redirect], titles: set[str]
) -> tuple[dict[str, list[Redirect]], list[str]]:
    """Return the redirects that end at each page, and the titles of those that never end."""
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


def _implied_redirects(corpus: Corpus) -> dict[str, list[Redirect]]:
    """Recover the redirects to each page, for newer pages that come without any."""
    prose = (it for it in corpus.passages if it.part == "prose" and it.source != NOTES.name)
    titles = {entity: name_key(passage.title) for passage in prose for entity in passage.entities}
    leading_to = defaultdict(list)
    for name, entity in corpus.names.items():
        if (title := titles.get(entity, name)) != name:
            leading_to[title].append(Redirect(title=name, target=title, section=entity))
    return leading_to


def _item_rows(page: Sequence[Statement]) -> list[tuple[Statement, rows.Row]]:
    return [(each, each.row) for each in page if each.row and each.row.item and not each.version]


def _unidentified(page: Sequence[Statement]) -> Iterator[Statement]:
    for _, group in groupby(_item_rows(page), lambda pair: pair[0].block):
        (first, *_), table = zip(*group, strict=True)
        for row in rows.unidentified(table):
            yield replace(first, text=row.text, row=row, fields=row.cells)


def _row_aliases(page: Sequence[Statement]) -> dict[str, str]:
    return {
        name_key(alias): statement.subjects[0]
        for statement, row in _item_rows(page)
        for alias in (row.name, row.alias, *(() if row.shuffled else rows.appearances(row)))
        if alias
    }


def _lines(passage: Passage, statement: Statement, masker: Masker) -> Iterator[tuple[str, Line]]:
    statement = replace(statement, text=statement.context + statement.text)
    for entity, masked in masker.masked(statement).items():
        yield entity, passage.line(statement.text, masked, statement.part, statement.fields)


def _is_line(statement: Statement, source: Source, terse: bool) -> bool:
    if statement.version or (source != NOTES and is_lore(statement.headings)):
        return False
    if terse or statement.since_changed:
        return True  # however short: "Never eat."
    # An unidentified potion reads the page Potion, of which only the opening is true of them all.
    if statement.headings and any(name in ITEM_CLASSES for name in statement.subjects):
        return False
    return statement.part != "prose" or says_something(statement)
