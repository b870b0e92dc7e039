"""Read a page from its wikitext."""

from collections import Counter

from wiki_crawler.errors import BadPage
from wiki_crawler.limits import MAX_WIKITEXT, TOO_MUCH_WIKITEXT
from wiki_crawler.pages import Page
from wiki_crawler.rendered.sections import read_article
from wiki_crawler.rendered.soup import parse_html
from wiki_crawler.wikitext.blocks import render_blocks
from wiki_crawler.wikitext.expand import Definitions, Expansion
from wiki_crawler.wikitext.inline import render_inline


def read_wikitext(
    title: str,
    wikitext: str,
    url: str = "",
    revision: int | None = None,
    definitions: Definitions = lambda title: None,
) -> tuple[Page, Counter[str]]:
    """Give the page, and the uses of each template that was not understood."""
    if len(wikitext) > MAX_WIKITEXT:
        raise BadPage(TOO_MUCH_WIKITEXT)
    expansion = Expansion(title, definitions)
    text, linked = render_inline(expansion.expand_page("\n".join(wikitext.splitlines())))
    # <wbr> only held places in the wikitext, and each would cost the soup an element.
    soup = parse_html(f"<div>{render_blocks(text).replace('<wbr>', '')}</div>")
    return read_article(soup, title, url, revision, linked), expansion.not_understood
