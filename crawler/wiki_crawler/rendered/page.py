"""A whole rendered page: what MediaWiki's skin says about the article, and the article itself."""

import json
import re
from functools import cached_property
from urllib.parse import unquote, urldefrag, urljoin

from bs4.dammit import UnicodeDammit

from wiki_crawler.errors import BadPage
from wiki_crawler.limits import MAX_HTML, TOO_MUCH_HTML
from wiki_crawler.pages import Page
from wiki_crawler.rendered.sections import read_article
from wiki_crawler.rendered.soup import parse_html
from wiki_crawler.wiki import Wiki, article_prefix, canonical, spaced

_MAIN_PAGE_LINKS = "#p-logo a, a.mw-logo, #n-mainpage a, #n-mainpage-description a"


def decode_html(body: bytes) -> str:
    if len(body) > MAX_HTML:
        raise BadPage(TOO_MUCH_HTML)
    if not body.strip():
        raise BadPage("it is empty")
    return UnicodeDammit(body, is_html=True, user_encodings=["utf-8"]).unicode_markup or ""


class RenderedPage:
    """A page's HTML. It may be a bare article, without the skin that describes the wiki."""

    def __init__(self, html: str) -> None:
        self._soup = parse_html(html)
        self._head = html.partition("<body")[0]
        self._content = self._soup.find(id="mw-content-text")
        if self._content and re.search("(?i)<html", html) and not re.search("(?i)</html", html):
            raise BadPage("the HTML is cut off")

    @property
    def has_skin(self) -> bool:
        return self._content is not None

    @cached_property
    def title(self) -> str:
        heading = self._soup.find(id="firstHeading")
        return canonical(str(self._setting("wgPageName") or (heading.text if heading else "")))

    @property
    def headline(self) -> str:
        """The first heading of a page that is no wiki's, if its <title> agrees with it."""
        heading = spaced(self._soup.h1.text) if self._soup.h1 else ""
        return heading if self._soup.title and heading in spaced(self._soup.title.text) else ""

    @property
    def is_article_view(self) -> bool:
        """False for a page's history, its edit form, a category or a page that does not exist."""
        return (
            self._setting("wgAction") in (None, "view")
            and self._setting("wgNamespaceNumber") in (None, 0)
            and self._setting("wgArticleId") != 0
        )

    @property
    def revision(self) -> int | None:
        revision = self._setting("wgRevisionId")
        return revision if isinstance(revision, int) and revision else None

    @property
    def redirected_from(self) -> str:
        """The title of the redirect by which this page was reached, if any."""
        return canonical(str(self._setting("wgRedirectedFrom") or ""))

    @property
    def redirected_to(self) -> str:
        """The title, with "#" and a section if the redirect named one."""
        section = urldefrag(str(self._setting("wgInternalRedirectTargetUrl") or "")).fragment
        return f"{self.title}#{spaced(unquote(section))}".removesuffix("#")

    @property
    def target(self) -> str:
        """Where the page leads, if it is a redirect shown as itself."""
        link = self._soup.select_one(".redirectMsg .redirectText a")
        return link.text if link else ""

    def links(self, url: str, selector: str = "a") -> list[str]:
        found = (_join(url, str(link.get("href", ""))) for link in self._soup.select(selector))
        return [link for link in found if link]

    def wiki(self, url: str = "") -> Wiki | None:
        """Describe the wiki. A saved page has no `url`, but usually states its own."""
        permalink = self._attribute(".printfooter a", "href")
        url = url or self._attribute("link[rel=canonical]", "href") or permalink.split("&oldid")[0]
        if not url.lower().startswith(("http://", "https://")):
            return None
        _, _, site = (self._soup.title.text if self._soup.title else "").rpartition(" - ")
        licence = re.search(
            r"/licenses/([a-z-]+)/([\d.]+)", self._attribute("[rel=license]", "href")
        )
        return Wiki(
            name=site.strip() or url.split("/")[2],
            article_prefix=self._article_prefix(url),
            licence=f"CC {licence[1].upper()} {licence[2]}" if licence else "",
        )

    def read(self, title: str, url: str) -> Page:
        listed = self._setting("wgCategories")
        if not isinstance(listed, list):  # a browser may save a page without its scripts
            listed = [link.text for link in self._soup.select("#catlinks li a")]
        categories = [canonical(str(name)) for name in listed]
        return read_article(self._content or self._soup, title, url, self.revision, categories)

    def _article_prefix(self, url: str) -> str:
        """Find how articles' addresses start, from the main page's link: `url` may be unusual."""
        home = self._attribute(_MAIN_PAGE_LINKS, "href")
        is_address = home.startswith(("/", _join(url, "/")))  # and not a file that wget saved
        return article_prefix(_join(url, home) if is_address else url)

    def _attribute(self, selector: str, name: str) -> str:
        element = self._soup.select_one(selector)
        return str(element.get(name, "")) if element else ""

    def _setting(self, name: str) -> object:
        """Read one of the values that MediaWiki hands to its scripts."""
        found = re.search(rf'"{name}":\s*', self._head)
        try:
            return json.JSONDecoder().raw_decode(self._head, found.end())[0] if found else None
        except (ValueError, RecursionError):
            return None


def _join(base: str, href: str) -> str:
    try:
        return urldefrag(urljoin(base, href)).url
    except ValueError:  # such as "http://[", which anyone can write on a wiki
        return ""
