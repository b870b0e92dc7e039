"""Parse HTML, and remove what is not the article's own words."""

import re
import warnings

from bs4 import BeautifulSoup, Tag, UnusualUsageWarning

from wiki_crawler.errors import BadPage
from wiki_crawler.limits import MAX_ELEMENT_DEPTH, MAX_ELEMENTS

_CLUTTER_TAGS = {"head", "script", "style", "noscript", "nav", "form", "s", "del", "strike"}
_CLUTTER_CLASSES = {
    *("toc", "mw-editsection", "editsection", "printfooter", "catlinks", "magnify", "autonumber"),
    *("reference", "references", "nhencyclopedia"),  # citations and quoted literature
    *("navbox", "NavFrame", "languages", "noprint", "metadata", "todo"),
    *("ttymap", "gallery", "sortkey"),
}
_INVISIBLE = re.compile(r"display\s*:\s*none")


class _BoundedSoup(BeautifulSoup):
    """Refuses a page as soon as it passes a limit. That lets the readers of the tree recurse."""

    _elements = 0

    def pushTag(self, tag: Tag) -> None:
        self._elements += 1
        if len(self.tagStack) > MAX_ELEMENT_DEPTH:
            raise BadPage(f"HTML tags or lists nested more than {MAX_ELEMENT_DEPTH} deep")
        if self._elements > MAX_ELEMENTS:
            raise BadPage(f"more than {MAX_ELEMENTS:,} HTML elements")
        super().pushTag(tag)


def parse_html(html: str) -> BeautifulSoup:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", UnusualUsageWarning)  # "this looks like XML", or a URL
        return _BoundedSoup(html, "lxml")


def classes(element: Tag) -> list[str]:
    return element.get_attribute_list("class")


def children(element: Tag, *names: str) -> list[Tag]:
    return [child for child in element.contents if isinstance(child, Tag) and child.name in names]


def remove_clutter(element: Tag) -> None:
    for position, child in reversed(list(enumerate(element.contents))):
        if not isinstance(child, Tag):
            continue
        if _is_clutter(child):
            child.extract(position)
        else:
            remove_clutter(child)


def _is_clutter(element: Tag) -> bool:
    if element.name in _CLUTTER_TAGS or _CLUTTER_CLASSES.intersection(classes(element)):
        return True
    # Hidden rows are facts behind a "show" link, and a stacked fraction hides its slash.
    hidden = element.name in ("span", "div") and _INVISIBLE.search(str(element.get("style", "")))
    return bool(hidden) and element.string != "/" and "upcoming" not in classes(element)
