"""Find the entities that a page describes, and the other names that lead to them.

A redirect is either another name for the page's topic (`Gnome lord` to `Gnome leader`) or a
member of its group (`Horse` to `Pony`). Only the page's own wording tells which.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import combinations, pairwise

from wiki_crawler.pages import Infobox, Redirect
from wiki_index.names import name_key
from wiki_index.segmenting.name_finder import Mention, NameFinder, words
from wiki_index.segmenting.statements import Statement

_QUALIFIER = re.compile(r" \([^()]*\)$")
_A_CLASS = re.compile(
    r"\b(?:are|is) an? (?:\w+ )?(?:class|group|family)\b|\bare part of the class\b"
    r"|\bclass (?:comprises|consists|is)\b|(?:^|\bthe |\bonly )members of the\b",
    re.IGNORECASE,
)
_GROWS = re.compile(r"\bgrows? up\b")
_NAMING = re.compile(
    r"\b(?:known as|called|(?:re|nick)?named|referred to|formerly|abbreviated|gendered"
    r"|appears? as|appearance|unidentified|(?:fe)?male)\b",
    re.IGNORECASE,
)
_TYPES = re.compile(r"\b(?:types|kinds|varieties|species|colou?rs)\b(.*)")
_SHARED_NOUN = re.compile(r"((?:\w+, )*\w+),? (?:and|or) $")
ORDINARY = r"\b(?:ordinary|normal|plain|regular|standard) "


@dataclass(slots=True)
class PageEntities:
    topic: str  # the key of the entity that the title names
    noun: str  # the title without its qualifier: "gnome", of "Gnome (monster class)"
    members: list[str] = field(default_factory=list)  # the other entities
    aliases: dict[str, str] = field(default_factory=dict)
    infoboxes: dict[str, tuple[str, ...]] = field(default_factory=dict)  # whom each describes
    sections: dict[str, tuple[str, ...]] = field(default_factory=dict)  # whom a heading is for
    noun_is_group: bool = False  # "molds" means every member
    noun_is_species: bool = False  # "the lich" means one of them, though "liches" may mean all

    @property
    def names(self) -> tuple[str, ...]:
        return (self.topic, *self.members)

    @property
    def group(self) -> tuple[str, ...]:
        """The entities that the bare noun means: all, or those that share the noun's infobox."""
        sharing = [
            names for names in self.infoboxes.values() if names[0] == self.noun and names[1:]
        ]
        return sharing[0] if sharing and self.noun_is_group else self.names

    def spellings(self) -> dict[str, str]:
        """Map each name that the page may use to its entity."""
        return {**self.aliases, self.noun: self.topic, **{name: name for name in self.members}}

    def subgroups(self) -> dict[str, tuple[str, ...]]:
        """Find shortened names that stand for several members: `baby dragons`, `hatchlings`."""
        found: dict[str, list[str]] = {}
        for name in self.members:
            parts = name.split()
            for size in range(1, min(len(parts), 3)):
                for kept in combinations(parts[:-1], size - 1):
                    found.setdefault(" ".join((*kept, parts[-1])), []).append(name)
        taken = self.spellings()
        return {key: tuple(names) for key, names in found.items() if names[1:] and key not in taken}

    def sharing_noun(self, text: str, last: Mention) -> list[Mention]:
        """Find the members that leave their noun to a later one: `large and giant mimics`."""
        listed = _SHARED_NOUN.search(text[: last.start])
        noun = last.name.partition(" ")[2]
        named = [
            (word.start(), f"{word[0].casefold()} {noun}")
            for word in (re.compile(r"\w+").finditer(text, *listed.span(1)) if listed else ())
        ]
        named = [(start, name) for start, name in named if name in self.members]
        return [last._replace(start=named[0][0], name=name) for _, name in named]


def infobox_names(box: Infobox) -> list[str]:
    """Split a name such as `succubus / incubus`, and drop a qualifier: `wererat (human)`."""
    names = [name_key(_QUALIFIER.sub("", name.strip())) for name in box.name.split("/")]
    return list(filter(None, names))


def page_entities(
    title: str, statements: Sequence[Statement], redirects: Sequence[Redirect]
) -> PageEntities:
    noun = name_key(_QUALIFIER.sub("", title))
    prose = [each.text for each in statements if each.part == "prose" and not each.version]
    boxes = list({each.infobox: None for each in statements if each.infobox and not each.version})
    boxed = {box.name: tuple(infobox_names(box)) or (noun,) for box in boxes}
    if len(boxes) == 1 and boxes[0].kind != "monster":
        boxed = {boxes[0].name: (noun,)}  # whatever it is called: a wand's says only "digging"
    with_box = list(dict.fromkeys(name for names in boxed.values() for name in names))

    entities = PageEntities(noun if noun in with_box else name_key(title), noun, infoboxes=boxed)
    entities.members = [name for name in with_box if name != entities.topic]
    is_class = bool(prose and _A_CLASS.search(prose[0])) or title.endswith("class)")
    _place_redirects(entities, redirects, statements, prose, is_class or bool(entities.members))

    kinds_of_noun = any(name.endswith(" " + noun) for name in entities.members)
    if noun in with_box:
        shares_box = any(noun in names and len(names) > 1 for names in boxed.values())
        entities.noun_is_group = is_class or kinds_of_noun or shares_box
        entities.noun_is_species = not shares_box and _is_own_species(noun, entities, prose)
    else:
        entities.noun_is_group = True
        entities.noun_is_species = kinds_of_noun and not is_class
    for box_name, names in boxed.items():
        # The infobox "dragon" is that of each colour of dragon. The infobox "lich" is not shared.
        if len(names) == 1 and not _is_own_species(names[0], entities, prose):
            kinds = (name for name in entities.members if name.partition(" ")[2] == names[0])
            boxed[box_name] = (*names, *(name for name in kinds if name not in with_box))
    return entities


def _place_redirects(
    entities: PageEntities,
    redirects: Sequence[Redirect],
    statements: Sequence[Statement],
    prose: Sequence[str],
    is_group: bool,
) -> None:
    sections = {name_key(each.title): name_key(each.section) for each in redirects}
    headings = {name_key(heading) for each in statements for heading in each.headings}
    known = NameFinder({name: name for name in (*sections, *entities.names, entities.noun)})
    mentioned = [({found.name for found in known.find(text)}, text) for text in prose]

    undecided = []
    for name, section in sections.items():
        if name in entities.names:
            continue
        if section in headings and (
            (is_group and name == section) or _is_kind_of(name, entities.noun, section)
        ):
            entities.members.append(name)
            entities.sections[section] = (*entities.sections.get(section, ()), name)
        else:
            undecided.append(name)
    if entities.sections:  # a neighbour's section may have no redirect of its own
        outline = dict.fromkeys(name_key(it) for each in statements for it in each.headings)
        entities.members += [
            heading
            for heading in outline
            if _is_kind_of(heading, entities.noun, heading) and heading not in entities.members
        ]
    is_group = is_group or bool(entities.members)
    if entities.infoboxes:
        entities.members += _listed_kinds(undecided, entities.noun, prose)
    # Shorter names first, so that a plural finds its singular already placed.
    for name in sorted((it for it in undecided if it not in entities.members), key=len):
        same = NameFinder(entities.spellings()).whole(name)
        with_topic = [text for names, text in mentioned if {name, entities.noun} <= names]
        if same and name != entities.noun:
            entities.aliases[name] = same
        elif sections[name] in entities.members:
            entities.aliases[name] = sections[name]
        elif is_group or (
            entities.infoboxes and _contrasted(name, entities.noun, with_topic, known)
        ):
            entities.members.append(name)
        else:
            entities.aliases[name] = entities.topic


def _is_kind_of(name: str, noun: str, heading: str) -> bool:
    """Say whether a name is the noun with one more word, which the heading has: `blue jelly`."""
    word, _, rest = name.partition(" ")
    return rest == noun and word in words(heading)


def _listed_kinds(names: Sequence[str], noun: str, prose: Sequence[str]) -> list[str]:
    """Pick the names whose first words the page lists: `three types of slug: red, blue and tan`."""
    kinds = {name.partition(" ")[0]: name for name in names if name.partition(" ")[2] == noun}
    lists = (set(words(it[1])) for text in prose if (it := _TYPES.search(text)))
    listed = next((each for each in lists if len(each & kinds.keys()) > 1), set())
    return [name for word, name in kinds.items() if word in listed]


def _contrasted(name: str, noun: str, sentences: Sequence[str], finder: NameFinder) -> bool:
    """Say whether the sentences that have both names treat them as two different things."""
    return not any(map(_NAMING.search, sentences)) and any(
        _GROWS.search(text) or (noun, name) in _listed_together(text, finder) for text in sentences
    )


def _is_own_species(name: str, entities: PageEntities, prose: Sequence[str]) -> bool:
    """Say whether a name within longer ones is also a species: `the lich and the demilich`."""
    if not entities.members:
        return False
    finder = NameFinder({other: other for other in (*entities.members, name)})
    return any(
        re.search(ORDINARY + re.escape(name), text, re.IGNORECASE)
        or any(first == name != second for first, second in _listed_together(text, finder))
        for text in prose
    )


def _listed_together(text: str, finder: NameFinder) -> list[tuple[str, str]]:
    return [
        (first.name, second.name)
        for first, second in pairwise(finder.find(text))
        if text[first.end : second.start].strip(", ") in ("and", "and the")
    ]
