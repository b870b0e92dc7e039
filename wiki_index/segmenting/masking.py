"""Hide an entity's names in its lines, so that a policy can know it only by reading."""

import re
from collections.abc import Mapping
from dataclasses import replace

from wiki_index.lines import ITEM_MASK, MONSTER_MASK
from wiki_index.segmenting.name_finder import Mention, NameFinder
from wiki_index.segmenting.page_entities import PageEntities
from wiki_index.segmenting.rows import Row
from wiki_index.segmenting.statements import Statement

_ARTICLE = re.compile(r"\b(?:an?|the) $", re.IGNORECASE)
_ARTICLE_AND_ADJECTIVE = re.compile(r"\b(?:an?|the) (?!(?:an?|the|of) )\w+ $", re.IGNORECASE)
_REMAINS = re.compile(r" (?:corpse|egg|meat|flesh)")


class Masker:
    """Masks the statements of one page. Other species keep their names."""

    def __init__(self, entities: PageEntities, kinds: Mapping[str, str]) -> None:
        """`kinds` says of each entity with an infobox or a row whether it is a "monster"."""
        known = {kinds[name] for name in entities.names if name in kinds}
        of_items = "monster" not in known if known else bool(entities.infoboxes)
        self._mask = ITEM_MASK if of_items else MONSTER_MASK
        self._finder = NameFinder(entities.spellings())
        self._group = {entities.topic} if entities.noun_is_group else set()

    def masked(self, statement: Statement) -> dict[str, str]:
        """Mask the statement's text for each of its subjects."""
        if statement.row and statement.row.item:
            return dict.fromkeys(statement.subjects, _masked_row(statement.row))
        found = self._finder.find(statement.text)
        # The group's noun, or the name on a shared infobox, would give the entity away too.
        shared = self._group.union(statement.subjects if statement.infobox else ())
        return {
            entity: mask_names(
                statement.text,
                [each for each in found if each.name == entity or each.name in shared],
                self._mask,
            )
            for entity in statement.subjects
        }


def _masked_row(row: Row) -> str:
    text = replace(row, alias="").text
    names = NameFinder(dict.fromkeys(filter(None, (row.name, row.appearance)), row.name))
    return mask_names(text, names.find(text), ITEM_MASK)


def mask_names(text: str, mentions: list[Mention], mask: tuple[str, str]) -> str:
    """Put `mask` in the place of each mention and of its article, which would betray a vowel."""
    for mention in reversed(mentions):
        before, after = text[: mention.start], text[mention.end :]
        phrase = mask[mention.plural]
        if _ARTICLE_AND_ADJECTIVE.search(before):
            phrase = phrase.partition(" ")[2]
        elif _REMAINS.match(after):
            phrase = mask[0] + "'s"
        before = _ARTICLE.sub("", before)
        text = before + (phrase if before else phrase.capitalize()) + after
    return text
