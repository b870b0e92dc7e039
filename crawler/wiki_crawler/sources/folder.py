"""Files on disk: pages saved as HTML, by a browser or by a tool such as wget, and plain text."""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import unquote

from rag_base.errors import UserError
from wiki_crawler.cache import Document, Form, State
from wiki_crawler.errors import BadPage
from wiki_crawler.limits import MAX_HTML
from wiki_crawler.plain.pages import document_pages
from wiki_crawler.rendered.page import RenderedPage, decode_html
from wiki_crawler.sources.documents import credit, is_document, load_document
from wiki_crawler.sources.job import Job
from wiki_crawler.web import is_challenge
from wiki_crawler.wiki import Wiki, canonical
from wiki_crawler.wikitext.redirects import redirect_to

HTML_SUFFIXES = (".html", ".htm", ".xhtml")


def is_saved(path: Path) -> bool:
    return path.is_dir() or path.suffix.lower() in HTML_SUFFIXES or is_document(path)


def read_saved(path: Path, job: Job, name: str, licence: str) -> None:
    """Read a folder with its subfolders, or one file. `name` and `licence` may be empty."""
    files = sorted(_saved_files(path)) if path.is_dir() else [path]
    if not files:
        raise UserError(
            f"{path} has no HTML files and no text files. "
            "If it holds a dump, name the file: nethack-rag crawl DUMP"
        )
    job.cache.clear()
    nameless = Wiki(name=path.resolve().name, article_prefix="")
    wiki, documents = None, {}
    for done, file in enumerate(files, start=1):
        try:
            if is_document(file):
                documents[file] = load_document(file)
            else:
                found = _read_file(file, nameless, job)
                wiki = wiki or found
        except (BadPage, OSError) as error:
            job.summary.skipped[str(file)] = str(error)
        job.progress(done, len(files))
    job.cache.state = State(wiki=wiki or nameless, rendered=True)
    if wiki:  # a file of pages has one credit, and theirs is not the wiki's
        why = f"it is no page of {wiki.name}. Crawl it alone, with another --out."
        job.summary.skipped |= dict.fromkeys(map(str, documents), why)
    elif documents or name or licence:
        job.text_pages = list(document_pages(list(documents.values())))
        job.credit = credit(path, list(documents.values()), name, licence)
        job.summary.fetched += len(documents)


def _saved_files(folder: Path) -> Iterator[Path]:
    for file in folder.rglob("*"):
        *folders, name = file.relative_to(folder).parts
        # A browser keeps a page's frames and pictures in "Title_files".
        aside = name.startswith(".") or any(f[0] == "." or f.endswith("_files") for f in folders)
        if file.is_file() and not aside and (is_document(file) or _is_html(file)):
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
    # A file may be named after a monster and be about its level. A shared headline is the site's.
    headline = "" if job.cache.get(canonical(page.headline)) else page.headline
    title = page.title or canonical(headline or unquote(os.fsencode(file.stem)))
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
