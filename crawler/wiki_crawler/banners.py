"""Which version a page was written for, by its banners and its infoboxes' references.

Each banner puts its page in a category, such as "Nethack-367 articles".
"""

import re
from collections.abc import Iterable

_VARIANTS = {
    "acehack": "AceHack",
    "dnethack": "dNetHack",
    "dynahack": "DynaHack",
    "evilhack": "EvilHack",
    "fiqhack": "FIQHack",
    "fourk": "NetHack Fourk",
    "gnollhack": "GnollHack",
    "grunthack": "GruntHack",
    "hackem": "Hack'EM",
    "nethack4": "NetHack 4",
    "notdnethack": "notdNetHack",
    "notnotdnethack": "notnotdNetHack",
    "slashem": "SLASH'EM",
    "slashthem": "SlashTHEM",
    "slex": "Slash'EM Extended",
    "splicehack": "SpliceHack",
    "sporkhack": "SporkHack",
    "unnethack": "UnNetHack",
    "xnethack": "xNetHack",
    "variant": "Variant articles",
}
VARIANT = "|".join(_VARIANTS)
BANNER = re.compile(rf"nethack-(?P<version>\d\d\d)|(?P<variant>{VARIANT})-[\w.]+", re.IGNORECASE)
_SOURCE_TREE = re.compile(r"\bNetHack[ _-](\d\.\d)(\.\d+)?", re.IGNORECASE)
_MOVED_TABLES = re.compile(r"\b(?:monsters|objects)\.h\b", re.IGNORECASE)  # in .c files until 3.7


def cited_version(reference: str) -> str:
    """Find the version of NetHack whose source code an infobox cites, or "" if it does not say."""
    if tree := _SOURCE_TREE.search(reference):
        return tree[1] + (tree[2] or ".0")
    return "3.7.0" if _MOVED_TABLES.search(reference) else ""


def category_link(banner: str) -> str:
    return f"[[Category:{banner} articles]]"


def read_banners(categories: Iterable[str]) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """Give a page's NetHack versions, and its categories with each variant's banner named."""
    versions, variants, others = set(), set(), set()
    for category in categories:
        banner = BANNER.fullmatch(category.removesuffix(" articles"))
        if banner is None:
            others.add(category)
        elif banner["version"]:
            versions.add(".".join(banner["version"]))
        else:
            variants.add(_VARIANTS[banner["variant"].lower()])
    # Beside a NetHack banner, a variant's banner dates one section and not the whole page.
    return tuple(sorted(versions)), tuple(sorted(others if versions else others | variants))
