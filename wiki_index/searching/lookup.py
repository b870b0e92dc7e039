"""Find the entity that a name, as the game shows it, stands for."""

import re
from collections.abc import Container, Iterator, Mapping

from wiki_index.names import ITEM_CLASSES, name_key, parse_name, possible_singulars, unaccented

# Decorations that only the pages can tell from a real name, each with what is left without it.
_OF_SPECIES = (
    (r"glob of (.+)", r"\1"),
    (r".+'s? (\w+)", r"\1"),  # the ghost of a dead hero
    (r"\S+ the (?:invisible )?(.+)", r"\1"),  # a shopkeeper or another hero, by name and trade
    (r"(.+?)(?:ess)? of .+", r"aligned \1"),  # a god's servant
    (r"(?:guardian )?(.+?)(?:ess)? of .+", r"\1"),
)
_OF_ITEMS = (
    (r"(.+ of )(?:un)?holy (.+)", r"\1\2"),
    (r"(tin) of .+", r"\1"),
    (r"(.+) stone", r"\1"),  # "jade stone" is listed as "jade"
    (r"(\w+)", r"\1 stone"),
    (r"(.+?)(?: stone)?", r"\1stone"),
    (r"worthless piece of (.+)", r"\1"),
    # Of an unidentified item only the class is known.
    (rf".+ ({'|'.join(ITEM_CLASSES)})", r"\1"),
    (r"(scroll) labeled .+", r"\1"),
)
_COUNT = re.compile(r"^\s*(?:\d+|some)\s+", re.IGNORECASE)


def entity_named(text: str, names: Mapping[str, str], species: Container[str]) -> str | None:
    """Look a name up in `names`, which maps every known name's key to its entity."""
    parsed = parse_name(text)
    key = name_key(parsed.base)
    exact = [key] if parsed.form else [name_key(text), key]
    # Only the pages can tell whether a name is a plural, and of what.
    plain = unaccented(name_key(parse_name(_COUNT.sub("", text)).base))
    for reading in (*exact, plain, *possible_singulars(plain)):
        if reading in names:
            return names[reading]
    if parsed.form:
        return None
    for reading in _plainer(key, _OF_SPECIES):
        if names.get(reading, "") in species:
            return names[reading]
    for reading in (*_without_colour(key, names, species), *_plainer(key, _OF_ITEMS)):
        if reading in names and names[reading] not in species:
            return names[reading]
    return None


def _plainer(key: str, decorations: tuple[tuple[str, str], ...]) -> Iterator[str]:
    for pattern, left in decorations:
        if match := re.fullmatch(pattern, key):
            yield match.expand(left)


def _without_colour(key: str, names: Mapping[str, str], species: Container[str]) -> Iterator[str]:
    """Try the row of a whole family: `gray dragon scale mail` is a `dragon scale mail`."""
    first, *rest = key.split(" ")
    if len(rest) > 1 and names.get(f"{first} {rest[0]}", "") in species:
        yield " ".join(rest)
