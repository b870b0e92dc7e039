"""A redirect's wikitext, which is how the cache holds one from any source."""

import html
import re
from urllib.parse import unquote

from wiki_crawler.wiki import canonical, spaced

_REDIRECT = re.compile(r"\s*#redirect[\s:]*\[\[([^\]|\n]+)[\]|]", re.IGNORECASE)


def redirect_target(wikitext: str) -> tuple[str, str] | None:
    """Give the title and section that the text redirects to, if it does."""
    found = _REDIRECT.match(wikitext)
    if found is None:
        return None
    title, _, section = html.unescape(unquote(found[1])).partition("#")
    return canonical(title), spaced(section)


def redirect_to(target: str) -> str:
    return f"#REDIRECT [[{target}]]"


def in_english(redirect: str) -> str:
    """Respell a page that the wiki marks as a redirect, such as "#WEITERLEITUNG [[Newt]]"."""
    _, link, rest = redirect.partition("[[")
    return f"#REDIRECT [[{rest}" if link else redirect
