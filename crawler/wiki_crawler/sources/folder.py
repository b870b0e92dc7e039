"""Pages saved as HTML, by a browser or by a tool such as wget."""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import unquote

from rag_base.errors import UserError
from wiki_crawler.cache import Document, Form, State
from wiki_crawler.errors import BadPage
from wiki_crawler.limits import MAX_HTML
from wiki_crawler.rendered.page import RenderedPage, decode_html
from wiki_crawler.sources.job import Job
from wiki_crawler.web import is_challenge
from wiki_crawler.wiki import Wiki, canonical
from wiki_crawler.wikitext.redirects import redirect_to

HTML_SUFFIXES = (".html", ".htm", ".xhtml")


def read_saved(path: Path, job: Job) -> None:
    """Read a folder with its subfolders, or one page."""
    files = sorted(_saved_pages(path)) if path.is_dir() else [path]
    if not files:
        raise UserError(
            f"{path} has no HTML files. If it holds a dump, name the file: nethack-rag crawl DUMP"
        )
    job.cache.clear()
    nameless = Wiki(name=path.resolve().name, article_prefix="")
    wiki = None
    for done, file in enumerate(files, start=1):
        try:
            found = _read_file(file, nameless, job)
            wiki = wiki or found
        except (BadPage, OSError) as error:
            job.summary.skipped[str(file)] = str(error)
        job.progress(done, len(files))
    job.cache.state = State(wiki=wiki or nameless, rendered=True)


def _saved_pages(folder: Path) -> Iterator[Path]:
    for file in folder.rglob("*"):
        *folders, name = file.relative_to(folder).parts
        # A browser keeps a page's frames and pictures in "Title_files".
        aside = name.startswith(".") or any(f[0] == "." or f.endswith("_files") for f in folders)
        if file.is_file() and not aside and _is_html(file):
            yield file


def _is_html(file: Path) -> bool:
    if file.suffix.lower() in HTML_SUFFIXES:
        return True
    with file.open("rb") as opened:  # wget names a file after its page, with no suffix
        return re.match(rb"(?i)\s*<!doctype html", opened.read(100)) is not None


def _read_file(file: Path, nameless: Wiki, job: Job) -> Wiki | None:
    """Put one file in the cache, and give the wiki that it says it is from."""
    with file.open("rb") as opened:
        body = opened.read(MAX_HTML + 1)
    html = decode_html(body)
    if is_challenge(body):
        raise BadPage("it is a challenge page, saved in place of the article")
    page = RenderedPage(html)
    wiki = page.wiki()
    title = page.title or canonical(unquote(os.fsencode(file.stem)))
    if not (page.is_article_view and nameless.is_article(title)):
        job.summary.leave_out(title)
        return wiki
    if page.redirected_from and nameless.is_article(page.redirected_from):
        job.cache.put(
            Document(page.redirected_from, Form.WIKITEXT, redirect_to(page.redirected_to))
        )
    if page.target:
        job.cache.put(Document(title, Form.WIKITEXT, redirect_to(page.target)))
    else:
        url = wiki.url(title) if wiki else file.resolve().as_uri()
        job.cache.put_if_newer(Document(title, Form.HTML, html, str(page.revision or ""), url))
    job.summary.fetched += 1
    return wiki
