"""Make each explained game message a passage and an entity, and a line of the thing that causes it.

The crawler writes such an entry as one paragraph: `"You feel hot.": It was a red mold.`
"""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby

from wiki_index.lines import ITEM_MASK, MENTION, MONSTER_MASK
from wiki_index.names import name_key, tidy
from wiki_index.segmenting.corpus import Corpus
from wiki_index.segmenting.masking import mask_names
from wiki_index.segmenting.name_finder import NameFinder
from wiki_index.segmenting.passages import Passage
from wiki_index.segmenting.statements import Statement, sentences

_ENTRY = re.compile(r'"(?P<message>[A-Z<](?:.{0,200}?[.!?>"]|\w*(?: \S+){2,20}?))"(?::|$) ?(.*)')
_NEXT_MESSAGE = re.compile(r'(?<=[.!?])"?[;,]? "?(?=[A-Z<])')  # an entry may explain several
_AS_ABOVE = re.compile(r"(?:same )?as above\b", re.IGNORECASE)
# Asides other than examples, and exceptions, name no cause.
_NO_CAUSE = re.compile(r"\((?!e\.g\.|such as)[^()]*\)|\b(?:unless|not to be confused)\b[^;)]*")
_WHAT_YOU_ARE = re.compile(
    r"\b(?:as|are|were|being|into|not|no|without) (?:an?|the|any) (?:(?!by|from)[\w-]+,? )*$",
    re.IGNORECASE,
)


def message_key(text: str) -> str:
    """Normalise a message, whatever its letter case, quotation marks and closing stop."""
    text = re.sub(r"<[\w ]+>", "<blank>", text)  # the game prints no difference between two
    return name_key(re.sub('["“”]', "", tidy(text)).removesuffix("--More--").rstrip(".!? "))


def explained_messages(passage: Passage) -> list[str]:
    """List the keys of the messages that a passage is the entry for: the whole, then its parts."""
    quoted, colon, _ = passage.text.partition('": ')
    return _keys(quoted[1:]) if colon and passage.section.endswith(f'{quoted}"') else []


def _keys(message: str) -> list[str]:
    return list(dict.fromkeys(map(message_key, (message, *_NEXT_MESSAGE.split(message)))))


def with_message_entries(statements: Sequence[Statement]) -> list[Statement]:
    """Join the sentences of each entry, under its message as a heading and as a subject."""
    blocks = [list(block) for _, block in groupby(statements, lambda it: it.block)]
    entries = [_entry(block) for block in blocks]
    found: list[Statement] = []
    above = ""
    for at, (block, entry) in enumerate(zip(blocks, entries, strict=True)):
        message, meaning = entry or ("", "")
        if entry and not meaning:  # a run of wordings is explained once, at its end
            later = next((it for it in entries[at + 1 : at + 9] if not it or it[1]), None)
            meaning = later[1] if later else ""
        if not meaning:
            found += block
            continue
        if not (same := _AS_ABOVE.match(meaning)):
            above = sentences(meaning)[0].rstrip(".")
        elif above:
            meaning = above + meaning[same.end() :]
        first, keys = block[0], _keys(message)
        # The page "You feel" is not what its entries are about.
        others = (name for name in first.subjects if not keys[0].startswith(f"{name} "))
        joined = replace(
            first,
            text=f'"{message}": {meaning}',
            headings=(*first.headings, f'"{message}"'),
            subjects=tuple(dict.fromkeys([*others, *keys])),
        )
        found += [joined, *(it for it in block if it.version != first.version)]
    return found


def _entry(block: Sequence[Statement]) -> tuple[str, str] | None:
    if block[0].part != "prose" or not block[0].text.startswith('"'):
        return None
    found = _ENTRY.fullmatch(" ".join(it.text for it in block if it.version == block[0].version))
    return (found[1], found[2]) if found else None


def add_causes(corpus: Corpus) -> None:
    """Give each monster and item the messages whose explanation names it as their cause."""
    masks = dict.fromkeys(corpus.items(), ITEM_MASK) | dict.fromkeys(corpus.species, MONSTER_MASK)
    names = NameFinder(corpus.names)
    said: dict[str, str] = {}
    for passage in corpus.passages:
        if passage.version or not explained_messages(passage):
            continue
        message, _, meaning = passage.text.partition('": ')
        for sentence in sentences(meaning):
            stated, text = _NO_CAUSE.sub("", sentence), f'{message}": {sentence}'
            causes = {
                it.name
                for it in names.find(stated)
                if it.name in masks and not stated.startswith(" trap", it.end)
                if not _WHAT_YOU_ARE.search(stated[: it.start][-80:])
            }
            for cause in sorted(causes.difference(passage.entities)):
                if cause in said and sentence.startswith(
                    (f"{said[cause]},", f"{said[cause]} while")
                ):
                    continue  # the same "as above", while blind or hallucinating
                said[cause] = sentence.rstrip(".")
                own = [it for it in names.find(text) if it.name == cause]
                masked = mask_names(text, own, masks[cause])
                corpus.add_line(cause, passage.line(text, masked, MENTION))
