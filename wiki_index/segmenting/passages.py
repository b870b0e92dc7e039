"""Pack statements that have the same subjects into passages that fit the embedder's window."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby

from rag_base.paths import without_folders
from wiki_crawler.pages import Page, Source
from wiki_index.lines import NOTES_CREDIT, Fields, Line
from wiki_index.models import Embedder
from wiki_index.segmenting.statements import Statement

TokenCounter = Callable[[Sequence[str]], list[int]]

PASSAGE_TOKENS = 200  # at most; an embedder with a smaller window gets less
_ENOUGH_TOKENS = 60  # a passage this long ends with its paragraph
_MAX_NAMES_IN_HEADING = 3


@dataclass(frozen=True, slots=True)
class Passage:
    """A piece of a page for people and chains, with all that is needed to credit it."""

    title: str
    section: str
    text: str
    url: str
    source: str
    licence: str
    revision: int | None
    part: str  # "infobox", "prose" or "table"
    entities: tuple[str, ...]  # those that it is true of
    specific: bool  # false if it is said of a whole group
    version: str  # the variant or other version that it speaks of; "" for the game being played
    banners: tuple[str, ...] = ()  # the versions that the page says it was written for
    score: float = 0.0
    lead_ins: tuple[str, ...] = ()  # for each paragraph, if any is an entry of a list

    def __post_init__(self) -> None:
        object.__setattr__(self, "url", without_folders(self.url))

    def line(self, text: str, masked: str, part: str, fields: Fields = ()) -> Line:
        """Make a line that is credited as this passage is."""
        place = self.title, self.section, self.url, self.source, self.licence
        return Line(text, masked, *place, part, fields=fields)

    @property
    def is_set_aside(self) -> bool:
        """Whether search leaves it out by default: text on other versions, unless it is a note."""
        return bool(self.version) and (self.source, self.licence) != NOTES_CREDIT

    @property
    def indexed_text(self) -> str:
        """The text as it is searched: with what it is about, which a sentence seldom repeats."""
        named = self.specific and len(self.entities) <= _MAX_NAMES_IN_HEADING
        others = [name for name in self.entities if named and name not in self.title.casefold()]
        heading = ", ".join(filter(None, (self.title, *others, self.section)))
        return f"{heading}: {self.text}"


def page_passages(
    page: Page, source: Source, statements: Sequence[Statement], embedder: Embedder
) -> Iterator[tuple[Passage, list[Statement]]]:
    """Yield each passage, with the statements that begin in it."""
    count, window = embedder.count_tokens, embedder.window
    runs = [list(run) for _, run in groupby(statements, _run_key)]
    blanks = [_blank_passage(page, source, run[0]) for run in runs]
    sizes = iter(count([each.text for each in statements]))
    headings = count([blank.indexed_text for blank in blanks])
    for run, blank, heading in zip(runs, blanks, headings, strict=True):
        room = max(min(PASSAGE_TOKENS, window - heading), window // 4)
        for text, parts in _packed([(each, next(sizes)) for each in run], room, count):
            leads = tuple({each.block: each.lead_in for each in parts}.values())
            yield replace(blank, text=text, lead_ins=leads if any(leads) else ()), parts


def _run_key(statement: Statement) -> tuple[object, ...]:
    box = statement.block if statement.infobox else None
    return statement.headings, statement.part, statement.version, statement.subjects, box


def _blank_passage(page: Page, source: Source, statement: Statement) -> Passage:
    return Passage(
        title=page.title,
        section=" > ".join(statement.headings),
        text="",
        url=page.url,
        source=source.name,
        licence=source.licence,
        revision=page.revision,
        part=statement.part,
        entities=statement.subjects,
        specific=statement.specific,
        version=statement.version,
        banners=page.versions,
    )


def _packed(
    run: list[tuple[Statement, int]], room: int, count: TokenCounter
) -> Iterator[tuple[str, list[Statement]]]:
    parts: list[Statement] = []
    used = 0
    for statement, size in run:
        new_block = bool(parts) and statement.block != parts[-1].block
        if parts and (used + size > room or (new_block and used >= _ENOUGH_TOKENS)):
            yield _joined(parts), parts
            parts, used = [], 0
        if size > room:
            for at, piece in enumerate(_split(statement.text, room, count)):
                yield piece, [] if at else [statement]
        else:
            parts.append(statement)
            used += size
    if parts:
        yield _joined(parts), parts


def _joined(parts: Sequence[Statement]) -> str:
    separator = " " if parts[0].part == "prose" else "\n"
    blocks = groupby(parts, lambda statement: statement.block)
    return "\n".join(separator.join(each.text for each in block) for _, block in blocks)


def _split(text: str, room: int, count: TokenCounter) -> list[str]:
    # Imported late: it loads torch, which reading an index does not need.
    from langchain_text_splitters import RecursiveCharacterTextSplitter

    return RecursiveCharacterTextSplitter(
        ["; ", " ", ""],
        keep_separator="end",
        chunk_size=room,
        chunk_overlap=0,
        length_function=lambda piece: count([piece])[0],
    ).split_text(text)
