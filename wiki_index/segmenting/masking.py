"""Hide an entity's names in its lines, so that a policy can know it only by reading."""

import re
from collections.abc import Container, Mapping, Sequence
from dataclasses import replace

from wiki_index.lines import ITEM_MASK, MONSTER_MASK
from wiki_index.names import ITEM_CLASSES
from wiki_index.segmenting.grammar import PRONOUN, STATE, outside_titles
from wiki_index.segmenting.name_finder import Mention, NameFinder
from wiki_index.segmenting.page_entities import PageEntities
from wiki_index.segmenting.rows import Row
from wiki_index.segmenting.statements import Statement

_DETERMINER = r"(?:an?|the|your|this|these)"
# Any one word may stand between an article and a name. More could be a subject and its verb.
_DESCRIBED = re.compile(
    rf"\b(?:an?|the|your) (?P<kind>(?:\w+ly |very )?(?:{STATE},? )*"
    rf"(?!(?:{_DETERMINER}|of|and|or) )[\w-]+ (?:{STATE} )*)$",
    re.IGNORECASE,
)
_AFTER_THE = re.compile(r"\b(?:the|your) [\w-]+ $", re.IGNORECASE)
_BEFORE_NAME = re.compile(
    r"(?:(?<![\w+/.-])(?P<amount>all|both|many|most|some|several|few|each|any|one|two|three|four"
    r"|five|six|seven|eight|nine|ten|another|no|every|other|multiple|\d+(?=\ \D*$))\ (?:of\ )?)?"
    rf"(?:\b{_DETERMINER}\ (?:[^\d\s]\ )?)?(?P<kind>(?:(?<![\w-]){STATE}\ )*)$",
    re.IGNORECASE,
)
_AMOUNTS = {"no": "none", "every": "each", "other": "others", "multiple": "several"}
_PART = re.compile(r" (?:monster )?((?:corpse|egg)s?|meat|flesh|class|quest|family|skill)\b")
_SENTENCE_START = re.compile(r"(?:^|[.!?][\")]* )[\"(\N{LEFT DOUBLE QUOTATION MARK}]*$")
_PRONOUNS = {"It": (0, ""), "They": (1, ""), "Its": (0, "'s"), "Their": (1, "'")}


class Masker:
    """Masks the statements of one page. Other species keep their names."""

    def __init__(
        self, entities: PageEntities, kinds: Mapping[str, str], things: NameFinder
    ) -> None:
        """`kinds` says of each entity with an infobox or a row whether it is a "monster".

        `things` finds their names.
        """
        known = {kinds[name] for name in entities.names if name in kinds}
        like_an_item = entities.infoboxes or entities.noun.partition(" of ")[0] in ITEM_CLASSES
        of_items = "monster" not in known if known else bool(like_an_item)
        self._mask = ITEM_MASK if of_items else MONSTER_MASK
        self._entities, self._groups = entities, entities.subgroups()
        self._finder = NameFinder({key: key for key in self._groups} | entities.spellings(), things)
        if entities.noun_is_group:
            self._groups[entities.topic] = entities.names

    def masked(self, statement: Statement) -> dict[str, str]:
        """Mask the statement's text for each of its subjects."""
        if statement.row and statement.row.item:
            return dict.fromkeys(statement.subjects, _masked_row(statement.row))
        found = outside_titles(statement.text, self._finder.find(statement.text))
        for last in list(found):
            if others := self._entities.sharing_noun(statement.text, last):
                found[found.index(last)] = last._replace(start=others[0].start)
                found += others
        found.sort()
        # The name on a shared infobox would give the entity away too.
        shared = dict.fromkeys(statement.subjects if statement.infobox else (), statement.subjects)
        groups = self._groups | shared
        return {
            entity: mask_names(statement.text, names_of(entity, groups, found), self._mask)
            for entity in statement.subjects
        }


def names_of(
    entity: str, groups: Mapping[str, Container[str]], found: Sequence[Mention]
) -> list[Mention]:
    """Pick an entity's own names, or else its groups'. With both masked, none could tell which."""
    own = [it for it in found if it.name == entity]
    return own or [it for it in found if entity in groups.get(it.name, ())]


def _masked_row(row: Row) -> str:
    text = replace(row, alias="").text
    names = NameFinder(dict.fromkeys(filter(None, (row.name, row.appearance)), row.name))
    return mask_names(text, names.find(text), ITEM_MASK)


def mask_names(text: str, mentions: list[Mention], mask: tuple[str, str]) -> str:
    """Put `mask` in the place of each mention and of its article, which would betray a vowel."""
    for mention in reversed(mentions):
        before, after = text[: mention.start], text[mention.end :]
        start, phrase, after = _phrase(before, after, mask, mention.plural)
        if _SENTENCE_START.search(before := before[:start]):
            phrase = phrase[0].upper() + phrase[1:]
        text = before + phrase + after
    # A pronoun for anything else comes after the sentence that it refers to.
    if not mentions and (pronoun := PRONOUN.match(text)):
        plural, ending = _PRONOUNS[pronoun[0]]
        return mask[plural].capitalize() + ending + text[pronoun.end() :]
    return text


def _phrase(before: str, after: str, mask: tuple[str, str], plural: bool) -> tuple[int, str, str]:
    """Word a name's whole noun phrase anew. Return where it starts, the words, and what follows."""
    part = _PART.match(after)
    lead = _BEFORE_NAME.search(before, max(len(before) - 80, 0))
    assert lead  # every piece of it is optional
    amount = (lead["amount"] or "").casefold()
    if lead[0] == lead["kind"] and (not plural or _AFTER_THE.search(before)):
        lead = _DESCRIBED.search(before) or lead
    kind = lead["kind"][:1].lower() + lead["kind"][1:]
    if part and lead[0] and (kind or amount):  # "a blessed corpse of this monster"
        return len(before), f"{part[1]} of {mask[0]}", after[part.end() :]
    if part:
        return lead.start(), f"{mask[0]}'s {part[1]}", after[part.end() :]
    pointer, noun = mask[plural or bool(amount)].split()
    counted = f"{_AMOUNTS.get(amount, amount)} of " if amount else ""
    return lead.start(), f"{counted}{pointer} {kind}{noun}", after
